import itertools
import json
import string
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slr
from slr.benchmark.quality.streams import decode
from slr.checkpoints import SHIPPED
from slr.checkpoints.decoding import WordSettings
from slr.data.datasets import read_dataset
from slr.data.include import from_include
from slr.data.variants import vary_clip
from slr.labels import squeezed
from slr.landmarks import Face, FrameLandmarks, Hand
from slr.landmarks.mediapipe import face_from_pose
from slr.media.clips import Clip, Frame
from slr.media.writing import write_clip
from slr.recognition.decoding.segmenter import Boundary, Segmenter
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.inputs.motion import encode, trim
from slr.tracking import Tracker
from tests.hands import film, hand, read


@pytest.fixture(scope="module")
def words():
    return slr.load("asl-words")


MISSED_YES = pytest.mark.xfail(strict=True, reason="asl-words is unsure of this YES, which looks like HAMMER")
VOCABULARIES = ["wlasl100", pytest.param(None, marks=MISSED_YES)]


@pytest.fixture(scope="module")
def signed(dataset):
    """A val clip for each label."""
    return {s.label: Clip(s.path) for s in read_dataset(dataset("wlasl100")) if s.split == "val"}


def one_after_another(*parts):
    """The parts on one canvas, with half a second of wall between them."""
    frames = []
    for part in parts:
        start = frames[-1].time + 0.04 if frames else 0
        for frame in part:
            canvas = np.full((480, 640, 3), 120, np.uint8)
            canvas[: frame.pixels.shape[0], : frame.pixels.shape[1]] = frame.pixels
            frames.append(Frame(canvas, start + frame.time))
        frames += [Frame(np.full_like(canvas, 120), frames[-1].time + step / 20) for step in range(1, 11)]
    return frames


@pytest.mark.parametrize("variant", ["plain", "mirrored", "wide", "15-fps"])
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_framing_hand_and_frame_rate_do_not_matter(words, signed, variant, vocabulary):
    words = words.narrowed(vocabulary) if vocabulary else words
    assert [read(words, vary_clip(signed[label], variant, [])) for label in ("book", "yes")] == ["book", "yes"]


@pytest.mark.parametrize(
    "labels", [["book", "no", "family"], pytest.param(["book", "yes", "family"], marks=MISSED_YES)]
)
def test_several_signs_give_a_timed_list_with_top_fives(words, signed, tmp_path, labels):
    write_clip(one_after_another(*(signed[label].frames() for label in labels)), tmp_path / "three.mp4")
    prediction = words.predict(tmp_path / "three.mp4")
    assert prediction.text == " ".join(labels)
    assert all(a.start < a.end < b.start for a, b in itertools.pairwise(prediction.signs))
    assert all(len(sign.alternatives) == 4 for sign in prediction.signs)


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_auto_mixes_words_and_spelling(signed, vocabulary):
    auto = slr.load("auto", vocabulary=vocabulary and [vocabulary, *string.ascii_uppercase])
    spelled = film(lambda t: [hand("CAB"[int(t)])], 3, size=(256, 256))
    frames = one_after_another(signed["book"].frames(), spelled, signed["yes"].frames())
    assert read(auto, frames) == "book CAB yes"


def test_an_idle_hand_is_not_a_word(words):
    stream = words.stream()
    frames = film(lambda t: [hand("5", 0.03 * np.sin(3 * t))] if t < 2 else [], 2.5)
    updates = [stream.push(frame.pixels, frame.time) for frame in frames]
    assert (updates[5].status, updates[-1].status, stream.finish()) == ("signing", "not sure", "")


def test_photos_and_blinks_get_a_message(words, photo, cab_frames, tmp_path):
    with pytest.raises(slr.SlrError, match="needs a clip"):
        words.predict(photo)
    write_clip(cab_frames[:2], tmp_path / "blink.mp4")
    assert "too short" in words.predict(tmp_path / "blink.mp4").message


def test_indian_signs_from_landmarks_whichever_slot_a_hand_is_in(dataset):
    model = slr.load("isl-words")
    samples = [sample for sample in read_dataset(dataset("include50.parquet")) if sample.split == "val"][::3]
    right = 0
    for sample in samples:
        swapped = sample.stored.array().copy()
        swapped[::2, 25:] = np.roll(swapped[::2, 25:], 21, axis=1)
        plain, other = (
            [s.label for s in decode(model, from_include(p))[0].signs] for p in (sample.stored.array(), swapped)
        )
        assert plain == other
        right += list(map(squeezed, plain)) == [sample.label]
    assert right >= 0.8 * len(samples)


