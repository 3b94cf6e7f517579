"""Letting a command close and remove its files when it is told to stop."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any


class Terminated(KeyboardInterrupt):
    """SIGTERM came, or the terminal was closed. It unwinds a command as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number

    def resend(self) -> int:
        """Ends the process by the signal. A container's first process survives that, and gets a status."""
        signal.raise_signal(self.number)
        return 128 + self.number


@contextlib.contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Signals that would end the process at once raise `Terminated`. One that `nohup` ignores stays so."""

    def terminate(number: int, frame: object) -> None:
        raise Terminated(number)

    def repeat_if_lost(lost: Any) -> None:
        # Python drops an exception that is raised in a callback of the garbage collector, and JAX has one.
        if isinstance(lost.exc_value, KeyboardInterrupt):
            number = getattr(lost.exc_value, "number", signal.SIGINT)
            threading.Timer(0.01, signal.pthread_kill, (threading.get_ident(), number)).start()
        else:
            report_lost(lost)

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            report_lost, sys.unraisablehook = sys.unraisablehook, repeat_if_lost
            stack.callback(setattr, sys, "unraisablehook", report_lost)
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, terminate))
        yield
