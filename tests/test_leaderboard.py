import csv
import io
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats

import slr
from slr.checkpoints import SHIPPED, shipped_names
from slr.data.datasets import read_dataset
from slr.data.variants import CORRUPTIONS, vary_photo
from slr.landmarks import FrameLandmarks
from slr.leaderboard import boards, formats
from slr.leaderboard.records import RECORDS, Predictions, Result, read, write
from slr.leaderboard.scores import score
from slr.tracking import find_hands
from tests.hands import photo_of
from tests.records import result


@pytest.fixture
def benchmark(cli, tmp_path):
    def run(*arguments):
        status, out, error = cli("benchmark", *arguments, "--records", tmp_path / "board")
        assert status == 0, error
        return json.loads(out)

    return run


@pytest.fixture
def photos(photo, tmp_path):
    """Of an L and of a wall, each filed under both L and V."""
    for label in "LV":
        (folder := tmp_path / "set" / "test" / label).mkdir(parents=True)
        shutil.copy(photo, folder / "hand.png")
        Image.new("RGB", (64, 64)).save(folder / "wall.png")
    return tmp_path / "set"


def test_one_command_adds_a_row_in_which_a_missed_hand_counts_as_wrong(cli, benchmark, photos, tmp_path):
    record = benchmark("accuracy", photos, "--notes", "a first try")
    scores = record["scores"]
    assert (scores["accuracy"], scores["hands_found"], scores["by_class"]["L"]["recall"]) == (0.25, 0.5, 0.5)
    assert scores["calibration_error"] == pytest.approx(0.25, abs=0.03)
    assert list(record["robustness"]) == ["plain", "low-light", "occlusion", "blur", "clutter"]
    assert str(photos) not in record["command"]
    (row,) = json.loads(cli("leaderboard", "--json", "--only-local", "--records", tmp_path / "board")[1])
    assert (row["rank"], row["model"], row["accuracy"], row["notes"]) == (1, "letters", 0.25, "a first try")
    assert cli("leaderboard", "verify", "--records", tmp_path / "board")[0] == 0


@pytest.mark.parametrize("name", ["letters", "dual-path"])
def test_a_record_holds_what_predict_says(benchmark, dataset, tmp_path, name):
    benchmark("accuracy", dataset("asl-digits"), "--model", name, "--every", 60, "--robustness", 0)
    predictions = read(Result, next(tmp_path.glob("board/results/*.json"))).predictions
    _, _, guesses, confidence = predictions.columns()
    samples = [sample for sample in read_dataset(dataset("asl-digits")) if sample.split == "test"][::60]
    recognizer = slr.load(name)
    signs = [recognizer.predict(sample.path).signs[0] for sample in samples]
    assert [predictions.labels[at] for at in guesses[:, 0]] == [sign.label for sign in signs]
    assert confidence[:, 0] == pytest.approx([sign.confidence for sign in signs], abs=2e-4)


def test_character_errors_are_edits_over_letters(benchmark, clip, tmp_path):
    (tmp_path / "set/test/CRAB").mkdir(parents=True)
    shutil.copy(clip, tmp_path / "set/test/CRAB")
    typed = benchmark("spelling", tmp_path / "set")["typed"]
    assert (
        typed["10"]
        == typed["30"]
        == {"character_error_rate": 0.25, "pairs": [["CRAB", "CAB"]], "exact": 0, "nothing": 0}
    )


def test_a_model_is_not_ranked_on_what_it_trained_on(cli, benchmark, photos, tmp_path):
    assert benchmark("accuracy", photos.rename(tmp_path / "asl-alphabet"), "--robustness", 0)["saw_split"]
    (row,) = json.loads(cli("leaderboard", "--json", "--only-local", "--records", tmp_path / "board")[1])
    assert row["rank"] is None and "Not ranked" in row["notes"]


