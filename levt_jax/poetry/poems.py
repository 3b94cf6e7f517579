"""Reading a file of poems, in which blank lines separate the poems."""

import itertools
import sys
from pathlib import Path

from levt_jax.files import read_at_most
from levt_jax.text.encoding import decode

MAX_BYTES = 16 << 20


def read_poems(path: Path | None) -> list[list[str]]:
    """The lines of each poem in a file, or in standard input if `path` is None."""
    name = str(path or "standard input")
    too_large = f"{name} is over the limit of {MAX_BYTES >> 20} MB for poems. Split it."
    content = read_at_most(path or sys.stdin.buffer, MAX_BYTES, too_large, name=name)
    lines = (line.strip() for line in decode(content, name).splitlines())
    return [list(poem) for is_text, poem in itertools.groupby(lines, key=bool) if is_text]
