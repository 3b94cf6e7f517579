"""A rough word alignment, good enough to make extra training pairs from."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex
from jaxtyping import Int

from levt_jax.text.spans import Span

Link = tuple[Span, Span]
"""A source word and its target word."""

_WORD = regex.compile(r"\w+")
_MIN_DICE = 0.25


def aligned_sample(
    pairs: Sequence[tuple[str, str]], share: float, random: np.random.Generator
) -> Iterator[tuple[str, str, list[Link]]]:
    """About `share` of the pairs, each with its links."""
    chosen = np.flatnonzero(random.random(len(pairs)) < share)
    if len(chosen):
        aligner = WordAligner(pairs)
        for source, target in (pairs[index] for index in chosen.tolist()):
            yield source, target, aligner.links(source, target)


class WordAligner:
    """Links words that tend to occur in the same pairs, by their Dice coefficient.

    It holds eight bytes for each source word and target word that meet in a pair.
    """

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._source, self._target = (_Words(side) for side in zip(*pairs, strict=True))
        sentences = list(zip(self._source.sentences, self._target.sentences, strict=True))
        self._meetings = np.empty(sum(len(left) * len(right) for left, right in sentences), np.int64)
        end = 0
        for left, right in sentences:
            start, end = end, end + len(left) * len(right)
            self._meetings[start:end] = self._keys(left, right).ravel()
        self._meetings.sort()

    def links(self, source: str, target: str) -> list[Link]:
        """The words that are each other's best match, in source order."""
        left, right = (list(_WORD.finditer(side)) for side in (source, target))
        if not left or not right:
            return []
        dice = self._dice(self._source.ids(left), self._target.ids(right))
        best = (dice == dice.max(0)) & (dice == dice.max(1, keepdims=True)) & (dice >= _MIN_DICE)
        best &= (best.sum(0) == 1) & (best.sum(1, keepdims=True) == 1)
        return [(left[i].span(), right[j].span()) for i, j in np.argwhere(best)]

    def _dice(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        keys = self._keys(left, right)
        both = self._meetings.searchsorted(keys, side="right") - self._meetings.searchsorted(keys)
        return 2 * both / np.maximum(1, self._source.counts[left, None] + self._target.counts[right])

    def _keys(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left[:, None] * len(self._target.counts) + right


class _Words:
    """One language's words, numbered from 1. A word that was never seen is 0.

    Attributes:
        sentences: The distinct words of each sentence.
        counts: In how many sentences each word occurs.
    """

    def __init__(self, sentences: Iterable[str]) -> None:
        self._ids = ids = {"": 0}
        self.sentences = [
            np.fromiter({ids.setdefault(word, len(ids)) for word in _WORD.findall(text.lower())}, np.int64)
            for text in sentences
        ]
        self.counts = np.bincount(np.concatenate(self.sentences), minlength=len(ids))

    def ids(self, words: Iterable[regex.Match]) -> Int[np.ndarray, " words"]:
        return np.array([self._ids.get(word[0].lower(), 0) for word in words])
