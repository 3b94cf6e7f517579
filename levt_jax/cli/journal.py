"""Keeping finished translations in a hidden file beside the output, so that a stopped command can go on.

The first line describes the job. Each later line holds a digest of one request, and its whole translation.
The next run replays those lines, for as long as they answer its own requests, and writes its output, its
messages and its review page from the start. So nothing but the journal has to survive, and input from a
pipe resumes too.
"""

import contextlib
import hashlib
import io
import json
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from levt_jax import __version__
from levt_jax.cli.display import say
from levt_jax.cli.journal_records import MAX_RECORD_BYTES, encode, restored
from levt_jax.cli.shard_journal import ShardJournal
from levt_jax.errors import LevtError
from levt_jax.files import NamedFile, SavedMeanwhile, is_named, is_stream, lock
from levt_jax.requests import Request, Translation
from levt_jax.storage.manifest import folder_digest

FORMAT_VERSION = 1


class Journal:
    """Gives back an earlier run's translations in their order, and then keeps the new ones.

    Made without arguments, it holds and keeps nothing.
    """

    def __init__(self, file: BinaryIO | None = None, header: Future[bytes] | None = None) -> None:
        self._file, self._header = file, header
        self._recalled, self._valid_bytes, self._replaying, self._writing = 0, 0, True, False

    def recall(self, requests: Sequence[Request]) -> list[Translation]:
        """For as many of the first `requests` as it holds. Once it lacks one, it gives no more."""
        found: list[Translation] = []
        if not (self._file and self._header and self._replaying):
            return found
        if not self._valid_bytes:
            # With no journal to compare, translating need not wait for the digests.
            header = self._file.readline(MAX_RECORD_BYTES)
            if not header or header != self._header.result():
                self._replaying = False
                return found
        self._valid_bytes = self._file.tell()
        for request in requests:
            if (translation := _answer(self._file.readline(MAX_RECORD_BYTES), request)) is None:
                self._replaying = False
                break
            found.append(translation)
            self._valid_bytes = self._file.tell()
        self._recalled += len(found)
        if self._recalled and not self._replaying:
            say(f"Going on after the {self._recalled:,} translations that an earlier run finished.")
        return found

    def keep(self, requests: Sequence[Request], translations: Sequence[Translation]) -> None:
        """Call it for the requests that were not recalled, in their order."""
        if not (self._file and self._header):
            return
        if not self._writing:
            # Only now does another job's journal go, so a mistyped command that is refused loses nothing.
            self._file.seek(self._file.truncate(self._valid_bytes))
            self._file.write(b"" if self._valid_bytes else self._header.result())
            self._writing = True
        records = zip(map(_request_digest, requests), translations, strict=True)
        self._file.write("".join(f"{encode(record)}\n" for record in records).encode())
        self._file.flush()

    def discard(self) -> None:
        """For a run that fails in a way that the same command would repeat."""
        if self._file:
            self._file.truncate(0)

    @contextlib.contextmanager
    def by_shards(self) -> Iterator[ShardJournal]:
        """Instead of `recall` and `keep`. With no journal, shards wait their turn in a temporary file."""
        if self._file and self._header:
            yield ShardJournal(self._file, self._header.result())
        else:
            with tempfile.TemporaryFile() as file:
                yield ShardJournal(file, b"\n")


@contextlib.contextmanager
def resumable(
    output: Path | None, flags: Mapping[str, object], source: Path | None, settings: Iterable[Path]
) -> Iterator[Journal]:
    """The journal of a command, which is removed once the block has done its work.

    Args:
        output: None is standard output. It has a journal only if it was sent to a file.
        source: The input, if it has a name.
        settings: The other files and model folders that decide the translations.
    """
    settings, target = list(settings), output or _file_of_standard_output()
    # What a pipe holds cannot be compared with what it held last time.
    comparable = all(path.is_file() or path.is_dir() for path in settings)
    with contextlib.ExitStack() as stack:
        descriptor = None
        if target and not is_stream(target) and comparable:
            path = target.resolve().with_name(f".{target.resolve().name}.levt-journal")
            try:
                descriptor = _claimed(
                    path, f"Another run is writing {target}. Wait for it, or name another file."
                )
            except LevtError:
                if output:  # Standard output may be a log that many jobs share.
                    raise
        if descriptor is None:
            yield Journal()
            return
        stack.callback(os.close, descriptor)
        # The digests are taken at once, before a file can be edited, but while JAX is being imported.
        reader = ThreadPoolExecutor(1)
        header = reader.submit(_header, flags, [*settings, *filter(None, [source])])
        reader.shutdown(wait=False)
        done = False
        try:
            with io.BufferedRandom(NamedFile(descriptor, "r+", path)) as file:
                yield Journal(file, header)
            done = True
        except SavedMeanwhile:
            done = True
            raise
        finally:
            if (done or not os.fstat(descriptor).st_size) and is_named(descriptor, path):
                path.unlink()


def _file_of_standard_output() -> Path | None:
    with contextlib.suppress(OSError):
        path = Path(f"/dev/fd/{sys.stdout.fileno()}").resolve()
        if path.is_file():
            return path
    return None


def _claimed(path: Path, in_use: str) -> int | None:
    """The locked journal, which only its owner can read. None if this user cannot have one there."""
    while True:
        with contextlib.ExitStack() as stack:
            is_new = not os.path.lexists(path)
            try:
                # Another user's could put any words into the output. The folder's owner can do so anyway,
                # and some network disks show every file as theirs.
                owners = (os.geteuid(), path.parent.stat().st_uid)
                descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            except OSError:
                return None
            stack.callback(os.close, descriptor)
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or not (is_new or status.st_uid in owners):
                return None
            lock(descriptor, in_use)
            if is_named(descriptor, path):
                stack.pop_all()
                return descriptor


def _header(flags: Mapping[str, object], paths: Sequence[Path]) -> bytes:
    digests = [folder_digest(path) if path.is_dir() else _file_digest(path) for path in paths]
    job = hashlib.sha256(ascii((sorted(flags.items()), digests)).encode()).hexdigest()
    return (
        json.dumps({"format_version": FORMAT_VERSION, "levt_jax": __version__, "job": job}).encode() + b"\n"
    )


def _file_digest(path: Path) -> str | None:
    if is_stream(path):
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _request_digest(request: Request) -> str:
    return hashlib.blake2b(ascii(request).encode(), digest_size=8).hexdigest()


def _answer(record: bytes, request: Request) -> Translation | None:
    """None if the record is torn, damaged or for another request."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        digest, values = json.loads(record)
        translation = restored(Translation, values)
        if (
            record.endswith(b"\n")
            and digest == _request_digest(request)
            and isinstance(translation, Translation)
        ):
            return translation
    return None
