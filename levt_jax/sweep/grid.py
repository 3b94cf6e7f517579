"""From a recipe and lists of values to the jobs of a sweep."""

import itertools
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from levt_jax.config import Config, load_config
from levt_jax.errors import LevtError
from levt_jax.importers.named import inherited_keys
from levt_jax.schema import flatten

MAX_JOBS = 1000

_MAX_NAME = 160
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^\[]*\])")


@dataclass(frozen=True)
class Job:
    """One run of `levt train`.

    Attributes:
        settings: The swept keys, with the values that they have in `config`.
        folder: Named by the settings and not by the index, so that a grid can grow and keep its work.
    """

    index: int
    recipe: Path
    overrides: tuple[str, ...]
    config: Config
    settings: dict[str, Any]
    folder: Path


def plan_jobs(recipe: Path, fixed: Sequence[str], grid: Sequence[Sequence[str]], workdir: Path) -> list[Job]:
    """Every combination of the grid's axes, the last changing fastest. Each config is checked now.

    An axis is one or more `key=value,value,...`. Its keys change together.
    """
    axes = [_points(axis) for axis in grid]
    keys = [_key(item) for axis in grid for item in axis]
    for index, key in enumerate(keys):
        if key in keys[:index] or key in map(_key, fixed):
            raise LevtError(f"'{key}' is given twice. Give all its values in one --grid.")
    if (count := math.prod(map(len, axes))) > MAX_JOBS:
        raise LevtError(f"The grid has {count} jobs, over the limit of {MAX_JOBS}. Split it.")

    jobs: dict[Path, Job] = {}
    for index, points in enumerate(itertools.product(*axes)):
        overrides = (*fixed, *itertools.chain.from_iterable(points))
        config = load_config(recipe, overrides, inherited_keys)
        settings = _settings(config, keys)
        folder = workdir / _folder_name(settings)
        if folder in jobs:
            raise LevtError(f"Jobs {jobs[folder].index} and {index} are the same. Remove the repeated value.")
        jobs[folder] = Job(index, recipe, overrides, config, settings, folder)
    return list(jobs.values())


def _key(item: str) -> str:
    return item.partition("=")[0]


def _points(axis: Sequence[str]) -> list[tuple[str, ...]]:
    """`a=1,2 b=3,4` has the points `a=1 b=3` and `a=2 b=4`."""
    columns = []
    for item in axis:
        key, _, values = item.partition("=")
        if not all(column := _COMMA_OUTSIDE_BRACKETS.split(values)):
            raise LevtError(f"--grid '{item}' lacks a value. Write it like model.width=64,128.")
        columns.append([f"{key}={value}" for value in column])
        if len(column) != len(columns[0]):
            raise LevtError(
                f"'{axis[0]}' and '{item}' are in one --grid, so they change together and need equally "
                "many values. Give each its own --grid to try all combinations, and put fixed keys first."
            )
    return list(zip(*columns, strict=True))


def _settings(config: Config, keys: Sequence[str]) -> dict[str, Any]:
    values = flatten(config)
    if section := next((key for key in keys if key not in values), None):
        raise LevtError(f"'{section}' is a section. Sweep one of its keys, such as model.width.")
    return {key: values[key] for key in keys}


def _folder_name(settings: dict[str, Any]) -> str:
    name = ",".join(f"{key}={value}" for key, value in sorted(settings.items()))
    safe = re.sub(r"[^\w.,=+-]", "_", name, flags=re.ASCII)[:_MAX_NAME]
    return name if safe == name else f"{safe}-{zlib.crc32(ascii(name).encode()):08x}"
