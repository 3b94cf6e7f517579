"""Where a client's text is cut into the segments that are translated apart."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from levt_jax.text.icu_syntax import has_choice
from levt_jax.text.spans import Span

_LINE_BREAK = re.compile(r"\r\n?+|\n")
_BLANK_LINES = re.compile(r"(?:\r\n?+|\n)(?:[^\S\r\n]*+(?:\r\n?+|\n))++")
_ICU_TOKEN = re.compile(r"'[{}][^'\r\n]*+'|(?P<opening>\{[^{}']*+)|(?P<closing>\})")
"""Braces in apostrophes are text."""


class LineBreaks(enum.Enum):
    """What a line break within a paragraph means. Blank lines always part segments, and stay."""

    SPLIT = enum.auto()
    """It ends a sentence."""
    JOIN = enum.auto()
    """It is a space."""
    REWRAP = enum.auto()
    """As in a catalogue's message: a wrapped sentence is joined and wrapped again, and other breaks stay."""


class ClientSegment(NamedTuple):
    """A stretch of a text, and what to translate in its place. Both may have white space at their ends."""

    span: Span
    text: str


def segments(text: str, breaks: LineBreaks) -> Iterator[ClientSegment]:
    """Those that are not blank. No cut is made inside an ICU `plural` or `select`."""
    start = 0
    for end, following in [*_cuts(text, breaks), (len(text), len(text))]:
        piece = text[start:end]
        if words := piece.strip():
            if breaks is LineBreaks.JOIN:
                piece = piece.replace(words, " ".join(map(str.strip, _LINE_BREAK.split(words))), 1)
            yield ClientSegment((start, end), piece)
        start = following


def _cuts(text: str, breaks: LineBreaks) -> Iterator[Span]:
    choices = sorted(_choices(text), reverse=True) if has_choice(text) else []
    for cut in (_LINE_BREAK if breaks is LineBreaks.SPLIT else _BLANK_LINES).finditer(text):
        while choices and choices[-1][1] <= cut.start():
            choices.pop()
        if not choices or cut.start() < choices[-1][0]:
            yield cut.span()


def _choices(text: str) -> Iterator[Span]:
    """Each ICU choice, from its opening brace to its closing one."""
    opened: list[re.Match[str]] = []
    for token in _ICU_TOKEN.finditer(text):
        if token["opening"]:
            opened.append(token)
        elif token["closing"] and opened and has_choice((opening := opened.pop())[0]):
            yield opening.start(), token.end()
