import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from slr import workers
from slr.leaderboard.records import Search, read
from slr.search import run
from slr.search.plan import read_plan
from slr.search.swarms import value_at
from slr.training.recipe_files import read_recipe
from tests.conftest import ROOT, TINY_RECIPE

SPACE = {name: FloatDistribution(-5, 5) for name in "xyz"}
PLAN = """
recipe = "recipe.toml"
samplers = ["adaptive-grey-wolf"]
trials = 6
population = 3
shortened = { steps = 3, checks = 1 }
[space]
learning_rate = { low = 1e-4, high = 1e-1, log = true }
"settings.width" = [8, 16, 512]
"""

optuna.logging.set_verbosity(optuna.logging.WARNING)


def bowl(trial):
    """Its lowest point is off the centre, which the swarms' rules favour."""
    return sum((trial.suggest_float(name, -5, 5) - low) ** 2 for name, low in zip(SPACE, (2, -3, 1), strict=True))


def optimise(sampler, trials, direction="minimize", study=None):
    study = study or optuna.create_study(direction=direction)
    study.sampler = sampler
    study.optimize(lambda trial: bowl(trial) * (1 if direction == "minimize" else -1), trials)
    return study


def test_adaptive_wolves_close_in_sooner_than_plain_ones():
    def early_spread(name):
        studies = (optimise(run.SWARMS[name](SPACE, 96, 8, seed), 40) for seed in range(3))
        return np.mean(
            [np.std([list(trial.params.values()) for trial in study.trials[32:]], axis=0) for study in studies]
        )

    assert early_spread("adaptive-grey-wolf") < early_spread("grey-wolf") * 0.75


@pytest.mark.parametrize("name", ["grey-wolf", "tuna-swarm", "particle-swarm"])
def test_each_swarm_beats_random_search(name):
    def typical(make):
        return np.median([optimise(make(seed), 96).best_value for seed in range(5)])

    assert typical(lambda seed: run.SWARMS[name](SPACE, 96, 8, seed)) < typical(optuna.samplers.RandomSampler) * 0.7


@pytest.mark.parametrize("name", run.SWARMS)
def test_a_swarm_takes_the_same_path_when_resumed_or_maximising(name):
    def new():
        return run.SWARMS[name](SPACE, 20, 4, 1)

    studies = optimise(new(), 20), optimise(new(), 11, study=optimise(new(), 9)), optimise(new(), 20, "maximize")
    whole, resumed, maximising = ([trial.params for trial in study.trials] for study in studies)
    assert whole == resumed == maximising


@given(st.floats(0, 1))
def test_every_place_gives_a_value_in_its_distribution(place):
    kinds = IntDistribution(48, 208, step=16), IntDistribution(1, 9, log=True), FloatDistribution(1e-4, 0.3, log=True)
    for kind in (*kinds, CategoricalDistribution(["a", "b"])):
        assert kind._contains(kind.to_internal_repr(value_at(kind, place)))


@pytest.fixture
def search(cli, gestures, tmp_path):
    def command(plan, out="out"):
        (tmp_path / "recipe.toml").write_text(TINY_RECIPE)
        (tmp_path / "plan.toml").write_text(plan)
        return "search", tmp_path / "plan.toml", "--data", gestures.parent, "--out", tmp_path / out

    return command


def test_samplers_get_equal_budgets_and_the_best_recipe_trains(cli, search, gestures, tmp_path):
    names = [*run.SWARMS, "genetic", "grid", "random", "tpe"]
    assert cli(*search(PLAN.replace('["adaptive-grey-wolf"]', json.dumps(names))))[0] == 0
    found = read(Search, tmp_path / "out/search.json")
    assert {name: len(curve.mean) for name, curve in found.convergence.items()} == dict.fromkeys(names, 6)
    (network,) = read_recipe(tmp_path / "out/best.toml").networks
    assert (network.learning_rate, network.steps) == (found.best["settings"]["learning_rate"], 24)
    assert cli("train", tmp_path / "out/best.toml", "--data", gestures.parent, "--out", tmp_path / "model")[0] == 0
    assert "already exists" in cli(*search(PLAN))[2]


def test_fitness_is_composite_and_a_candidate_past_a_limit_loses(cli, search, tmp_path):
    fitness = "[fitness]\nloss = 0.5\ncost = 0.25\nlatency_ms = 500\nmemory_mb = 1"
    assert cli(*search(PLAN.replace("adaptive-grey-wolf", "grid") + fitness))[0] == 0
    found = read(Search, tmp_path / "out/search.json")
    assert {trial["settings"]["settings.width"] for trial in found.studies[0]["trials"] if "unfit" in trial} == {512}
    best = found.best
    assert best["fitness"] == pytest.approx(
        1 - best["accuracy"] + best["loss"] / 2 + best["latency_ms"] / 2000, abs=1e-3
    )


