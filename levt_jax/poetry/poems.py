"""Reading a file of poems, in which blank lines separate the poems."""

import itertools
import sys
from collections.abc import Iterable
from pathlib import Path

import regex

from levt_jax.files import read_at_most
from levt_jax.text.encoding import decode

MAX_BYTES = 16 << 20

_PAUSE = r"[\s，。、；：？！,.;:?!]"
_HALF_LINES = regex.compile(
    "|".join(rf"(?:(?P<half>\p{{Han}}{{{length}}}(?:{_PAUSE}+|$))){{2,}}" for length in (4, 5, 6, 7))
)
"""Chinese phrases of one length, as the two lines of a classical couplet are."""


def read_poems(path: Path | None) -> list[list[str]]:
    """The lines of each poem in a file, or in standard input if `path` is None."""
    name = str(path or "standard input")
    too_large = f"{name} is over the limit of {MAX_BYTES >> 20} MB for poems. Split it."
    content = read_at_most(path or sys.stdin.buffer, MAX_BYTES, too_large, name=name)
    lines = (line.strip() for line in decode(content, name).splitlines())
    return [in_verse_lines(poem) for is_text, poem in itertools.groupby(lines, key=bool) if is_text]


def in_verse_lines(typed: Iterable[str]) -> list[str]:
    """A poem's lines. If at least half of those typed are Chinese couplets, each of those is parted."""
    found = [(line, _HALF_LINES.fullmatch(line)) for line in filter(None, map(str.strip, typed))]
    are_couplets = 2 * sum(bool(couplet) for _, couplet in found) >= len(found)
    parted = (couplet.captures("half") if couplet and are_couplets else [line] for line, couplet in found)
    return [line.strip() for lines in parted for line in lines]
