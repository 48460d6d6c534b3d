import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slr import SlrError
from slr.data import tracks
from slr.data.datasets import read_dataset
from slr.data.tracks import cache_folder, track_files
from slr.runtime import HAS_FAST_INT8
from tests.conftest import ROOT

CLEAN = "file_name,label,signer,split\nx/1.jpg,ice cream,ana,train\nx/2.jpg,NA,bo,val\n"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def table(root, text, name="metadata.csv"):
    (make(root, "x/1.jpg", "x/2.jpg") / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(s.path.relative_to(root).as_posix(), s.label, s.signer, s.split) for s in read_dataset(root)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("ice cream", "ice\xa0cream").replace("bo", "Bo"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My signs, spring\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("file_name,label", "File Name,LABEL").replace("val\n", "Validation\n").replace("/", "\\"),
    ],
)
def test_metadata_as_people_save_it(tmp_path, text):
    expected = [("x/1.jpg", "ice cream", "ana", "train"), ("x/2.jpg", "NA", "bo", "val")]
    assert table(tmp_path, text, "Metadata.CSV") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("label", "class"), "no header row"),
        (CLEAN.replace("x/2", "x/3"), "line 3: there is no file x/3.jpg"),
        (CLEAN.replace("NA", ""), "line 3: label is empty"),
        (CLEAN.replace("val\n", "holdout\n"), "line 3: the split is 'holdout'"),
        (CLEAN.replace("NA", "Ice Cream"), "differ only in case"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_unclear_metadata_names_the_cause(tmp_path, text, cause):
    with pytest.raises(SlrError, match=cause):
        table(tmp_path, text)


def test_folders_may_name_their_splits(tmp_path):
    samples = read_dataset(make(tmp_path, "Train/a/1.jpg", "Train/b/1.JPG", "valid/a/2.mp4", "Train/a/.DS_Store"))
    assert [(s.label, s.split) for s in samples] == [("a", "train"), ("b", "train"), ("a", "val")]


@given(counts=st.lists(st.lists(st.integers(1, 3), min_size=2, max_size=2), min_size=2, max_size=5))
def test_no_signer_is_on_both_sides_of_the_split(tmp_path_factory, counts):
    files = [
        f"{label}/s{who}/{n}.jpg" for who, own in enumerate(counts) for label, k in enumerate(own) for n in range(k)
    ]
    samples = read_dataset(make(tmp_path_factory.mktemp("set"), *files))
    train, val = ({s.signer for s in samples if s.split == split} for split in ("train", "val"))
    assert train and val and not train & val


def test_tracks_are_cached_by_content_and_resume(photo, clip, tmp_path, monkeypatch):
    monkeypatch.setenv("SLR_CACHE", str(tmp_path))
    first = track_files([photo])[0]()
    (entry,) = cache_folder().iterdir()
    written = entry.stat().st_mtime_ns
    (tmp_path / "renamed.png").write_bytes(photo.read_bytes())
    again, moving = (load() for load in track_files([tmp_path / "renamed.png", clip]))
    assert entry.stat().st_mtime_ns == written and len(list(cache_folder().iterdir())) == 2
    assert first.has_hand and np.array_equal(again.points, first.points, equal_nan=True)
    assert len(moving) > 30 and all(frame.hands for frame in moving)
    monkeypatch.setattr("slr.data.tracks.HAS_FAST_INT8", not HAS_FAST_INT8)
    assert not cache_folder().exists()


@pytest.mark.parametrize(
    ("changed", "kept"),
    [("tracking/stream.py", 0), ("media/clips.py", 0), ("tracking/ranges/palm.npz", 0), ("net", 0), ("cards.py", 1)],
)
def test_tracks_are_kept_only_while_what_made_them_is_the_same(tmp_path, monkeypatch, changed, kept):
    package = shutil.copytree(ROOT / "slr", tmp_path / "slr", ignore=shutil.ignore_patterns("*.pyc", "*.tflite"))
    (package / "net").write_bytes(b"weights")
    monkeypatch.setattr("slr.tracking.__file__", str(package / "tracking/__init__.py"))
    monkeypatch.setattr("slr.data.tracks.network_file", lambda name: package / "net")
    monkeypatch.setattr(tracks, "_tracker_digest", tracks._tracker_digest.__wrapped__)  # as in a new process
    before = cache_folder()
    with (package / changed).open("ab") as file:
        file.write(b"#")
    assert (cache_folder() == before) == kept
