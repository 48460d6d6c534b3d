"""Editing a live transcript, and reading spelling and signs together."""

import json
from dataclasses import replace

import numpy as np
import pytest

import slr
from slr.data.datasets import read_dataset
from slr.data.tracks import track
from slr.recognition.word_signs import ADVICE
from tests.hands import hand
from tests.test_landmarks import SIZE, fractions, spelled

DOWN = np.full((1, 21, 3), np.nan)


class Camera:
    def __init__(self, model):
        self.stream, self.frames, self.updates = slr.load(model).stream(), 0, []

    def show(self, frames):
        for points in frames:
            self.updates.append(self.stream.push(slr.Landmarks.from_mediapipe(points, SIZE), self.frames / 30))
            self.frames += 1
        return self.stream.text

    def rest(self, seconds):
        return self.show([DOWN] * round(30 * seconds))


@pytest.fixture(params=["letters", "auto"])
def camera(request):
    return Camera(request.param)


@pytest.fixture(scope="module")
def course(dataset):
    def tracked(name):
        return track([s for s in read_dataset(dataset("asl-course")) if s.path.stem == name])[0]()

    return tracked


@pytest.mark.parametrize(("before", "after"), [(0, 3), (0.4, 3), (2, 0.1), (2, 5)])
def test_a_letter_takes_the_place_of_a_deleted_one_whenever_the_hand_goes_down(camera, before, after):
    camera.show(spelled("CAB"))
    assert camera.rest(before) == "CAB"
    camera.stream.backspace()
    assert camera.rest(after) == "CA"
    camera.show(spelled("B"))
    camera.rest(2)
    assert camera.show(spelled("LOW")) == "CAB LOW"


@pytest.mark.parametrize("seconds", [2.5, 9])
def test_a_hand_that_rests_in_view_ends_the_word(camera, seconds):
    camera.show(spelled("CAB"))
    camera.show([[fractions(hand("5"))]] * round(30 * seconds))
    camera.show(spelled("LOW"))
    assert camera.rest(2) == "CAB LOW"


def test_deleting_a_words_only_letter_keeps_the_space(camera):
    camera.show(spelled("CAB L"))
    camera.stream.backspace()
    camera.rest(2)
    assert camera.show(spelled("WY")) == "CAB WY"


def test_correct_spelling_is_followed_by_no_doubt_and_no_old_guesses(camera):
    camera.show(spelled("CAB"))
    assert camera.rest(3) == "CAB"
    assert "not sure" not in {update.status for update in camera.updates}
    assert not camera.updates[-1].guesses and not camera.stream.unsure


def test_a_resumed_transcript_is_edited_sign_by_sign(camera):
    camera.stream.resume(["C", "A", "B", " ice cream"])
    camera.stream.backspace()
    assert camera.stream.pieces == ["C", "A", "B"]
    camera.stream.backspace()
    assert camera.show(spelled("LY")) == "CALY"


def test_a_sentence_of_signs_and_a_name_with_no_pause(course):
    prediction = slr.load().predict(course("myauntnamesarah"))
    words = prediction.text.split()
    assert (words[0], words[-2:]) == ("my", ["name", "SARAH"]) and set(words) <= {"my", "aunt", "name", "SARAH"}
    assert [word.is_spelled for word in prediction.words][-2:] == [False, True]


@pytest.mark.parametrize("rate", [4, 10, 30])
def test_the_start_of_a_long_held_letter_is_no_sign(rate, monkeypatch):
    """A V is also the sign for two, which the word model may well find in its first moments."""
    auto, rng, time, texts = slr.load(), np.random.default_rng(rate), 0.0, set()
    scores = np.zeros(len(auto.dynamic.labels) + 1)
    scores[[auto.dynamic.labels.index("two"), -1]] = 0.6, 0.4
    monkeypatch.setattr(auto.dynamic, "read_dynamic", lambda frames: scores)
    stream, held = auto.stream(), slr.Landmarks.from_mediapipe(fractions(hand("V")), SIZE)
    while time < 5:
        texts.add(stream.push(held, time).text)
        time += rng.uniform(0.5, 1.5) / rate
    assert stream.finish() == "V" and "two V" not in texts


def test_signs_follow_spelling_with_the_hands_still_up(course):
    name, signs = ([frame for frame in course(each) if frame.hands] for each in ("myauntnamesarah", "yourcarblue"))
    frames = [frame for frame in name if 3.7 < frame.time < 7.5] + [frame for frame in signs if frame.time > 1.2]
    joined = slr.Landmarks.of(replace(frame, time=at / 30) for at, frame in enumerate(frames))
    assert slr.load().predict(joined).text == "SARAH car blue"


@pytest.mark.parametrize("sign", ["drink", "coffee", "yellow"])
def test_letters_names_the_model_for_a_word_sign(letters, dataset, sign):
    prediction = letters.predict(dataset("asl-course") / f"signs/{sign}.mp4")
    assert (prediction.text, prediction.message) == ("", ADVICE)


def test_the_default_reads_photos_as_letters_and_signs_as_words(cli, photo, dataset):
    out = cli("predict", photo, dataset("asl-course") / "signs/coffee.mp4", "--json")[1]
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["L", "coffee"]


def test_a_spelled_word_is_corrected_to_a_reading_of_another_length():
    last = slr.Sign("T", 1, 2, 0.9, readings={"ART": 0.3})
    prediction = slr.Prediction("a.mp4", "AT", (slr.Sign("A", 0, 1, 0.9), last)).corrected(last, "ART")
    (word,) = prediction.words
    assert (word.text, word.start, word.end, word.alternatives) == ("ART", 0, 2, {"AT": pytest.approx(0.7)})
