"""A search file to a folder: every trial, each sampler's convergence, and the best recipe."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import tomlkit
from optuna.distributions import CategoricalDistribution
from optuna.samplers import BaseSampler, GridSampler, NSGAIISampler, RandomSampler, TPESampler
from optuna.trial import Trial, TrialState
from tqdm import tqdm

from slr.errors import DataError
from slr.leaderboard.records import Search, write
from slr.leaderboard.scores import convergence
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
    if out.exists():
        raise DataError(f"{out}: already exists; choose another folder with --out")
    plan, recipe = read_plan(path)
    gather(with_changes(recipe, plan.shortened), data, cluster)  # tracks once, and names bad data before any trial
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    work = out.with_name(f"{out.name}.unfinished")
    work.mkdir(parents=True, exist_ok=True)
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
    folder.rename(out)
    shutil.rmtree(work)
    return record


def _study(
    plan: Plan, recipe: Recipe, name: SamplerName, seed: int, storage: Any, data: Path, cluster: str | None
) -> list[dict[str, Any]]:
    study = optuna.create_study(storage=storage, study_name=f"{name}-{seed}", load_if_exists=True)
    # What an interruption left running is finished first, so the budget holds and no generation has a gap.
    study.sampler, budget = _sampler(plan, name, seed, len(study.trials))
    waiting = [Trial(study, old._trial_id) for old in study.get_trials(states=[TrialState.RUNNING])]
    asked = len(study.trials)
    with tqdm(
        desc=study.study_name, total=budget, initial=asked - len(waiting), unit="trial", disable=None
    ) as progress:
        while waiting or asked < budget:
            # A cluster takes the rest of a generation at once.
            width = min(plan.population - asked % plan.population if cluster else 1, budget - asked)
            asked += 0 if waiting else width
            trials, waiting = waiting or [study.ask() for _ in range(width)], []
            settings = [
                {key: trial._suggest(key, each) for key, each in plan.distributions.items()} for trial in trials
            ]
            candidates = [
                Candidate(with_changes(recipe, plan.shortened | each), data, plan.fitness) for each in settings
            ]
            for trial, found in zip(
                trials, spread(score, candidates, cluster) if cluster else map(score, candidates), strict=True
            ):
                trial.set_user_attr("found", found)
                study.tell(trial, float(found["fitness"]))
                progress.update()
    return [{"settings": trial.params, **trial.user_attrs["found"]} for trial in study.trials]


class _Grid(GridSampler):
    def after_trial(self, *_: Any) -> None:  # type: ignore[override]
        """Optuna's would call `study.stop()`, which fails outside `study.optimize`."""


def _sampler(plan: Plan, name: SamplerName, seed: int, asked: int) -> tuple[BaseSampler, int]:
    """With its budget, which a small grid cannot fill."""
    space = plan.distributions
    if name in SWARMS:
        return SWARMS[name](space, plan.trials, plan.population, seed), plan.trials
    if name == "grid":
        points = max(2, int(plan.trials ** (1 / len(space)) + 1e-9))
        grid = {
            key: list(
                each.choices
                if isinstance(each, CategoricalDistribution)
                else dict.fromkeys(swarms.value_at(each, (at + 0.5) / points) for at in range(points))
            )
            for key, each in space.items()
        }
        return _Grid(grid, seed), min(plan.trials, int(np.prod([len(values) for values in grid.values()])))
    seed += 1000 * asked  # or a resumed study would draw its first trials again
    if name == "genetic":
        return NSGAIISampler(population_size=plan.population, seed=seed), plan.trials
    if name == "tpe":
        return TPESampler(n_startup_trials=plan.population, seed=seed), plan.trials
    return RandomSampler(seed), plan.trials
