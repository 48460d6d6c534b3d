"""A file as another camera, room or data set would have had it. It is tracked afresh, so the tracker's errors show."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from slr.landmarks import FrameLandmarks, Hand
from slr.landmarks.drawing import draw_bones
from slr.landmarks.types import PALM
from slr.media.clips import Clip, Frame
from slr.recognition.inputs.static import crop_region
from slr.tracking import CLIP_RATE
from slr.tracking.region import Region

PLAIN, TIGHT_CROP, LANDMARKS_ONLY = "plain", "tight-crop", "landmarks"
SLOWER = ("15-fps", "5-fps")  # of clips
CORRUPTIONS = ("low-light", "occlusion", "blur", "clutter", "mirrored")

Change = Callable[[np.ndarray, Sequence[Hand], np.random.Generator], np.ndarray]


def vary_photo(pixels: np.ndarray, variant: str, plain: Sequence[FrameLandmarks]) -> np.ndarray:
    """`plain` is the file's own track, which says where its hands are."""
    if variant == PLAIN:
        return pixels
    return _CHANGES[variant](pixels, plain[0].hands if plain else (), np.random.default_rng(int(pixels.sum())))


def vary_clip(clip: Clip, variant: str, plain: Sequence[FrameLandmarks]) -> Iterator[Frame]:
    seed = None  # the same for every frame, so that clutter stays put
    if variant in (PLAIN, *SLOWER):
        yield from (
            _uneven(clip.frames(), 5) if variant == "5-fps" else clip.frames(15 if variant in SLOWER else CLIP_RATE)
        )
        return
    for at, frame in enumerate(clip.frames(CLIP_RATE)):
        seed = seed or int(frame.pixels.sum())
        hands = plain[at].hands if plain else ()
        yield replace(frame, pixels=_CHANGES[variant](frame.pixels, hands, np.random.default_rng(seed)))


def _uneven(frames: Iterator[Frame], rate: float) -> Iterator[Frame]:
    """As over a poor link: each gap is from half to one and a half times the usual."""
    rng, due = np.random.default_rng(0), 0.0
    for frame in frames:
        if frame.time >= due:
            due += rng.uniform(0.5, 1.5) / rate
            yield frame


def _tight_crop(pixels: np.ndarray, hands: Sequence[Hand], rng: np.random.Generator) -> np.ndarray:
    """The hand's box stretched to a small square, which is how many data sets store their photos."""
    low, high = hands[0].points[:, :2].min(axis=0), hands[0].points[:, :2].max(axis=0)
    margins = rng.uniform(0.06, 0.25, (2, 2)) * (high - low).max()
    left, top = np.clip(low - margins[0], 0, np.array(pixels.shape[1::-1]) - 1)
    right, bottom = np.clip(high + margins[1], (left + 1, top + 1), pixels.shape[1::-1])
    side = int(rng.integers(64, 200))
    return np.asarray(Image.fromarray(pixels).resize((side, side), box=(left, top, right, bottom)))


def _wide(pixels: np.ndarray, *_: object) -> np.ndarray:
    """16:9, with the picture at three quarters of the height, and off-centre."""
    height, width = pixels.shape[:2]
    canvas = np.full((height * 4 // 3, max(height * 64 // 27, width * 3 // 2), 3), 110, np.uint8)
    left = (canvas.shape[1] - width) // 5
    canvas[-height:, left : left + width] = pixels
    return canvas


def _low_light(pixels: np.ndarray, _: object, rng: np.random.Generator) -> np.ndarray:
    """A quarter as bright, with a sensor's noise."""
    return (pixels * 0.25 + rng.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8)


def _box(pixels: np.ndarray, hands: Sequence[Hand]) -> Region:
    return crop_region(hands[0], 1) if hands else Region.whole(pixels, 0.5)


def _occlusion(pixels: np.ndarray, hands: Sequence[Hand], rng: np.random.Generator) -> np.ndarray:
    """A grey square over part of the hand, a third as wide as the hand is long."""
    box, image = _box(pixels, hands), Image.fromarray(pixels)
    middle = box.to_frame(rng.uniform(0.25, 0.75, 2))
    ImageDraw.Draw(image).rectangle([*(middle - box.side / 6), *(middle + box.side / 6)], (128, 128, 128))
    return np.asarray(image)


def _blur(pixels: np.ndarray, hands: Sequence[Hand], _: object) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.025 * _box(pixels, hands).side)))


def _clutter(pixels: np.ndarray, hands: Sequence[Hand], rng: np.random.Generator) -> np.ndarray:
    """Coloured shapes behind the hands."""
    image, size = Image.fromarray(pixels), np.array(pixels.shape[1::-1])
    cluttered, kept = image.copy(), Image.new("1", image.size)
    pen, mask = ImageDraw.Draw(cluttered), ImageDraw.Draw(kept)
    for number in range(40):
        middle, reach = rng.random(2) * size, rng.uniform(0.02, 0.08, 2) * size.min()
        (pen.ellipse if number % 2 else pen.rectangle)(
            [*(middle - reach), *(middle + reach)], tuple(rng.integers(256, size=3).tolist())
        )
    for hand in hands:
        mask.polygon(hand.points[[1, *PALM[1:], 0], :2].ravel().tolist(), 1)
        draw_bones(mask, hand.points[:, :2], [1], round(hand.size * 0.45))
        for joint in hand.points[:, :2].tolist():
            mask.circle(joint, hand.size * 0.22, 1)
    if not hands:
        mask.rectangle([*(size / 4), *(size * 3 / 4)], 1)
    return np.asarray(Image.composite(image, cluttered, kept))


_CHANGES: dict[str, Change] = {
    TIGHT_CROP: _tight_crop,
    "wide": _wide,
    "mirrored": lambda pixels, *_: np.ascontiguousarray(pixels[:, ::-1]),
    "low-light": _low_light,
    "occlusion": _occlusion,
    "blur": _blur,
    "clutter": _clutter,
    # As a grey camera would see it. Coloured shapes on a grey clip also hide from the tracker that it is grey.
    "grey-clutter": lambda *given: np.asarray(Image.fromarray(_clutter(*given)).convert("L").convert("RGB")),
}
