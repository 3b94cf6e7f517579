"""Pairs whose sides do not belong together, found by comparing each target with a model's translation.

One unlike pair proves nothing: `Fraction` may well be `Stückelung`, and such pairs teach the most. But where
lines have slipped, target after target is less like its source's translation than a neighbouring target is.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

MOST_PROBES = 5000
"""Of more pairs, so many evenly spaced ones are translated."""

_NEIGHBOURS = 3
_FITS_IF_ALIGNED, _FITS_IF_NOT = 0.7, 0.12
"""How often a pair's own target is more like the translation than those of its neighbours on both sides."""

_SWITCH_NATS = 8.0
"""The cost of a border between an aligned and a misaligned stretch."""

_LONG, _UNRELATED = 50, 0.15
"""A target of so many characters that is less similar than this is misaligned even among sound pairs."""


def misaligned(
    pairs: Sequence[tuple[str, str]], translate: Callable[[Sequence[str]], list[str]]
) -> list[bool]:
    """For each pair, in the order of their files."""
    probes = range(0, len(pairs), max(1, math.ceil(len(pairs) / MOST_PROBES)))
    fits: list[bool | None] = []
    alone = set()
    for index, translation in zip(probes, translate([pairs[index][0] for index in probes]), strict=True):
        ours, target = _trigrams(translation), pairs[index][1]
        near = {other for _, other in pairs[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]} - {target}
        own = _similarity(ours, target)
        rival = max((_similarity(ours, other) for other in near), default=own)
        fits.append(None if own == rival else own > rival)
        if own < min(rival, _UNRELATED) and len(target) >= _LONG:
            alone.add(index)
    slipped = _slipped(fits)
    return [
        index in alone or any(slipped[index // probes.step : math.ceil(index / probes.step) + 1])
        for index in range(len(pairs))
    ]


def _slipped(fits: Sequence[bool | None]) -> list[bool]:
    """Viterbi's path through the two states, aligned and not. None is no evidence."""
    chances = np.array([_FITS_IF_ALIGNED, _FITS_IF_NOT])
    evidence = {True: -np.log(chances), False: -np.log(1 - chances), None: np.zeros(2)}
    costs, switches = np.zeros(2), []
    for fit in fits:
        switches.append(costs[::-1] + _SWITCH_NATS < costs)
        costs = np.minimum(costs, costs[::-1] + _SWITCH_NATS) + evidence[fit]
    state, path = bool(costs.argmin()), []
    for switched in reversed(switches):
        path.append(state)
        state ^= bool(switched[int(state)])
    return path[::-1]


def _trigrams(text: str) -> set[str]:
    text = f" {text.casefold()} "
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _similarity(trigrams: set[str], text: str) -> float:
    """Dice's coefficient."""
    theirs = _trigrams(text)
    return 2 * len(trigrams & theirs) / (len(trigrams) + len(theirs))
