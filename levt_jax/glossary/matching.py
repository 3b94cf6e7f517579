"""Finding a glossary's terms in text: whole words, longest first, every occurrence."""

import bisect
import functools
import itertools
import operator
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from levt_jax.glossary.entries import Entries, Entry
from levt_jax.glossary.spelling import accepts, fold, is_case_sensitive, normalise
from levt_jax.requests import Constraint
from levt_jax.text.source_format import Gender
from levt_jax.text.spans import Span
from levt_jax.text.words import is_word_character

_MARK = "\N{COMBINING GRAVE ACCENT}"
_TOKEN = re.compile(
    rf"""(\s*)(
        \w[\w{_MARK}]*(?:'t\b)?          # a word; `can't` does not hold `can`
      | (?<=\w)'(?:s|d|m|re|ve|ll)\b     # the end of `dog's`, which is not the word `s`
      | \S{_MARK}*                       # punctuation, or one character of a script without spaces
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_LAST_CHARACTER = chr(sys.maxunicode)
_REMEMBERED = 1 << 16

_Precedence = tuple[int, int, bool]
"""Longest first, then leftmost, then as written before by lemma."""


class Match(NamedTuple):
    """Where a source term stands in the text as it was given, and what it demands of the translation.

    Attributes:
        constraint: None if the entry only forbids.
        forbidden: The entry's deprecated targets, which the translation must not hold.
        exact: The entry is a name, an acronym or a code, or is not translated. Its target is never inflected.
        gender: Of the first target, if the glossary gives it.
        doubt: Why the words seem to be another part of speech than the entry, as a clause for a warning.
            Such a match is not to be enforced.
    """

    span: Span
    constraint: Constraint | None
    forbidden: tuple[str, ...] = ()
    exact: bool = False
    gender: Gender | None = None
    doubt: str | None = None


class _Form(NamedTuple):
    """One or more tokens, as written or as lemmas, and a range that holds every key that starts so."""

    spelling: str
    key: str
    inflected: bool
    low: int
    high: int


class Matcher:
    """Finds the entries of several glossaries, each of which overrides those before it.

    The sorted keys serve as a trie that takes no building: those with a common start form a range.
    """

    def __init__(self, layers: Sequence[Entries], lemma_of: Callable[[str], str] | None = None) -> None:
        self._layers = layers
        keys = [layer.keys for layer in layers]
        self._keys = keys[0] if len(keys) == 1 else tuple(sorted(itertools.chain(*keys)))
        self._lemma_of = lemma_of
        self._forms = functools.lru_cache(_REMEMBERED)(self._find_forms)
        self._demands = functools.lru_cache(_REMEMBERED)(self._find_demands)

    def find(self, text: str, skip: Sequence[Span] = ()) -> list[Match]:
        """The matches from left to right. None overlaps another, or one of the sorted spans in `skip`."""
        occurrences: list[tuple[_Precedence, Match]] = []
        position = 0
        for start, end in (*skip, (len(text), len(text))):
            occurrences += self._occurrences(text[position:start], position)
            position = max(position, end)

        taken = bytearray(len(text))
        matches = []
        for _, match in sorted(occurrences, key=operator.itemgetter(0)):
            start, end = match.span
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                matches.append(match)
        return sorted(matches)

    def _occurrences(self, text: str, offset: int) -> Iterator[tuple[_Precedence, Match]]:
        """Those of every entry, overlaps included. A token extends the phrases under way and starts one."""
        keys = self._keys
        phrases: list[tuple[int, _Form]] = []
        end = 0
        for gap, token in _TOKEN.findall(_outline(text.rstrip())):
            start = end + len(gap)
            end = start + len(token)
            forms = self._forms(text[start:end])
            before, phrases = phrases, []
            for form in forms:
                for first, phrase in before:
                    if longer := self._extended(phrase, " " if gap else "", form):
                        phrases.append((first, longer))
                if form.low < form.high:
                    phrases.append((start, form))
            for first, (spelling, key, inflected, low, _) in phrases:
                if keys[low] == key and (demands := self._demands(spelling)):
                    yield (-len(key), first, inflected), Match((offset + first, offset + end), *demands)

    def _extended(self, phrase: _Form, space: str, form: _Form) -> _Form | None:
        key = phrase.key + space + form.key
        low = bisect.bisect_left(self._keys, key, phrase.low, phrase.high)
        if low == phrase.high or not self._keys[low].startswith(key):
            return None
        spelling = phrase.spelling + space + form.spelling
        return _Form(spelling, key, phrase.inflected or form.inflected, low, phrase.high)

    def _find_forms(self, token: str) -> list[_Form]:
        written = normalise(token)
        if not written:
            return []
        lemma = normalise(self._lemma_of(written)) if self._lemma_of else written
        forms = []
        for spelling in dict.fromkeys((written, lemma)):
            key = fold(spelling)
            low = bisect.bisect_left(self._keys, key)
            high = bisect.bisect_left(self._keys, key + _LAST_CHARACTER, low)
            forms.append(_Form(spelling, key, spelling != written, low, high))
        return forms

    def _find_demands(self, spelling: str) -> tuple[Constraint | None, tuple[str, ...]] | None:
        """Those of the entry with this very spelling, or else the one in lower case, or else the first."""
        entries = [
            entry for entry in in_force(self._layers, fold(spelling)) if accepts(entry.spelling, spelling)
        ]
        if not entries:
            return None
        entry = min(entries, key=lambda entry: (entry.spelling != spelling, not entry.spelling.islower()))
        if not (targets := entry.targets):
            return None, entry.forbidden
        constraint = Constraint(source=entry.source, target=targets if len(targets) > 1 else targets[0])
        return constraint, entry.forbidden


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
