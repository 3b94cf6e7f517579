"""The table of genres, telling a poem's genre from its shape, and the form that follows from it."""

import dataclasses
import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from levt_jax.errors import LevtError, suggestion
from levt_jax.poetry.sounds.forms import Group, Metre, groups_of, heard_groups, rhyming
from levt_jax.poetry.sounds.pronunciation import Word, stress_of

_SONNET_LINES, _NARRATIVE_LINES = 14, 9


@dataclass(frozen=True)
class Genre:
    """A row of `genres.yaml`, which explains the fields."""

    name: str
    semantic: float
    formal: float
    penalty: float
    schemes: tuple[str, ...]
    metres: dict[str, Metre]


@dataclass(frozen=True)
class FormOptions:
    """What the caller demands outright. None leaves it to the genre."""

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
    """All that is demanded of one poem.

    Attributes:
        counted: The lines that have words. The others take no part in the form.
        firm: Those of `rhyme`, `syllables` and `stress` that the caller demanded, and that must all hold.
    """

    genre: Genre
    counted: list[int]
    groups: list[Group]
    metre: Metre
    firm: frozenset[str]

    def allowance(self, demands: int) -> int:
        """How many of so many demands the genre lets go."""
        return demands - math.ceil(round(self.genre.formal * demands, 6))

    def within(self, lines: Sequence[int]) -> "VerseForm":
        """The form of these lines alone, numbered from 0."""
        groups = [tuple(map(lines.index, group)) for group in self.groups if group[0] in lines]
        return dataclasses.replace(self, counted=list(range(len(lines))), groups=groups)

    def without_metre(self) -> "VerseForm":
        return dataclasses.replace(self, metre=Metre())


@functools.cache
def genres() -> dict[str, Genre]:
    table = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.BaseLoader)

    def metre(syllables: str, stress: str | None = None) -> Metre:
        return Metre(int(syllables), stress)

    return {
        name: Genre(
            name,
            float(row["semantic"]),
            float(row["formal"]),
            float(row["penalty"]),
            tuple(row.get("schemes", "").split()),
            {language: metre(*text.split()) for language, text in row.get("metres", {}).items()},
        )
        for name, row in table.items()
    }


def detect(lines: Sequence[Sequence[Word]], language: str) -> str:
    """From the number of lines and how even they are. Tones and subject play no part."""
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


def form_for(lines: Sequence[Sequence[Word]], source: str, target: str, request: FormOptions) -> VerseForm:
    """For the translation of these lines. The languages are primary tags."""
    counted = [number for number, words in enumerate(lines) if words]
    lines = [lines[number] for number in counted]
    genre = genres()[request.genre or (detect(lines, source) if lines else "free")]

    def groups(scheme: str) -> list[Group]:
        return heard_groups(lines) if scheme == "source" else groups_of(scheme, len(lines))

    def fit(groups: list[Group]) -> int:
        return sum(len(rhyming(group, lines)) for group in groups)

    schemes = genre.schemes if request.rhyme is None else (request.rhyme,)
    usual = genre.metres.get(target, Metre())
    syllables = request.syllables or usual.syllables
    stress = request.stress or (usual.stress if syllables == usual.syllables else None)
    firm = frozenset(name for name in ("rhyme", "syllables", "stress") if getattr(request, name) is not None)
    chosen = [
        tuple(counted[line] for line in group) for group in max(map(groups, schemes), key=fit, default=[])
    ]
    return VerseForm(genre, counted, chosen, Metre(syllables, stress), firm)
