"""A text as the checks see it: without its protected spans, and cut into words."""

import functools
import re
import unicodedata
from typing import NamedTuple

import regex

from levt_jax.errors import LineError
from levt_jax.text import languages
from levt_jax.text.protected import Protected, find_protected
from levt_jax.text.spans import between

GAP = "\ufffc"
"""Stands where a protected span was."""

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}++)*+")
# The same for most European text, and several times quicker.
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]++(?:['’][A-Za-zÀ-ÖØ-öø-ɏ]++)*+")
_BEYOND_LATIN = re.compile(r"[^\0-\u02ff\u2000-\u2bff\ufffc]")
_AMOUNT = regex.compile(r"(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3})\s?\d.*|\d.*(?:\p{Sc}|[A-Z]{3})")
_ACCELERATOR = re.compile(r"[_&~](?=[^\W\d_])")


class Prose(NamedTuple):
    """One side of a pair.

    Attributes:
        text: With a `GAP` for each protected span. Amounts stay, since their numbers may be rewritten.
        tag: Its language, with any region.
        language: Its language alone.
        own_spans: The protected spans that the other side lacks.
    """

    text: str
    words: list[str]
    tag: str
    language: str
    own_spans: list[str]


def prose_of(text: str, language: str, other_side: str = "") -> Prose:
    text = unicodedata.normalize("NFC", text)
    spans = [one.span for one in protected_in(text) if not _AMOUNT.fullmatch(text, *one.span)]
    own = [text[start:end] for start, end in spans if text[start:end] not in other_side]
    text = _ACCELERATOR.sub("", GAP.join(text[start:end] for start, end in between(spans, (0, len(text)))))
    return Prose(text, words_of(text), *_tags(language), own)


@functools.lru_cache(maxsize=8)
def protected_in(text: str) -> tuple[Protected, ...]:
    """A text's protected spans, which several checks ask for in turn."""
    try:
        return tuple(find_protected(text))
    except LineError:  # An ICU plural message, whose branches can still be read as prose.
        return ()


def words_of(text: str) -> list[str]:
    return (_LATIN_WORD if is_latin(text) else _WORD).findall(text)


def is_latin(text: str) -> bool:
    """A quick test that the text has only common Latin letters, punctuation and symbols."""
    return text.isascii() or not _BEYOND_LATIN.search(text)


@functools.lru_cache(maxsize=256)
def _tags(language: str) -> tuple[str, str]:
    return languages.tag(language), languages.primary(language)
