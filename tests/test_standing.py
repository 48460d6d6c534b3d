"""What is ranked, what folds, and what the records say of the papers' claims."""

import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from slr.checkpoints import SHIPPED
from slr.leaderboard import boards, tasks
from slr.leaderboard.compare import compare
from slr.leaderboard.papers import verdicts
from slr.leaderboard.records import RECORDS, CostRun, Predictions, Result, pack_ids, read, write
from slr.leaderboard.scores import score
from tests.records import result

DIGITS = "asl-digits (unseen signers)"


@pytest.fixture
def local(tmp_path):
    return tmp_path / "board"


@pytest.fixture
def measure(cli, local):
    return lambda *arguments: cli("benchmark", "accuracy", *arguments, "--robustness", 0, "--records", local)


def rows(local, title=DIGITS):
    return {row.name: row for row in boards.load(RECORDS, local).boards[title].rows}


@pytest.mark.parametrize("task", tasks.TASKS.values(), ids=tasks.TASKS)
def test_a_tasks_samples_are_those_of_its_version(task):
    assert (len(task.samples), tasks.digest_of(each.label for each in task.samples.values())) == (
        task.count,
        task.digest,
    )


def test_twenty_photos_under_a_tasks_name_take_no_place(measure, local, photo, tmp_path):
    (folder := tmp_path / "asl-digits/test/1").mkdir(parents=True)
    for number in range(20):
        shutil.copy(photo, folder / f"{number}.png")
    assert measure(tmp_path / "asl-digits", "--model", "letters")[0] == 0
    board = rows(local)
    assert (board["digits"].values["rank"], board["letters"].values["rank"]) == (1, None)
    assert board["letters"].values["notes"] == "Not ranked: its 20 samples are not the task's."


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """As `slr prepare` leaves it: other endings and other bytes. Its folder has another name too."""
    root, task = tmp_path_factory.mktemp("sets") / "my-copy", tasks.TASKS["asl-digits"]
    lines = ["file_name,label,signer,source,split"]
    for id, sample in reversed(task.samples.items()):
        (root / id).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8)).save(root / f"{id}.jpeg")
        lines.append(f"{id}.jpeg,{sample.label},{sample.signer},{sample.source},test")
    (root / "metadata.csv").write_text("\n".join(lines))
    return root


def test_rebuilt_data_is_the_same_task_and_a_quick_run_replaces_no_full_one(cli, measure, local, rebuilt, tmp_path):
    (tmp_path / "five.py").write_text("def five(path):\n    return '5'\n")
    entrant = (rebuilt, "--callable", f"{tmp_path / 'five.py'}:five")
    assert measure(*entrant)[0] == 0
    (full,) = local.glob("results/*")
    before = full.read_bytes()
    assert measure(*entrant, "--every", 7)[0] == 0
    status, _, error = measure(*entrant, "--every", 7, "--out", full)
    assert status == 1 and "more samples" in error and full.read_bytes() == before
    board = rows(local)
    assert (board["five"].values["rank"], board["five"].values["accuracy"]) == (2, 0.1)
    assert board["five (2)"].values["notes"] == "Not ranked: only 100 of the task's 700 samples."
    assert cli("leaderboard", "verify", "--records", local)[0] == 0
    assert "They share only 100 samples" in cli("leaderboard", "compare", "digits", "five (2)", "--records", local)[1]


def test_out_replaces_only_a_record_and_is_checked_before_the_work(measure, tmp_path):
    for name in ("notes.json", "notes.tmp"):
        (tmp_path / name).write_text('{"mine": 1}')
    for out, cause in (("notes.json", "not a record"), ("notes.json/new.json", "not a folder"), (".", "not a record")):
        status, _, error = measure(tmp_path / "no-such-set", "--out", tmp_path / out)
        assert status == 1 and cause in error
    write(result("sound", 3), tmp_path / "notes.json")
    assert (tmp_path / "notes.tmp").read_text() == '{"mine": 1}'


