"""Reading with a size limit, locking, and writing so that a reader never sees half a file."""

import contextlib
import fcntl
import gzip
import io
import itertools
import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from levt_jax.errors import LevtError

GZIP_MAGIC = b"\x1f\x8b"


class SavedMeanwhile(LevtError):
    """The work was done, but its result could not take the name that was asked for."""

    exit_status = 1


@contextlib.contextmanager
def reading(source: Path | BinaryIO, *, gunzip: bool = False, name: str = "") -> Iterator[BinaryIO]:
    """A file or an open stream, whose failures become errors that name it. A given stream is left open.

    Args:
        gunzip: Unpack the content if it is gzipped, whatever the file is called.
        name: What messages call a stream.
    """
    try:
        with contextlib.ExitStack() as stack:
            stream: Any = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if gunzip:
                stream = io.BufferedReader(stream)
                stack.callback(stream.detach)
                if stream.peek().startswith(GZIP_MAGIC):
                    stream = stack.enter_context(gzip.open(stream))
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise LevtError(f"{name or source} is a damaged or incomplete gzip file. Copy it again.") from None
    except OSError as error:
        raise LevtError(f"Cannot read {name or source}: {error.strerror}.") from None


def read_at_most(
    source: Path | BinaryIO, limit: int, too_large: str, *, gunzip: bool = False, name: str = ""
) -> bytes:
    """All that `reading` gives. Beyond `limit` bytes, counted after unpacking, it raises `too_large`."""
    with reading(source, gunzip=gunzip, name=name) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise LevtError(too_large)
    return content


def lock(descriptor: int, in_use: str) -> None:
    """Holds the file until it is closed, or raises `in_use` if another process does."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise LevtError(in_use) from None
    except OSError:
        pass  # Some network file systems have no locks.


def _beside(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.{role}")


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, none of which may be replaced."""
    descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (path.exists() and not path.is_file())


@contextlib.contextmanager
def replacing_file(path: Path, *, keep_edits: bool = False, closed: int = 0) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` if the block ends without an exception.

    With `keep_edits`, a file that someone saves meanwhile stays, and the content goes beside it.
    The new file has the old one's permissions, less the bits of `closed`.
    """
    if path.is_dir():
        raise LevtError(f"{path} is a folder. Name a file to write.")
    if _is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    partial, before = _beside(target, "partial"), _version(target)
    try:
        partial.unlink(missing_ok=True)  # In a container, a killed process had the same id.
        partial.touch(0o600 if before else 0o666)
        stream = partial.open("wb")
    except OSError as error:
        raise LevtError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode & ~closed)
        if keep_edits and _version(target) not in (before, None):
            names = (path.with_stem(f"{path.stem}.levt-{number}") for number in itertools.count(1))
            shutil.move(partial, beside := next(name for name in names if not os.path.lexists(name)))
            raise SavedMeanwhile(f"{path} changed during the run, so it was left. The result is in {beside}.")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _version(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file is saved. None if there is no file."""
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


@contextlib.contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder that replaces `path` if the block ends without an exception."""
    path = path.resolve()
    partial, previous = _beside(path, "partial"), _beside(path, "previous")
    shutil.rmtree(partial, ignore_errors=True)  # In a container, a killed process had the same id.
    try:
        partial.mkdir(parents=True)
    except OSError as error:
        raise LevtError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield partial
        if path.exists():
            shutil.rmtree(previous, ignore_errors=True)
            path.rename(previous)
        partial.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def cache_folder() -> Path:
    """Where the user's copies of things that can be made again belong. It may not exist."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()) / "levt-jax"
