"""What a poem's form demands of its lines, and which demands a text meets."""

import itertools
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from levt_jax.errors import LevtError
from levt_jax.poetry.sounds.pronunciation import EITHER, STRESSED, UNSTRESSED, Word, is_strict_rhyme

MAX_SCHEME, MAX_SYLLABLES = 32, 30

Group = tuple[int, ...]
"""The lines that must rhyme with each other."""


class Demand(NamedTuple):
    """One on these lines. For a threshold, it counts once for each of them."""

    kind: Literal["rhyme", "syllables", "stress"]
    lines: Group


@dataclass(frozen=True)
class Metre:
    """What is demanded of each line. `stress` is repeated along it."""

    syllables: int | None = None
    stress: str | None = None

    def __post_init__(self) -> None:
        count, stress = self.syllables, self.stress
        if count is not None and (type(count) is not int or not 1 <= count <= MAX_SYLLABLES):
            raise LevtError(f"'syllables' must be a whole number from 1 to {MAX_SYLLABLES}, not {count!r}.")
        if stress is not None and not _is_spelt_with(stress, STRESSED + UNSTRESSED + EITHER, MAX_SYLLABLES):
            raise LevtError(
                f"'stress' must have up to {MAX_SYLLABLES} marks: 1 stressed, 0 unstressed, x either. "
                f"Iambs are 01. It cannot be {stress!r}."
            )

    def clashes(self, stress: str) -> int:
        """The syllables whose stress goes against the pattern."""
        pairs = zip(stress, itertools.cycle(self.stress or EITHER))
        return sum(mark != wanted and EITHER not in (mark, wanted) for mark, wanted in pairs)


def check_scheme(scheme: str) -> None:
    letters = scheme.replace(" ", "") if isinstance(scheme, str) else scheme
    if not _is_spelt_with(letters, string.ascii_letters, MAX_SCHEME):
        raise LevtError(
            f"'rhyme' must have a letter for each of up to {MAX_SCHEME} lines, "
            f"such as ABAB or ABCB. It cannot be {scheme!r}."
        )


def groups_of(scheme: str, lines: int) -> list[Group]:
    """The scheme is repeated, with new sounds each time, and cut to fit. A line left alone is free.

    >>> groups_of("ABAB", 7)
    [(0, 2), (1, 3), (4, 6)]
    """
    check_scheme(scheme)
    letters = scheme.replace(" ", "").upper()
    groups: dict[tuple[int, str], list[int]] = {}
    for line in range(lines):
        turn, place = divmod(line, len(letters))
        groups.setdefault((turn, letters[place]), []).append(line)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def are_neighbours(one: Group, other: Group) -> bool:
    """Whether they interlace or touch, so that one sound for both would blur the scheme."""
    return one[0] <= other[-1] + 1 and other[0] <= one[-1] + 1


def rhyming(group: Group, lines: Sequence[Sequence[Word]]) -> set[int]:
    """The most lines of the group that all rhyme strictly with each other."""
    by_sound: dict[tuple[str, ...], dict[str, int]] = {}
    for line in group:
        if lines[line] and (last := lines[line][-1]).sound.rhyme:
            by_sound.setdefault(last.sound.rhyme, {}).setdefault(last.bare, line)
    most = max(by_sound.values(), key=len, default={})
    return set(most.values()) if len(most) > 1 else set()


def heard_groups(lines: Sequence[Sequence[Word]], reach: int = 3) -> list[Group]:
    """The pairs of lines that rhyme in a text, at most `reach` apart, within blocks of `MAX_SCHEME`."""
    groups: list[Group] = []
    free = [index for index, words in enumerate(lines) if words]
    while free:
        first = free.pop(0)
        near = (
            line for line in free[:reach] if line - first <= reach and line % MAX_SCHEME > first % MAX_SCHEME
        )
        if second := next(
            (line for line in near if is_strict_rhyme(lines[first][-1], lines[line][-1])), None
        ):
            free.remove(second)
            groups.append((first, second))
    return groups


def _is_spelt_with(text: object, alphabet: str, longest: int) -> bool:
    return isinstance(text, str) and 0 < len(text) <= longest and set(text) <= set(alphabet)
