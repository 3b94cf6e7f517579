"""Sequence-level distillation (Kim and Rush 2016): a teacher rewrites a corpus's target side.

Both sides grow in `.partial` files, a chunk at a time. Once a chunk is on disk, a line in the journal says
how far they are valid, so a run that is killed anywhere resumes from the last complete line.
"""

import contextlib
import dataclasses
import hashlib
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from levt_jax.data.parallel_files import find_file
from levt_jax.errors import LevtError
from levt_jax.evaluation.sentences import stream_requests
from levt_jax.files import lock
from levt_jax.object_storage import local_path
from levt_jax.requests import Request, Translation
from levt_jax.schema import bounded, build
from levt_jax.storage.manifest import folder_digest, read_manifest

CHUNK_LINES = 2048

_CHUNK_CHARACTERS = 2_000_000
_MAX_RECORD_BYTES = 4096
_NOT_IN_A_LINE = dict.fromkeys(map(ord, "\0\r\n"), " ")

Translate = Callable[[Iterable[list[str]]], Iterable[list[Translation]]]
"""From chunks of lines to the translations of each, in order. It may read ahead as far as it likes."""


@dataclass(frozen=True)
class DistillJob:
    """All that decides the output. Files count by content, so they may be moved or gzipped between runs."""

    teacher: str
    options: str
    input: str


@dataclass(frozen=True)
class DistillProgress:
    """A line of the journal."""

    job: DistillJob
    lines: int = bounded(0, 0)
    failed: int = bounded(0, 0)
    source_bytes: int = bounded(0, 0)
    target_bytes: int = bounded(0, 0)
    format_version: int = bounded(1, 1, 1)


class Distillation:
    """The rewriting of one corpus by the model in the folder `teacher`.

    Attributes:
        source: The file that is read.
        lines: How many it has.
        target: The file of translations that is written.
    """

    def __init__(self, corpus: str, output: str, teacher: Path, options: Mapping[str, object]) -> None:
        manifest = read_manifest(teacher)
        if manifest.source == manifest.target:
            raise LevtError(f"{teacher} calls both of its languages '{manifest.source}'. Name them apart.")
        if output.rpartition("/")[2] in ("", ".", ".."):
            raise LevtError(f"'{output}' is a folder. Add the start of a file name, such as 'train'.")
        local_path(output)
        self.source = find_file(corpus, manifest.source)
        self._outputs = [Path(f"{output}.{side}").expanduser() for side in (manifest.source, manifest.target)]
        self.target = self._outputs[1]
        self._partials = [Path(f"{path}.partial") for path in self._outputs]
        self._journal = Path(f"{output}.distill.jsonl").expanduser()
        if not self._journal.exists():
            _refuse_to_overwrite(*self._outputs)
        self.lines, digest = _survey(self.source)
        given = " ".join(f"{key}={value}" for key, value in sorted(options.items()) if value is not None)
        self._job = DistillJob(folder_digest(teacher), given or "none", digest)

    def run(self, translate: Translate, warn: Callable[[str], None]) -> Iterator[DistillProgress]:
        """Yields where it starts, then after each chunk. The output files appear once it is exhausted."""
        changed = f"{self.source} changed while it was read. {self._start_again}"
        with self._locked_journal() as journal:
            progress = self._resume(journal)
            yield progress
            results = translate(map(_readable, self._chunks_from(progress.lines)))
            for chunk, result in zip(self._chunks_from(progress.lines), results, strict=False):
                if len(result) != len(chunk):
                    raise LevtError(changed)
                progress = self._append(progress, _with_errors(chunk, result), warn)
                _write_through(journal, json.dumps(dataclasses.asdict(progress)).encode() + b"\n")
                yield progress
            if _survey(self.source) != (progress.lines, self._job.input):
                raise LevtError(changed)
            for partial, output in zip(self._partials, self._outputs, strict=True):
                if partial.exists():
                    partial.replace(output)

    def _chunks_from(self, line: int) -> Iterator[list[Request]]:
        return _chunks(itertools.islice(stream_requests(self.source), line, None))

    @property
    def _start_again(self) -> str:
        return f"To start again, delete {self._journal} or name another output."

    @contextlib.contextmanager
    def _locked_journal(self) -> Iterator[BinaryIO]:
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        with self._journal.open("a+b") as journal:
            lock(journal.fileno(), f"Another job is writing {self._outputs[1]}. Wait for it to end.")
            yield journal

    def _resume(self, journal: BinaryIO) -> DistillProgress:
        """Cuts every file back to the last complete record, once it is sure that they are this job's."""
        progress, end = self._last_record(journal)
        if difference := _difference(progress.job, self._job):
            raise LevtError(f"{self._outputs[1]} was begun with {difference}. {self._start_again}")
        sizes = (progress.source_bytes, progress.target_bytes)
        for partial, output, size in zip(self._partials, self._outputs, sizes, strict=True):
            if partial.exists() or not size:
                _refuse_to_overwrite(output)
            if partial.exists() and _size(partial) >= size:
                os.truncate(partial, size)
            elif size and (partial.exists() or progress.lines < self.lines or _size(output) != size):
                raise LevtError(f"The lines written for {output} are missing or changed. {self._start_again}")
        journal.truncate(end)
        return progress

    def _last_record(self, journal: BinaryIO) -> tuple[DistillProgress, int]:
        """And the offset at which it ends."""
        progress, end = DistillProgress(self._job), 0
        journal.seek(0)
        for number, line in enumerate(iter(lambda: journal.readline(_MAX_RECORD_BYTES), b""), 1):
            if not line.endswith(b"\n") and len(line) < _MAX_RECORD_BYTES:
                break
            try:
                progress, end = build(DistillProgress, json.loads(line)), end + len(line)
            except (LevtError, ValueError, RecursionError):
                raise LevtError(f"{self._journal}, line {number} is damaged. {self._start_again}") from None
        return progress, end

    def _append(
        self, before: DistillProgress, chunk: list[Translation], warn: Callable[[str], None]
    ) -> DistillProgress:
        for number, line in enumerate(chunk, before.lines + 1):
            if line.error:
                warn(f"{self.source}, line {number}: error: {line.error}")
        sides = ([line.source for line in chunk], [line.text for line in chunk])
        for partial, side in zip(self._partials, sides, strict=True):
            with partial.open("ab") as stream:
                _write_through(
                    stream, "".join(f"{text.translate(_NOT_IN_A_LINE)}\n" for text in side).encode()
                )
        failed = sum(line.error is not None for line in chunk)
        return DistillProgress(
            self._job, before.lines + len(chunk), before.failed + failed, *map(_size, self._partials)
        )