def test_the_same_weights_again_are_no_seed_and_leave_the_shipped_row_alone(measure, local, dataset, tmp_path):
    before = boards.load(RECORDS).boards[DIGITS].named("digits").values
    renamed = shutil.copytree(SHIPPED / "digits", tmp_path / "renamed")
    config = json.loads((renamed / "config.json").read_text())
    (renamed / "config.json").write_text(json.dumps(config | {"name": "a-copy"}))
    for options in (["digits"], ["digits", "--name", "another"], [renamed]):
        assert measure(dataset("asl-digits"), "--model", *options)[0] == 0
    board = rows(local)
    assert board["digits"].values == before
    assert [name for name, row in board.items() if row.values["rank"]] == ["digits"]
    assert board["another"].under is board["a-copy"].under is board["digits"]


def test_timing_ones_own_model_blanks_no_other_row(local):
    shipped = read(CostRun, RECORDS / "costs/photos.json")
    mine = read(Result, RECORDS / "results/asl-letters-letters.json")
    model = mine.model.model_copy(update={"name": "mine", "sha256": "0" * 64})
    write(mine.model_copy(update={"model": model, "family": "other", "training": None}), local / "results/mine.json")
    cost = shipped.costs[0].model_copy(update={"model": model})
    write(shipped.model_copy(update={"costs": [cost], "hardware": "a laptop"}), local / "costs/mine.json")
    board = rows(local, title := "asl-letters (unseen signers)")
    for row in boards.load(RECORDS).boards[title].rows:
        assert board[row.name].cost == row.cost
    assert board["mine"].cost == cost and "a laptop" in board["mine"].values["timed_apart"]
    assert board["mine"] not in boards.pareto_front(list(board.values()))


def test_a_watched_folder_shows_a_new_record(local):
    watched = boards.Watched([local])
    assert not watched.now().rows
    for count, name in enumerate("ab", 1):
        write(result(name, 3), local / f"results/{name}.json")
        assert len(watched.now().rows) == count and watched.now() is watched.now()


def scored(name, right, signers=None, ids=None, **fields):
    guesses = [{"a" if each else "b": 1} for each in right]
    groups = [("", signer) for signer in signers or [""] * len(right)]
    predictions = Predictions.of("a" * len(right), groups, guesses)
    listed = pack_ids(ids or list(map(str, range(len(right)))))
    return result(
        name, 0, predictions=predictions, scores=score(predictions, needs_hand=False), sample_ids=listed, **fields
    )


def pair(*results):
    (board,) = boards.Leaderboard({"": [(each, False) for each in results]}).boards.values()
    return [board.named(each.model.name) for each in results]


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=30), st.randoms())
def test_samples_are_paired_by_id_and_the_difference_is_the_tables(outcomes, random):
    ours, theirs = zip(*outcomes, strict=True)
    order = random.sample(range(len(ours)), len(ours))
    first, second = pair(scored("a", ours), scored("b", theirs))
    shuffled = scored("b", [theirs[at] for at in order], ids=list(map(str, order)))
    assert compare(first, second) == compare(*pair(scored("a", ours), shuffled))
    assert compare(first, second).difference == pytest.approx(
        first.values["accuracy"] - second.values["accuracy"], abs=2e-4
    )


