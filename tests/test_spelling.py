"""Rendered hands through the real pipeline, then the speller's own logic on exact points."""

import itertools
import math
import string

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import slr
from slr.checkpoints.decoding import SpellingSettings
from slr.data.datasets import read_dataset
from slr.landmarks import Hand
from slr.media.clips import Frame
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.vocabulary import Vocabulary
from slr.rendering import perform, spell
from tests.hands import POSES, film, hand, read

LABELS = sorted(POSES)


@pytest.mark.parametrize(("text", "rate"), [("HELLO", 10), ("HELLO", 30), ("JAZZY CAB", 15)])
def test_spelled_words(letters, text, rate):
    assert read(letters, spell(text, POSES, rate)) == text


def test_the_other_hand_spells_the_same(letters):
    assert read(letters, [Frame(f.pixels[:, ::-1], f.time) for f in spell("JOLLYZ", POSES, 15)]) == "JOLLYZ"


@pytest.mark.parametrize(
    "hands_at",
    [
        lambda t: [hand("5")],
        lambda t: [hand("B", 0, -2.2, math.pi)],
        lambda t: [hand("B", 0.8 * math.sin(10 * t), 0, 0.4 * math.sin(10 * t))],
        lambda t: [hand("A", 4 * t - 4)],
    ],
    ids=["open", "hanging", "waving", "passing"],
)
def test_a_hand_that_is_not_spelling_types_nothing(letters, hands_at):
    assert read(letters, film(hands_at, 2)) == ""


def test_it_follows_the_signing_hand_and_labels_both(letters):
    stream = letters.stream()
    for frame in film(lambda t: [hand("A", -1.7, 0.9), hand("LVW"[int(t)], 1.4, -0.3)], 3):
        update = stream.push(frame.pixels, frame.time)
    assert update.text == "LVW"
    assert sorted((seen.label, seen.signing) for seen in update.hands) == [("A", False), ("W", True)]


def test_the_hold_cue_fills_and_a_deleted_letter_stays_deleted(letters):
    stream, frames = letters.stream(), film(lambda t: [hand("L")], 2)
    updates = [stream.push(frame.pixels, frame.time) for frame in frames[:15]]
    progress = [update.progress for update in updates]
    assert progress == sorted(progress) and progress[0] < 0.5
    assert all((update.progress == 1) == (update.text == "L") for update in updates) and stream.text == "L"
    stream.backspace()
    assert {stream.push(frame.pixels, frame.time).text for frame in frames[15:]} == {""}


def test_time_may_be_left_out_but_may_not_go_back(letters, cab_frames):
    stream = letters.stream()
    assert stream.push(cab_frames[0].pixels).hands
    with pytest.raises(slr.SlrError, match="never goes back"):
        stream.push(cab_frames[0].pixels, -1)


def still_wrong(*cases):
    return [
        pytest.param(case, marks=pytest.mark.xfail(strict=True, reason="the speller misreads it")) for case in cases
    ]


@pytest.mark.parametrize(
    "word",
    [
        *"BAD BEAD CAGE FADE HACK NAME TRICK VALUE VERY WAKE WAX XRAY J Z".split(),  # noqa: SIM905
        *still_wrong("COMPOSTABLE", "INK", "JINGLE", "LEMON", "PACK", "PIANO", "QUIT", "TAP", "VIOLIN"),
    ],
)
def test_real_spelling(letters, dataset, word):
    samples = {s.label: s.path for s in read_dataset(dataset("asl-spelling")) if s.split == "val"}
    assert letters.predict(samples[word]).text == word


def spell_points(moments):
    """Spells (time, points in palms) with a classifier that knows the poses and nothing else."""
    transcript, poses = Transcript(), np.array([POSES[label] for label in LABELS])
    speller = Speller(Vocabulary(LABELS, [], []), SpellingSettings(), transcript, read_strokes=True)
    for time, points in moments:
        if points[0, 1] > 3:
            speller.update(time, None, None)
        else:
            nearest = np.abs(poses - (points - points[0])).sum((1, 2)).argmin()
            speller.update(time, Hand(points * 100, 1.0), np.eye(len(LABELS) + 1)[nearest])
    return transcript


texts = st.lists(st.text(string.ascii_uppercase, min_size=1, max_size=5), min_size=1, max_size=2).map(" ".join)


@pytest.mark.xfail(strict=True, reason="the speller merges letters that look alike")
@settings(phases=[Phase.explicit, Phase.generate])
@given(texts, st.integers(10, 60), st.floats(0.7, 2))
@example("ST", 30, 1)
def test_any_text_at_any_frame_rate_and_pace(text, rate, hold):
    assert spell_points(perform(text, POSES, rate, hold)).text == text


@pytest.mark.parametrize("text", still_wrong("ST", "UR", "MN", "FIJI"))
def test_neighbours_that_look_alike_are_both_typed(text):
    assert spell_points(perform(text, POSES, 30, 0.8)).text == text


@given(texts, st.integers(10, 60), st.floats(0.7, 2))
def test_no_letter_is_made_up_or_out_of_order(text, rate, hold):
    transcript = spell_points(perform(text, POSES, rate, hold))
    remaining = iter(text)
    assert transcript.text and all(letter in remaining for letter in transcript.text)
    assert all(a.start < a.end <= b.start for a, b in itertools.pairwise(transcript.signs))


@given(st.sampled_from("IY"), st.floats(-1.5, 1.5), st.floats(0, 1.5), st.floats(0.3, 1.5))
def test_moving_a_pinky_in_a_straight_line_is_no_j(label, right, down, seconds):
    times = np.arange(0, 3, 1 / 30)
    shares = np.clip((times - 0.8) / seconds, 0, 1)
    assert (
        "J" not in spell_points((t, hand(label, right * s, down * s)) for t, s in zip(times, shares, strict=True)).text
    )


@pytest.mark.parametrize("turn", [1.4, -1.4])
def test_a_j_drawn_with_the_wrist_alone(turn):
    moments = [(t, hand("I", 0, 0, turn * np.clip(2 * t - 1.4, 0, 1))) for t in np.arange(0, 2.5, 1 / 15)]
    assert spell_points(moments).text == "J"


@given(st.floats(0.2, 1), st.floats(4, 14))
def test_a_wagging_finger_is_no_z(reach, speed):
    moments = [
        (t, hand("D", reach * math.sin(speed * t), 0, 0.2 * math.sin(speed * t))) for t in np.arange(0, 3, 1 / 30)
    ]
    assert "Z" not in spell_points(moments).text


@given(st.lists(st.sampled_from(["A", "B", "book", "ice cream", " ", "<"]), max_size=12))
def test_backspace_takes_back_exactly_one_sign(keys):
    transcript, history = Transcript(), []
    for key in keys:
        if key == " ":
            transcript.end_word()
        elif key == "<":
            transcript.backspace()
            assert transcript.text == (history.pop() if history else "")
        else:
            history.append(transcript.text)
            transcript.add(slr.Sign(key, 0, 0, 1))
    assert transcript.text.replace(" ", "") == "".join(sign.label for sign in transcript.signs).replace(" ", "")
    assert transcript.text == " ".join(transcript.text.split())
