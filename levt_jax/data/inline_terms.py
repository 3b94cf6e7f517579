"""Training pairs for Dinu et al. (2019): some target words are written into the source, to be copied."""

from collections.abc import Iterator, Sequence

import numpy as np

from levt_jax.data.alignment import aligned_sample
from levt_jax.text.source_format import InlineTerm, SourceFormat

_MIN_LETTERS = 4
"""Shorter words are mostly function words, which no glossary lists."""


def inline_term_pairs(
    pairs: Sequence[tuple[str, str]], format: SourceFormat, share: float, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    """Tokenised copies of about `share` of the pairs, each with one to three aligned words as terms."""
    random = np.random.default_rng([seed, 1])
    for source, target, links in aligned_sample(pairs, share, random):
        links = [(word, term) for word, term in links if word[1] - word[0] >= _MIN_LETTERS]
        chosen = [links[index] for index in sorted(random.permutation(len(links))[: random.integers(1, 4)])]
        if chosen:
            terms = [(word, InlineTerm((target[slice(*term)],))) for word, term in chosen]
            yield format.tokens(source, terms), format.tokenizer.encode_target(target)
