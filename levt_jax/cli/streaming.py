"""Translating in chunks: in bounded memory, in order, with progress to keep, and with no core idle."""

import collections
import contextlib
import itertools
import os
import select
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO

from levt_jax.cli.journal import Journal
from levt_jax.requests import Request, Translation

if TYPE_CHECKING:
    from levt_jax.translator import Pending

_CHUNK_CHARACTERS = 2_000_000
_DOCUMENT_CHUNK_CHARACTERS = 50_000
_IN_FLIGHT = 3
"""While one chunk is written out and the next is tokenised, the others keep the scheduler busy."""


def translate_stream(
    stream: BinaryIO,
    requests: Iterable[Request],
    submit: Callable[[list[Request]], "Pending"],
    chunk_lines: int,
    journal: Journal,
) -> Iterator[list[Translation]]:
    """Yields runs of results for the `requests` that are being read from `stream`.

    When input pauses all are yielded, so a writer that waits gets its answer.
    """
    return _translated(_chunks(stream, requests, chunk_lines), submit, journal)


def translate_texts(
    requests: Iterable[Request],
    submit: Callable[[list[Request]], "Pending"],
    chunk_lines: int,
    journal: Journal,
    show: Callable[[float, str], None],
) -> dict[Request, Translation]:
    """All of a document's texts, each once. `show` gets the share that is done, and a note.

    They go from the longest to the shortest, so that even a small chunk fills its batches.
    """
    ordered = sorted(dict.fromkeys(requests), key=lambda request: -len(request.text))
    lengths = [len(request.text) for request in ordered]
    done: list[Translation] = []
    characters, total = 0, sum(lengths) or 1
    show(0, "starting")
    for results in _translated(_document_chunks(ordered, chunk_lines), submit, journal):
        characters += sum(lengths[len(done) : len(done) + len(results)])
        done += results
        show(characters / total, f"{len(done)} of {len(ordered)} texts")
    return dict(zip(ordered, done, strict=True))


def _translated(
    chunks: Iterable[tuple[list[Request], bool]],
    submit: Callable[[list[Request]], "Pending"],
    journal: Journal,
) -> Iterator[list[Translation]]:
    """Each chunk comes with whether all results so far are wanted before the next is asked for."""
    pending: collections.deque[tuple[list[Request], Pending]] = collections.deque()

    def oldest() -> list[Translation]:
        requests, work = pending.popleft()
        journal.keep(requests, results := work.result())
        return results

    try:
        for chunk, paused in chunks:
            if recalled := journal.recall(chunk):
                yield recalled
            if rest := chunk[len(recalled) :]:
                pending.append((rest, submit(rest)))
            while len(pending) >= (1 if paused else _IN_FLIGHT):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for _, unwanted in pending:
            unwanted.future.cancel()


def _document_chunks(requests: Sequence[Request], lines: int) -> Iterator[tuple[list[Request], bool]]:
    """Of about equal work, since a small rest would need batches of other shapes, each a compilation."""
    shares = [max(1 / lines, len(one.text) / _DOCUMENT_CHUNK_CHARACTERS) for one in requests]
    size = sum(shares) / max(1, round(sum(shares)))
    starts = itertools.accumulate(shares, initial=0.0)
    for _, chunk in itertools.groupby(zip(requests, starts, strict=False), lambda pair: pair[1] // size):
        yield [request for request, _ in chunk], False


def share_read(stream: BinaryIO) -> float | None:
    """None unless the stream is a file."""
    with contextlib.suppress(OSError, ZeroDivisionError):
        return stream.tell() / os.fstat(stream.fileno()).st_size
    return None


def shards_of(requests: Iterable[Request], lines: int) -> Iterator[list[Request]]:
    """Chunks that are the same on every run, however fast the input comes."""
    return (chunk for chunk, _ in _chunks(None, requests, lines))


def _chunks(
    stream: BinaryIO | None, requests: Iterable[Request], lines: int
) -> Iterator[tuple[list[Request], bool]]:
    chunk: list[Request] = []
    size, pipes = 0, [stream] if stream and not stream.seekable() else []
    for request in requests:
        chunk.append(request)
        size += len(request.text) + sum(len(form) for term in request.terms for form in term.forms)
        size += sum(map(len, request.forbid)) + len(request.target or "")
        paused = bool(pipes) and not select.select(pipes, [], [], 0)[0]
        if paused or len(chunk) == lines or size > _CHUNK_CHARACTERS:
            yield chunk, paused
            chunk, size = [], 0
    if chunk:
        yield chunk, False
