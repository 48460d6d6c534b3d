"""Photos, however they were saved, as upright 8-bit RGB arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from slr.errors import MediaError

pillow_heif.register_heif_opener()

MAX_SIDE = 1280  # the networks see a hand at 224 px, so more only costs time
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
_MAY_MOVE = ("GIF", "PNG", "WEBP", "AVIF")
_POINT_COUNTS = (21, 42, 63, 126)  # of one hand or two, as points or as coordinates


def read_photo(path: Path) -> np.ndarray | None:
    """The photo in a file, or None if the file is not a still picture."""
    with open_still(path) as image:
        if image is None:
            return None
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (MAX_SIDE // 2, MAX_SIDE // 2))
        return to_rgb(image)


@contextmanager
def open_still(path: Path) -> Iterator[Image.Image | None]:
    """Not yet decoded. A TIFF's pages and a HEIC's burst are no animation: their main picture is the photo."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield None if image.format in _MAY_MOVE and getattr(image, "is_animated", False) else image
    except UnidentifiedImageError:
        yield None
    except Image.DecompressionBombError:
        raise MediaError(f"{path}: the photo has more than {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, IndexError) as error:
        raise MediaError(f"{path}: the photo is damaged or cut short ({error})") from error


def to_rgb(picture: Image.Image | np.ndarray, *, bgr: bool = False) -> np.ndarray:
    """An upright RGB array of at most MAX_SIDE pixels a side. `bgr` is for arrays in OpenCV's order."""
    if isinstance(picture, np.ndarray):
        _require_picture(picture)
        if bgr and picture.shape[2:] in ((3,), (4,)):
            picture = picture.take([2, 1, 0, 3][: picture.shape[2]], axis=2)
        if picture.dtype == np.uint8 and picture.shape[2:] == (3,) and max(picture.shape) <= MAX_SIDE:
            return picture
        picture = _array_to_image(picture)
    elif not isinstance(picture, Image.Image):
        hint = ", which OpenCV gives once a camera or clip has ended" if picture is None else ""
        raise MediaError(f"expected a picture, as an array or a PIL image, not {type(picture).__name__}{hint}")
    if picture.mode not in ("RGB", "L", "CMYK"):  # converting and blending take several copies of four bytes a pixel
        picture = _shrunk(picture, 3 * MAX_SIDE, Image.Resampling.NEAREST)
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        grey = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        grey.info["exif"] = picture.getexif().tobytes()
        picture = grey
    if picture.mode not in ("RGB", "RGBA", "L", "CMYK"):
        picture = picture.convert("RGBA")
    picture = ImageOps.exif_transpose(_shrunk(picture, MAX_SIDE, Image.Resampling.BILINEAR))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "gray"), picture.convert("RGBA"))
    return np.asarray(picture.convert("RGB"))


def _shrunk(picture: Image.Image, side: int, how: Image.Resampling) -> Image.Image:
    if (share := side / max(picture.size)) >= 1:
        return picture
    size = (max(1, round(picture.width * share)), max(1, round(picture.height * share)))
    exif, small = picture.getexif().tobytes(), picture.resize(size, how, reducing_gap=1.5)
    small.info["exif"] = exif
    return small


def _require_picture(array: np.ndarray) -> None:
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise MediaError(f"expected a picture of shape (height, width, 3), not {array.shape}")
    # Rows of points would otherwise pass for a tiny picture.
    if (array.ndim == 2 and min(array.shape) < 8) or (array.dtype.kind == "f" and array.shape[1] in _POINT_COUNTS):
        raise MediaError(
            f"expected a picture, but an array of shape {array.shape} looks like landmarks; see slr.Landmarks"
        )


def _array_to_image(array: np.ndarray) -> Image.Image:
    if array.dtype == np.uint16:
        array = (array >> 8).astype(np.uint8)
    elif array.dtype.kind == "f" and array.min() >= 0 and array.max() <= 1:
        array = (array * 255).round().astype(np.uint8)
    elif array.dtype != np.uint8:
        raise MediaError(f"expected uint8 or uint16 pixels, or floats from 0 to 1, not {array.dtype}")
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)
