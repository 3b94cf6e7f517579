"""Length-bucketed batches of about equal token counts, in an order fixed by the seed."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Int

from levt_jax.data.corpus import Corpus
from levt_jax.data.shuffle import Shuffle

TARGET_COST = 3.0
"""The work for a target position, in source positions, if every row's target is read."""

_CANDIDATE_WIDTHS = 1000


class TrainingBatch(NamedTuple):
    source: Int[ArrayLike, "batch source"]
    target: Int[ArrayLike, "batch target"]


class Shape(NamedTuple):
    """Of a whole batch, over all hosts."""

    rows: int
    source: int
    target: int


class Batches:
    """An endless sequence of batches. The step number is the whole of its state.

    A batch has at most `tokens` target positions, unless `multiple` rows already have more.

    Attributes:
        shapes: Every shape that a batch can have. Its rows are a multiple of `multiple`.
        per_epoch: The number of batches that hold every pair.
    """

    def __init__(
        self,
        corpus: Corpus,
        *,
        tokens: int,
        shapes: int,
        pad: int,
        seed: int,
        multiple: int = 1,
        target_cost: float = TARGET_COST,
    ) -> None:
        self._corpus, self._pad, self._seed = corpus, pad, seed
        widths = choose_widths(corpus.lengths, corpus.counts, shapes, target_cost)
        cheapest = _costs(corpus.lengths, widths, target_cost).argmin(axis=1)
        self._buckets = [
            _Bucket(corpus, cheapest == i, widths[i], tokens, multiple) for i in np.unique(cheapest)
        ]
        self._first_batches = np.cumsum([0, *(bucket.batches for bucket in self._buckets)])
        self.shapes = [bucket.shape for bucket in self._buckets]
        self.per_epoch = int(self._first_batches[-1])

    def starting_at(self, step: int, part: tuple[int, int] = (0, 1)) -> Iterator[TrainingBatch]:
        """With `part=(index, count)`, only that one of `count` equal runs of each batch's rows."""
        index, count = part
        first_epoch, skipped = divmod(step, self.per_epoch)
        for epoch in itertools.count(first_epoch):
            for pairs, shape in self._plan(epoch, skipped if epoch == first_epoch else 0):
                ours = np.split(pairs, count)[index]
                yield TrainingBatch(
                    self._corpus.source.padded(ours, shape.source, self._pad),
                    self._corpus.target.padded(ours, shape.target, self._pad),
                )

    def _plan(self, epoch: int, start: int) -> Iterator[tuple[np.ndarray, Shape]]:
        random = np.random.default_rng([self._seed, epoch])
        order = Shuffle(self.per_epoch, random)
        shuffles = [Shuffle(bucket.size, random) for bucket in self._buckets]
        for position in range(start, self.per_epoch):
            (batch,) = order[np.array([position])]
            which = np.searchsorted(self._first_batches, batch, side="right") - 1
            bucket = self._buckets[which]
            yield bucket.pairs(batch - self._first_batches[which], shuffles[which]), bucket.shape


class _Bucket:
    """The pairs that share a shape. They are a few runs of `Corpus.by_length`, one for each kind."""

    def __init__(
        self, corpus: Corpus, kinds: np.ndarray, widths: np.ndarray, tokens: int, multiple: int
    ) -> None:
        self._by_length = corpus.by_length
        self._ends = np.cumsum(corpus.counts[kinds])
        self._skipped_before = np.cumsum(corpus.counts)[kinds] - self._ends
        self.size = int(self._ends[-1])
        source, target = widths.tolist()
        groups = min(-(-self.size // multiple), max(1, tokens // (target * multiple)))
        self.shape = Shape(groups * multiple, source, target)
        self.batches = -(-self.size // self.shape.rows)

    def pairs(self, batch: int, shuffle: Shuffle) -> Int[np.ndarray, " batch"]:
        """The last batch is completed with pairs from the first."""
        members = shuffle[(batch * self.shape.rows + np.arange(self.shape.rows)) % self.size]
        kinds = np.searchsorted(self._ends, members, side="right")
        return self._by_length[members + self._skipped_before[kinds]]


def choose_widths(
    lengths: Int[np.ndarray, "kinds 2"],
    counts: Int[np.ndarray, " kinds"],
    shapes: int,
    target_cost: float = TARGET_COST,
) -> Int[np.ndarray, "shapes 2"]:
    """Source and target widths that hold every pair with little padding.

    Each shape costs a compilation, so there are few. The largest is fixed; each other one in turn moves
    to wherever it saves most.
    """
    lengths, inverse = np.unique(_rounded_up(lengths), axis=0, return_inverse=True)
    weights = np.bincount(inverse, counts)
    candidates = lengths[np.argsort(-weights, kind="stable")[:_CANDIDATE_WIDTHS]]
    candidate_costs = _costs(lengths, candidates, target_cost)
    widths = np.tile(lengths.max(axis=0), (shapes, 1))
    for index in [*range(1, shapes)] * 4:
        others = _costs(lengths, np.delete(widths, index, axis=0), target_cost).min(axis=1, keepdims=True)
        widths[index] = candidates[(weights @ np.minimum(candidate_costs, others)).argmin()]
    return np.unique(widths, axis=0)


def _rounded_up(lengths: Int[np.ndarray, "kinds 2"]) -> Int[np.ndarray, "kinds 2"]:
    """To five binary digits. It bounds the search, and makes rare long pairs common enough to be tried."""
    grain = np.maximum(1, 2 ** np.log2(lengths).astype(int) // 16)
    return np.minimum(-(-lengths // grain) * grain, lengths.max(axis=0))


def _costs(lengths: np.ndarray, widths: np.ndarray, target_cost: float) -> np.ndarray:
    fits = (lengths[:, None] <= widths).all(axis=-1)
    return np.where(fits, widths @ [1, target_cost], np.inf)
