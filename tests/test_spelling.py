"""Rendered hands through the real pipeline, then the speller's own logic on exact points."""

import itertools
import math
import string

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import slr
from slr.checkpoints.decoding import SpellingSettings
from slr.data.datasets import read_dataset
from slr.landmarks import FrameLandmarks, Hand
from slr.media.clips import Frame
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.spelling import SpellingDecoder, SpellingHand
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


def test_a_letter_shows_at_once_and_a_deleted_letter_stays_deleted(letters):
    stream, frames = letters.stream(), film(lambda t: [hand("L")], 2)
    updates = [stream.push(frame.pixels, frame.time) for frame in frames[:15]]
    progress = [update.progress for update in updates]
    assert progress == sorted(progress) and progress[0] < 0.5
    assert all((update.progress == 1) == (update.text == "L") for update in updates) and updates[3].text == "L"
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
        *"BAD BEAD CAGE FADE HACK INK JINGLE NAME PACK QUIT TRICK VALUE VERY WAKE WAX XRAY J Z".split(),  # noqa: SIM905
        *still_wrong("COMPOSTABLE", "LEMON", "PIANO", "TAP", "VIOLIN"),
    ],
)
def test_real_spelling(letters, dataset, word):
    samples = {s.label: s.path for s in read_dataset(dataset("asl-spelling")) if s.split == "val"}
    assert letters.predict(samples[word]).text == word


def nearest_pose(points, _):
    return np.eye(len(LABELS) + 1)[
        np.abs(np.array([POSES[each] for each in LABELS]) - points + points[0]).sum((1, 2)).argmin()
    ]


def spell_points(moments, classify=nearest_pose, *, prior=True, is_asl=True):
    """Spells (time, points in palms) with a classifier that knows the poses and nothing else."""
    transcript, vocabulary, usual = Transcript(), Vocabulary(LABELS), SpellingSettings()
    speller = Speller(vocabulary, usual, is_asl=is_asl, prior=prior)
    decoder = SpellingDecoder(SpellingHand(vocabulary, usual, speller), transcript)
    for time, points in moments:
        hands = (Hand(points * 100, 1.0),) * bool(points[0, 1] < 3)
        decoder.update(FrameLandmarks(time, hands), {0: classify(points, time)})
    decoder.finish()
    return transcript


@pytest.mark.parametrize("rate", [10, 15, 30])
@pytest.mark.parametrize("speed", [3, -4, 6])
def test_a_passing_hand_types_nothing_though_its_letter_flickers(rate, speed):
    def flickering(points, time):
        return nearest_pose(hand("AT"[int(time / 0.14) % 2]), time)

    moments = [(t, hand("A", speed * t)) for t in np.arange(0, 1.2, 1 / rate)]
    assert spell_points(moments, flickering).text == ""


def at_speed(text, rate, hold, speed):
    return ((time / speed, points) for time, points in perform(text, POSES, rate / speed, hold))


words = st.text(string.ascii_uppercase, min_size=1, max_size=6)
texts = st.lists(words, min_size=1, max_size=2).map(" ".join)


@given(texts, st.integers(10, 60), st.floats(0.7, 2))
@example("ST", 30, 1)
def test_any_text_at_any_frame_rate_and_hold(text, rate, hold):
    transcript = spell_points(perform(text, POSES, rate, hold))
    assert transcript.text == text
    assert all(a.start < a.end <= b.start + 1e-6 for a, b in itertools.pairwise(transcript.signs))


@given(words, st.floats(0.2, 5.5))
@example("STURNTMN", 5.5)
@example("JAZZ", 5.5)
def test_any_word_from_slow_motion_to_five_letters_a_second(word, speed):
    assert spell_points(at_speed(word, 30, 0.8, speed)).text == word


@pytest.mark.parametrize("text", ["ST", "UR", "NT", "MN", "FIJI", "AAA", "DZD"])
def test_neighbours_that_look_alike_are_both_typed(text):
    assert spell_points(perform(text, POSES, 30, 0.8)).text == text


def test_a_letter_that_is_held_for_long_does_not_hide_quick_ones():
    *quick, (end, last) = at_speed("BLOCK", 30, 0.8, 4)
    assert spell_points([*quick, *((end + at / 30, last) for at in range(150))]).text == "BLOCK"


def test_spelling_that_never_pauses_loses_nothing():
    text = "".join(np.random.default_rng(0).choice(LABELS, 70))
    assert spell_points(at_speed(text, 15, 0.8, 2)).text == text


def mistaking(truth, other, share):
    """A classifier that gives this share of one letter's probability to another."""

    def classify(points, time):
        scores = nearest_pose(points, time)
        moved = share * scores[LABELS.index(truth)]
        scores[[LABELS.index(truth), LABELS.index(other)]] += -moved, moved
        return scores

    return classify


def test_the_prior_settles_doubt_for_the_asl_alphabet_alone_and_offers_the_other_reading():
    doubtful = list(perform("HOW", POSES, 15, 0.8)), mistaking("H", "U", 0.6)
    transcript = spell_points(*doubtful)
    assert (transcript.text, transcript.offered) == ("HOW", ("UOW",))
    assert transcript.signs[0].confidence == pytest.approx(0.4, abs=0.05)
    transcript.choose("UOW")
    assert (transcript.text, transcript.offered) == ("UOW", ("HOW",))
    assert spell_points(*doubtful, prior=False).text == spell_points(*doubtful, is_asl=False).text == "UOW"


@pytest.mark.parametrize(("word", "seen", "rival"), [("THW", "W", "E"), ("XRAY", "X", "T"), ("AMD", "M", "N")])
def test_the_prior_never_corrects_what_was_clear(word, seen, rival):
    assert spell_points(perform(word, POSES, 15, 0.8), mistaking(seen, rival, 0.05)).text == word


def test_a_stroke_is_as_sure_as_it_is_well_drawn():
    def confidence(turn):
        moments = [(t, hand("I", 0, 0, turn * np.clip(2 * t - 1.4, 0, 1))) for t in np.arange(0, 2.5, 1 / 30)]
        (sign,) = spell_points(moments).signs
        assert sign.label == "J" and sign.alternatives == {"I": pytest.approx(1 - sign.confidence)}
        return sign.confidence

    assert 0.5 <= confidence(-1.0) < confidence(-1.5) < 1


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
