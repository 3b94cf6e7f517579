"""Finding a glossary's terms in text: whole words, longest first, every occurrence."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from levt_jax.constraints import Constraint, Span
from levt_jax.glossary.entries import Entries, Entry
from levt_jax.glossary.spelling import accepts, fold, is_case_sensitive, normalise
from levt_jax.text.words import is_word_character

_MARK = "\N{COMBINING GRAVE ACCENT}"
_TOKEN = re.compile(
    rf"""(\s*)(
        \w[\w{_MARK}]*(?:'t\b)?          # a word; `can't` does not hold `can`
      | (?<=\w)'(?:s|d|m|re|ve|ll)\b     # the end of `dog's`, which is not the word `s`
      | \S{_MARK}*                       # punctuation, or one character of a script without spaces
      | $
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_REMEMBERED_PHRASES = 1 << 16


class Match(NamedTuple):
    """Where a source term stands in the text as it was given, and what it demands of the translation."""

    span: Span
    constraint: Constraint


class _Phrase(NamedTuple):
    """A run of tokens with which some entry begins. It has a constraint if it is the whole entry."""

    spelling: str
    constraint: Constraint | None


class _Candidate(NamedTuple):
    """The fields are in order of precedence."""

    negated_length: int
    start: int
    inflected: bool
    end: int
    constraint: Constraint


class Matcher:
    """Finds the entries of several glossaries, each of which overrides those before it."""

    def __init__(self, layers: Sequence[Entries], lemma_of: Callable[[str], str] | None = None) -> None:
        self._layers = layers
        self._lemma_of = lemma_of
        self._phrase = functools.lru_cache(_REMEMBERED_PHRASES)(self._look_up)

    def find(self, text: str, skip: Sequence[Span] = ()) -> list[Match]:
        """The matches from left to right. None overlaps another, or one of the sorted spans in `skip`."""
        candidates: list[_Candidate] = []
        position = 0
        for start, end in (*skip, (len(text), len(text))):
            candidates += self._candidates(text[position:start], position)
            position = max(position, end)

        taken = bytearray(len(text))
        matches = []
        for _, start, _, end, constraint in sorted(candidates, key=lambda candidate: candidate[:3]):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                matches.append(Match((start, end), constraint))
        return sorted(matches)

    def _candidates(self, text: str, offset: int) -> Iterator[_Candidate]:
        """Every occurrence of every entry. Each token extends the phrases under way, and starts one more."""
        under_way: list[tuple[int, str, bool]] = []
        end = 0
        for gap, token in _TOKEN.findall(_outline(text)):
            if not token:
                break
            start = end + len(gap)
            end = start + len(token)
            word = text[start:end]
            forms = (word, lemma) if self._lemma_of and (lemma := self._lemma_of(word)) != word else (word,)
            space = " " if gap else ""
            beginnings, under_way = [*under_way, (start, "", False)], []
            for first, before, was_inflected in beginnings:
                for form in forms:
                    if phrase := self._phrase(before + space + form if before else form):
                        inflected = was_inflected or form != word
                        under_way.append((first, phrase.spelling, inflected))
                        if phrase.constraint:
                            yield _Candidate(
                                -len(phrase.spelling),
                                offset + first,
                                inflected,
                                offset + end,
                                phrase.constraint,
                            )

    def _look_up(self, text: str) -> _Phrase | None:
        spelling = normalise(text)
        key = fold(spelling)
        if not key or not any(layer.has_prefix(key) for layer in self._layers):
            return None
        entries = [entry for entry in in_force(self._layers, key) if accepts(entry.spelling, spelling)]
        if not entries:
            return _Phrase(spelling, None)
        source, _, targets, _ = min(entries, key=lambda e: (e.spelling != spelling, not e.spelling.islower()))
        return _Phrase(spelling, Constraint(source=source, target=targets if targets[1:] else targets[0]))


def in_force(layers: Sequence[Entries], key: str) -> list[Entry]:
    """The entries under a key that no later glossary overrides."""
    entries: list[Entry] = []
    for layer in layers:
        later = layer.under(key)
        if entries:
            overridden = {spelling for entry in later for spelling in _overridden(entries, entry)}
            entries = [entry for entry in entries if entry.spelling not in overridden]
        entries = later + entries
    return entries


def _overridden(earlier: list[Entry], entry: Entry) -> list[str]:
    """`dog` overrides `dog` or, failing that, `Dog`; but `us` and `US` are different terms."""
    spellings = [other.spelling for other in earlier]
    if entry.spelling in spellings or is_case_sensitive(entry.spelling):
        return [entry.spelling]
    return [spelling for spelling in spellings if not is_case_sensitive(spelling)]


def _outline(text: str) -> str:
    """The text with each character beyond ASCII replaced by one that `_TOKEN` treats as it should be."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@functools.lru_cache(maxsize=1 << 14)
def _stand_in(character: str) -> str:
    if character.isascii() or character.isspace():
        return character
    spelling = normalise(character)
    # A mark stays with the character before it, so that `が` is one token composed or not.
    if not spelling or unicodedata.category(spelling[0]).startswith("M"):
        return _MARK
    if is_word_character(character):
        return "x"
    return "'" if spelling == "'" else "?"
