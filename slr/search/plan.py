"""Typed search files."""

from pathlib import Path
from typing import Any, Literal, Self

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from pydantic import Field, model_validator

from slr.checkpoints import Strict
from slr.errors import DataError
from slr.search.swarms import Space, value_at
from slr.training.recipe import Recipe
from slr.training.recipe_files import changed, read_recipe, read_toml, typed

SamplerName = Literal[
    "grey-wolf", "adaptive-grey-wolf", "tuna-swarm", "particle-swarm", "genetic", "grid", "random", "tpe"
]


class Range(Strict):
    """Of whole numbers if both ends are written as such."""

    low: int | float
    high: int | float
    log: bool = False
    step: int = Field(default=1, gt=0)

    def distribution(self) -> BaseDistribution:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return IntDistribution(self.low, self.high, self.log, self.step)
        return FloatDistribution(self.low, self.high, self.log)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.distribution()
        return self


class Fitness(Strict):
    """Lower is better: error × (1 - val accuracy) + loss × val loss + cost × latency's share of its limit."""

    error: float = Field(default=1, ge=0)
    loss: float = Field(default=0, ge=0)
    cost: float = Field(default=0, ge=0)
    latency_ms: float | None = Field(default=None, gt=0)  # for one input, on one core
    memory_mb: float | None = Field(default=None, gt=0)  # weights, and every layer's output for one input

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cost and not self.latency_ms:
            raise ValueError("cost is a share of latency_ms, so it needs that limit")
        return self


class Plan(Strict):
    recipe: str  # a path, from the search file's folder
    samplers: list[SamplerName] = Field(default=["tpe"], min_length=1)
    seeds: list[int] = Field(default=[0], min_length=1)
    trials: int = Field(gt=0)  # for each sampler and seed
    population: int = Field(default=10, gt=1)
    shortened: dict[str, Any] = {}  # changes to the recipe that hold only during the search
    space: dict[str, Range | list[bool | int | float | str]] = Field(min_length=1)
    fitness: Fitness = Fitness()

    @property
    def distributions(self) -> Space:
        return {
            key: CategoricalDistribution(each) if isinstance(each, list) else each.distribution()
            for key, each in self.space.items()
        }


def read_plan(path: Path) -> tuple[Plan, Recipe]:
    plan = typed(Plan, read_toml(path), path)
    recipe = read_recipe(path.parent / plan.recipe)
    if not isinstance(recipe, Recipe) or len(recipe.networks) > 1:
        raise DataError(f"{path}: a search needs a recipe with one network")
    if empty := next((key for key, each in plan.space.items() if each == []), None):
        raise DataError(f"{path}: space.{empty} lists no values")
    for end in (0, 1):  # a misspelt key or a value out of range is found now, not hours in
        corner = {key: value_at(distribution, end) for key, distribution in plan.distributions.items()}
        with_changes(recipe, plan.shortened | corner, path)
    return plan, recipe


def with_changes(recipe: Recipe, changes: dict[str, Any], source: Path | str = "search") -> Recipe:
    return typed(Recipe, changed(recipe.model_dump(), changes), source)
