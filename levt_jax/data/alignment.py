"""A rough word alignment, good enough to make extra training pairs from."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from levt_jax.constraints import Span

Link = tuple[Span, Span]
"""A source word and its target word."""

_WORD = regex.compile(r"\w+")
_COUNTED_PAIRS = 100_000
_MIN_DICE = 0.25


def aligned_sample(
    pairs: Sequence[tuple[str, str]], share: float, random: np.random.Generator
) -> Iterator[tuple[str, str, list[Link]]]:
    """About `share` of the pairs, each with its links."""
    chosen = np.flatnonzero(random.random(len(pairs)) < share)
    aligner = WordAligner(pairs[:: -(-len(pairs) // _COUNTED_PAIRS)] if len(chosen) else [])
    for source, target in (pairs[index] for index in chosen.tolist()):
        yield source, target, aligner.links(source, target)


class WordAligner:
    """Links words that tend to occur in the same pairs, by their Dice coefficient."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._source, self._target = Counter[str](), Counter[str]()
        self._both = Counter[tuple[str, str]]()
        for pair in pairs:
            source, target = (set(_WORD.findall(side.lower())) for side in pair)
            self._source.update(source)
            self._target.update(target)
            self._both.update(itertools.product(source, target))

    def links(self, source: str, target: str) -> list[Link]:
        """The words that are each other's best match, in source order."""
        left, right = (list(_WORD.finditer(side)) for side in (source, target))
        if not left or not right:
            return []
        dice = np.array([[self._dice(a[0].lower(), b[0].lower()) for b in right] for a in left])
        best = (dice == dice.max(0)) & (dice == dice.max(1, keepdims=True)) & (dice >= _MIN_DICE)
        best &= (best.sum(0) == 1) & (best.sum(1, keepdims=True) == 1)
        return [(left[i].span(), right[j].span()) for i, j in np.argwhere(best)]

    def _dice(self, source: str, target: str) -> float:
        return 2 * self._both[source, target] / max(1, self._source[source] + self._target[target])