def _refuse_to_overwrite(*outputs: Path) -> None:
    """A gzipped file counts too, since training would read the new one in its place."""
    for output in outputs:
        for path in (output, Path(f"{output}.gz")):
            if path.exists():
                raise LevtError(f"{path} already exists. Name another output, or delete it.")


def _survey(path: Path) -> tuple[int, str]:
    """The number of lines, and a digest of them."""
    lines, digest, has_text = 0, hashlib.sha256(), False
    for request in stream_requests(path):
        lines += 1
        digest.update(request.text.encode() + b"\n")
        has_text = has_text or (not request.error and bool(request.text.strip()))
    if not has_text:
        raise LevtError(f"{path} holds no line of UTF-8 text. Give a corpus with a sentence a line.")
    return lines, digest.hexdigest()


def _difference(before: DistillJob, now: DistillJob) -> str | None:
    if before.teacher != now.teacher:
        return "another teacher"
    if before.options != now.options:
        return f"other options ({before.options})"
    return "another input" if before.input != now.input else None


def _chunks(requests: Iterable[Request]) -> Iterator[list[Request]]:
    """A chunk depends only on where it starts, so a resumed run forms the same batches."""
    chunk: list[Request] = []
    size = 0
    for request in requests:
        chunk.append(request)
        size += len(request.text)
        if len(chunk) == CHUNK_LINES or size > _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _readable(chunk: list[Request]) -> list[str]:
    """A line that cannot be read is blank on both sides, since training would refuse the file for it."""
    return ["" if request.error else request.text for request in chunk]


def _with_errors(chunk: list[Request], results: list[Translation]) -> list[Translation]:
    return [
        dataclasses.replace(result, error=request.error or result.error or _emptiness(result))
        for request, result in zip(chunk, results, strict=True)
    ]


def _emptiness(result: Translation) -> str | None:
    return "the teacher wrote nothing" if result.source.strip() and not result.text.strip() else None


def _write_through(stream: BinaryIO, content: bytes) -> None:
    stream.write(content)
    stream.flush()
    os.fsync(stream.fileno())


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
