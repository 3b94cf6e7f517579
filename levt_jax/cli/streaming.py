"""Translating a stream of lines in bounded memory, in order, without leaving a core idle."""

import collections
import contextlib
import os
import select
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from levt_jax.requests import Request, Translation

if TYPE_CHECKING:
    from levt_jax.translator import Pending

_CHUNK_CHARACTERS = 2_000_000
_IN_FLIGHT = 3
"""While one chunk is written out and the next is tokenised, the others keep the scheduler busy."""


def translate_stream(
    stream: BinaryIO,
    requests: Iterable[Request],
    submit: Callable[[list[Request]], "Pending"],
    chunk_lines: int,
) -> Iterator[list[Translation]]:
    """Yields runs of results for the `requests` that are being read from `stream`.

    When input pauses all are yielded, so a writer that waits gets its answer.
    """
    pending: collections.deque[Pending] = collections.deque()
    try:
        for chunk, paused in _chunks(stream, requests, chunk_lines):
            pending.append(submit(chunk))
            while len(pending) >= (1 if paused else _IN_FLIGHT):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for unwanted in pending:
            unwanted.future.cancel()


def share_read(stream: BinaryIO) -> float | None:
    """None unless the stream is a file."""
    with contextlib.suppress(OSError, ZeroDivisionError):
        return stream.tell() / os.fstat(stream.fileno()).st_size
    return None


def _chunks(
    stream: BinaryIO, requests: Iterable[Request], lines: int
) -> Iterator[tuple[list[Request], bool]]:
    chunk: list[Request] = []
    size, is_file = 0, stream.seekable()
    for request in requests:
        chunk.append(request)
        size += len(request.text) + sum(len(form) for term in request.terms for form in term.forms)
        size += sum(map(len, request.forbid))
        paused = not is_file and not select.select([stream], [], [], 0)[0]
        if paused or len(chunk) == lines or size > _CHUNK_CHARACTERS:
            yield chunk, paused
            chunk, size = [], 0
    if chunk:
        yield chunk, False