def test_costs_of_one_run_join_the_rows_of_the_same_weights(cli, benchmark, photos, tmp_path):
    benchmark("accuracy", photos, "--model", "digits", "--robustness", 0)
    small, large = benchmark("cost", photos, "--model", "digits", "dual-path")["costs"]
    # The MLP is all dense layers, and it is run on a hand and on its mirror image.
    assert small["flops"] == pytest.approx(4 * small["parameters"], rel=0.2) and small["flops"] < large["flops"]
    assert large["megabytes"] == pytest.approx(2 * large["parameters"] / 1e6, rel=0.2) and small["peak_memory_mb"] > 50
    (row,) = json.loads(cli("leaderboard", "--json", "--only-local", "--records", tmp_path / "board")[1])
    assert row["model_ms_p50"] == small["model_ms"]["p50"]


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_a_corruption_changes_the_photo_the_same_way_each_time(corruption):
    pixels = photo_of("L")
    plain = [FrameLandmarks(0, (find_hands(pixels)[0][0],))]
    changed = vary_photo(pixels, corruption, plain)
    assert (changed != pixels).any() and (changed == vary_photo(pixels, corruption, plain)).all()
    x, y = plain[0].hands[0].points[:, :2].round().astype(int).T
    assert (changed[y, x] == pixels[y, x]).all() == (corruption == "clutter")


def test_scores_worked_out_by_hand():
    guesses = [{"a": 0.9, "b": 0.1}, {"b": 0.6, "a": 0.4}, {"b": 0.8, "a": 0.2}, {}]
    found = score(Predictions.of("aabb", [("x", ""), ("x", ""), ("y", ""), ("x", "")], guesses), needs_hand=True)
    assert (found.accuracy, found.top_5, found.hands_found, found.precision, found.recall) == (
        0.5,
        0.75,
        0.75,
        0.75,
        0.5,
    )
    assert (found.f1, found.auc, found.calibration_error) == (0.5833, 0.75, 0.225)
    assert found.by_source == {"x": 0.3333, "y": 1} and found.interval == (0.15, 0.85)


