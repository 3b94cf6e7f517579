"""Merging two sets of changes to one text, word by word, as version control does with lines."""

import difflib
from typing import NamedTuple

import regex

_TOKEN = regex.compile(r"\s*+(?:<[^<>]++>|[%\w]++(?:-\w++)*+|\S)")
"""A tag, a word or a sign, with the white space before it."""


class _Hunk(NamedTuple):
    """A stretch of the base that one side has changed, and how many more tokens that side has for it."""

    start: int
    end: int
    growth: int
    wins: bool


def merged_three_ways(base: str, ours: str, theirs: str) -> str:
    """`ours`, with the changes from `base` to `theirs`. Where both have changed a word, theirs wins."""
    old, own, other = (_TOKEN.findall(" " + text.strip()) for text in (base, ours, theirs))
    groups: list[list[_Hunk]] = []
    for hunk in sorted([*_hunks(old, own, wins=False), *_hunks(old, other, wins=True)]):
        if not groups or not any(_collide(hunk, earlier) for earlier in groups[-1]):
            groups.append([])
        groups[-1].append(hunk)
    shifts = {False: 0, True: 0}
    tokens, position = [], 0
    for group in groups:
        start, end = group[0].start, max(hunk.end for hunk in group)
        growths = {side: sum(hunk.growth for hunk in group if hunk.wins == side) for side in shifts}
        if any(hunk.wins for hunk in group):
            tokens += own[position : start + shifts[False]]
            tokens += other[start + shifts[True] : end + shifts[True] + growths[True]]
            position = end + shifts[False] + growths[False]
        shifts = {side: shifts[side] + growths[side] for side in shifts}
    return "".join(tokens + own[position:]).strip()


def _hunks(old: list[str], new: list[str], *, wins: bool) -> list[_Hunk]:
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    return [
        _Hunk(start, end, (new_end - new_start) - (end - start), wins)
        for kind, start, end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def _collide(later: _Hunk, earlier: _Hunk) -> bool:
    """They overlap, or one only inserts at the other's edge."""
    inserts = later.start == later.end or earlier.start == earlier.end
    return later.start < earlier.end + inserts
