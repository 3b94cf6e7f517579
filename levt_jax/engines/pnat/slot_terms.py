"""From a PNAT candidate to its output: each lock takes some slots, and stands where they were put.

source    He has kicked the ball .         kicked -> getreten, ball -> Leder
slots     Er hat gekickt den Ball .
ordered   Er hat den Ball gekickt .
output    Er hat den [Leder] [getreten] .
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from levt_jax.search.edit.drafting import HALVING_COST
from levt_jax.text.source_format import SourceFormat
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import FREE, Tokenizer
from levt_jax.text.words import is_unspaced
from levt_jax.translation.locks import Lock
from levt_jax.translation.segments import Output, Segment, source_tokens

# Costs are in nats.
_DISTANCE_COST = 2.0
"""For each source piece between a slot and the lock's source words."""
_NEXT_WORD_LIMIT = 3.0
"""A following word is replaced too, if the term's next word would cost less than this in its place."""
_WORST, _WORST_WITH_SOURCE = 12.0, 6.0
"""Beyond it, a slot's opinion of a piece is noise, and a lock's source is the better guide."""
_REPLACING_LIMIT = 8.0
"""If a term without a source would cost more than this in a word's place, it goes beside that word."""
_LATER_PIECE = 0.5
"""The weight of its opinion of a piece that is not the first."""


class Candidate(NamedTuple):
    """One translation, by output position.

    Attributes:
        under: The source position that the position's slot was copied from.
        costs: What the position would lose by taking each piece of the segment's forms.
    """

    words: Int[np.ndarray, " length"]
    under: Float[np.ndarray, " length"]
    costs: Float[np.ndarray, "length pieces"]


class _Bid(NamedTuple):
    """A lock's offer to write one of its forms in place of a word, and `others`. Words go by number.

    Unless it `replaces` the word, it goes before it.
    """

    cost: float
    lock: int
    word: int
    others: list[int]
    pieces: list[int]
    confidence: float
    replaces: bool


class _Run(NamedTuple):
    """A free word, or a lock."""

    pieces: list[int]
    mark: int = FREE


class SlotWriter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        traits = tokenizer.traits()
        self._tokenizer, self._stand_in = tokenizer, traits.stand_in
        # A word goes on through the bytes of a rare character, and across the hyphen of `T-Shirt`.
        self._goes_on = traits.joins_left | (traits.barred & ~traits.stand_in)
        self._goes_on[tokenizer.encode_term("-", attached=True)] = True

    def __call__(self, segment: Segment, candidate: Candidate) -> Output:
        """Each lock is in the output, whole and once, whatever the candidate holds."""
        kept = unrepeated(candidate.words.tolist(), segment.source)
        candidate = Candidate(*(array[kept] for array in candidate))
        written = ~self._stand_in[candidate.words]
        if not segment.locks:
            return _output([_Run(candidate.words[written].tolist())], {})

        starts = self._word_starts(candidate.words)
        bids = sorted(self._bids(segment, candidate, starts))
        won, taken = _awarded(bids, segment.locks, ~written[starts])
        words = zip(np.split(candidate.words, starts[1:]), np.split(written, starts[1:]), strict=True)
        runs = [(number, _Run(pieces[own].tolist())) for number, (pieces, own) in enumerate(words)]
        free = [(number, run) for number, run in runs if run.pieces and number not in taken]
        locked = [(bid.word, _Run(bid.pieces, bid.lock)) for bid in won]
        ordered = [run for _, run in sorted(locked + free, key=lambda pair: pair[0])]
        ordered = _with_filled_tags(_queued(ordered, segment), segment.locks)
        return _output(ordered, {segment.locks[bid.lock]: bid.confidence for bid in won})

    def _word_starts(self, pieces: Int[np.ndarray, " length"]) -> Int[np.ndarray, " words"]:
        return np.flatnonzero(np.append(True, ~self._goes_on[pieces[1:]] | self._stand_in[pieces[:-1]]))

    def _bids(self, segment: Segment, candidate: Candidate, starts: np.ndarray) -> Iterator[_Bid]:
        """Every form of every lock, at every word."""
        costs, column = np.nan_to_num(candidate.costs, nan=_WORST).clip(0, _WORST), 0
        for index, (lock, forms) in enumerate(zip(segment.locks, segment.forms, strict=True)):
            distances = self._distances(segment, lock, candidate.under)[starts]
            source = segment.line[slice(*lock.span)] if lock.span and lock.kind == "term" else ""
            over_source, room = np.flatnonzero(distances == 0).tolist(), len(source.split()) - 1
            if source and (is_unspaced(source[0]) or is_unspaced(lock.text[0])):
                room = len(over_source)  # Such a script's words cannot be counted.
            for form in forms:
                firsts, stop = self._word_starts(np.array(form.pieces)), column + len(form.pieces)
                own, column = _laid_on_words(costs[:, column:stop], starts, firsts), stop
                weights = np.where(np.arange(own.shape[1]), _LATER_PIECE, 1)
                confidence = 2 ** (-np.average(own, 1, weights) / HALVING_COST)
                dislike = np.average(own.clip(max=_WORST_WITH_SOURCE if lock.span else _WORST), 1, weights)
                for word, cost in enumerate((dislike + _DISTANCE_COST * distances).tolist()):
                    # It also takes the words that start as its later ones do. Then, until it has as many
                    # as its source has, the nearest of those whose slots lie over its source.
                    others = (word + 1 + np.flatnonzero(own[word, firsts[1:]] < _NEXT_WORD_LIMIT)).tolist()
                    spare = sorted({*over_source} - {word, *others}, key=lambda other: abs(other - word))
                    others += spare[: max(0, room - len(others))]
                    replaces = lock.span is not None or own[word, 0] < _REPLACING_LIMIT
                    yield _Bid(cost, index, word, others, form.pieces, float(confidence[word]), replaces)

    def _distances(self, segment: Segment, lock: Lock, under: np.ndarray) -> Float[np.ndarray, " length"]:
        """From each slot to the lock's source words, in pieces. Without any, all slots are as near."""
        if lock.span is None:
            return np.zeros(len(under))
        first, stop = (self._pieces_before(segment, edge) for edge in lock.span)
        return np.maximum(0, np.maximum(first - 0.5 - under, under - (stop - 0.5)))

    def _pieces_before(self, segment: Segment, edge: int) -> int:
        start, end = segment.span
        before: Span = (start, min(max(edge, start), end))
        locks = [lock for lock in segment.locks if lock.span and lock.span[1] <= edge]
        return (
            len(
                source_tokens(
                    segment.reading[: before[1] - before[0]], before, locks, SourceFormat(self._tokenizer)
                )
            )
            - 1
        )


