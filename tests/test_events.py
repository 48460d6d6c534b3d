"""Finished words, and annotations."""

import csv
import io
import itertools
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pympi.Elan import Eaf

import slr
from slr import Prediction, Sign
from slr.annotations import annotations, cues
from slr.media.writing import write_clip
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.rendering import spell
from tests.hands import POSES
from tests.test_landmarks import SIZE, spelled


@pytest.fixture(scope="module")
def two_words(tmp_path_factory):
    write_clip(spell("CAB LOW", POSES, 10), path := tmp_path_factory.mktemp("events") / "two.mp4")
    return path


@pytest.mark.parametrize("model", ["letters", "auto"])
def test_a_word_is_reported_once_and_only_when_it_is_over(model):
    stream, events = slr.load(model).stream(), []
    for at, frame in enumerate(spelled("JAB LOW")):
        update = stream.push(slr.Landmarks.from_mediapipe(frame, SIZE), at / 30)
        events += [(word.text, update.text, bool(update.hands)) for word in update.finished]
    assert events == [("JAB", "JAB", False)]
    assert [word.text for word in stream.flush().finished] == ["LOW"] and not stream.flush().finished


@given(st.lists(st.sampled_from(["A", "B", "book", "revise", "commit", "old", "gap"]), max_size=20))
def test_finished_words_are_never_revised_and_make_up_the_text(steps):
    transcript, drafted, finished = Transcript(), [], []
    draft = Draft(transcript)
    for at, step in enumerate([*steps, "commit", "gap"]):
        if step in ("commit", "gap"):
            draft.commit()
            drafted = []
            transcript.end_word() if step == "gap" else None
        elif step == "old":
            draft.commit_until(at - 2)
        else:
            drafted = drafted[:-1] if step == "revise" else [*drafted, ([Sign(step, at, at + 0.5, 1)], step == "book")]
            draft.show(drafted)
        finished += [word.text for word in transcript.take_finished()]
        assert transcript.text.split()[: len(finished)] == finished
    assert " ".join(finished) == transcript.text


def test_live_prints_a_line_for_each_word_of_a_file_or_an_address(cli, two_words):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=two_words.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://me:secret@127.0.0.1:{server.server_port}"
        for camera in (two_words, f"{address}/two.mp4"):
            status, out, _ = cli("live", "--no-window", "--json", "--camera", camera)
            assert status == 0 and [json.loads(line)["text"] for line in out.splitlines()] == ["CAB", "LOW"]
        status, _, error = cli("live", "--no-window", "--camera", f"{address}/absent.mp4")
        server.shutdown()
    assert status == 1 and "absent.mp4: the stream could not be read" in error and "secret" not in error


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_subtitles_open_in_a_player_and_end_with_the_clip(cli, two_words, tmp_path, form):
    (tmp_path / f"two.{form}").write_text(cli("predict", two_words, "--format", form)[1])
    with av.open(tmp_path / f"two.{form}") as subtitles, av.open(two_words) as clip:
        shown = [(bytes(p).decode(), (p.pts + p.duration) * p.time_base) for p in subtitles.demux() if p.size]
        assert [text for text, _ in shown] == ["C", "CA", "CAB", "CAB L", "CAB LO", "CAB LOW"]
        assert shown[-1][1] <= clip.duration / av.time_base


def test_elan_gets_a_tier_of_words_and_one_of_letters(cli, two_words, photo, tmp_path):
    assert "--out" in cli("predict", two_words, photo, "--format", "eaf")[2]
    status, _, error = cli("predict", two_words, photo, "--format", "eaf", "--out", tmp_path)
    assert status == 1 and "is for clips" in error and [path.name for path in tmp_path.iterdir()] == ["two.eaf"]
    document = Eaf(str(tmp_path / "two.eaf"))
    words, letters = (sorted(document.get_annotation_data_for_tier(tier)) for tier in ("words", "letters"))
    assert [text for *_, text in words] == ["CAB", "LOW"] and [text for *_, text in letters] == list("CABLOW")
    assert (words[1][0], words[1][1]) == (letters[3][0], letters[5][1])


def test_one_table_holds_several_files_and_no_formula(cli, clip, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(photo, "=1+1.png")
    rows = list(csv.DictReader(io.StringIO(cli("predict", clip, "=1+1.png", "--format", "csv")[1])))
    assert [(row["label"], row["word"]) for row in rows] == [("C", "CAB"), ("A", "CAB"), ("B", "CAB"), ("L", "L")]
    assert rows[-1]["source"] == "'=1+1.png"


def test_a_label_stays_text_in_vtt():
    label = "<b> --> &"
    text = annotations(Prediction("a.mp4", label, (Sign(label, 0, 1, 1),), duration=1), "vtt")
    assert text == "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n&lt;b&gt; --&gt; &amp;\n\n"


@given(st.lists(st.floats(0.05, 9), min_size=2, max_size=9))
def test_no_cue_overlaps_the_next_or_outlasts_the_clip(lengths):
    edges = [sum(lengths[:at]) for at in range(len(lengths) + 1)]
    signs = tuple(Sign("A", start, end, 1) for start, end in itertools.pairwise(edges[:-1]))
    found = cues(Prediction("a.mp4", "A" * len(signs), signs, duration=edges[-1]))
    assert all(cue.end <= limit for cue, limit in zip(found, [*edges[1:-2], edges[-1]], strict=True))