POSE_POINTS = """
import json, sys, mediapipe, numpy
with mediapipe.solutions.pose.Pose(static_image_mode=True) as pose:
    found = [pose.process(pixels).pose_landmarks for pixels in numpy.load(sys.argv[1]).values()]
print(json.dumps([each and [(p.x, p.y) for p in each.landmark] for each in found]))
"""


def test_a_face_from_pose_points_is_the_face_that_tracking_finds(old_mediapipe, signed, tmp_path):
    pictures = [next(clip.frames()).pixels for clip in list(signed.values())[::5]]
    np.savez(file := tmp_path / "pictures.npz", *pictures)
    poses = json.loads(subprocess.run([old_mediapipe, "-c", POSE_POINTS, file], capture_output=True, check=True).stdout)
    ratios, offsets = [], []
    for pixels, found in zip(pictures, poses, strict=True):
        if found and (ours := Tracker(faces=True).update(pixels, 0).face):
            theirs = face_from_pose(np.array(found) * pixels.shape[1::-1])
            ratios.append(theirs.width / ours.width)
            offsets.append(np.linalg.norm(theirs.centre - ours.centre) / ours.width)
    assert len(ratios) > 15
    assert np.median(ratios) == pytest.approx(1, abs=0.05) and np.median(offsets) < 0.1


@pytest.mark.parametrize(("name", "megabytes"), [("asl-words", 15), ("isl-words", 5)])
def test_word_models_are_small(name, megabytes):
    assert 0 < sum(file.stat().st_size for file in (SHIPPED / name).iterdir()) < megabytes * 1e6


def two_handed(rate=25, seconds=1.0, scale=1.0, shift=(0, 0), face=True):
    def place(points):
        return points * 40 * scale + (*shift, 0)

    return [
        FrameLandmarks(
            share * seconds,
            (Hand(place(hand("V", np.sin(3 * share), 2 - share)), 1, 1), Hand(place(hand("B", 3, 4)), 1, 2)),
            Face(np.array(shift, float), 58 * scale) if face else None,
        )
        for share in np.linspace(0, 1, round(rate * seconds) + 1)
    ]


@given(st.integers(15, 60), st.floats(0.7, 3), st.floats(0.3, 4), st.floats(0, 900), st.booleans(), st.booleans())
def test_what_the_model_sees_ignores_rate_speed_size_place_and_order(rate, seconds, scale, x, face, flip_order):
    sequence = two_handed(rate, seconds, scale, (x, x / 2), face)
    sequence = [replace(tracked, hands=tracked.hands[:: -1 if flip_order else 1]) for tracked in sequence]
    assert encode(trim(sequence), 24) == pytest.approx(encode(trim(two_handed(face=face)), 24), abs=0.04)


@given(st.lists(st.tuples(st.floats(0.4, 2), st.floats(0.4, 2)), min_size=1, max_size=4), st.integers(10, 60))
def test_each_lowering_of_the_hands_ends_one_phrase_promptly(phrases, rate):
    edges, segmenter = np.cumsum(phrases), Segmenter(WordSettings())
    rests = []
    for time in np.arange(0, edges[-1], 1 / rate):
        lowered = np.searchsorted(edges, time, "right") % 2
        held = Hand(hand("V", np.sin(9 * time), 12 if lowered else 2) * 40, 1)
        if segmenter.update(FrameLandmarks(time, (held,), Face(np.zeros(2), 58))) is Boundary.REST:
            rests.append(time)
    assert rests == pytest.approx(edges[::2] + 0.2, abs=0.11)


def test_a_draft_is_revised_but_never_undoes_the_users_backspace():
    transcript = Transcript()
    draft, (a, b, c) = (
        Draft(transcript),
        (slr.Sign(label, at, at + 1, 1) for at, label in enumerate(("aa", "bb", "cc"))),
    )
    draft.show([([a], True)])
    draft.show([([replace(a, label="ab")], True), ([b], True)])
    assert transcript.text == "ab bb"
    transcript.backspace()
    draft.show([([a], True), ([replace(b, end=9)], True), ([c], True)])  # the deleted sign is still being held
    assert transcript.text == "ab cc"
