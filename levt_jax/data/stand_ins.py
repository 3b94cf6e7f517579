"""Training pairs that teach a model to carry protected spans, made from pairs that have none.

A protected span reaches the model as a stand-in symbol. Given an aligned word, such as `red` and `roten`:

    value       the <value> ball             den <value> Ball
    open, close the <open> red <close> ball  den <open> roten <close> Ball
    mark        the red <mark> ball          den roten <mark> Ball
"""

from collections.abc import Iterator, Sequence

import numpy as np

from levt_jax.data.alignment import Link, aligned_sample
from levt_jax.text.source_format import SourceFormat, stand_ins_for
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import Tokenizer

StandIn = tuple[Span, str]
"""A stretch of text, possibly empty, and the kind of stand-in that replaces it."""


def stand_in_pairs(
    pairs: Sequence[tuple[str, str]], tokenizer: Tokenizer, share: float, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    """Tokenised copies of about `share` of the pairs, each with one to three spans."""
    random, format = np.random.default_rng(seed), SourceFormat(tokenizer)
    for source, target, links in aligned_sample(pairs, share, random):
        if edits := sorted(_draw_edits(source, target, links, random)):
            pieces = stand_ins_for((kind for (_, kind), _ in edits), tokenizer)
            left, right = (
                [(span, piece) for (span, _), piece in sorted(zip(side, pieces, strict=True))]
                for side in zip(*edits, strict=True)
            )
            yield format.pieces(source, left), format.pieces(target, right, target=True)


def _draw_edits(
    source: str, target: str, links: list[Link], random: np.random.Generator
) -> list[tuple[StandIn, StandIn]]:
    edits: list[tuple[StandIn, StandIn]] = []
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
