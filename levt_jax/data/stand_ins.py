"""Training pairs that teach a model to carry protected spans, made from pairs that have none.

A protected span reaches the model as a stand-in symbol. Given an aligned word, such as `red` and `roten`:

    value       the <value> ball             den <value> Ball
    open, close the <open> red <close> ball  den <open> roten <close> Ball
    mark        the red <mark> ball          den roten <mark> Ball
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from levt_jax.constraints import Span
from levt_jax.text.tokenizer import Tokenizer, encode_around

_WORD = regex.compile(r"\w+")
_ALIGNMENT_PAIRS = 100_000
_MIN_DICE = 0.25

Edit = tuple[Span, str]
"""A stretch of text, possibly empty, and the kind of stand-in that replaces it."""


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

    def links(self, source: str, target: str) -> list[tuple[Span, Span]]:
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


def stand_in_pairs(
    pairs: Sequence[tuple[str, str]], tokenizer: Tokenizer, share: float, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    """Tokenised copies of about `share` of the pairs, each with one to three spans."""
    random = np.random.default_rng(seed)
    chosen = np.flatnonzero(random.random(len(pairs)) < share)
    if not len(chosen):
        return
    aligner = WordAligner(pairs[:: -(-len(pairs) // _ALIGNMENT_PAIRS)])
    for index in chosen:
        source, target = pairs[index]
        edits = _draw_edits(source, target, aligner.links(source, target), random)
        if edits:
            yield (
                encode_around(source, sorted(edit for edit, _ in edits), tokenizer),
                encode_around(target, sorted(edit for _, edit in edits), tokenizer),
            )


def _draw_edits(
    source: str, target: str, links: list[tuple[Span, Span]], random: np.random.Generator
) -> list[tuple[Edit, Edit]]:
    edits: list[tuple[Edit, Edit]] = []
    whole = ((0, len(source)), (0, len(target)))
    if random.random() < 0.1:
        links = [whole]
    for index in random.permutation(len(links))[: random.choice([1, 1, 2, 3])]:
        (a, b), (c, d) = link = links[index]
        # Placeholders stand for names, numbers and nouns, which have no small first letter in German.
        noun = link != whole and (source[a:b] == target[c:d] or (c > 0 and not target[c].islower()))
        draw = random.random()
        if link != whole and draw < (0.7 if noun else 0.15):
            edits.append((((a, b), "value"), ((c, d), "value")))
        elif draw < 0.85:
            edits += [(((a, a), "open"), ((c, c), "open")), (((b, b), "close"), ((d, d), "close"))]
        else:
            at = random.integers(2)
            edits.append((((link[0][at],) * 2, "mark"), ((link[1][at],) * 2, "mark")))
    return edits
