"""Real clips as worse cameras and busier rooms would have had them."""

import numpy as np
import pytest
from PIL import Image

import slr
from slr.data.datasets import read_dataset
from slr.media.clips import Clip, Frame
from slr.media.files import open_media
from tests.hands import film, hand, read


def resized(pixels, share):
    return np.asarray(Image.fromarray(pixels).resize([round(side * share) for side in pixels.shape[1::-1]]))


CAMERAS = {
    "grey": lambda pixels, _: np.asarray(Image.fromarray(pixels).convert("L")),
    "dim": lambda pixels, _: pixels // 8,
    "bgr": lambda pixels, _: pixels[..., ::-1],
    "growing": lambda pixels, time: resized(pixels, 2) if time > 2 else pixels,
    "shrinking": lambda pixels, time: pixels if time > 2 else resized(pixels, 2),
    "widening": lambda pixels, time: np.pad(pixels, ((0, 0), (120, 120), (0, 0))) if time > 2 else pixels,
}


@pytest.mark.parametrize("camera", CAMERAS)
def test_spelling_reads_as_in_a_good_picture(letters, dataset, camera):
    for word in ("CAGE", "BAD"):
        frames = Clip(dataset("asl-spelling") / f"aslearn/{word}.mp4").frames(15)
        assert read(letters, (Frame(CAMERAS[camera](f.pixels, f.time), f.time) for f in frames)) == word


def test_a_dim_close_up_that_reads_as_a_photo_reads_in_a_clip(letters, dataset):
    photos = [s for s in read_dataset(dataset("asl-letters")) if s.split == "val" and s.label in "BLVY"][::25]
    stills = [open_media(sample.path) // 6 for sample in photos]
    sure = [(pixels, found.text) for pixels in stills if (found := letters.predict(pixels)).signs[0].confidence > 0.7]
    assert len(sure) > 4
    assert [read(letters, [Frame(pixels, at / 15) for at in range(12)]) for pixels, _ in sure] == [t for _, t in sure]


@pytest.mark.parametrize("bystander", ["larger", "with raised hands"])
def test_words_follow_the_person_who_signs(dataset, bystander):
    clips = {path.stem: path for path in dataset("wlasl100").rglob("*.mp4")}
    other = [frame.pixels for frame in Clip(clips["69241"]).frames()]
    still = resized(other[0], 1.25)[:256] if bystander == "larger" else other[len(other) // 2]
    words, expected = (
        slr.load("asl-words", vocabulary="wlasl100"),
        {"13641": "cousin", "19257": "enjoy", "56840": "tall"},
    )
    for side, (name, label) in zip((1, -1, 1), expected.items(), strict=True):
        frames = (Frame(np.hstack([f.pixels, still][::side]), f.time) for f in Clip(clips[name]).frames())
        assert read(words, frames) == label


def test_a_bystanders_two_hands_do_not_hide_the_spelling_one(letters):
    def hands_at(time):
        spelling = [hand("LVW"[int(time - 0.5)], 2.6, -0.3)] if time > 0.5 else []
        return [hand("5", -3), hand("5", -0.6), *spelling]

    assert read(letters, film(hands_at, 3.5, size=(600, 300))) == "LVW"
