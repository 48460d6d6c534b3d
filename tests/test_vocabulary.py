"""Large vocabularies: synonyms, narrowing, lookup, silence and corrections."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slr
from slr.data.datasets import read_dataset
from slr.media.clips import Clip
from slr.media.writing import write_clip
from slr.recognition.vocabulary import Vocabulary
from slr.rendering import spell
from slr.tracking import track_media
from slr.training.examples import gather
from slr.training.recipe import Recipe
from tests.hands import POSES, hand, photo_of, read
from tests.test_landmarks import SIZE, fractions

LABELS = ["mom", "mother", "go", "leave", "book"]
SMALL = Vocabulary(LABELS, [None], [1], [0, 1, 1, 0, 0], None, [["mom", "mother"], ["go", "leave"]])


@pytest.fixture(scope="module")
def words():
    return slr.load("asl-words")


@pytest.fixture(scope="module")
def course(dataset):
    return lambda name: dataset("asl-course") / f"signs/{name}.mp4"


@pytest.fixture(scope="module")
def please(course):
    return track_media(Clip(course("please")))


def test_synonyms_share_their_probability_and_the_commonest_is_typed():
    sign = SMALL.sign(np.array([0.35, 0.25, 0, 0, 0.4, 0]))
    assert (sign.label, sign.synonyms, sign.confidence) == ("mother", ("mom",), pytest.approx(0.6))
    assert "mom" not in sign.alternatives


def test_a_words_other_sign_does_not_take_its_synonyms_name():
    assert SMALL.sign(np.array([0, 0, 0.001, 0.9, 0.099, 0])).label == "leave"


def test_an_everyday_sign_wins_a_tie():
    assert SMALL.sign(SMALL.probabilities({0: np.array([0, 0, 5, 0, 5, 0])})).label == "go"


@given(st.lists(st.floats(-9, 9), min_size=6, max_size=6), st.sets(st.sampled_from(LABELS), min_size=1))
def test_a_narrowed_vocabulary_names_only_its_labels_and_makes_up_no_probability(logits, allowed):
    narrow = replace(SMALL, allowed=allowed)
    matches = narrow.matches(probabilities := narrow.probabilities({0: np.array(logits)}))
    named = [name for match in matches for name in (match.label, *match.synonyms)]
    assert named and set(named) <= allowed and len(named) == len(set(named))
    assert sum(match.confidence for match in matches) <= 1 - probabilities[-1] + 1e-9


def test_a_beginners_signs_read_from_video_and_without_a_face(words, course, please):
    assert len(words.labels) == 2000
    assert [words.predict(course(name)).text for name in ("please", "coffee", "morning")] == [
        "please",
        "coffee",
        "morning",
    ]
    faceless = slr.Landmarks.of(replace(frame, face=None) for frame in track_media(Clip(course("coffee"))))
    assert words.predict(faceless).text == "coffee"


def test_signs_outside_a_lesson_type_nothing(cli, words, course, please, tmp_path):
    assert words.narrowed("Please, THANK-YOU").predict(please).text == "please"
    assert words.narrowed(["sorry", "thank you"]).predict(please).text == ""
    (tmp_path / "lesson.txt").write_text("\ufeffplease\r\n\r\nsorry\r\n", encoding="utf-8")
    out = cli(
        "predict",
        course("please"),
        course("coffee"),
        "--model",
        "asl-words",
        "--json",
        "--vocabulary",
        tmp_path / "lesson.txt",
    )[1]
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["please", ""]
    assert len(slr.load("asl-words", vocabulary="wlasl100").labels) == 100


def test_any_model_narrows(letters):
    assert read(letters.narrowed("c,b,j"), spell("CABZJ", POSES, 10)) == "CBJ"
    assert [letters.narrowed("L").predict(photo_of(label)).text for label in "LY"] == ["L", ""]
    assert slr.load("auto", vocabulary="A, book").labels == ["A", "book"]


@pytest.mark.parametrize(
    ("given_as", "cause"),
    [("pleese,book", "does not know 'pleese' (please?)"), (",", "no labels"), ("absent.txt", "not a readable")],
)
def test_a_bad_vocabulary_is_named(cli, clip, given_as, cause):
    status, _, error = cli("lookup", clip, "--vocabulary", given_as)
    assert status == 1 and cause in error


def test_lookup_lists_ten_likeliest_first(cli, course, letters, photo, tmp_path, cab_frames):
    write_clip([replace(f, pixels=f.pixels * 0) for f in cab_frames[:9]], tmp_path / "dark.mp4")
    status, out, _ = cli("lookup", course("please"), tmp_path / "dark.mp4", photo, "--json")
    found, dark, still = map(json.loads, out.splitlines())
    shares = [match["confidence"] for match in found["matches"]]
    assert found["matches"][0]["label"] == "please" and len(shares) == 10 and shares == sorted(shares, reverse=True)
    assert status == 1 and dark["matches"] == [] and "needs a clip" in still["error"]
    assert letters.lookup(photo)[0].label == "L"


NOT_SIGNS = {
    "passing": lambda t: hand("5", 3 * t - 2, 1 - t),
    "resting": lambda t: hand("5", 0.02 * np.sin(3 * t)),
    "reaching": lambda t: hand("C", 0.5 * t, 1.5 - 2 * t),
}


@pytest.mark.parametrize("movement", NOT_SIGNS)
def test_what_is_no_sign_types_nothing(words, movement):
    points = [fractions(NOT_SIGNS[movement](time)) for time in np.arange(0, 1.2, 1 / 30)]
    assert words.predict(slr.Landmarks.from_mediapipe(points, SIZE, 30)).text == ""


def test_an_unsure_sign_offers_its_guesses_and_a_choice_types_one(words, please):
    strict = slr.Recognizer(words.dynamic.narrowed(words.labels))
    strict.dynamic.vocabulary = replace(words.dynamic.vocabulary, unknown=words.dynamic.vocabulary.unknown + 7)
    prediction = strict.predict(please)
    assert not prediction.text and prediction.message.startswith("not sure; the best guesses are please, ")
    assert prediction.corrected(prediction.unsure[0], "please").text == "please"
    stream = strict.stream()
    for frame in please:
        stream.read(frame)
    first, second, *_ = stream.flush().offered
    stream.choose(first)
    assert stream.text == "please" and second in stream.offered
    stream.choose(second)
    assert stream.text == second and [word.text for word in stream.flush().finished] == [second]
    with pytest.raises(slr.SlrError, match="not among the guesses"):
        stream.choose("<b>")


def test_no_recording_of_a_test_split_is_trained_on(dataset, monkeypatch):
    sets = {name: read_dataset(dataset(name)) for name in ("wlasl2000", "wlasl100")}
    one = slr.Landmarks.from_mediapipe([fractions(hand("A"))] * 2, SIZE, 30)
    monkeypatch.setattr("slr.training.examples.read_dataset", lambda path, *_: sets[path.name])
    monkeypatch.setattr("slr.training.examples.track", lambda samples, cluster: [lambda: one] * len(samples))
    network = {"architecture": "sign-net", "size": 12, "steps": 1}
    recipe = Recipe(name="", data=[{"path": name, "corpus": "wlasl"} for name in sets], networks=[network])
    examples = gather(recipe, dataset("wlasl100").parent)
    recording = {sample.path.stem: sample.recording for sample in sets["wlasl2000"]}

    def ids(samples):
        return {recording.get(sample.path.stem, sample.path.stem) for sample in samples}

    train, val = (ids([example.sample for example in part]) for part in (examples.train, examples.val))
    test = ids([sample for samples in sets.values() for sample in samples if sample.split == "test"])
    assert len(train) > 8000 and len(val) > 1500 and not (train & test or val & test or train & val)
    assert len(examples.labels) == 2000 and ["mom", "mother"] in examples.synonyms
