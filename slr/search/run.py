"""A search file to a folder: every trial, each sampler's convergence, and the best recipe."""

import hashlib
import itertools
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import tomlkit
from optuna.distributions import CategoricalDistribution
from optuna.samplers import BaseSampler, NSGAIISampler, RandomSampler, TPESampler
from optuna.trial import TrialState
from sqlalchemy.exc import OperationalError
from tqdm import tqdm

from slr.errors import DataError
from slr.leaderboard.records import Search, write
from slr.leaderboard.scores import convergence
from slr.outputs import building
from slr.runtime import processor
from slr.search import swarms
from slr.search.plan import Plan, SamplerName, read_plan, with_changes
from slr.search.trial import UNFIT, Candidate, score
from slr.training.examples import gather
from slr.training.recipe import Recipe
from slr.workers import spread

SWARMS: dict[str, type[swarms.Swarm]] = {
    "grey-wolf": swarms.GreyWolf,
    "adaptive-grey-wolf": swarms.AdaptiveGreyWolf,
    "tuna-swarm": swarms.TunaSwarm,
    "particle-swarm": swarms.ParticleSwarm,
}


def search(path: Path, data: Path, out: Path, cluster: str | None = None) -> Search:
    """Returns what it writes to search.json. Running it again resumes an interrupted search."""
    with building(out, resumable=True) as work:
        try:
            return _search(path, data, work, cluster)
        except (OperationalError, optuna.exceptions.StorageInternalError) as error:
            raise DataError(f"{out}: could not be written; the disk may be full") from error


def _search(path: Path, data: Path, work: Path, cluster: str | None) -> Search:
    plan, recipe = read_plan(path)
    gather(with_changes(recipe, plan.shortened), data, cluster)  # tracks once, and names bad data before any trial
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    journal = work / f"{hashlib.sha256(f'{plan!r} {recipe!r} {data.resolve()}'.encode()).hexdigest()[:16]}.db"
    storage = optuna.storages.RDBStorage(f"sqlite:///{journal}")
    studies: list[dict[str, Any]] = [
        {"sampler": name, "seed": seed, "trials": _study(plan, recipe, name, seed, storage, data.resolve(), cluster)}
        for name in plan.samplers
        for seed in plan.seeds
    ]
    storage.engine.dispose()
    best = min((trial for study in studies for trial in study["trials"]), key=lambda trial: trial["fitness"])
    if best["fitness"] >= UNFIT:
        raise DataError(f"{path}: no candidate was fit; the nearest was {best}")
    curves = convergence(studies)
    record = Search(
        name=path.stem, plan=plan.model_dump(), hardware=processor(), best=best, convergence=curves, studies=studies
    )
    folder = work / "result"
    write(record, folder / "search.json")
    tuned = with_changes(recipe, best["settings"]).model_dump(exclude_defaults=True)
    (folder / "best.toml").write_text(tomlkit.dumps(tuned), encoding="utf-8")
    shutil.copy(journal, folder / "optuna.db")
    return record


def _study(
    plan: Plan, recipe: Recipe, name: SamplerName, seed: int, storage: Any, data: Path, cluster: str | None
) -> list[dict[str, Any]]:
    # Only finished trials reach the journal, so an interruption leaves no gap in a generation or in the budget.
    journal = optuna.create_study(storage=storage, study_name=f"{name}-{seed}", load_if_exists=True)
    finished = journal.get_trials(states=[TrialState.COMPLETE])
    study = optuna.create_study(sampler=new_sampler(plan, name, seed, len(finished)))
    study.add_trials(finished)
    _copy_attributes(journal, study)
    done, budget = len(finished), plan.trials
    if name == "grid":
        budget = len(points := grid(plan, seed))
        for point in points[done:]:
            study.enqueue_trial(point)
    with tqdm(desc=journal.study_name, total=budget, initial=done, unit="trial", disable=None) as progress:
        while done < budget:
            # A cluster takes the rest of a generation at once.
            width = min(plan.population - done % plan.population if cluster else 1, budget - done)
            trials = [study.ask(plan.distributions) for _ in range(width)]
            _copy_attributes(study, journal)
            candidates = [
                Candidate(with_changes(recipe, plan.shortened | trial.params), data, plan.fitness) for trial in trials
            ]
            scores = spread(score, candidates, cluster, gpu=True) if cluster else map(score, candidates)
            for trial, found in zip(trials, scores, strict=True):
                trial.set_user_attr("found", found)
                journal.add_trial(study.tell(trial, float(found["fitness"])))
                progress.update()
            done += width
    return [
        {"settings": {key: trial.params[key] for key in plan.space}, **trial.user_attrs["found"]}
        for trial in study.trials
    ]


def _copy_attributes(source: optuna.Study, target: optuna.Study) -> None:
    """They hold a swarm's state."""
    there = target.user_attrs
    for key, value in source.user_attrs.items():
        if there.get(key) != value:
            target.set_user_attr(key, value)


def grid(plan: Plan, seed: int) -> list[dict[str, Any]]:
    """In the order of Optuna's GridSampler, which itself works only inside `study.optimize`."""
    count = max(2, int(plan.trials ** (1 / len(plan.space)) + 1e-9))
    axes = {
        key: each.choices
        if isinstance(each, CategoricalDistribution)
        else dict.fromkeys(swarms.value_at(each, (at + 0.5) / count) for at in range(count))
        for key, each in sorted(plan.distributions.items())
    }
    points = list(itertools.product(*axes.values()))
    order = np.random.RandomState(seed).permutation(len(points))
    return [dict(zip(axes, points[at], strict=True)) for at in order[: plan.trials]]


def new_sampler(plan: Plan, name: SamplerName, seed: int, asked: int) -> BaseSampler:
    if name in SWARMS:
        return SWARMS[name](plan.distributions, plan.trials, plan.population, seed)
    seed += 1000 * asked  # or a resumed study would draw its first trials again
    if name == "genetic":
        return NSGAIISampler(population_size=plan.population, seed=seed)
    if name == "tpe":
        return TPESampler(n_startup_trials=plan.population, seed=seed)
    return RandomSampler(seed)
