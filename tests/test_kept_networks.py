"""Compiled networks that are kept on disk."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import slr
from slr.checkpoints import SHIPPED, shipped_names


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("SLR_CACHE", str(tmp_path / "cache"))
    return lambda: sorted((tmp_path / "cache").glob("networks/*"))


def answers(model):
    """Of a folder, which is never shared."""
    found, rng = [], np.random.default_rng(0)
    for classifier in slr.load(model).classifiers:
        for member, (network, head) in zip(classifier.config.members, classifier.networks, strict=True):
            (embedding,) = network(rng.uniform(0, 255, member.shape).astype(np.float32))
            found.append(head.logits(embedding) if head else embedding)
    return np.concatenate(found)


@pytest.mark.parametrize("name", shipped_names())
def test_a_kept_network_answers_as_a_fresh_one(entries, name):
    fresh = answers(SHIPPED / name)
    assert np.array_equal(answers(SHIPPED / name), fresh)


@pytest.mark.parametrize("name", ["letters", "asl-words", "ct-net"])
def test_a_kept_network_is_not_compiled_again(entries, monkeypatch, name):
    answers(SHIPPED / name)
    monkeypatch.setattr("slr.recognition.classifier.open_encoder", lambda *_: pytest.fail("compiled again"))
    assert entries() and np.isfinite(answers(SHIPPED / name)).all()


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:999], lambda b: b[:9000] + bytes(500) + b[9500:]])
def test_a_damaged_entry_is_made_again(entries, damage):
    fresh, (entry,) = answers(SHIPPED / "dual-path"), entries()
    entry.write_bytes(broken := damage(entry.read_bytes()))
    assert np.array_equal(answers(SHIPPED / "dual-path"), fresh) and entry.read_bytes() != broken


@pytest.mark.parametrize("cache", ["new", "kept", "emptied"])
@pytest.mark.parametrize("name", ["letters", "lstm-3dcnn"])
def test_calls_that_meet_answer_as_one_alone_does(entries, monkeypatch, name, cache):
    monkeypatch.setattr("slr.runtime.network.CORES", 3)
    if cache != "new":
        answers(SHIPPED / name)
    classifier, rng = slr.load(SHIPPED / name).static, np.random.default_rng(0)
    for entry in entries() if classifier.networks and cache == "emptied" else ():
        entry.unlink()
    for member, (network, _) in zip(classifier.config.members, classifier.networks, strict=True):
        samples = rng.uniform(0, 255, (24, *member.shape)).astype(np.float32)
        alone = list(map(network, samples))
        with ThreadPoolExecutor(4) as pool:
            assert np.array_equal(list(pool.map(network, samples)), alone)


def test_a_cache_that_cannot_be_written_stops_nothing(entries, tmp_path):
    (tmp_path / "cache").write_text("mine")
    assert np.isfinite(answers(SHIPPED / "dual-path")).all() and (tmp_path / "cache").read_text() == "mine"


def test_a_kept_network_does_not_hide_that_its_file_was_replaced(entries, tmp_path):
    answers(folder := shutil.copytree(SHIPPED / "dual-path", tmp_path / "copy"))
    next(folder.glob("*.onnx")).write_bytes(b"other")
    with pytest.raises(slr.SlrError, match="damaged"):
        answers(folder)


def test_the_least_recently_used_give_way(entries, monkeypatch):
    answers(SHIPPED / "gwo-ctransnet")
    (old,) = entries()
    (notes := old.with_name("notes.npz")).write_text("mine")
    answers(SHIPPED / "dual-path")
    (new,) = set(entries()) - {old, notes}
    monkeypatch.setattr("slr.runtime.kept._MOST_BYTES", new.stat().st_size + 1000)
    new.unlink()
    answers(SHIPPED / "dual-path")
    assert set(entries()) == {new, notes}
