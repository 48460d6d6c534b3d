import json
import shutil

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from slr import SlrError
from slr.data.datasets import read_dataset
from slr.training.recipe import recipe_for
from tests.test_datasets import make


def read(root, files, texts=None):
    """Each sample as "SPLIT LABEL", by its file."""
    make(root, *files, *(texts or {}))
    for name, text in (texts or {}).items():
        (root / name).write_text(text, encoding="utf-8")
    return {s.path.relative_to(root).as_posix(): f"{s.split} {s.label}" for s in read_dataset(root)}


def both(pattern, split):
    return {pattern.replace("*", label): f"{split} {label}" for label in "AB"}


@pytest.mark.parametrize("wrapper", ["", "archive/signs/"])
@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set/*/1.jpg", "test_set/*/1.jpg"),
        ("Train_Data/*/1.jpg", "TestData/*/1.jpg"),
        ("asl_train/asl_train/*/1.jpg", "asl_test/asl_test/*_test.jpg"),
        ("trainset/images/*/1.jpg", "test-set/* (1).jpg"),
        ("train/*_01.jpg", "test/*7.jpg"),
        ("*/1.jpg", "test/*/1.jpg"),
        ("*/train/1.jpg", "*/test/1.jpg"),
    ],
)
def test_splits_are_never_labels(tmp_path, wrapper, train, test):
    expected = both(wrapper + train, "train") | both(wrapper + test, "test")
    assert read(tmp_path, [*expected, "README.txt", "__MACOSX/._train"]) == expected


@pytest.mark.parametrize(
    "extra",
    ["samples/1.jpg", "runs/detect/1.jpg", "chart.png", "test/IMG_1.jpg", "test/test/1.jpg", "test/unknown/1.jpg"],
)
def test_what_lies_beside_the_splits_is_left_out_and_named(tmp_path, capsys, extra):
    expected = both("train/*/1.jpg", "train") | both("valid/*/1.jpg", "val")
    assert read(tmp_path, [*expected, extra, "notes/todo.txt"]) == expected
    assert extra.split("/")[0] in capsys.readouterr().err.replace(str(tmp_path), "")


def test_numbered_test_photos_are_not_taken_for_digits(tmp_path):
    files = ["train/1/a.jpg", "train/2/a.jpg", "test/1.jpg", "test/2.jpg"]
    assert read(tmp_path, files) == {"train/1/a.jpg": "train 1", "train/2/a.jpg": "train 2"}


@pytest.mark.parametrize(
    ("words", "file"),
    [("book,test,train", "1.mp4"), ("book,train station", "signer-1/1.mp4"), ("a1,b1,c1,d1,e1,test,train", "bo/1.mp4")],
)
def test_train_and_test_are_also_signs(tmp_path, words, file):
    expected = {f"{word}/{file}": f"train {word}" for word in words.split(",")}
    assert read(tmp_path, expected) == expected


def test_files_named_for_their_labels(tmp_path):
    labels = {
        "hello_01.mp4": "hello",
        "A (3).jpg": "A",
        "thank you-2.mov": "thank you",
        "7_02.png": "7",
        "B12 - Copy (2).jpg": "B",
        "03 take.mp4": "take",
        "C0_jpg.rf.0a1b2c3d4e.jpg": "C",
        "yes.1b0e7c52-3f1a-11ec-9bbc-0242ac130002.jpg": "yes",
        "N\u0303_1.jpg": "Ñ",
        "कि१.jpg": "कि",
    }
    expected = {f"videos/{name}": f"train {label}" for name, label in labels.items()}
    assert read(tmp_path, expected) == expected


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    labels=st.sets(st.from_regex(r"[bñжक가]{1,4}( [bñжक가]{1,3})?", fullmatch=True), min_size=2, max_size=4),
    counter=st.sampled_from(["{}", "_{:03}", " ({})", "-{}", ".{}", " {}"]),
)
def test_any_label_survives_any_counter(tmp_path_factory, labels, counter):
    expected = {f"{label}{counter.format(n)}.mp4": label for label in labels for n in (1, 12)}
    assert {s.path.name: s.label for s in read_dataset(make(tmp_path_factory.mktemp("set"), *expected))} == expected


@pytest.mark.parametrize("pattern", ["{0}/{1}/1.mp4", "{1}/{0}/1.mp4", "set/{0}/{1}_1.mp4", "{1}_{0}_1.mp4"])
def test_signers_are_not_labels(tmp_path, pattern):
    pairs = {(signer, label) for signer in ("user1", "user2") for label in ("tea", "milk")}
    assert {(s.signer, s.label) for s in read_dataset(make(tmp_path, *(pattern.format(*p) for p in pairs)))} == pairs


VOC = "<annotation><object><name>{}</name></object></annotation>"
COCO = {
    "images": [{"id": 5, "file_name": "1.jpg"}, {"id": 6, "file_name": "2.jpg"}],
    "categories": [{"id": 0, "name": "signs"}, {"id": 1, "name": "no"}, {"id": 2, "name": "Yes"}],
    "annotations": [{"image_id": 5, "category_id": 1}, {"image_id": 6, "category_id": 2}],
}
YOLO = {"1.txt": "0 .5 .5 .2 .2\n0 .1 .1 .2 .2\n", "2.txt": "1 .5 .5 .2 .2", "3.txt": ""}


