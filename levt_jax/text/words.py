"""Where words begin and end. Glossary matching, decoding and the term report share this one definition."""

import functools
from collections.abc import Iterator

import regex

from levt_jax.text.spans import Span

UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The scripts written without spaces, as the inside of a `regex` character class."""

_UNSPACED = regex.compile(rf"(?V1)[[{UNSPACED}]--[\p{{Inherited}}\p{{Latin}}\u00b7\u02bc]]")
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}_]")
_OPENER = regex.compile(r"[-/\"\p{Ps}\p{Pi}]")


@functools.lru_cache(maxsize=4096)
def is_unspaced(character: str) -> bool:
    """Whether the character belongs to a script written without spaces."""
    return bool(_UNSPACED.match(character))


@functools.lru_cache(maxsize=4096)
def is_word_character(character: str) -> bool:
    """Whether the character makes one word with a like neighbour. Those of unspaced scripts never do."""
    return bool(_WORD.match(character)) and not is_unspaced(character)


def opens(text: str) -> bool:
    """Whether a new word may follow with no space between, as after `TV-` or `(`."""
    return bool(_OPENER.match(text[-1:]))


def fuses(left: str, right: str) -> bool:
    """Whether `left + right` runs two words together: `Hund` and `es` do, `Hund` and `.` do not."""
    return bool(left and right) and is_word_character(left[-1]) and is_word_character(right[0])


def is_whole(text: str, span: Span) -> bool:
    """Whether neither end of the span cuts a word."""
    return not any(fuses(text[edge - 1 : edge], text[edge : edge + 1]) for edge in span if edge > 0)


def whole_word_spans(text: str, phrase: str, *, overlapping: bool = False) -> Iterator[Span]:
    """Every occurrence of exactly these characters as whole words, from the left."""
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        span = (start, start + len(phrase))
        whole = is_whole(text, span)
        if whole:
            yield span
        start = text.find(phrase, span[1] if whole and not overlapping else start + 1)
