"""Recipes from TOML files, which may extend one another, and changes to them by key."""

import tomllib
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from slr.checkpoints import describe_faults
from slr.errors import DataError
from slr.training.recipe import NetworkRecipe, Recipe, RoutedRecipe


def read_recipe(path: Path, changes: Mapping[str, Any] = {}) -> Recipe | RoutedRecipe:
    values = read_toml(path)
    if "held" not in values and "moving" not in values:
        return typed(Recipe, changed(values, changes), path)
    for part in ("held", "moving"):
        if isinstance(values.get(part), str):
            values[part] = changed(read_toml(path.parent / values[part]), changes)
    return typed(RoutedRecipe, values, path)


def read_toml(path: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    """`extends` names files whose values this one adds to or replaces."""
    if path.resolve() in children:
        raise DataError(f"{path}: it extends itself")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DataError(f"{path}: not a readable TOML file ({error})") from error
    parents = values.pop("extends", [])
    for parent in reversed(parents if isinstance(parents, list) else [parents]):
        values = _merge(read_toml(path.parent / str(parent), (*children, path.resolve())), values)
    return values


def typed[Typed: BaseModel](kind: type[Typed], values: dict[str, Any], source: Path | str) -> Typed:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise DataError(f"{source}: {describe_faults(error)}") from error


def parse_change(text: str) -> tuple[str, Any]:
    """KEY=VALUE, with the value as in TOML. A bare word is a string."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise DataError(f"--set takes KEY=VALUE, not {text!r}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def changed(values: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Keys are dotted. A network's key applies to every network, and `data.KEY` to every data set."""
    for key, value in changes.items():
        first, *rest = key.split(".")
        if first in NetworkRecipe.model_fields:
            first, rest = "networks", [first, *rest]
        for name in reversed(rest):
            value = {name: value}
        tables = values.get(first)
        values = _merge(values, {first: [value] * len(tables) if rest and isinstance(tables, list) else value})
    return values


def _merge(old: Any, new: Any) -> Any:
    """Tables merge by key, and lists of tables by position. Anything else is replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list) and new and all(isinstance(each, dict) for each in old + new):
        return [_merge(*pair) for pair in zip_longest(old, new, fillvalue=dict[str, Any]())]
    return new
