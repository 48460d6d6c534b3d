import io

import numpy as np
import pytest
from PIL import Image, ImageOps

import slr
from slr.data.datasets import read_dataset
from slr.rendering import draw_hands
from tests.hands import hand, photo_of


def sideways(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.rotate(90, expand=True).save(path, exif=exif.tobytes())


def sixteen_bit(image, path):
    Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257).save(path)


def cut_out(image, path):
    """Transparent pixels hold noise, which must not show."""
    pixels = np.array(image.convert("RGBA"))
    wall = pixels[..., 2] > pixels[..., 0]
    pixels[wall] = np.random.default_rng(0).integers(0, 255, (wall.sum(), 4)) * (1, 1, 1, 0)
    Image.fromarray(pixels).save(path)


SAVED_AS = {
    "rotated.jpg": sideways,
    "rotated.heic": sideways,
    "rotated.png": sideways,
    "rotated.tiff": sideways,
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path),
    "alpha.png": cut_out,
    "16-bit.png": sixteen_bit,
    "16-bit.tiff": sixteen_bit,
    "palette.gif": lambda image, path: image.save(path),
    "24-megapixels.jpg": lambda image, path: sideways(image.resize((5664, 4248)), path),
    "large.png": lambda image, path: sideways(image.resize((2000, 1500)), path),
    "large.heic": lambda image, path: sideways(image.resize((1600, 1200)), path),
    "SHOUTED.JPG": lambda image, path: image.save(path),
    "misnamed.mp4": lambda image, path: image.save(path, "PNG"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_photo_reads_the_same_however_it_was_saved(letters, photo, tmp_path, name):
    SAVED_AS[name](Image.open(photo), tmp_path / name)
    clean, saved = letters.predict(photo), letters.predict(tmp_path / name)
    assert saved.text == clean.text == "L"
    assert np.abs(saved.hands[0].points - clean.hands[0].points).mean() < 0.015


@pytest.mark.parametrize(
    "convert",
    [Image.fromarray, lambda p: p / 255, lambda p: p.astype(np.uint16) * 257, lambda p: p[..., 0], np.asfortranarray],
)
def test_arrays_and_pil_images(letters, convert):
    assert letters.predict(convert(photo_of("L"))).text == "L"


@pytest.mark.parametrize(
    "bad",
    [
        np.zeros((3, 64, 64), np.uint8),
        np.zeros((0, 0, 3), np.uint8),
        np.full((9, 9), 300),
        7,
        None,
        np.full((21, 3), 0.5),
        np.full((2, 21, 3), 0.5),
        np.full((40, 63), 0.5),
    ],
)
def test_what_is_not_a_picture_is_refused(letters, bad):
    with pytest.raises(slr.SlrError, match="expected"):
        letters.predict(bad)
    with pytest.raises(slr.SlrError, match="expected"):
        letters.stream().push(bad)


@pytest.mark.parametrize("told", [False, True])
def test_opencvs_colour_order_gives_the_same_answer(letters, told):
    pixels = photo_of("R")
    assert letters.predict(pixels[..., ::-1], bgr=told) == letters.predict(pixels)


@pytest.mark.parametrize(
    "pixels",
    [
        draw_hands([]),
        np.zeros((1, 1, 3), np.uint8),
        np.full((3, 1200, 3), 255, np.uint8),
        np.full((200, 200, 3), (224, 166, 132), np.uint8),
        np.random.default_rng(0).integers(0, 255, (300, 300, 3), np.uint8),
    ],
)
def test_no_hand_is_never_a_guess(letters, pixels):
    prediction = letters.predict(pixels)
    assert (prediction.text, prediction.signs, prediction.message) == ("", (), "no hand found")


def test_real_rooms_without_a_hand(letters, dataset):
    empty = [sample for sample in read_dataset(dataset("asl-alphabet")) if sample.label == "nothing"][::25]
    assert {letters.predict(sample.path).text for sample in empty} == {""}


def test_a_mirror_image_gives_the_same_answer(letters):
    for label in "AGMPR":
        image = Image.fromarray(photo_of(label))
        (one,), (other,) = letters.predict(image).signs, letters.predict(ImageOps.mirror(image)).signs
        assert (one.label, one.confidence) == (other.label, pytest.approx(other.confidence, abs=0.01))


def test_the_signing_hand_is_read_beside_an_open_one(letters):
    prediction = letters.predict(draw_hands([hand("5", -1.5), hand("Y", 1.5)]))
    assert prediction.text == "Y"
    assert sorted((seen.label, seen.signing) for seen in prediction.hands) == [("", False), ("Y", True)]


def test_an_open_hand_gets_a_low_confidence(letters):
    assert letters.predict(photo_of("5")).signs[0].confidence < 0.3


def test_digits():
    digits = slr.load("digits")
    assert [digits.predict(photo_of(label)).text for label in "1359"] == list("1359")


@pytest.mark.parametrize(("model", "name", "floor"), [("letters", "asl-letters", 0.85), ("digits", "asl-digits", 0.95)])
def test_shipped_weights_read_real_strangers(dataset, model, name, floor):
    recognizer, samples = slr.load(model), [s for s in read_dataset(dataset(name)) if s.split == "val"]
    samples = samples[:: len(samples) // 80]
    assert np.mean([recognizer.predict(sample.path).text == sample.label for sample in samples]) >= floor


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_truncated_photo_is_named(letters, photo, tmp_path, kind):
    whole = io.BytesIO()
    Image.open(photo).save(whole, kind)
    (tmp_path / "half").write_bytes(whole.getvalue()[: whole.tell() // 2])
    with pytest.raises(slr.SlrError, match=r"half: .*cut short"):
        letters.predict(tmp_path / "half")


def test_a_photo_past_the_limit_is_refused(letters, tmp_path):
    Image.new("1", (15000, 15000)).save(tmp_path / "vast.png")
    with pytest.raises(slr.SlrError, match=r"vast\.png: .*megapixels"):
        letters.predict(tmp_path / "vast.png")
