"""The form of a poem: rhyme schemes, metres and genres, and choosing them from the source and the flags."""

import dataclasses
import functools
import itertools
import math
import statistics
import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import yaml

from levt_jax.errors import LevtError, suggestion
from levt_jax.poetry.sounds.pronunciation import EITHER, MARKS, Word, is_strict_rhyme, stress_of

MAX_SCHEME, MAX_SYLLABLES = 32, 30
_SONNET_LINES, _NARRATIVE_LINES = 14, 9

Group = tuple[int, ...]
"""The indices of lines that must rhyme with each other."""


class Demand(NamedTuple):
    """One formal demand on some lines. Towards a genre's threshold, it counts once for each line."""

    kind: Literal["rhyme", "syllables", "stress"]
    lines: Group


@dataclass(frozen=True)
class Metre:
    """The syllable count that each line must have, and a stress pattern that is repeated along it."""

    syllables: int | None = None
    stress: str | None = None

    def __post_init__(self) -> None:
        count, stress = self.syllables, self.stress
        if count is not None and (type(count) is not int or not 1 <= count <= MAX_SYLLABLES):
            raise LevtError(f"'syllables' must be a whole number from 1 to {MAX_SYLLABLES}, not {count!r}.")
        if stress is not None and not _is_spelt_with(stress, MARKS, MAX_SYLLABLES):
            raise LevtError(
                f"'stress' must have up to {MAX_SYLLABLES} marks: 1 stressed, 0 unstressed, x either. "
                f"Iambs are 01. It cannot be {stress!r}."
            )

    def clashes(self, stress: str) -> int:
        """How many syllables of a line with these stress marks go against the pattern."""
        pairs = zip(stress, itertools.cycle(self.stress or EITHER))
        return sum(mark != wanted and EITHER not in (mark, wanted) for mark, wanted in pairs)


def groups_of(scheme: str, lines: int) -> list[Group]:
    """The lines that a scheme makes rhyme. It is repeated, with new sounds each time, and cut to fit.

    >>> groups_of("ABAB", 7)
    [(0, 2), (1, 3), (4, 6)]
    """
    letters = scheme.replace(" ", "") if isinstance(scheme, str) else scheme
    if not _is_spelt_with(letters, string.ascii_letters, MAX_SCHEME):
        raise LevtError(
            f"'rhyme' must have a letter for each of up to {MAX_SCHEME} lines, "
            f"such as ABAB or ABCB. It cannot be {scheme!r}."
        )
    groups: dict[tuple[int, str], list[int]] = {}
    for line in range(lines):
        turn, place = divmod(line, len(letters))
        groups.setdefault((turn, letters[place].upper()), []).append(line)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def are_neighbours(one: Group, other: Group) -> bool:
    """Whether two rhyme groups interlace or touch, so that one sound for both would blur the scheme."""
    return one[0] <= other[-1] + 1 and other[0] <= one[-1] + 1


def rhyming(group: Group, lines: Sequence[Sequence[Word]]) -> set[int]:
    """The largest set of a group's lines that all rhyme strictly with each other."""
    by_sound: dict[tuple[str, ...], dict[str, int]] = {}
    for line in group:
        if lines[line] and (last := lines[line][-1]).sound.rhyme:
            by_sound.setdefault(last.sound.rhyme, {}).setdefault(last.bare, line)
    most = max(by_sound.values(), key=len, default={})
    return set(most.values()) if len(most) > 1 else set()


def detect_rhymes(lines: Sequence[Sequence[Word]], reach: int = 3) -> list[Group]:
    """The pairs of lines that rhyme in a text, at most `reach` apart, within blocks of `MAX_SCHEME`."""
    groups: list[Group] = []
    free = [index for index, words in enumerate(lines) if words]
    while free:
        first = free.pop(0)
        near = (
            line for line in free[:reach] if line - first <= reach and line % MAX_SCHEME > first % MAX_SCHEME
        )
        partners = (line for line in near if is_strict_rhyme(lines[first][-1], lines[line][-1]))
        if second := next(partners, None):
            free.remove(second)
            groups.append((first, second))
    return groups


def _is_spelt_with(text: object, alphabet: Sequence[str], longest: int) -> bool:
    return isinstance(text, str) and 0 < len(text) <= longest and set(text) <= set(alphabet)


@dataclass(frozen=True)
class Genre:
    """A genre's thresholds, rhyme schemes and metres: a row of `genres.yaml`, which explains the fields."""

    name: str
    semantic: float
    formal: float
    price: float
    penalty: float
    schemes: tuple[str, ...]
    metres: dict[str, Metre]