@pytest.mark.parametrize(
    ("pictures", "beside", "texts"),
    [
        ("*", "*", {"_classes.csv": "filename, no, Yes\n1.jpg, 1, 0\n2.jpg, 0.0, 1.0\n3.jpg, 1, 1"}),
        ("*", "*", {"_annotations.csv": "filename,width,class\n1.jpg,9,no\n1.jpg,9,no\n2.jpg,9,Yes"}),
        ("*", "*", {"_annotations.coco.json": json.dumps(COCO)}),
        ("*", "*", {"1.xml": VOC.format("no"), "2.xml": VOC.format("Yes")}),
        ("*", "*", {"metadata.csv": "file_name,label\n1.jpg,no\n2.jpg,Yes"}),
        ("*", "", {"*.csv": "filename,label\n1.jpg,no\n2.jpg,Yes"}),
        ("*/images", "*/labels", YOLO),
        ("images/*", "labels/*", YOLO),
    ],
)
def test_exports_of_labelling_tools(tmp_path, pictures, beside, texts):
    files, written, expected = [], {"data.yaml": "nc: 2\nnames: [no, Yes]"}, {}
    for name, split in {"train": "train", "valid": "val"}.items():
        files += [f"{pictures}/{n}.jpg".replace("*", name) for n in (1, 2, 3)]
        written |= {f"./{beside}/{file}".replace("*", name): text for file, text in texts.items()}
        expected |= {files[-3]: f"{split} no", files[-2]: f"{split} Yes"}
    assert read(tmp_path, files, written) == expected


def test_a_table_is_read_by_its_own_path_and_finds_names_in_another_form(tmp_path):
    root = make(tmp_path / "signs", "N\u0303/é.jpg", "b/2.JPG")
    Image.new("RGB", (64, 64)).save(root / "N\u0303/é.jpg")
    (root / "metadata.csv").write_text("file_name,label\nÑ/e\u0301.jpg,N\u0303\n2.jpg,\u200fb", encoding="utf-8")
    found = [(s.path, s.label, s.source) for s in read_dataset(root / "metadata.csv")]
    assert found == [(root / "N\u0303/é.jpg", "Ñ", "signs"), (root / "b/2.JPG", "b", "signs")]
    assert recipe_for(root / "metadata.csv").name == "signs"


@pytest.mark.parametrize(
    ("files", "given_as", "cause"),
    [
        ([], "misspelt", "no such file or folder"),
        (["signs.zip"], "signs.zip", "unpack it"),
        (["set/X.npy", "set/y.npy"], "set", "save each take on its own"),
        ([], "hands.csv", "it has 45 coordinates a row"),
        ([], "", "hands.csv is the data set, give its own path"),
        (["words.csv"], "words.csv", "no header row with the columns file_name and label"),
        (["IMG_1.jpg", "A_1.jpg", "B_1.jpg"], "", "no label in the names of IMG_1.jpg;"),
        (["train/1.jpg", "test/1.jpg"], "", "train: no label in the names"),
        (["train/A/1.jpg", "test/A/1.jpg", "raw/A/1.jpg"], "", "test, train could be splits or labels, beside raw"),
        (["one/train/A/1.jpg", "two/train/A/1.jpg"], "", "one: it has splits of its own"),
        (["train/images/1.jpg", "train/labels/1.txt"], "", "need the data.yaml"),
        (["train/1.jpg", "train/_annotations.coco.json"], "", "annotations cannot be read"),
    ],
)
def test_what_is_not_read_names_the_cause(tmp_path, files, given_as, cause):
    (make(tmp_path, *files) / "hands.csv").write_text("A" + ",-0.5" * 45)
    with pytest.raises(SlrError, match=cause):
        read_dataset(tmp_path / given_as)


def landmarks(path, **columns):
    points = [np.arange(268.0).tolist()] * 2
    pyarrow.parquet.write_table(pyarrow.table({"id": [0, 1], "label": [0, 1], "points": points} | columns), path)
    return read_dataset(path)


@pytest.mark.parametrize(
    "columns", [{}, {"label": [0.0, 1.0]}, {"points": [np.arange(268.0).reshape(2, 67, 2).tolist()] * 2}]
)
def test_parquet_columns_may_hold_numbers(tmp_path, columns):
    samples = landmarks(tmp_path / "a.parquet", signer=[0, None], **columns)
    assert [(s.path.name, s.label, s.signer) for s in samples] == [("0", "0", "0"), ("1", "1", "")]
    assert samples[1].stored.array()[1, 66].tolist() == [266, 267]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"label": ["a", None]}, "row 2: label is empty"),
        ({"split": [0, 1]}, "row 1: the split is '0'"),
        ({"points": [[1.0] * 134, None]}, "row 2: points is not"),
        ({"points": [np.zeros((2, 67, 3)).tolist()] * 2}, "row 1: points is not"),
        ({"points": ["1,2", "3"]}, "row 1: points is not"),
    ],
)
def test_a_bad_parquet_cell_is_named(tmp_path, columns, cause):
    with pytest.raises(SlrError, match=cause):
        [sample.landmarks() for sample in landmarks(tmp_path / "a.parquet", **columns)]


def test_too_few_files_are_named_before_any_is_tracked(cli, tmp_path):
    unreadable = make(tmp_path / "set", "A/1.mp4", "B/1.mp4")
    status, _, error = cli("train", unreadable, "--out", tmp_path / "model")
    assert status == 1 and "at least two" in error


def test_copies_of_train_in_val_are_warned_of(cli, gestures, tmp_path):
    root = shutil.copytree(gestures, tmp_path / "set")
    shutil.copyfile(root / "peace/0.jpg", root / "peace/4.jpg")
    status, _, error = cli("train", root, "--out", tmp_path / "model", "--set", "steps=2")
    assert status == 0 and "1 of the 2 files in val are copies" in error and str(root / "peace/0.jpg") in error
