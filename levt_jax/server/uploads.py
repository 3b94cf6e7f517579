"""Translating an uploaded file: a document of any format, or the lines of a .txt file."""

import collections
import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from levt_jax.documents import FilledDocument, declared_target, is_document, translate_document
from levt_jax.documents.filling import Filling
from levt_jax.documents.subtitles.cues import decoded
from levt_jax.documents.units import edited
from levt_jax.errors import LevtError
from levt_jax.machine import usable_cores
from levt_jax.requests import Request, Translation
from levt_jax.server.directions import SERVER_OPTIONS, ServedDirection
from levt_jax.server.texts import complete_or_failed, plain_document

if TYPE_CHECKING:
    from levt_jax.translator import Pending

_MAX_NAME_BYTES = 255
_CHUNK_CHARACTERS = 4_000
_CHUNKS_IN_FLIGHT = max(1, usable_cores() // 2)
"""A chunk takes one worker, so a document leaves half of the cores to other requests."""


def file_name(given: str | None) -> str:
    """The last part of the name that a client gave, which may be a path of any system."""
    name = re.split(r"[/\\]", given or "")[-1]
    if not name.strip(". ") or re.search("[\0-\x1f\x7f]", name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise LevtError("The file needs a name with its extension, such as manual.docx.")
    return name


def check_format(name: str, content: bytes, language: str, scratch: Path) -> None:
    """Refuses a file of no known format, and a .txt file that cannot be read as text in `language`."""
    with _on_disk(name, content, scratch) as path:
        if _is_lines(path):
            decoded(content, name, language)
        elif not is_document(path):
            raise LevtError(f"{name} is of no format that this server translates. Plain text ends in .txt.")


def translate_upload(
    name: str, content: bytes, direction: ServedDirection, scratch: Path, report: Callable[[float], None]
) -> FilledDocument:
    """`report` gets the share that is done after each chunk, and may raise to stop the work."""
    with _on_disk(name, content, scratch) as path:
        if _is_lines(path):
            return _translate_lines(name, content, direction, report)
        regional = direction.into(declared_target(path) or direction.target)
        return translate_document(
            path,
            lambda texts: _in_chunks(texts, regional, report),
            source=regional.source,
            target=regional.target,
        )


def _is_lines(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and not is_document(path)


@contextlib.contextmanager
def _on_disk(name: str, content: bytes, scratch: Path) -> Iterator[Path]:
    """A file under its own name, which may tell its format. Messages about it do not show its folder."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        try:
            yield path
        except LevtError as error:
            raise LevtError(str(error).replace(f"{path.parent}{os.sep}", "")) from None


def _translate_lines(
    name: str, content: bytes, direction: ServedDirection, report: Callable[[float], None]
) -> FilledDocument:
    """A line that fails stays as it is. The layout is kept, and the encoding unless it is a code page."""
    text, encode = decoded(content, name, direction.source)
    filling = Filling(plain_document(text), source=direction.source, target=direction.target)
    results = _in_chunks([request.text for request in filling.requests], direction, report)
    filled = filling.filled(dict(zip(filling.requests, results, strict=True)))
    return FilledDocument(encode(edited(text, filled.edits)), filled.results, name)


def _in_chunks(
    texts: Sequence[str], direction: ServedDirection, report: Callable[[float], None]
) -> list[Translation]:
    """Texts of about the same length go together, so that a chunk fills one batch."""
    ordered = sorted(dict.fromkeys(texts), key=len, reverse=True)
    chunks = collections.deque(_chunks(ordered))
    pending: collections.deque[Pending[Translation]] = collections.deque()
    results: list[Translation] = []
    done, total = 0, sum(map(len, ordered))
    while chunks or pending:
        while chunks and len(pending) < _CHUNKS_IN_FLIGHT:
            pending.append(direction.in_background().submit(chunks.popleft()))
        finished = direction.result(pending.popleft())
        results += map(complete_or_failed, finished)
        done += sum(len(translation.source) for translation in finished)
        report(done / max(done, total, 1))
    by_text = dict(zip(ordered, results, strict=True))
    return [by_text[text] for text in texts]


def _chunks(texts: Sequence[str]) -> Iterator[list[Request]]:
    chunk: list[Request] = []
    for text in texts:
        chunk.append(Request(text))
        if len(chunk) == SERVER_OPTIONS.batch_size or len(chunk) * len(text) >= _CHUNK_CHARACTERS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
