"""Messages and a progress bar on standard error. The bar appears only on a terminal."""

import re
import sys
from types import TracebackType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""What a terminal obeys, what reorders or breaks a line, and the raw bytes of a file name."""


def escaped(text: str) -> str:
    """With control characters spelled out, as `\\x1b` is. Messages quote users' files, which may hold any."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """One line on standard error. Every message of a command goes through here."""
    print(escaped(message), file=sys.stderr, flush=True)


class Display:
    def __init__(self, title: str, *, bar: bool = True) -> None:
        self._bar = _progress_bar(title) if bar and sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._bar:
            self._bar.stop()

    def say(self, message: str) -> None:
        say(message)

    def show(self, share: float | None, note: str) -> None:
        """`share` is None when the total is not known.

        The bar starts at the first call, so load a model before it: a download draws a bar of its own.
        """
        if self._bar:
            self._bar.start()
            total = None if share is None else 1
            self._bar.update(self._bar.task_ids[0], completed=share or 0, total=total, note=escaped(note))


def _progress_bar(title: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    note = TextColumn("{task.fields[note]}", markup=False)
    columns = (title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), note)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(title, total=None, note="")
    return bar
