"""Models that enter the leaderboard as a file of predictions, or as a function."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slr.leaderboard.prediction_files import read_predictions
from slr.leaderboard.tasks import TASKS

LETTERS = TASKS["asl-letters"].samples
IDS = list(LETTERS)
ROWS = [(id, sample.label if at % 4 else "A", "0.75") for at, (id, sample) in enumerate(LETTERS.items())]
ACCURACY = round(sum(LETTERS[id].label == label for id, label, _ in ROWS) / len(ROWS), 4)


def table(rows, header="id,prediction,confidence", mark=","):
    return "\n".join([header.replace(",", mark), *map(mark.join, rows)]) + "\n"


@pytest.fixture
def enter(cli, tmp_path):
    def run(text, *options, task="asl-letters", name="mine.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("benchmark", "accuracy", task, "--predictions", tmp_path / name, *options, "--records", tmp_path)

    return run


def test_a_listed_task_is_entered_without_its_data(cli, enter, tmp_path):
    assert "asl-letters@1" in cli("benchmark", "tasks")[1]
    listed = list(csv.DictReader(io.StringIO(cli("benchmark", "samples", "asl-letters")[1])))
    assert [row["id"] for row in listed] == IDS and "label" not in listed[0] and all(row["origin"] for row in listed)
    status, out, _ = enter(table(ROWS))
    scores = json.loads(out)["scores"]
    assert (status, scores["accuracy"], scores["resampled"], scores["top_5"]) == (0, ACCURACY, "signers", None)
    assert str(tmp_path) not in out and cli("leaderboard", "verify", "--records", tmp_path)[0] == 0
    rows = json.loads(cli("leaderboard", "show", "mine", "letters", "--json", "--records", tmp_path)[1])
    ranks = {row["model"]: row["rank"] for row in rows if row["task"] == "asl-letters (unseen signers)"}
    assert ranks["letters"] < ranks["mine"]
    assert "signers" in cli("leaderboard", "compare", "letters", "mine", "--records", tmp_path)[1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + table(ROWS).replace("\n", "\r\n"),
        "sep=;\n" + table([(id, label, "0,75") for id, label, _ in ROWS], mark=";"),
        "My results\t\t\n\t\t\n"
        + table([(id, label.lower(), "75%") for id, label, _ in ROWS], "ID,Prediction ,Confidence", "\t")
        + "\t\t\n",
        table(
            [(f"C:\\data\\asl-letters\\{id}.JPG".replace("/", "\\"), *rest) for id, *rest in ROWS],
            "File name,label,probability",
        ),
        table([(LETTERS[row[0]].label, *row) for row in reversed(ROWS)], "label,id,prediction,confidence"),
    ],
    ids=["excel", "semicolons", "title-and-tabs", "paths", "with-the-truth"],
)
def test_a_file_is_read_as_spreadsheets_save_it(enter, text):
    assert json.loads(enter(text)[1])["scores"] == json.loads(enter(table(ROWS))[1])["scores"]


def test_ids_and_labels_that_a_spreadsheet_took_for_numbers(tmp_path):
    (path := tmp_path / "mine.csv").write_text("id,prediction\n623,5.0\n70.0,\n")
    assert read_predictions(path, ["00623", "00070"]) == {"00623": {"5": 0}, "00070": {}}


def test_missing_doubled_and_unknown_rows_are_named(enter, tmp_path):
    status, _, error = enter(table([*ROWS[2:], ROWS[5], ("nobody/A/1", "A", "1")]))
    assert status == 1 and not (tmp_path / "results").exists()
    assert f"2 missing: {IDS[0]}, {IDS[1]}\n1 doubled: {IDS[5]}\n1 unknown: nobody/A/1" in error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(ROWS, "name,answer,score"), "columns id and prediction"),
        (table([(id, str(ord(label) - 65), share) for id, label, share in ROWS]), "give each label's name"),
        (table([(id, label, "75") for id, label, _ in ROWS]), "line 2: a confidence is from 0 to 1"),
        (table([(*ROWS[0][:2], ""), *ROWS[1:]]), f"These lack one: {IDS[0]}"),
        (table(ROWS).encode("utf-16"), "save it as CSV UTF-8"),
        (table([]), "1,880 missing"),
    ],
    ids=["header", "class-numbers", "percent", "some-confidence", "utf-16", "empty"],
)
def test_a_file_that_cannot_be_scored_says_why(enter, text, cause):
    status, _, error = enter(text)
    assert status == 1 and cause in error


@pytest.mark.parametrize(
    ("rows", "option", "reason"), [(ROWS[:20], "--partial", "only 20 of"), (ROWS, "--saw-split", "chosen by looking")]
)
def test_what_is_partial_or_chosen_on_test_stands_apart(cli, enter, tmp_path, rows, option, reason):
    assert enter(table(rows), option)[0] == 0
    (row,) = json.loads(cli("leaderboard", "show", "mine", "--json", "--records", tmp_path)[1])
    assert row["rank"] is None and reason in row["notes"]


def test_verify_notices_a_record_whose_signers_were_changed(cli, enter, tmp_path):
    enter(table(ROWS))
    (path,) = tmp_path.glob("results/*")
    path.write_text(path.read_text().replace('"jbhumika"]', '"jb"]'))
    assert "not those of asl-letters@1" in cli("leaderboard", "verify", "--records", tmp_path)[2]


def test_spelled_words_are_scored_by_their_characters(enter):
    words = [(id, sample.label.lower() + "x") for id, sample in TASKS["asl-spelling"].samples.items()]
    typed = json.loads(enter(table(words, "id,prediction"), task="asl-spelling")[1])["typed"]["all"]
    assert typed["character_error_rate"] == round(21 / 59, 4)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("path.parent.name.upper()", {"accuracy": 1, "calibration_error": None}),
        ("{'shaka': 0.25, 'peace': 0.75}", {"accuracy": 0.5, "calibration_error": 0.25}),
        ("'peace' if path.parent.name == 'peace' else None", {"accuracy": 0.5, "precision": 0.5}),
        ("[0.25, 0.75]", "expected a label, None, or labels with probabilities"),
        ("{'peace': 7.5}", "from 0 to 1"),
    ],
)
def test_any_function_is_scored(cli, gestures, tmp_path, answer, expected):
    (module := tmp_path / f"model_{abs(hash(answer))}.py").write_text(f"def read(path):\n    return {answer}\n")
    status, out, error = cli(
        "benchmark", "accuracy", gestures, "--split", "train", "--callable", f"{module}:read", "--records", tmp_path
    )
    if isinstance(expected, str):
        assert status == 1 and expected in error
    else:
        assert json.loads(out)["scores"].items() >= expected.items() and str(tmp_path) not in out


@given(
    st.lists(st.text('aA0./_ ,;"', min_size=1, max_size=6).filter(lambda id: id == id.strip()), unique=True, min_size=1)
)
def test_every_id_that_is_listed_is_read_back(tmp_path_factory, ids):
    with (path := tmp_path_factory.mktemp("ids") / "mine.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "prediction"), *((id, f"x{at}") for at, id in enumerate(ids))])
    assert read_predictions(path, ids) == {id: {f"x{at}": 0} for at, id in enumerate(ids)}