def test_the_grid_is_visited_as_optuna_would(cli, search, tmp_path):
    assert cli(*search("seeds = [3]" + PLAN.replace("adaptive-grey-wolf", "grid")))[0] == 0
    visited = [trial["settings"] for trial in read(Search, tmp_path / "out/search.json").studies[0]["trials"]]
    axes = {key: sorted({point[key] for point in visited}) for key in visited[0]}
    study = optuna.create_study(sampler=optuna.samplers.GridSampler(axes, 3))
    study.optimize(lambda trial: len([trial.suggest_categorical(*axis) for axis in axes.items()]))
    assert visited == [trial.params for trial in study.trials]


def test_latency_is_measured_on_a_clock_as_coarse_as_windows_has(cli, search, tmp_path, monkeypatch):
    exact = time.process_time
    monkeypatch.setattr(time, "process_time", lambda: exact() // 0.015625 * 0.015625)
    assert cli(*search(PLAN.replace("trials = 6", "trials = 1") + "[fitness]\nlatency_ms = 500"))[0] == 0
    assert 0 < read(Search, tmp_path / "out/search.json").best["latency_ms"] < 5


@pytest.mark.parametrize(("resources", "each"), [({"CPU": 8, "GPU": 2}, 1), ({"CPU": 8}, 0)])
def test_a_trial_asks_for_a_gpu_where_the_cluster_has_any(cli, search, monkeypatch, resources, each):
    asked = {}

    def remote(work):
        return SimpleNamespace(options=lambda num_gpus: asked.update({work: num_gpus}) or SimpleNamespace(remote=work))

    ray = SimpleNamespace(remote=remote, get=lambda result: result, cluster_resources=lambda: resources)
    monkeypatch.setattr(workers, "connect", lambda _: ray)
    assert cli(*search(PLAN.replace("trials = 6", "trials = 1")), "--ray", "cluster")[0] == 0
    assert asked.pop(run.score) == each and not any(asked.values())


@pytest.mark.parametrize("sampler", ["adaptive-grey-wolf", "grid"])
def test_an_interrupted_search_resumes_to_the_same_trials(cli, search, tmp_path, monkeypatch, sampler):
    plan = PLAN.replace("adaptive-grey-wolf", sampler)
    cli(*search(plan, "whole"))
    score, calls = run.score, []

    def interrupted(candidate):
        calls.append(candidate)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return score(candidate)

    monkeypatch.setattr(run, "score", interrupted)
    assert [cli(*search(plan))[0], cli(*search(plan))[0], len(calls)] == [130, 0, 7]
    assert read(Search, tmp_path / "out/search.json") == read(Search, tmp_path / "whole/search.json")


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (PLAN.replace("trials", "trajectories"), "trajectories: unknown key"),
        (PLAN.replace("settings.width", "settings.widht"), "unknown setting 'widht'"),
        (PLAN.replace("learning_rate", "learning_rat"), "learning_rat: unknown key"),
        (PLAN.replace("adaptive-grey-wolf", "wolf"), "'tuna-swarm'"),
        (PLAN.replace("1e-1", "1e-9"), "learning_rate"),
        (PLAN + "[fitness]\nmemory_mb = 1e-6", "no candidate was fit"),
    ],
)
def test_a_bad_search_file_names_the_cause(cli, search, plan, cause):
    status, _, error = cli(*search(plan))
    assert status == 1 and cause in error


def test_tracking_and_trials_spread_over_a_local_ray(cli, search, tmp_path):
    cli(*search(PLAN, "alone"))
    command = [sys.executable, "-m", "slr", *map(str, search(PLAN)), "--ray", "local"]
    done = subprocess.run(
        command, env=os.environ | {"SLR_CACHE": str(tmp_path / "empty")}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("empty/tracks-*/*.npy"))) == 10
    alone, spread = (read(Search, tmp_path / name / "search.json").studies[0]["trials"] for name in ("alone", "out"))
    assert [trial["fitness"] for trial in spread] == [trial["fitness"] for trial in alone]
    assert [trial["settings"] for trial in spread] == [trial["settings"] for trial in alone]


@pytest.mark.parametrize("name", ["gwo-ctransnet", "ect-atso"])
def test_the_shipped_settings_are_those_that_the_search_on_record_found(name):
    plan, untuned = read_plan(ROOT / f"recipes/searches/{name}.toml")
    found = read(Search, ROOT / f"leaderboard/searches/{name}.json")
    assert found.plan == plan.model_dump()
    shipped, tuned = read_recipe(ROOT / f"recipes/{name}.toml"), run.with_changes(untuned, found.best["settings"])
    assert run.with_changes(shipped, found.best["settings"]) == shipped
    assert shipped.networks[0].settings == tuned.networks[0].settings


def test_the_sampler_benchmark_gives_each_sampler_its_seeds_and_verifies(cli, gestures, tmp_path):
    options = "--population", 4, "--generations", 3, "--seeds", 2, "--records", tmp_path
    status, out, error = cli("benchmark", "samplers", gestures, *options)
    assert status == 0, error
    curves = json.loads(out)["convergence"]
    assert len(curves) == 8 and all(len(curve["mean"]) == 3 for curve in curves.values())
    assert all(curve["mean"] == sorted(curve["mean"], reverse=True) for curve in curves.values())
    (tmp_path / "results").mkdir()
    assert cli("leaderboard", "verify", "--records", tmp_path)[1] == "1 records read; problems: 0.\n"
