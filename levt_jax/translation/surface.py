"""What a translator does without thinking and a model does badly: capitals, closing marks and entities."""

import html
import itertools
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import regex

from levt_jax.text.protected import Protected
from levt_jax.text.source_format import FILLER
from levt_jax.text.spans import Span, between
from levt_jax.text.words import UNSPACED, is_word_character, whole_word_spans

_SHOUTED_WORD = regex.compile(r"\b(?=\p{Lu}*[AEIOUY])\p{Lu}{3,}\b")
_ENDING = regex.compile(r"(?r)\s*(\.{3}|[.:!?…])*\Z")
_ABBREVIATION = regex.compile(r"(?ir)\b(?:\p{L}|nr|usw|etc|bzw|max|min|ca|std|sek|inkl|evtl|ggf|mio|mrd)\.\Z")
_CLOSED = regex.compile(r"(?r)[.!?][\p{Pe}\p{Pi}\p{Pf}\"']+\Z")
_OTHER_SCRIPT = regex.compile(rf"(?r)[{UNSPACED}\uff00-\uffef؟।۔։።]\Z")
"""Text that ends so has closing marks of its own."""

_LABEL_WORDS = 8
_LOWER_WORD = regex.compile(r"\b(?=\p{Latin})[\p{Ll}\p{M}]+\b")
_TEXT_ENTITY = regex.compile(r"(?![<>&])[\p{L}\p{P}]")
_AND = " &amp; "
_ESCAPED = regex.compile(r"&(?:apos|quot|#3[49]|#x2[27]);|\\'")


def read_as_characters(
    line: str, found: Sequence[Protected], can_spell: Callable[[str], bool]
) -> tuple[str, list[Protected]]:
    """The line with each entity for a letter or a punctuation mark as that, and the other protected spans.

    Places in the line stay as they are: `Don&apos;t` becomes `Don't` with five fillers before the `t`.
    """
    parts, kept, position = [], [], 0
    for one in found:
        start, end = one.span
        in_word = (
            line[start:end] == "\\'" and line[start - 1 : start].isalpha() and line[end : end + 1].isalpha()
        )
        character = "'" if in_word else html.unescape(line[start:end])
        is_and = line[start - 1 : end + 1] == _AND
        is_text = in_word or is_and or (line[start] == "&" and _TEXT_ENTITY.fullmatch(character))
        if is_text and can_spell(character):
            parts += [line[position:start], character.ljust(end - start, FILLER)]
            position = end
        else:
            kept.append(one)
    return "".join([*parts, line[position:]]), kept


def without_accents(line: str, can_spell: Callable[[str], bool]) -> str:
    """`naïve` as `naive`, if the vocabulary lacks the `ï`. A name keeps its spelling, and is copied."""

    def plain(character: str) -> str:
        return character if can_spell(character) else unicodedata.normalize("NFD", character)[0]

    return line if line.isascii() else _LOWER_WORD.sub(lambda word: "".join(map(plain, word[0])), line)


def is_shouted(line: str, span: Span, protected: Iterable[Span]) -> bool:
    """Whether it is words in capitals, which a model has seldom read. `PDF` and `USB 3` are not."""
    text = " ".join(line[slice(*gap)] for gap in between(protected, span))
    return text.isupper() and sum(map(len, _SHOUTED_WORD.findall(text))) > 3


def in_sentence_case(text: str) -> str:
    lowered = text.capitalize()
    return lowered if len(lowered) == len(text) else text


def with_ending_of(source: str, text: str) -> str:
    """A label keeps its colon, its ellipsis or its lack of a mark. A sentence keeps some closing mark.

    `text` is what follows the translation's last lock, so it may be empty.
    """
    ending, own = _ENDING.search(source), _ENDING.search(text)
    assert ending and own
    mark, written, before = ending[0].strip(), own[0].strip(), text[: own.start()]
    if mark == written or _OTHER_SCRIPT.search(before):
        return text
    if mark in (":", "…", "..."):
        return (text if _ABBREVIATION.search(text) else before) + mark
    if mark:
        return text if written or _CLOSED.search(text) or _ABBREVIATION.search(source) else text + mark
    is_label = len(source.split()) <= _LABEL_WORDS and (is_word_character(source[-1]) or source[-1] in "}>")
    return before if is_label and written != "?" and not _ABBREVIATION.search(text) else text


def is_swiss(language: str | None) -> bool:
    """Whether it is the German of Switzerland or Liechtenstein, which has no `ß`."""
    return (language or "").lower().replace("_", "-") in ("de-ch", "de-li")


def in_local_spelling(source: str, language: str | None, text: str) -> str:
    """With `ss` in Swiss words, bar the source's names, and quotation marks escaped as the source's are."""
    if is_swiss(language):
        text = regex.sub(
            r"\b\w*ß\w*", lambda word: word[0] if word[0] in source else word[0].replace("ß", "ss"), text
        )
    if _AND in source:
        text = text.replace("&", "&amp;")
    for entity in set(_ESCAPED.findall(source)):
        text = text.replace(html.unescape(entity)[-1], entity)
    return text


def capitalised_like(source: str, text: str) -> str:
    """With a first capital if the source has one. `iPhone`, `mg` and the source's own words stay."""
    word = "".join(itertools.takewhile(is_word_character, text))
    is_symbol = word.isascii() and set(word).isdisjoint("aeiouy")
    if not source[:1].isupper() or not word.islower() or is_symbol or any(whole_word_spans(source, word)):
        return text
    return text[0].upper() + text[1:]
