"""Where a source and its translation stop having the same structure, judged without knowing their words."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from levt_jax.documents.units import Unit

_LANDMARKS = (re.compile(r"<[gx](?=\d)"), re.compile(r"(?<![gx\d])\d++"), re.compile(r"[.:?!]\Z"))
_MAX_SHIFTS = 8
_SHIFT_COST = 0.5


class _TextShape(NamedTuple):
    """What a translation keeps: roughly the length, and the tags, numbers and final punctuation."""

    log_length: float
    landmarks: list[list[str]]


def parting_index(ours: Sequence[Unit], theirs: Sequence[Unit]) -> int:
    """The first unit that is left over when the shorter side is aligned with the longer as well as can be."""
    shorter, longer = sorted((list(map(_shape, ours)), list(map(_shape, theirs))), key=len)
    excess = len(longer) - len(shorter)
    shifts = [*range(min(excess, _MAX_SHIFTS)), excess]
    # For each shift, the least cost of the units from here on, and the index at which it then grows.
    best = [(_SHIFT_COST * (shift < excess), len(shorter)) for shift in shifts]
    for index in reversed(range(len(shorter))):
        staying = [
            (cost + _unlikeness(shorter[index], longer[index + shift]), parting)
            for shift, (cost, parting) in zip(shifts, best, strict=True)
        ]
        growing = list(itertools.accumulate((cost for cost, _ in reversed(staying)), min))[::-1]
        best = [min(one, (cost + _SHIFT_COST, index)) for one, cost in zip(staying, growing, strict=True)]
    return best[0][1]


def _shape(unit: Unit) -> _TextShape:
    text = " ".join(unit.texts)
    return _TextShape(math.log(len(text) + 5), [sorted(mark.findall(text)) for mark in _LANDMARKS])


def _unlikeness(one: _TextShape, other: _TextShape) -> float:
    differing = sum(ours != theirs for ours, theirs in zip(one.landmarks, other.landmarks, strict=True))
    return abs(one.log_length - other.log_length) + differing