def test_a_gain_on_one_signer_alone_is_no_clear_gain():
    better, worse, signers = [1] * 400, [0] * 100 + [1] * 300, [str(at // 100) for at in range(400)]
    assert compare(*pair(scored("a", better), scored("b", worse))).p_value < 1e-9
    assert compare(*pair(scored("a", better, signers), scored("b", worse, signers))).p_value == pytest.approx(
        0.391, 0.01
    )


def trained(name, right, samples, accuracies=(), **fields):
    training = result(name, 0).training.model_dump() | {
        "samples_seen": samples,
        "recipe": {"data": [{"path": "made-up"}], "networks": [{"keep": "accuracy", "patience": 2}]},
        "curves": {name: [{"val_accuracy": each} for each in accuracies]},
    }
    return scored(name, [at < right for at in range(200)], **{"family": "paper", "training": training} | fields)


CLAIMS = """format_version = 2
budgets = [{architectures = ["none"], dataset = "made-up", samples = 1000}]
[[claims]]
paper = "A paper"
task = "made-up"
row = "ours"
accuracy = 0.95
"""


@pytest.mark.parametrize(
    ("records", "more", "outcome"),
    [
        ([("ours", 188, 50)], "", "held"),
        ([("ours", 150, 1000)], "", "did not hold"),
        ([("ours", 150, 50, [0.1, 0.2, 0.3, 0.4])], "", "not tested"),
        ([("ours", 150, 50, [0.1, 0.4, 0.3, 0.4])], "", "did not hold"),
        ([("ours", 199, 1000)], "other_data = true", "not tested"),
        ([("ours", 200, 1000)], "at_most = true", "did not hold"),
        ([("theirs", 199, 1000)], "", "not tested"),
        ([("ours", 150, 1000), ("rival", 100, 1000)], "beats = ['rival']", "held"),
        ([("ours", 150, 1000), ("rival", 100, 1000)], "beats = ['rival', 'absent']", "not tested"),
        ([("ours", 150, 1000), ("rival", 149, 1000)], "beats = ['rival']", "did not hold"),
        ([("ours", 150, 50), ("rival", 149, 50)], "beats = ['rival']", "not tested"),
    ],
)
def test_a_verdict_follows_from_the_records(local, records, more, outcome):
    for each in records:
        write(trained(*each), local / f"results/{each[0]}.json")
    (local / "claims.toml").write_text(CLAIMS + more)
    assert [verdict.outcome for verdict in verdicts(boards.load(local))] == [outcome]


@pytest.mark.parametrize("style", ["text", "markdown", "latex"])
def test_a_shortened_run_is_marked_and_unequal_budgets_are_warned_of(cli, local, style):
    for each in (("ours", 150, 50), ("rival", 100, 1000)):
        write(trained(*each), local / f"results/{each[0]}.json")
    (local / "claims.toml").write_text(CLAIMS)
    options = ("--only-local", "--records", local)
    table = cli("leaderboard", "show", "ours", "--format", style, "--columns", "model,accuracy", *options)[1]
    assert "ours (shortened to 5%)" in table.replace("\\", "") and "rival" not in table
    assert "unequal: 50 and 1,000" in cli("leaderboard", "compare", "ours", "rival", *options)[1]


def test_a_name_stays_text_in_each_format(cli, local):
    write(result("=a|b_*&%\\{\n<i>", 10), local / "results/odd.json")

    def table(style):
        return cli("leaderboard", "--format", style, "--only-local", "--records", local)[1]

    assert r"| =a\|b\_\*\&%\\{ \<i\> |" in table("markdown")
    assert r"& =a\textbar{}b\_{*}\&\%\textbackslash{}\{ \textless{}i\textgreater{} &" in table("latex")
    assert next(csv.DictReader(io.StringIO(table("csv"))))["model"].startswith("'=a|b")


@pytest.mark.parametrize("asked", [["--task", "asl-leters"], ["show", "leters"], ["--columns", "acuracy"]])
def test_asking_for_what_is_not_there_is_an_error(cli, asked):
    status, out, error = cli("leaderboard", *asked)
    assert (status, out) == (1, "") and asked[1] in error


def test_the_committed_board_is_short_and_holds_all_five_systems(cli):
    board = boards.load(RECORDS).boards["asl-letters (unseen signers)"]
    ranked = [row for row in board.rows if row.values["rank"]]
    assert {"ct-net", "dual-path", "gwo-ctransnet", "ect", "lstm"} <= {
        a for row in ranked for a in row.first.architectures
    }
    assert all(row.under for row in board.rows if row.first.family in ("exported", "ablation"))
    assert board.named("letters-litert").under.name == "letters"
    short, whole = (cli("leaderboard", "--task", "asl-letters@1", *more)[1] for more in ([], ["--all"]))
    assert "letters-litert" in whole and "letters-litert" not in short


def test_each_claim_has_its_row_but_those_that_the_docs_list_as_not_run():
    lacking = [
        verdict.claim.says or verdict.claim.model for verdict in verdicts(boards.load(RECORDS)) if not verdict.figure
    ]
    assert lacking == ["CT-Net, sequential", "CT-Net beats four recent lightweight networks"]
