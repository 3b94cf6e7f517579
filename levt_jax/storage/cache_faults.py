"""What happens when an entry of JAX's own cache cannot be written or read.

JAX writes an entry in place and never replaces one. So an entry that a full disk or a kill has cut short
makes every later run warn and compile again. JAX's warning is the only public sign of either fault.
"""

import contextlib
import functools
import logging
import re
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax

_WARNING = re.compile(
    r"Error (reading|writing) persistent compilation cache entry for '([\w.-]+)': (.*)", re.S
)

_reported: set[Path] = set()


def handle_cache_warnings() -> None:
    """From now on a damaged entry is deleted when it is met, so that JAX stores a new one in its place."""
    if getattr(warnings.showwarning, "func", None) is not _show:
        warnings.filterwarnings("always", "Error (reading|writing) persistent compilation cache entry")
        warnings.showwarning = functools.partial(_show, warnings.showwarning)


def report_unwritten(path: Path, reason: str) -> None:
    """Warns once for each folder. The work itself goes on."""
    if path.parent not in _reported:
        _reported.add(path.parent)
        logging.getLogger(__name__).warning(
            "warning: cannot write %s (%s), so the next run will compile again.", path, reason
        )


def _show(as_usual: Callable[..., None], message: Warning | str, *place: Any, **options: Any) -> None:
    folder = jax.config.values["jax_compilation_cache_dir"]
    if (fault := _WARNING.match(str(message))) and folder and "://" not in folder:
        action, program, reason = fault.groups()
        damaged = _delete_damaged(Path(folder), program)
        if action == "writing":
            reason = re.sub(r"^\w+: (\[Errno \d+\] )?", "", reason)
            report_unwritten(damaged[0] if damaged else Path(folder) / program, reason)
            return
        if damaged:
            return
    as_usual(message, *place, **options)


def _delete_damaged(folder: Path, program: str) -> list[Path]:
    """A program has an entry for each shape. Where JAX uses Zstandard and not zlib, all of them go."""
    deleted = []
    for path in folder.glob(f"{program}-*-cache"):
        with contextlib.suppress(OSError):
            try:
                zlib.decompress(path.read_bytes())
            except zlib.error:
                path.unlink()
                deleted.append(path)
    return deleted
