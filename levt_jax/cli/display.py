"""Messages and a progress bar on standard error. The bar appears only on a terminal."""

import sys
from types import TracebackType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress


class Display:
    def __init__(self, title: str, *, bar: bool = True) -> None:
        self._bar = _progress_bar(title) if bar and sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._bar:
            self._bar.stop()

    def say(self, message: str) -> None:
        """Control characters from a user's text are shown as escapes, so a terminal does not obey them."""
        shown = "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else repr(c)[1:-1] for c in message)
        print(shown, file=sys.stderr, flush=True)

    def show(self, share: float | None, note: str) -> None:
        """`share` is None when the total is not known.

        The bar starts at the first call, so load a model before it: a download draws a bar of its own.
        """
        if self._bar:
            self._bar.start()
            total = None if share is None else 1
            self._bar.update(self._bar.task_ids[0], completed=share or 0, total=total, note=note)


def _progress_bar(title: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = (title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "{task.fields[note]}")
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(title, total=None, note="")
    return bar
