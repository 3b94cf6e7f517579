"""Protected spans as a model meets them: those with no word between them are one, such as `</li><li>`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from levt_jax.errors import LineError
from levt_jax.text.protected import Protected, find_protected
from levt_jax.text.spans import Span

_ENCLOSING = {"()", "[]", '""', "''", "“”", "‘’"}
_JOINING = {"/", ":", ".", "-", "–", "×"}
_TARGET_QUOTES = {"„“", "‚‘", "»«", "«»", "›‹"}


class SpanGroup(NamedTuple):
    """What one stand-in replaces. A value takes in the brackets or quotation marks around it: `(%d)`.

    Attributes:
        members: The texts of the protected spans that it is made of.
        edges: The kinds of the first and the last of those, which decide the spacing beside it.
        enclosed: It has taken in such a pair.
        movable: It may change places with other groups, as `{name}` may and `%s` may not.
    """

    span: Span
    kind: str
    members: tuple[str, ...]
    edges: tuple[str, str]
    enclosed: bool
    movable: bool


def grouped(line: str, found: Sequence[Protected]) -> list[SpanGroup]:
    runs: list[list[Protected]] = []
    for one in found:
        if not runs or not _belong_together(line, runs[-1][-1], one):
            runs.append([])
        runs[-1].append(one)
    groups: list[SpanGroup] = []
    end = 0
    for run in runs:
        kinds = {one.kind for one in run}
        kind = "value" if "value" in kinds else kinds.pop() if len(kinds) == 1 else "mark"
        taken, start, end = end, run[0].span[0], run[-1].span[1]
        enclosed = kind == "value" and start > taken and line[start - 1] + line[end : end + 1] in _ENCLOSING
        start, end = start - enclosed, end + enclosed
        edges = (kind, kind) if enclosed else (run[0].kind, run[-1].kind)
        members = tuple(line[slice(*one.span)] for one in run)
        groups.append(
            SpanGroup((start, end), kind, members, edges, enclosed, all(one.movable for one in run))
        )
    return groups


def groups_in(text: str) -> list[SpanGroup]:
    """Of the built-in kinds of span. None if those are beyond their limits."""
    try:
        return grouped(text, find_protected(text))
    except LineError:
        return []


def counterparts(translation: str, groups: Sequence[SpanGroup], pieces: list[int]) -> list[tuple[Span, int]]:
    """Where a translation has the source's groups, each with its stand-in. Equal ones keep their order."""
    waiting = defaultdict(list)
    for group, piece in reversed(list(zip(groups, pieces, strict=True))):
        waiting[group.members].append((group, piece))
    found = []
    for own in groups_in(translation) if groups else ():
        if waiting[own.members]:
            (start, end), (group, piece) = own.span, waiting[own.members].pop()
            around = translation[start - 1 : start] + translation[end : end + 1]
            quoted = group.enclosed and around in _TARGET_QUOTES
            found.append(((start - quoted, end + quoted), piece))
    return found


def _belong_together(line: str, left: Protected, right: Protected) -> bool:
    """They touch, or are markup with only spaces between, or values with one sign between: `%d/%d`."""
    gap, kinds = line[left.span[1] : right.span[0]], {left.kind, right.kind}
    return not gap or (gap in _JOINING if kinds == {"value"} else not gap.strip(" ") and "value" not in kinds)
