"""Power laws in compute, fitted to the runs that use it best."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MIN_BUDGETS = 4
"""A law has two parameters, so it fits fewer points well whatever they are."""

_SAME_BUDGET = 1.1
"""Runs within this factor of each other's compute have one budget, as runs of equal minutes do."""


@dataclass(frozen=True)
class PowerLaw:
    """`r_squared` is that of the straight line through the logarithms of so many `points`."""

    factor: float
    exponent: float
    r_squared: float
    points: int

    def __call__(self, flops: float) -> float:
        return self.factor * flops**self.exponent

    def __str__(self) -> str:
        return f"{self.factor:.3g} · C^{self.exponent:.3f}"


def fit_frontier(runs: Iterable[tuple[float, float]], *, higher_is_better: bool) -> PowerLaw | None:
    """From pairs of positive compute and value, leaving out each run that a cheaper one matches or beats.

    A grid has runs that are too large or too small for their compute. They say nothing of what it can buy.
    Of one budget only the best run counts.
    """
    sign, budget = 1 if higher_is_better else -1, 0.0
    frontier: list[tuple[float, float]] = []
    for flops, value in sorted(runs, key=lambda run: (run[0], -sign * run[1])):
        if frontier and sign * value <= sign * frontier[-1][1]:
            continue
        if flops < _SAME_BUDGET * budget:
            frontier.pop()
        else:
            budget = flops
        frontier.append((flops, value))
    if len(frontier) < MIN_BUDGETS:
        return None
    x, y = np.log(frontier).T
    exponent, intercept = np.polyfit(x, y, 1)
    with np.errstate(over="ignore"):
        factor = np.exp(intercept)
    return PowerLaw(float(factor), float(exponent), float(np.corrcoef(x, y)[0, 1] ** 2), len(frontier))
