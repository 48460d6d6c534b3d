"""The dictionary, lessons and exercises."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slr
from slr.data.samples import spaced
from slr.landmarks import FrameLandmarks
from slr.learning import dictionary, exercises, lessons
from tests.test_landmarks import SIZE, spelled


@pytest.fixture(scope="module")
def models():
    return [slr.load(name) for name in ("asl-words", "letters", "digits")]


def outcome(exercise, frames):
    frames = list(frames)
    down = [FrameLandmarks(frames[-1].time + step / 10) for step in range(1, 20)]
    return next(filter(None, map(exercise.update, frames + down)))


def test_demonstrations_are_small_and_read_back_as_their_sign(models):
    def reads_back(label):
        (match,) = models[0].lookup(dictionary.entry(label).landmarks(), 1)
        return dictionary.shown_as(label) in (match.label, *match.synonyms)

    assert dictionary.SIGNS_FILE.stat().st_size < 8e6
    assert np.mean(list(map(reads_back, spaced(dictionary.signs(), 300)))) >= 0.95


def test_every_word_of_the_model_is_found_and_what_is_not_there_is_spelled(models):
    assert all(label.lower() == dictionary.search(label)[0].lower() for label in spaced(models[0].labels, 150))
    assert [(each.label, each.kind) for each in map(dictionary.entry, ["Book", "BOOK", "Zoë", "7"])] == [
        ("book", "sign"),
        ("BOOK", "spelled"),
        ("ZOE", "spelled"),
        ("7", "digit"),
    ]
    assert "chin" in dictionary.entry("mother").description and dictionary.entry("?!") is None


@given(st.text(max_size=30))
def test_any_text_makes_a_lesson_of_what_can_be_shown(text):
    assert all(dictionary.entry(prompt).label == prompt for prompt in lessons.lesson(text)[1])


def test_the_ready_made_lessons_are_full():
    assert all(len(prompts) >= 6 and all(map(dictionary.entry, prompts)) for prompts in lessons.lessons().values())


def test_a_lookup_gives_ten_matches(models):
    matches = outcome(exercises.Lookup(models[0]), dictionary.entry("family").landmarks()).matches
    assert len(matches) == 10 and matches[0].label == "family"


@pytest.mark.parametrize(
    ("prompt", "signed", "hint"),
    [
        ("book", "book", ""),
        ("book", "yes", "Use both hands."),
        ("father", "mother", "higher, level with your forehead"),
    ],
)
def test_a_sign_is_judged_with_one_hint(models, prompt, signed, hint):
    found = outcome(exercises.practice(prompt, *models), dictionary.entry(signed).landmarks())
    assert found.right == (prompt == signed) and hint in found.hint


@pytest.mark.parametrize(
    ("prompt", "signed", "hint"),
    [
        ("J", "J", ""),
        ("3", "3", ""),
        ("CAB", "CAB", ""),
        ("W", "V", "W: Straighten your ring finger."),
        ("SKY", "SKI", "Y: Stick out your thumb."),
        ("ALL", "AL", "double L"),
        ("HOW", "UOW", "H: Turn your hand to point sideways."),
    ],
)
def test_spelling_is_judged_with_one_hint(models, prompt, signed, hint):
    frames = (
        dictionary.entry(signed).landmarks()
        if signed == "3"
        else slr.Landmarks.from_mediapipe(spelled(signed), SIZE, 30)
    )
    found = outcome(exercises.practice(prompt, *models), (replace(frame, face=None) for frame in frames))
    assert found.right == (prompt == signed) and hint in found.hint
