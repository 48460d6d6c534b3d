"""Public data sets: their own layouts, the protocols that split them, and preparing ours."""

import csv
import json
import lzma
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import slr
from slr.data import prepare
from slr.data.datasets import read_dataset
from slr.media.clips import Clip
from tests.test_datasets import make


@pytest.mark.parametrize("inner", ["", "asl_alphabet_train", "asl_alphabet_train/asl_alphabet_train"])
def test_kaggles_alphabet_is_split_by_number(tmp_path, inner):
    make(tmp_path / "asl_alphabet_train/asl_alphabet_train", "A/A1800.jpg", "A/A1801.jpg", "del/del2001.jpg")
    make(tmp_path / "asl_alphabet_test/asl_alphabet_test", "A_test.jpg")
    expected = [("A", "train"), ("A", "val"), ("del", "test")] + [("A", "test")] * (not inner)
    assert [(sample.label, sample.split) for sample in read_dataset(tmp_path / inner)] == expected


def test_the_sequential_protocol_takes_the_first_of_each_part(tmp_path):
    make(tmp_path, *(f"A/A{number}.jpg" for number in (500, 501, 1900, 2250, 2251)))
    assert {s.path.stem: s.split for s in read_dataset(tmp_path, "sequential")} == {
        "A500": "train",
        "A1900": "val",
        "A2250": "test",
    }


@given(st.lists(st.integers(10, 40), min_size=2, max_size=3))
def test_a_random_split_is_even_over_labels_and_the_same_anywhere(tmp_path_factory, sizes):
    files = [f"{label}/{number}.jpg" for label, size in enumerate(sizes) for number in range(size)]
    first, second = (read_dataset(make(tmp_path_factory.mktemp("set"), *files), "random") for _ in range(2))
    assert [sample.split for sample in first] == [sample.split for sample in second]
    for label, size in enumerate(sizes):
        splits = [sample.split for sample in first if sample.label == str(label)]
        assert (len(splits), splits.count("val"), splits.count("test")) == (size, round(size / 10), round(size / 10))


def mnist(path, labels, separator=",", title=""):
    rows = [["label", *(f"pixel{n}" for n in range(1, 785))]]
    rows += [
        [label, *np.roll(np.arange(784) < 200, 20 * label + at).astype(int) * 255] for at, label in enumerate(labels)
    ]
    path.write_text(title + "\n".join(separator.join(map(str, row)) for row in rows))


def test_sign_mnist_trains_without_the_tracker(cli, tmp_path):
    (folder := tmp_path / "mnist").mkdir()
    mnist(folder / "sign_mnist_train.csv", [0, 24] * 20)
    mnist(folder / "Sign_MNIST_Test.CSV", [24], ";", "Sign MNIST\n\n")
    (test,) = (sample for sample in read_dataset(folder) if sample.split == "test")
    assert test.label == "Y" and np.asarray(Image.open(test.path)).ravel().nonzero()[0].tolist() == [*range(480, 680)]
    assert cli("train", folder, "--out", tmp_path / "model", "--set", "steps=30", "batch=16")[0] == 0
    assert slr.load(tmp_path / "model").predict(test.path).text == "Y"


def test_a_bad_sign_mnist_row_is_named(tmp_path):
    mnist(tmp_path / "signs.csv", [1, 26])
    with pytest.raises(slr.SlrError, match="line 3: expected a label from 0 to 25"):
        read_dataset(tmp_path / "signs.csv")


def shades(folder, pattern, numbers):
    folder.mkdir(parents=True)
    for number in numbers:
        Image.new("L", (32, 32), number * 10).save(folder / pattern.format(number))


def played(path):
    return [round(frame.pixels.mean() / 10) for frame in Clip(path).frames()]


