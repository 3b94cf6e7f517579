"""Finding the most similar of many texts without comparing them all.

Texts are sorted by length, since only those of about the query's length can be similar enough. If these are
few, all are compared. Otherwise an inverted index picks those that share the most rare words with the query.
"""

import array
import bisect
import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

_KEY = re.compile(r"(?=([\u0e00-\u0eff\u3040-\u9fff]{2}))|(?<!\w)(\w{1,5})")
"""A word's beginning, which its other forms share; in scripts without spaces, any two characters in a row."""

_MOST_POSTINGS = 8000
_CANDIDATES = 400
_CHARACTERS_COMPARED_IN_FULL = 100_000
_ROUNDING = 1e-6


class SimilarityIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = sorted(texts, key=len)
        self._lengths = array.array("I", map(len, self._texts))
        self._postings: dict[str, array.array[int]] = defaultdict(functools.partial(array.array, "I"))
        for number, text in enumerate(self._texts):
            for key in _keys(text):
                self._postings[key].append(number)

    def most_similar(self, text: str, least: float) -> tuple[list[str], float]:
        """The texts that tie for the highest similarity, if it is `least` or more, and that similarity."""
        least -= _ROUNDING
        start = bisect.bisect_left(self._lengths, len(text) * least)
        end = bisect.bisect_right(self._lengths, len(text) / least)
        if (end - start) * len(text) <= _CHARACTERS_COMPARED_IN_FULL:
            candidates = self._texts[start:end]
        else:
            candidates = [self._texts[number] for number in self._likeliest(text, start, end)]
        found = process.extract(
            text, candidates, scorer=Levenshtein.normalized_similarity, score_cutoff=least
        )
        best = found[0][1] if found else 0.0
        return [other for other, similarity, _ in found if similarity == best], best

    def _likeliest(self, text: str, start: int, end: int) -> list[int]:
        """Among the texts from `start` to `end`. The rarest words are read first, as far as time allows."""
        postings = []
        for key in sorted(_keys(text) & self._postings.keys()):
            numbers = np.frombuffer(self._postings[key], dtype=np.uintc)
            first, last = numbers.searchsorted(np.array([start, end], dtype=np.uintc))
            if first < last:
                postings.append(numbers[first:last])
        chosen: list[np.ndarray] = []
        room = _MOST_POSTINGS
        for numbers in sorted(postings, key=len):
            if len(numbers) > room and chosen:
                break
            chosen.append(numbers)
            room -= len(numbers)
        if not chosen:
            return []
        weights = np.repeat(
            [math.log(1 + (end - start) / len(one)) for one in chosen], list(map(len, chosen))
        )
        numbers, places = np.unique(np.concatenate(chosen), return_inverse=True)
        ranked = np.argsort(-np.bincount(places, weights), kind="stable")
        return numbers[ranked[:_CANDIDATES]].tolist()


def _keys(text: str) -> set[str]:
    return {pair or beginning for pair, beginning in _KEY.findall(text.lower())}
