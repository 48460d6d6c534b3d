"""Grey Wolf, Tuna Swarm and particle swarm search, as Optuna samplers.

Trial n is member n % population of generation n // population. Positions lie in a cube from -1 to 1, since the update
rules favour the origin. All state is kept in the study, so a study resumes as if it had never stopped.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

Space = dict[str, BaseDistribution]
Move = dict[str, np.ndarray]  # "position", and whatever else the rule wants to remember


@dataclass(frozen=True)
class _Visit:
    member: int
    cost: float
    move: Move

    @property
    def position(self) -> np.ndarray:
        return self.move["position"]


def value_at(distribution: BaseDistribution, place: float) -> Any:
    """The value that lies `place` of the way, from 0 to 1, through a distribution."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[min(int(place * len(distribution.choices)), len(distribution.choices) - 1)]
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    low, high, step = distribution.low, distribution.high, distribution.step or 0
    start, end = low - step / 2, high + step / 2  # so that the ends are as likely as the other steps
    value = start * (end / start) ** place if distribution.log else start + (end - start) * place
    return min(max(low + round((value - low) / step) * step if step else value, low), high)


class Swarm(BaseSampler):
    def __init__(self, space: Space, trials: int, population: int = 10, seed: int = 0) -> None:
        """`trials` is the whole budget: the rules go from exploring to refining as it is spent."""
        self._space, self._population, self._seed = space, population, seed
        self._generations = math.ceil(trials / population)
        self._past: tuple[object, list[_Visit]] = (None, [])  # which all members of a generation share

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        return self._space

    def sample_relative(self, study: Study, trial: FrozenTrial, search_space: Space) -> dict[str, Any]:
        generation, member = divmod(trial.number, self._population)
        past = self._visits(study, before=generation * self._population)
        rng = np.random.default_rng([self._seed, trial.number])
        if any(visit.member == member for visit in past):
            move = self._move(past, member, min(generation, self._generations), rng)
        else:
            move = {"position": rng.uniform(-1, 1, len(search_space))}
        move["position"] = move["position"].clip(-1, 1)
        study.set_user_attr(f"move {trial.number}", {k: v.tolist() for k, v in move.items()})
        places = ((move["position"] + 1) / 2).tolist()
        return {name: value_at(search_space[name], place) for name, place in zip(search_space, places, strict=True)}

    def _visits(self, study: Study, before: int) -> list[_Visit]:
        done = [old for old in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]) if old.number < before]
        if self._past[0] != (key := (study.study_name, len(done))):
            sign, moves = 1 if study.direction == StudyDirection.MINIMIZE else -1, study.user_attrs
            self._past = (
                key,
                [
                    _Visit(
                        old.number % self._population, sign * old.values[0], {k: np.array(v) for k, v in kept.items()}
                    )
                    for old in done
                    if (
                        kept := moves.get(f"move {old.number}") or old.system_attrs.get("move")
                    )  # as older studies have it
                ],
            )
        return self._past[1]

    def sample_independent(self, study: Study, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> Any:
        return RandomSampler(self._seed + trial.number).sample_independent(study, trial, name, distribution)

    def _move(self, past: list[_Visit], member: int, generation: int, rng: np.random.Generator) -> Move:
        raise NotImplementedError


def _own(past: list[_Visit], member: int) -> list[_Visit]:
    return [visit for visit in past if visit.member == member]


def _best(visits: list[_Visit]) -> np.ndarray:
    return min(visits, key=lambda visit: visit.cost).position


class GreyWolf(Swarm):
    """Each wolf goes to the mean of three points, one near each of the best three so far (Mirjalili et al., 2014)."""

    def _move(self, past: list[_Visit], member: int, generation: int, rng: np.random.Generator) -> Move:
        leaders = np.stack([visit.position for visit in (sorted(past, key=lambda visit: visit.cost)[:3] * 3)[:3]])
        reach = 2 * (1 - generation / self._generations)
        fresh = {"step": rng.uniform(-reach, reach, leaders.shape), "pull": rng.uniform(0, 2, leaders.shape)}
        move = self._adapt(fresh, past, generation)
        distances = self._distances(move["pull"], leaders, _own(past, member)[-1].position)
        return move | {"position": (leaders - move["step"] * distances).mean(axis=0)}

    def _distances(self, pull: np.ndarray, leaders: np.ndarray, wolf: np.ndarray) -> np.ndarray:
        return np.abs(pull * leaders - wolf)

    def _adapt(self, fresh: Move, past: list[_Visit], generation: int) -> Move:
        return fresh


class AdaptiveGreyWolf(GreyWolf):
    """The GWO-CTransNet paper's equations 12 to 18. Coefficients lean on the mean of those that improved a wolf."""

    def _distances(self, pull: np.ndarray, leaders: np.ndarray, wolf: np.ndarray) -> np.ndarray:
        """With their sign. Without it, a mean step that is not zero would push the whole pack one way."""
        return pull * (leaders - wolf)

    def _adapt(self, fresh: Move, past: list[_Visit], generation: int) -> Move:
        latest, improved = dict[int, float](), []
        for visit in past:
            if "step" in visit.move and visit.cost < latest.get(visit.member, -math.inf):
                improved.append(visit.move)
            latest[visit.member] = visit.cost
        if not improved:
            return fresh
        share = 1 / (1 + math.exp(-0.1 * (generation - self._generations)))
        return {
            name: share * new + (1 - share) * np.mean([move[name] for move in improved], axis=0)
            for name, new in fresh.items()
        }


class TunaSwarm(Swarm):
    """Spiral and parabolic foraging (Xie et al., 2021), with the ECT-ATSO paper's mutation and constants."""

    _RESTART, _FOLLOW, _MUTATION_RATE, _MUTATION_SCALE = 0.05, 0.6, 0.06, 0.25

    def _move(self, past: list[_Visit], member: int, generation: int, rng: np.random.Generator) -> Move:
        done, best, own = generation / self._generations, _best(past), _best(_own(past, member))
        anywhere = rng.uniform(-1, 1, len(own))
        if rng.random() < self._RESTART:
            position = anywhere
        elif rng.random() < 0.5:
            target = anywhere if done < rng.random() else best
            turn, tightness = rng.random(), math.exp(-3 * math.cos(math.pi / generation))
            spiral = target + math.exp(turn * tightness) * math.cos(2 * math.pi * turn) * np.abs(target - own)
            lead = self._FOLLOW + (1 - self._FOLLOW) * done
            position = lead * spiral + (1 - lead) * _best(_own(past, member - 1) or _own(past, member))
        else:
            bend = rng.choice([-1, 1]) * (1 - done) ** (2 * done)
            position = best + (rng.random(len(own)) + bend) * (best - own) if rng.random() < 0.5 else bend * own
        # The paper's mutation only ever adds. This one goes either way.
        mutation = rng.uniform(-2, 2, len(own)) * self._MUTATION_SCALE * (rng.random(len(own)) < self._MUTATION_RATE)
        return {"position": position.clip(-1, 1) + mutation}


class ParticleSwarm(Swarm):
    """Each particle is drawn to its own best and to the swarm's, with Clerc and Kennedy's (2002) constants."""

    def _move(self, past: list[_Visit], member: int, generation: int, rng: np.random.Generator) -> Move:
        own = _own(past, member)
        last = own[-1]
        pulls = np.stack([_best(own), _best(past)]) - last.position
        velocity = 0.7298 * last.move.get("velocity", 0) + 1.4962 * (rng.random(pulls.shape) * pulls).sum(axis=0)
        return {"position": last.position + velocity.clip(-1, 1), "velocity": velocity.clip(-1, 1)}