def test_isl_csltr_words_are_photos_and_sentences_are_clips(tmp_path):
    corpus = tmp_path / "ISL_CSLRT_Corpus"
    shades(corpus / "Frames_Word_Level/A LOT", "A LOT ({}).jpg", [1, 2])
    for signer in "12":
        shades(corpus / "Frames_Sentence_Level/are you free today" / signer, "are you free today {}.jpg", [2, 9, 10])
    assert {(s.label, s.is_still) for s in read_dataset(corpus / "Frames_Word_Level")} == {("A LOT", True)}
    sentences = read_dataset(corpus / "Frames_Sentence_Level")
    assert [(s.label, s.signer, s.split) for s in sentences] == [
        ("are you free today", "1", "train"),
        ("are you free today", "2", "val"),
    ]
    assert played(sentences[0].path) == [2, 9, 10]
    with pytest.raises(slr.SlrError, match=r"choose one of .*Frames_Sentence_Level"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("name", ["asl-course", "asl-digits", "asl-spelling", "isl-emergency"])
def test_manifests_list_the_samples_that_results_were_measured_on(dataset, name):
    with (dataset(name) / "metadata.csv").open(newline="") as file:
        assert prepare.read_manifest(name) == list(csv.DictReader(file))


def test_prepare_rebuilds_photos_clips_and_landmarks_from_a_git_host(cli, photo, tmp_path, monkeypatch):
    source = tmp_path / "host/someone/signs"
    shades(source / "frames", "wave_{}_image.png", [6, 12, 18])
    (source / "my photos").mkdir()
    shutil.copy(photo, source / "my photos/1.PNG")
    sizes = {"pose": 25, "hand1": 21, "hand2": 21}
    points = {
        f"{part}_{axis}": [[value] * size] * 2
        for part, size in sizes.items()
        for axis, value in (("x", 0.25), ("y", 0.5))
    }
    (source / "bank.json").write_text(json.dumps(points))
    hands = np.full((3, 2, 21, 3), -1.0)
    hands[1, 1] = np.linspace((0.25, 0.5, 0), (0.3, 0.4, -0.01), 21)
    np.save(source / "00007.npy", hands)
    for command in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit -m data",
        "rev-parse HEAD",
    ):
        commit = subprocess.run(
            ["git", *command.split()], cwd=source, check=True, capture_output=True, text=True
        ).stdout.strip()
    origin = f"someone/signs/{commit}"
    manifests = {
        "mixed": f"file_name,label,split,origin\nL/1.webp,L,val,{origin}/my photos/1.PNG\n"
        f"wave/1.mp4,wave,val,{origin}/frames/wave_*_image.png",
        "points": f"id,label,split,origin\nbank_1,bank,val,{origin}/bank.json",
        "hands": "id,label,split,hands_id,frames,fps,aspect,face_x,face_y,face_width,origin\n"
        + "".join(f"{n},{label},val,00007,3,25,2,0.5,0.2,0.1,{origin}/00007.npy\n" for n, label in enumerate("ab")),
        "moved": f"file_name,label,origin\nL/1.webp,L,{origin}/frames/absent.png",
        "gone": f"file_name,label,origin\nL/1.webp,L,someone/gone/{commit}/1.png",
    }
    for name, text in manifests.items():
        (tmp_path / f"{name}.csv.xz").write_bytes(lzma.compress(text.encode()))
    monkeypatch.setattr(prepare, "MANIFESTS", tmp_path)
    options = "--data", tmp_path / "data", "--mirror", (tmp_path / "host").as_uri()

    assert cli("prepare", "mixed", "points", *options)[0] == 0
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == ["mixed", "points.parquet"]
    still, moving = read_dataset(tmp_path / "data/mixed")
    assert still.path.read_bytes() == photo.read_bytes() and played(moving.path) == [6, 12, 18]
    (sample,) = read_dataset(tmp_path / "data/points.parquet")
    assert sample.stored.array().shape == (2, 67, 2) and (sample.stored.array() == (0.25, 0.5)).all()
    assert cli("prepare", "hands", *options)[0] == 0
    one, other = read_dataset(tmp_path / "data/hands")
    assert one.recording == other.recording and [len(frame.hands) for frame in one.landmarks()] == [0, 1, 0]
    assert one.landmarks().points[1, 0, -1].tolist() == [600, 400, -20]
    for name, cause in {
        "mixed": "already exists",
        "moved": "does not hold",
        "gone": "could not fetch",
        "typo": "Choose from",
    }.items():
        assert cause in cli("prepare", name, *options)[2]