def unrepeated(words: Sequence[int], source: Sequence[int]) -> Bool[np.ndarray, " length"]:
    """The pieces to keep. Two slots often write the same, but a source's own repeats are meant: `1 0 0`."""
    meant = {piece for piece, following in itertools.pairwise(source) if piece == following}
    return np.array([True, *(a != b or b in meant for a, b in itertools.pairwise(words))])


def _laid_on_words(
    costs: Float[np.ndarray, "length pieces"],
    starts: Int[np.ndarray, " words"],
    firsts: Int[np.ndarray, " own"],
) -> Float[np.ndarray, "words pieces"]:
    """What each piece of a form costs, if its first word lies on each word and its later ones on the next."""
    pieces, edges = np.arange(costs.shape[1]), np.append(starts, len(costs))
    own_words = firsts.searchsorted(pieces, side="right") - 1
    words = np.arange(len(starts))[:, None] + own_words
    positions = edges.take(words, mode="clip") + pieces - firsts[own_words]
    fits = positions < edges.take(words + 1, mode="clip")
    return np.where(fits, costs[positions * fits, pieces], _WORST)


def _awarded(
    bids: list[_Bid], locks: Sequence[Lock], stand_ins: Bool[np.ndarray, " words"]
) -> tuple[list[_Bid], set[int]]:
    """Each lock's winning bid, cheapest first as in the heuristic search, and the words that they replace."""
    won: dict[int, _Bid] = {}
    taken: set[int] = set()
    for bid in bids:
        if bid.lock not in won and bid.word not in taken:
            won[bid.lock] = bid
            # A protected span adds to the words, unless the model has written a stand-in for it.
            if (locks[bid.lock].kind == "term" and bid.replaces) or stand_ins[bid.word]:
                taken.add(bid.word)
    for bid in bids:  # With more locks than words, some must share.
        won.setdefault(bid.lock, bid)
    return [won[lock] for lock in sorted(won)], taken.union(*(bid.others for bid in won.values()))


def _queued(runs: list[_Run], segment: Segment) -> list[_Run]:
    """The locks that must keep their order change places among themselves until they do."""
    queue = {index for index, lock in enumerate(segment.locks) if segment.keeps_order(lock)}
    in_turn = iter(sorted((run for run in runs if run.mark in queue), key=lambda run: run.mark))
    return [next(in_turn) if run.mark in queue else run for run in runs]


def _with_filled_tags(runs: list[_Run], locks: Sequence[Lock]) -> list[_Run]:
    """Tags that enclosed words take in a free neighbour, so as not to be left empty."""
    for at in range(len(runs) - 1):
        if [locks[run.mark].kind for run in runs[at : at + 2] if run.mark != FREE] == ["open", "close"]:
            if at + 2 < len(runs) and runs[at + 2].mark == FREE:
                runs.insert(at + 1, runs.pop(at + 2))
            elif at and runs[at - 1].mark == FREE:
                runs.insert(at, runs.pop(at - 1))
    return runs


def _output(runs: list[_Run], confidence: dict[Lock, float]) -> Output:
    tokens = [piece for run in runs for piece in run.pieces]
    marks = [run.mark for run in runs for _ in run.pieces]
    return Output(tokens, marks, rounds=0, passes=1, at_limit=False, overflow=False, confidence=confidence)
