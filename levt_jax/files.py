"""Reading with a size limit, locking, and writing so that a reader never sees half a file."""

import contextlib
import fcntl
import gzip
import io
import itertools
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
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


def is_named(descriptor: int, path: Path) -> bool:
    """Ask after locking a file that others delete: it may have gone between opening and locking."""
    try:
        return os.path.samestat(os.fstat(descriptor), path.lstat())
    except FileNotFoundError:
        return False


class NamedFile(io.FileIO):
    """An open file whose failed writes, as on a full disk, say which file the user knows it as."""

    def __init__(self, descriptor: int, mode: str, known_as: Path) -> None:
        super().__init__(descriptor, mode, closefd=False)
        self._known_as = str(known_as)

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            error.filename = self._known_as
            raise


@contextlib.contextmanager
def _partial_beside(target: Path, create: Callable[[Path], int], name: Path) -> Iterator[tuple[Path, int]]:
    """A new hidden file or folder, and the descriptor that `create` gave for it. It is gone afterwards.

    It is locked meanwhile, so one that nobody holds is a killed process's, and is removed here.
    """
    _remove_abandoned(target)
    with contextlib.ExitStack() as stack:
        while True:
            # A process's id would not do: in containers that share a folder, all have the same.
            partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")
            stack.callback(_remove, partial)
            try:
                descriptor = create(partial)
            except OSError as error:
                raise LevtError(f"Cannot write {name}: {error.strerror}.") from error
            stack.callback(os.close, descriptor)
            with contextlib.suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if is_named(descriptor, partial):
                break
        yield partial, descriptor


def _remove_abandoned(target: Path) -> None:
    ours, names = re.compile(rf"\.{re.escape(target.name)}\.[0-9a-f]{{1,8}}\.partial"), []
    with contextlib.suppress(OSError):
        names = os.listdir(target.parent)  # noqa: PTH208 - a Path for each of a large folder's files is slow
    for path in map(target.with_name, filter(ours.fullmatch, names)):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            descriptor = os.open(path, (os.O_RDONLY if path.is_dir() else os.O_RDWR) | os.O_NOFOLLOW)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()


def is_stream(path: Path) -> bool:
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
    if is_stream(path):
        with path.open("ab") as appended:
            yield appended
        return
    target = path.resolve()
    before = _version(target)

    def create(partial: Path) -> int:
        return os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if before else 0o666)

    with _partial_beside(target, create, path) as (partial, descriptor):
        with io.BufferedWriter(NamedFile(descriptor, "w", path)) as stream:
            yield stream
        os.fsync(descriptor)
        if target.exists():
            partial.chmod(target.stat().st_mode & ~closed)
        if keep_edits and _version(target) not in (before, None):
            names = (path.with_stem(f"{path.stem}.levt-{number}") for number in itertools.count(1))
            shutil.move(partial, beside := next(name for name in names if not os.path.lexists(name)))
            raise SavedMeanwhile(f"{path} changed during the run, so it was left. The result is in {beside}.")
        partial.replace(target)


def _version(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file is saved. None if there is no file."""
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


@contextlib.contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder that replaces `path` if the block ends without an exception."""
    path = path.resolve()

    def create(partial: Path) -> int:
        partial.mkdir(parents=True)
        return os.open(partial, os.O_RDONLY)

    with _partial_beside(path, create, path) as (partial, _):
        yield partial
        previous = partial.with_suffix(".previous")
        if path.exists():
            path.rename(previous)
        partial.rename(path)
        shutil.rmtree(previous, ignore_errors=True)


def cache_folder() -> Path:
    """Where the user's copies of things that can be made again belong. It may not exist."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()) / "levt-jax"
