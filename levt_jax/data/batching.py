"""Length-bucketed batches of about equal token counts, in an order fixed by the seed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Int

from levt_jax.data.corpus import Corpus

_TARGET_COST = 3
"""The work for a target position, in source positions."""


class Batch(NamedTuple):
    source: Int[ArrayLike, "batch source"]
    target: Int[ArrayLike, "batch target"]


class Batches:
    """An endless sequence of batches. The step number is the whole of its state."""

    def __init__(self, corpus: Corpus, *, tokens: int, shapes: int, pad: int, seed: int) -> None:
        self._corpus, self._pad, self._seed = corpus, pad, seed
        lengths = np.stack([corpus.source.lengths, corpus.target.lengths], axis=1)
        distinct, inverse, counts = np.unique(lengths, axis=0, return_inverse=True, return_counts=True)
        widths = choose_widths(distinct, counts, shapes)
        bucket = _costs(distinct, widths).argmin(axis=1)[inverse]
        self._buckets = [
            (members, min(len(members), max(1, tokens // int(target))), int(source), int(target))
            for index, (source, target) in enumerate(widths)
            if len(members := np.flatnonzero(bucket == index))
        ]
        self.per_epoch = sum(-(-len(members) // rows) for members, rows, _, _ in self._buckets)

    def starting_at(self, step: int) -> Iterator[Batch]:
        epoch, skipped = divmod(step, self.per_epoch)
        while True:
            for rows, source, target in self._plan(epoch)[skipped:]:
                yield Batch(
                    self._corpus.source.padded(rows, source, self._pad),
                    self._corpus.target.padded(rows, target, self._pad),
                )
            epoch, skipped = epoch + 1, 0

    def _plan(self, epoch: int) -> list[tuple[np.ndarray, int, int]]:
        random = np.random.default_rng([self._seed, epoch])
        plan = []
        for members, rows, source, target in self._buckets:
            # A bucket's last batch is completed with pairs from its first.
            batches = np.resize(random.permutation(members), (-(-len(members) // rows), rows))
            plan += [(batch, source, target) for batch in batches]
        return [plan[index] for index in random.permutation(len(plan))]


def choose_widths(
    lengths: Int[np.ndarray, "kinds 2"], counts: Int[np.ndarray, " kinds"], shapes: int
) -> Int[np.ndarray, "shapes 2"]:
    """Source and target widths that hold every pair with little padding.

    Each shape costs a compilation, so there are few. The largest is fixed; each other one in turn moves
    to wherever it saves most.
    """
    candidates = lengths[np.argsort(-counts, kind="stable")[:1000]]
    candidate_costs = _costs(lengths, candidates)
    widths = np.tile(lengths.max(axis=0), (shapes, 1))
    for index in [*range(1, shapes)] * 4:
        others = _costs(lengths, np.delete(widths, index, axis=0)).min(axis=1, keepdims=True)
        widths[index] = candidates[(counts[:, None] * np.minimum(candidate_costs, others)).sum(0).argmin()]
    return np.unique(widths, axis=0)


def _costs(lengths: np.ndarray, widths: np.ndarray) -> np.ndarray:
    fits = (lengths[:, None] <= widths).all(axis=-1)
    return np.where(fits, widths @ [1, _TARGET_COST], np.inf)