@dataclass(frozen=True)
class FormOptions:
    """The genre, rhyme scheme and metre that the caller asks for, checked. None leaves it to the poem."""

    genre: str | None = None
    rhyme: str | None = None
    syllables: int | None = None
    stress: str | None = None

    def __post_init__(self) -> None:
        if self.genre is not None and self.genre not in list(genres()):
            raise LevtError(f"'genre' cannot be '{self.genre}'. {suggestion(str(self.genre), genres())}")
        if self.rhyme is not None and not groups_of(self.rhyme, len(str(self.rhyme))):
            raise LevtError(f"'rhyme' repeats no letter in {self.rhyme!r}, so no lines would rhyme. Try AA.")
        Metre(self.syllables, self.stress)


@dataclass(frozen=True)
class VerseForm:
    """The form that one poem's translation must have: its genre, rhyme groups and metre.

    Attributes:
        counted: The lines that have words. The others take no part in the form.
        firm: Those of `rhyme`, `syllables` and `stress` that the caller demanded, and that must all hold.
        chosen: The caller named the genre. If it was only told from the poem, it must cost no sense.
    """

    genre: Genre
    counted: list[int]
    groups: list[Group]
    metre: Metre
    firm: frozenset[str]
    chosen: bool = True

    def allowance(self, demands: int) -> int:
        """How many of this number of demands may be given up under the genre's formal threshold."""
        if not self.chosen:
            return demands
        return demands - math.ceil(round(self.genre.formal * demands, 6))

    def within(self, lines: Sequence[int]) -> "VerseForm":
        """The form of these lines alone, numbered from 0."""
        groups = [tuple(map(lines.index, group)) for group in self.groups if group[0] in lines]
        return dataclasses.replace(self, counted=list(range(len(lines))), groups=groups)


@functools.cache
def genres() -> dict[str, Genre]:
    """The genres of `genres.yaml`, by name."""
    table = yaml.load(Path(__file__).with_name("genres.yaml").read_bytes(), yaml.BaseLoader)

    def metre(syllables: str, stress: str | None = None) -> Metre:
        return Metre(int(syllables), stress)

    return {
        name: Genre(
            name,
            float(row["semantic"]),
            float(row["formal"]),
            float(row["price"]),
            float(row["penalty"]),
            tuple(row.get("schemes", "").split()),
            {language: metre(*text.split()) for language, text in row.get("metres", {}).items()},
        )
        for name, row in table.items()
    }


def detect(lines: Sequence[Sequence[Word]], language: str) -> str:
    """The name of a poem's genre, from its number of lines and how even their lengths are."""
    lengths = [len(stress_of(words)) for words in lines]
    usual = statistics.median(lengths)
    slack = 0 if language == "zh" else 1
    if sum(abs(length - usual) <= slack for length in lengths) < 0.7 * len(lines):
        return "free"
    if language == "zh" and len(lines) in (4, 8) and set(lengths) in ({5}, {7}):
        return "regulated"
    if language != "zh" and len(lines) == _SONNET_LINES:
        return "sonnet"
    return "narrative" if len(lines) >= _NARRATIVE_LINES else "free"


def form_for(lines: Sequence[Sequence[Word]], source: str, target: str, options: FormOptions) -> VerseForm:
    """The form for a translation of these lines. `source` and `target` are primary language tags."""
    counted = [number for number, words in enumerate(lines) if words]
    lines = [lines[number] for number in counted]
    genre = genres()[options.genre or (detect(lines, source) if lines else "free")]

    def groups(scheme: str) -> list[Group]:
        return detect_rhymes(lines) if scheme == "source" else groups_of(scheme, len(lines))

    def fit(groups: list[Group]) -> int:
        return sum(len(rhyming(group, lines)) for group in groups)

    schemes = genre.schemes if options.rhyme is None else (options.rhyme,)
    usual = genre.metres.get(target, Metre())
    syllables = options.syllables or usual.syllables
    stress = options.stress or (usual.stress if syllables == usual.syllables else None)
    firm = frozenset(name for name in ("rhyme", "syllables", "stress") if getattr(options, name) is not None)
    best = max(map(groups, schemes), key=fit, default=[])
    rhymed = [tuple(counted[line] for line in group) for group in best]
    return VerseForm(genre, counted, rhymed, Metre(syllables, stress), firm, chosen=bool(options.genre))
