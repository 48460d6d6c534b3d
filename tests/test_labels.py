import json
import shutil
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import features

import slr
from slr import Prediction, Sign
from slr.annotations import cues
from slr.captions import annotate
from slr.data.datasets import read_dataset
from slr.recognition.decoding.transcript import Transcript
from tests.test_datasets import make

LETTERS = ["A", "N\u0303", "कि", "क्ष", "가", unicodedata.normalize("NFD", "한"), "น้ำ", "بّ"]


def spelled(labels):
    transcript = Transcript()
    for at, label in enumerate(labels):
        transcript.add(Sign(label, at, at + 0.5, 1))
    return Prediction("a.mp4", transcript.text, tuple(transcript.signs))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.sampled_from(LETTERS), min_size=1, max_size=40))
def test_letters_of_any_script_join_into_a_word_and_captions_keep_them_whole(letters):
    assert spelled(["안녕", *letters, "किताब"]).text == f"안녕 {''.join(letters)} किताब"
    assert cues(spelled(letters))[-1].text == "".join(letters[-24:])


def test_labels_that_only_fold_alike_stay_apart(tmp_path):
    labels = {"Maße", "Masse", "\u03c3", "ς"}
    (make(tmp_path, "1.jpg") / "metadata.csv").write_bytes("\n1.jpg,".join(["file_name,label", *labels]).encode())
    assert {sample.label for sample in read_dataset(tmp_path)} == labels


def test_a_checkpoint_with_decomposed_labels_teaches_and_trains_further(cli, gestures, tmp_path):
    for name, label in {"peace": "N\u0303", "shaka": "O"}.items():
        shutil.copytree(gestures / name, tmp_path / "set" / label)

    def train(out, *changes):
        status, _, error = cli("train", tmp_path / "set", "--out", tmp_path / out, "--set", "steps=2", *changes)
        assert status == 0, error
        return json.loads((tmp_path / out / "config.json").read_bytes())

    config = train("old", 'data.labels=["N\u0303", "O"]')
    assert config["labels"] == ["O", "Ñ"]
    (tmp_path / "old/config.json").write_text(json.dumps(config | {"labels": ["N\u0303", "O"], "poses": {}}))
    assert slr.load(tmp_path / "old").labels == ["N\u0303", "O"]
    assert train("student", f"distil.teacher={tmp_path / 'old'}")["labels"] == ["O", "Ñ"]
    assert train("further", f"start_from={tmp_path / 'old'}")["labels"] == ["N\u0303", "O"]


def ink(text, width=960):
    """Where the caption is white, cut to its extent."""
    white = annotate(np.zeros((480, width, 3), np.uint8), [], text)[..., 0] > 127
    columns = np.flatnonzero(white.any(0))
    return white[:, columns[0] : columns[-1] + 1]


def test_each_script_is_drawn_as_itself():
    letters = "ÑÄẞệЖҚΩάبپאשकখਕકକகకಕകකกขກကកქԱሀあカ中語语가한👍\U0010fffd"
    assert len({ink(letter).tobytes() for letter in letters}) == len(letters)
    assert np.array_equal(ink("N\u0303"), ink("Ñ"))


@pytest.mark.parametrize("shaped", [features.check("raqm"), False])
@pytest.mark.parametrize(
    ("text", "leftmost", "rightmost"),
    [
        ("אבש", "ש", "א"),
        ("אב OK", "O", "א"),
        ("W אבש", "W", "א"),
        ("אב 47", "4", "א"),
        ("אב 47 OK", "O", "א"),
        ("가 ก Ж", "가", "Ж"),
    ],
)
def test_captions_run_in_their_scripts_direction(monkeypatch, shaped, text, leftmost, rightmost):
    monkeypatch.setattr("PIL.features.check_feature", lambda name: shaped)
    line, left, right = ink(text), ink(leftmost), ink(rightmost)
    for end, letter in ((line[:, : left.shape[1]], left), (line[:, -right.shape[1] :], right)):
        assert (end & letter).sum() > 0.6 * (end | letter).sum()


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow cannot shape text here")
def test_arabic_letters_join():
    assert ink("سلم").any(0).all() and not ink("س ل").any(0).all()


def test_a_long_caption_fits_an_upright_picture():
    assert ink("語" * 24, 270).shape[1] < 260
