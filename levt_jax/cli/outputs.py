"""What keeps a command's output from harming a user's files, or from exposing their text."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from levt_jax.cli.signals import unwinding_on_signals
from levt_jax.errors import LevtError
from levt_jax.files import replacing_file

Inputs = Iterable[str | Path | None]
"""The files and folders that a command reads. `-` is standard input, and None an option not given."""


@contextlib.contextmanager
def command_output(path: Path | None, inputs: Inputs) -> Iterator[BinaryIO]:
    """The stream for `--output`, or standard output. All files made meanwhile are as private as `inputs`."""
    with unwinding_on_signals(), as_private_as(inputs) as closed:
        if path is None:
            yield sys.stdout.buffer
            return
        with replacing_file(path, keep_edits=True, closed=closed) as stream:
            yield stream


def refuse_to_overwrite(flag: str, path: Path | None, inputs: Inputs) -> None:
    """By name, through a link, or as the file that standard input comes from."""
    if path is None:
        return
    inputs = list(inputs)
    named = path.resolve() in {Path(other).resolve() for other in inputs if other}
    if named or any(os.path.samestat(one, other) for one in _files([path]) for other in _files(inputs)):
        raise LevtError(f"{flag} would overwrite {path}, which this command also uses. Name another file.")


@contextlib.contextmanager
def as_private_as(inputs: Inputs) -> Iterator[int]:
    """New files and folders are closed to whoever may not read one of the inputs.

    It adds the permission bits that it yields to the process's umask.
    """
    before, closed = os.umask(0o077), 0
    for status in _files(inputs):
        if not status.st_mode & stat.S_IROTH:
            our_group = status.st_mode & stat.S_IRGRP and status.st_gid == os.getegid()
            closed |= 0o007 if our_group else 0o077
    os.umask(before | closed)
    try:
        yield closed
    finally:
        os.umask(before)


def _files(inputs: Inputs) -> Iterator[os.stat_result]:
    """Of those that are regular files or folders. Whoever reads a missing one reports it."""
    for name in filter(None, inputs):
        with contextlib.suppress(OSError):
            status = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).expanduser().stat()
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                yield status
