"""A segment's locks as PNAT's search takes them, and its answer as an output."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levt_jax.engines.batches import padded
from levt_jax.search.pnat.slot_terms import LockSources, Seats
from levt_jax.text.source_format import SourceFormat
from levt_jax.text.tokenizer import FREE, Tokenizer
from levt_jax.text.words import is_unspaced
from levt_jax.translation.locks import Lock
from levt_jax.translation.segments import MAX_SOURCE_PIECES, Output, Segment, source_tokens


class _Run(NamedTuple):
    """A free word, or a lock."""

    pieces: list[int]
    mark: int


def lock_sources(segments: Sequence[Segment], shape: tuple[int, int], tokenizer: Tokenizer) -> LockSources:
    """`shape` is that of the batch's `TermArrays.tokens`."""
    cells = [
        [
            cell
            for lock, forms in zip(segment.locks, segment.forms, strict=True)
            for cell in [_source(segment, lock, tokenizer)] * sum(len(form.pieces) for form in forms)
        ]
        for segment in segments
    ]
    return LockSources(*(padded([[cell[at] for cell in row] for row in cells], shape, 0) for at in range(3)))


def _source(segment: Segment, lock: Lock, tokenizer: Tokenizer) -> tuple[int, int, int]:
    if lock.span is None:
        return 0, 0, 0
    start, stop = (_pieces_before(segment, edge, tokenizer) for edge in lock.span)
    text = segment.line[slice(*lock.span)] if lock.kind == "term" else ""
    uncountable = text and (is_unspaced(text[0]) or is_unspaced(lock.text[0]))
    return start, stop, MAX_SOURCE_PIECES if uncountable else len(text.split())


def _pieces_before(segment: Segment, edge: int, tokenizer: Tokenizer) -> int:
    start, end = segment.span
    end = min(max(edge, start), end)
    locks = [lock for lock in segment.locks if lock.span and lock.span[1] <= edge]
    tokens = source_tokens(segment.reading[: end - start], (start, end), locks, SourceFormat(tokenizer))
    return len(tokens) - 1


def seated_output(segment: Segment, pieces: np.ndarray, seats: Seats) -> Output:
    """From one candidate's pieces and their seats."""
    offered = [
        (mark, piece) for mark, own in enumerate(segment.forms) for form in own for piece in form.pieces
    ]
    by_place: dict[tuple[int, int], list[int]] = collections.defaultdict(list)
    confidence = {}
    for (mark, piece), place, sure in zip(offered, seats.locked, seats.confidence, strict=False):
        if place != FREE:
            by_place[place, mark].append(piece)
            confidence[segment.locks[mark]] = float(sure)
    for piece, place in zip(pieces.tolist(), seats.free.tolist(), strict=True):
        if place != FREE:
            by_place[place, FREE].append(piece)
    runs = [_Run(by_place[key], key[1]) for key in sorted(by_place, key=lambda key: key[0])]
    runs = _with_filled_tags(runs, segment.locks)
    return Output(
        [piece for run in runs for piece in run.pieces],
        [run.mark for run in runs for _ in run.pieces],
        passes=1,
        confidence=confidence,
    )


def _with_filled_tags(runs: list[_Run], locks: Sequence[Lock]) -> list[_Run]:
    """Tags that enclosed words take in a free neighbour, so as not to be left empty."""
    for at in range(len(runs) - 1):
        if [locks[run.mark].kind for run in runs[at : at + 2] if run.mark != FREE] == ["open", "close"]:
            if at + 2 < len(runs) and runs[at + 2].mark == FREE:
                runs.insert(at + 1, runs.pop(at + 2))
            elif at and runs[at - 1].mark == FREE:
                runs.insert(at, runs.pop(at - 1))
    return runs
