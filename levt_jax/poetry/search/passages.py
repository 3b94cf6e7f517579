"""What a verse engine is given, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levt_jax.poetry.key_words.reading import Reading
from levt_jax.poetry.search.briefs import Brief, Prices, Term
from levt_jax.poetry.sounds.forms import Demand, Metre
from levt_jax.poetry.sounds.genres import VerseForm
from levt_jax.poetry.sounds.pronunciation import Word
from levt_jax.text.tokenizer import Tokenizer

MAX_SOURCE_PIECES = 96
SOURCE_WIDTHS = (24, 48, MAX_SOURCE_PIECES)


class Line(NamedTuple):
    """A source line.

    Attributes:
        priorities: One for each of its tokens.
        related: The translations of all its key words.
    """

    text: str
    tokens: list[int]
    priorities: Sequence[float]
    terms: list[Term]
    related: list[Term]

    def brief(self, draft: Sequence[Word], metre: Metre, prices: Prices) -> Brief:
        return Brief(draft, metre, self.terms, self.related, prices)


class Passage(NamedTuple):
    """Lines that rhyme with none outside, and their form."""

    lines: list[Line]
    form: VerseForm


class WrittenVerse(NamedTuple):
    """A text for each line, why each demand that was given up was, and the lines with a forced last word."""

    texts: list[str]
    reasons: dict[Demand, str]
    forced: Sequence[int] = ()


def source_tokens(reading: Reading, tokenizer: Tokenizer) -> tuple[list[int], np.ndarray]:
    """The tokens, and for each the index of its word or -1."""
    tokens = [*tokenizer.source_prefix, *tokenizer.encode_source(reading.text), tokenizer.symbols.end]
    owners = np.full(len(tokens), -1)

    def count(text: str) -> int:
        return len(tokenizer.source_prefix) + (len(tokenizer.encode_source(text)) if text.strip() else 0)

    for index, word in enumerate(reading.words):
        start, stop = (count(reading.text[:edge].rstrip()) for edge in word.span)
        owners[start : min(stop, len(tokens) - 1)] = index
    return tokens, owners


def source_width(lines: Sequence[Sequence[int]]) -> int:
    return next(width for width in SOURCE_WIDTHS if width >= max(map(len, lines), default=0))


def cased_like(draft: str, text: str) -> str:
    """A term comes in its dictionary's case, even at the start of a line."""
    return text[:1].upper() + text[1:] if draft[:1].isupper() else text
