"""What is counted, not learned, from a corpus's targets: the common pieces, and an n-gram model of them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Float, Int, UInt32

from levt_jax.data.corpus import Corpus, Sentences

MAX_TOKENS = 20_000_000
"""Of a larger corpus only the first pairs are counted, which bounds the memory at about 2 GB."""

ORDER = 4
NO_KEY = np.uint32(0xFFFFFFFF)

_BLOCK_PAIRS = 50_000
_DISCOUNT = 0.8
_GRAIN = 1 / 8
"""In nats. Rounded scores compress to a third."""

Keys = TypeVar("Keys")


class Ngrams(NamedTuple):
    """A table in backoff form, sorted by key. Spare rows have `NO_KEY`.

    Attributes:
        scores: The log-probability of an n-gram's last piece after the others. Then the log of the share
            that it leaves, as a context, to pieces that never followed it.
    """

    keys: UInt32[np.ndarray, " ngrams"]
    scores: Float[np.ndarray, "ngrams 2"]


def key(*pieces: Keys) -> Keys:
    """The hash of an n-gram, for NumPy or JAX arrays. Stored tables depend on it, so it can never change."""
    mixed = np.uint32(0x9E3779B9)
    for piece in pieces:
        mixed = (mixed ^ piece.astype(np.uint32)) * np.uint32(0x85EBCA6B)  # type: ignore[attr-defined]
        mixed = mixed ^ (mixed >> 15)
    return mixed  # type: ignore[return-value]


def common_pieces(
    corpus: Corpus, size: int, vocabulary: int, blank: int, earlier: Sequence[int] = ()
) -> Int[np.ndarray, " size"]:
    """The blank, then the pieces that targets have most often when their source does not.

    With an `earlier` list, each piece takes the better of its two ranks.
    """
    counts = np.bincount(_uncopied(corpus, 0, _counted_pairs(corpus), vocabulary), None, vocabulary)
    counts[blank] = counts.max() + 1
    ranks = np.where(counts, np.argsort(np.argsort(-counts, kind="stable")), vocabulary)
    np.minimum.at(ranks, np.array(earlier, int), np.arange(len(earlier)))
    return np.argsort(ranks, kind="stable")[:size].astype(np.int32)


def written_pieces(corpus: Corpus, vocabulary: int) -> Int[np.ndarray, " pieces"]:
    """Every piece that some target holds and its source does not, so that it could not be copied."""
    seen = np.zeros(vocabulary, bool)
    for start in range(0, len(corpus), _BLOCK_PAIRS):
        seen[_uncopied(corpus, start, start + _BLOCK_PAIRS, vocabulary)] = True
    return np.flatnonzero(seen)


def _uncopied(corpus: Corpus, start: int, stop: int, vocabulary: int) -> Int[np.ndarray, " tokens"]:
    """The target tokens of these pairs, less those whose piece is in their own source."""

    def by_pair(side: Sentences) -> np.ndarray:
        bounds = side.offsets[start : stop + 1]
        pairs = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        return pairs * vocabulary + side.tokens[bounds[0] : bounds[-1]] % vocabulary

    written = by_pair(corpus.target)
    return written[~np.isin(written, by_pair(corpus.source))] % vocabulary


def count_ngrams(corpus: Corpus, size: int, vocabulary: int) -> Ngrams:
    """Interpolated Kneser-Ney (Chen and Goodman 1998). What does not fit `size` is the rarest."""
    bounds = corpus.target.offsets[: _counted_pairs(corpus) + 1]
    starts = np.repeat(bounds[:-1], np.diff(bounds))
    (places,) = np.nonzero(np.arange(bounds[-1]) > starts)
    grams = [corpus.target.tokens[np.maximum(places - back, starts[places])] for back in range(ORDER)][::-1]

    # The longest n-grams count occurrences, and each shorter one the different pieces that precede it.
    levels, occurrences = [], None
    for _ in range(ORDER):
        keys, first, which, counts = np.unique_all(key(*grams))
        occurrences = np.bincount(which, occurrences)
        levels.append((keys, counts, occurrences, [column[first] for column in grams]))
        grams = levels[-1][-1][1:]

    tables: list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]] = []
    for keys, counts, occurrences, grams in reversed(levels):
        contexts = key(*grams[:-1]) + np.zeros_like(keys)
        _, context, kinds = np.unique(contexts, return_inverse=True, return_counts=True)
        totals = np.bincount(context, counts)[context]
        left, shorter = _DISCOUNT * kinds[context] / totals, 1 / vocabulary
        if tables:
            known, _, probabilities, backoffs = tables[-1]
            shorter = probabilities[np.searchsorted(known, key(*grams[1:]))]
            at = np.searchsorted(known, contexts).clip(max=len(known) - 1)
            backoffs[at[known[at] == contexts]] = left[known[at] == contexts]
        tables.append((keys, occurrences, (counts - _DISCOUNT) / totals + left * shorter, np.ones(len(keys))))

    keys, occurrences, *scores = map(np.concatenate, zip(*tables, strict=True))
    orders = np.repeat(np.arange(ORDER), [len(table[0]) for table in tables])
    # Single pieces and pairs come first, since all others fall back on them.
    kept = np.lexsort((orders, -occurrences, orders > 1))[:size]
    kept = kept[np.argsort(keys[kept], kind="stable")]
    logs = (np.rint(np.log(np.stack(scores, axis=1)[kept]) / _GRAIN) * _GRAIN).astype(np.float16)
    spare = (0, size - len(kept))
    return Ngrams(np.pad(keys[kept], spare, constant_values=NO_KEY), np.pad(logs, (spare, (0, 0))))


def _counted_pairs(corpus: Corpus) -> int:
    return int(np.searchsorted(corpus.target.offsets, MAX_TOKENS, "right")) - 1
