"""The input and the result of a verse search, which translates a passage of a poem at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from levt_jax.poetry.grammar.checker import Grammar
from levt_jax.poetry.key_words.selection import KeyTerm
from levt_jax.poetry.search.objective import LineObjective, Penalties
from levt_jax.poetry.sounds.forms import Demand, Metre, VerseForm
from levt_jax.poetry.sounds.pronunciation import Word

MAX_SOURCE_PIECES = 96
_SOURCE_WIDTHS = (24, 48, MAX_SOURCE_PIECES)

_CLOSING = regex.compile(r'([\s.,;:!?…"“”„«»()—–-]*)$')
_TELLING = regex.compile(r'[?"“”„«»()]')


class PassageLine(NamedTuple):
    """A source line as the search takes it.

    Attributes:
        gains: For each token, the factor on its embedding.
        related: The translations of all its key words. `terms` are those that it must keep.
        grammar: That of its translation's language, if that is checked.
    """

    text: str
    tokens: list[int]
    gains: Sequence[float]
    terms: list[KeyTerm]
    related: list[KeyTerm]
    grammar: Grammar | None = None

    def objective(self, draft: Sequence[Word], metre: Metre, penalties: Penalties) -> LineObjective:
        return LineObjective(draft, metre, self.terms, self.related, penalties, self.grammar)


class Passage(NamedTuple):
    """Consecutive lines of a poem that rhyme with none outside them, and their form."""

    lines: list[PassageLine]
    form: VerseForm


class PassageResult(NamedTuple):
    """Each line's translation, the reasons for giving up demands, and the lines that were forced."""

    texts: list[str]
    reasons: dict[Demand, str]
    forced: Sequence[int] = ()


def source_width(lines: Sequence[Sequence[int]]) -> int:
    """The smallest compiled width that holds each of these rows of tokens."""
    return next(width for width in _SOURCE_WIDTHS if width >= max(map(len, lines), default=0))


def styled_like(draft: str, text: str) -> str:
    """`text`, with the capital that `draft` starts with and the marks that close it.

    The marks change only if the two differ in a question mark, a double quote or a bracket, and only there.
    A term comes in its dictionary's case, and a model that was forced off its course may end anyhow.
    """
    (body, closing), (drafted, wanted) = (_CLOSING.split(line, maxsplit=1)[:2] for line in (text, draft))
    opens_alike = body and drafted and _TELLING.findall(body) == _TELLING.findall(drafted)
    if opens_alike and _TELLING.findall(closing) != _TELLING.findall(wanted):
        text = body + wanted
    return text[:1].upper() + text[1:] if draft[:1].isupper() else text