def test_resampling_signers_widens_the_interval_when_people_differ():
    guesses = [{"a": 1}] * 300 + [{"b": 1}] * 100
    by_signer, by_sample = (
        score(Predictions.of("a" * 400, [("", str(at // 100) * known) for at in range(400)], guesses), needs_hand=True)
        for known in (1, 0)
    )
    assert by_signer.resampled == "signers" and np.ptp(by_signer.interval) > 4 * np.ptp(by_sample.interval)


@given(
    st.lists(
        st.tuples(st.text(max_size=3), st.dictionaries(st.text(max_size=3), st.floats(0, 1), max_size=5)), min_size=1
    )
)
def test_predictions_survive_packing(samples):
    truths, guesses = zip(*samples, strict=True)
    packed = Predictions.of(truths, [("", "")] * len(truths), guesses)
    labels, _, guessed, confidence = packed.columns()
    assert tuple(packed.labels[at] for at in labels) == truths
    for row, probabilities, own in zip(guessed, confidence, guesses, strict=True):
        assert [packed.labels[at] for at in row if at >= 0] == list(own)
        assert probabilities[: len(own)] == pytest.approx(list(own.values()), abs=1e-4)


def test_seeds_are_one_row_and_are_compared_in_pairs(cli, tmp_path):
    rights = {"first": [14, 16, 15], "second": [10, 13, 11], "single": [8]}
    for name, counts in rights.items():
        for seed, count in enumerate(counts):
            write(result(name, count, seed), tmp_path / f"results/{name}{seed}.json")
    first = json.loads(cli("leaderboard", "--json", "--only-local", "--records", tmp_path)[1])[0]
    assert (first["seeds"], first["accuracy"], first["deviation"]) == (3, 0.75, 0.05)
    paired = cli("leaderboard", "compare", "first", "second", "--records", tmp_path)[1]
    each_sample = [np.mean([np.arange(20) < count for count in rights[name]], 0) for name in ("first", "second")]
    p_value = max(stats.ttest_rel(*each).pvalue for each in (each_sample, (rights["first"], rights["second"])))
    assert f"+18.3 points, p = {p_value:.2g} (paired t-test" in paired
    assert "+35.0 points" in cli("leaderboard", "compare", "first", "single", "--records", tmp_path)[1]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda record: record["scores"].update(accuracy=0.99), "accuracy does not follow"),
        (lambda record: record["scores"]["by_class"]["a"].update(f1=1), "by_class does not follow"),
        (lambda record: record.update(robustness={"blur": {"right": "0011", "accuracy": 0.9}}), "robustness.blur"),
        (lambda record: record["model"].update(source="digits"), "other weights than the committed digits"),
        (lambda record: record.update(family="shipped"), "not a shipped model"),
        (lambda record: record["predictions"].update(table="AAAA"), "table is damaged"),
        (lambda record: record.update(format_version=3), "newer slr"),
        (lambda record: record.update(acuracy=1), "acuracy: unknown key"),
    ],
)
def test_verify_names_a_record_that_was_changed(cli, tmp_path, spoil, cause):
    write(result("sound", 12), tmp_path / "results/sound.json")
    spoil(record := result("spoilt", 10).model_dump(mode="json"))
    (tmp_path / "results/spoilt.json").write_text(json.dumps(record))
    status, _, error = cli("leaderboard", "verify", "--records", tmp_path)
    assert status == 1 and "spoilt.json" in error and cause in error and "sound" not in error
    assert "sound" in cli("leaderboard", "--records", tmp_path)[1]


def test_verify_notices_changed_weights(cli, benchmark, photos, tmp_path, monkeypatch):
    benchmark("accuracy", photos, "--model", "dual-path", "--robustness", 0)
    copy = shutil.copytree(SHIPPED / "dual-path", tmp_path / "weights/dual-path")
    monkeypatch.setattr("slr.checkpoints.opening.SHIPPED", copy.parent)
    assert cli("leaderboard", "verify", "--records", tmp_path / "board")[0] == 0
    next(copy.glob("*.safetensors")).write_bytes(b"others")
    assert "other weights" in cli("leaderboard", "verify", "--records", tmp_path / "board")[2]


def test_names_and_notes_stay_text_in_csv_and_the_terminal(cli, tmp_path):
    write(result("=1+1", 10, notes='@SUM(A1),"\x1b[2J'), tmp_path / "results/odd.json")
    (row,) = csv.DictReader(io.StringIO(formats.as_csv(boards.load(tmp_path).rows)))
    assert (row["model"], row["notes"], row["accuracy"]) == ("'=1+1", "'@SUM(A1),\"\x1b[2J", "0.5")
    assert "\x1b" not in cli("leaderboard", "--records", tmp_path)[1]


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1))
def test_the_pareto_front_is_what_nothing_beats(points):
    rows = [boards.Row("", [], {"model_ms_p50": ms, "accuracy": share}, cost=True) for ms, share in points]
    unbeaten = {p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)}
    assert [(row.values["model_ms_p50"], row.values["accuracy"]) for row in boards.pareto_front(rows)] == sorted(
        unbeaten
    )


def test_the_committed_board_opens_on_strangers_letters_and_has_every_shipped_model():
    found = boards.load(RECORDS)
    assert not found.problems and next(iter(found.boards)) == "asl-letters (unseen signers)"
    assert {row.first.model.source for row in found.rows if row.cost} >= set(shipped_names()) - {"isl-words"}
    assert {row.first.model.source for row in found.rows} >= set(shipped_names())
    dropped = {same.name for same, _ in boards.drops(found.rows)}
    assert "dual-path-random" in dropped and "lstm-3dcnn" not in dropped
    assert len(found.rows) >= 20 and len({claim.paper for claim in found.claims}) == 5
