"""Finding a glossary's terms in text: whole words, longest first, every occurrence."""

import bisect
import functools
import itertools
import operator
import re
import sys
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from levt_jax.glossary.context import Surroundings
from levt_jax.glossary.english import ANY_PART, VERB, PartsOfSpeech
from levt_jax.glossary.entries import Entry
from levt_jax.glossary.lemmas import Lemmatiser
from levt_jax.glossary.senses import Sense, Senses
from levt_jax.glossary.spelling import accepts, fold, is_case_sensitive, normalise
from levt_jax.requests import Constraint
from levt_jax.text.source_format import Gender
from levt_jax.text.spans import Coverage, Span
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

_TAG = re.compile("<[^<>]*>")
_AFTER_A_HEAD_NOUN = ("of", "in", "on", "for", "to", "per", "with", "at", "by")
_SPLIT_VERB = r"""\b(?P<verb>\w+)(?=
    \ (?:it|them|this|these|(?:the|an?|your|my|its|their|this|these|all)(?:\ \w+){1,3}?)
    \ (?P<rest>REST)
    (?:[.,;:!?)]|$|\ (?:and|or|before|after|when|if|again|first|to|with|by
        |at|in|on|for|from|as|so|until|while|without|later|now|\w+ly
        |under|over|during|using|through|into|onto|via|between|once|unless|because|but|then|too
        |overnight|today|tomorrow|yesterday)\b))"""
"""A verb, its object and the rest of its phrase. A particle that a noun follows would be a preposition."""
_SPLIT_VERBS = [
    re.compile(_SPLIT_VERB.replace("REST", rest), re.VERBOSE)
    for rest in ("up|down|on|off|in|out|over|back|away", r"(?:into|in|out\ of|on|to|under)\ \w+")
]

_Precedence = tuple[bool, int, int, bool]
"""Undoubted first, then longest, then leftmost, then as written before by lemma."""
_Spelt = TypeVar("_Spelt", Entry, Sense)


class Match(NamedTuple):
    """Where a source term stands in the text as it was given, and what it demands of the translation.

    Attributes:
        constraint: None if the entry only forbids.
        forbidden: The entry's deprecated targets, which the translation must not hold.
        exact: The entry is a name, an acronym or a code, or is not translated. Its target is never inflected.
        gender: Of the first target, if the glossary gives it.
        doubt: Why the words seem to be another part of speech than the entry, as a clause for a warning.
            Such a match is not to be enforced.
        flag: Why a line that gets the target should be read by a person.
        rest: Of a phrase that stands around its object: `into use` in `put it into use`.
    """

    span: Span
    constraint: Constraint | None
    forbidden: tuple[str, ...] = ()
    exact: bool = False
    gender: Gender | None = None
    doubt: str | None = None
    flag: str | None = None
    rest: Span | None = None


class _Form(NamedTuple):
    """One or more tokens, as written or as lemmas, and a range that holds every key that starts so.

    Attributes:
        parts: What an entry must be to have the endings that were taken off.
    """

    written: str
    spelling: str
    key: str
    parts: PartsOfSpeech
    low: int
    high: int


class Matcher:
    """Finds the entries of several glossaries, each of which overrides those before it.

    The sorted keys serve as a trie that takes no building: those with a common start form a range.

    Args:
        english: Whether the text is English, the one language whose parts of speech are told apart.
        doubted: Sources and targets whose matches are flagged.
    """

    def __init__(
        self,
        layers: Sequence[Senses],
        lemmas_of: Lemmatiser | None,
        *,
        english: bool,
        doubted: Container[tuple[str, str]] = (),
    ) -> None:
        self._layers, self._lemmas_of, self._english, self._doubted = layers, lemmas_of, english, doubted
        keys = [layer.keys for layer in layers]
        self._keys = keys[0] if len(keys) == 1 else tuple(sorted(itertools.chain(*keys)))
        self._forms = functools.lru_cache(_REMEMBERED)(self._find_forms)
        self._sense = functools.lru_cache(_REMEMBERED)(self._find_sense)

    def find(self, text: str, skip: Sequence[Span] = ()) -> list[Match]:
        """The matches from left to right. None overlaps another, or one of the sorted spans in `skip`."""
        prose = _masked(text, skip) if self._english else None
        occurrences: list[tuple[_Precedence, Match]] = []
        position = 0
        for start, end in (*skip, (len(text), len(text))):
            stretch = text[position:start], position
            whole = ((span, form, None) for span, form in self._occurrences(*stretch))
            for span, form, rest in itertools.chain(whole, self._split_verbs(*stretch)):
                if found := self._sense(form):
                    match = _match(span, form, *found, prose)._replace(rest=rest)
                    precedence = bool(match.doubt), -len(form.written), span[0], form.written != form.spelling
                    occurrences.append((precedence, match))
            position = max(position, end)

        taken = Coverage(len(text))
        ranked = sorted(occurrences, key=operator.itemgetter(0))
        kept = (one for _, one in ranked if taken.claim(one.span) and (not one.rest or taken.claim(one.rest)))
        return sorted(map(self._flagged, kept))

    def _flagged(self, match: Match) -> Match:
        term = match.constraint
        if not term or not all((term.source, target) in self._doubted for target in term.forms):
            return match
        flag = f"{term.forms[0]!r} is unusual for {term.source!r} and may not fit, like much of its glossary"
        return match._replace(flag=flag)

    def _occurrences(self, text: str, offset: int) -> Iterator[tuple[Span, _Form]]:
        """Those of every key, overlaps included. A token extends the phrases under way and starts one."""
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
            for first, phrase in phrases:
                if keys[phrase.low] == phrase.key:
                    yield (offset + first, offset + end), phrase

    def _split_verbs(self, text: str, offset: int) -> Iterator[tuple[Span, _Form, Span | None]]:
        """`back up` in `back it up`, and `put into use` in `put it into use`. Its span is the verb alone."""
        patterns = _SPLIT_VERBS if self._english else ()
        for found in (one for pattern in patterns for one in pattern.finditer(text)):
            for verb in self._forms(found["verb"]):
                phrase: _Form | None = verb
                for word in found["rest"].split():
                    phrase = phrase and self._extended(phrase, " ", self._forms(word)[0])
                if phrase and self._keys[phrase.low] == phrase.key:
                    span = offset + found.start(), offset + found.end()
                    rest = offset + found.start("rest"), offset + found.end("rest")
                    yield (
                        span,
                        phrase._replace(parts=phrase.parts & VERB),
                        rest if " " in found["rest"] else None,
                    )

    def _extended(self, phrase: _Form, space: str, form: _Form) -> _Form | None:
        key = phrase.key + space + form.key
        low = bisect.bisect_left(self._keys, key, phrase.low, phrase.high)
        if low == phrase.high or not self._keys[low].startswith(key):
            return None
        written, spelling = phrase.written + space + form.written, phrase.spelling + space + form.spelling
        return _Form(written, spelling, key, phrase.parts & form.parts, low, phrase.high)

    def _find_forms(self, token: str) -> list[_Form]:
        written = normalise(token)
        if not written:
            return []
        lemmas = {written: ANY_PART}
        for lemma, parts in self._lemmas_of(written) if self._lemmas_of else ():
            if fold(spelling := normalise(lemma)) != fold(written):
                lemmas[spelling] = lemmas.get(spelling, parts) | parts
        forms = []
        for spelling, parts in lemmas.items():
            key = fold(spelling)
            low = bisect.bisect_left(self._keys, key)
            high = bisect.bisect_left(self._keys, key + _LAST_CHARACTER, low)
            forms.append(_Form(written, spelling, key, parts, low, high))
        return forms

    def _find_sense(self, form: _Form) -> tuple[Sense, tuple[str, ...]] | None:
        """The entry with this very spelling, or else the one in lower case, or else the first.

        With it come those of its targets whose part of speech has the form's ending.
        """
        inflected = form.written != form.spelling
        parts = form.parts & _inflecting_there(form) if inflected and self._english else form.parts
        senses = in_force(layer.under(form.key) for layer in self._layers)
        senses.sort(key=lambda sense: (sense.spelling != form.spelling, not sense.spelling.islower()))
        for sense in senses:
            if not parts or not accepts(sense.spelling, form.spelling, is_name=sense.is_name):
                continue
            if inflected and sense.is_exact and fold(form.written) not in (form.key + "s", form.key + "es"):
                continue
            targets = tuple(target for target, own in sense.parts.items() if own & parts)
            if targets or not sense.parts:
                return sense, targets
        return None


def _inflecting_there(form: _Form) -> PartsOfSpeech:
    """Which English phrases inflect the word that this one does: `backs up`, `points of view`, `hot dogs`."""
    written, lemmas = (re.split("[ -]", text) for text in (form.written, form.spelling))
    place, *others = (place for place, (a, b) in enumerate(zip(written, lemmas, strict=True)) if a != b)
    if others:
        return frozenset()
    if place == len(written) - 1 or written[place + 1].lower() in _AFTER_A_HEAD_NOUN:
        return ANY_PART
    return VERB if place == 0 else frozenset()


def _match(span: Span, form: _Form, sense: Sense, targets: tuple[str, ...], prose: str | None) -> Match:
    """With the targets that fit the words around it, or with all of them and a doubt if none does."""
    entry, doubt = sense.entry, None
    if not targets:
        return Match(span, None, entry.forbidden)
    inflected = form.written != form.spelling
    if prose is not None and not is_case_sensitive(sense.spelling):
        around = Surroundings(prose, span)
        parts = around.parts(inflected=inflected)
        fitting = tuple(target for target in targets if sense.parts[target] & parts & form.parts)
        quoted = f"'{prose[slice(*span)]}'"
        if sense.is_name and (not fitting or around.is_common_word(inflected=inflected)):
            doubt = f"{quoted} seems to be a common word here, not the name"
        elif inflected and around.is_name():
            doubt = f"{quoted} seems to be a name here"
        elif not fitting and sense.parts[targets[0]] != ANY_PART:
            doubt = f"{quoted} does not seem to be {_called(sense.parts[targets[0]] & form.parts)} here"
        elif not fitting:
            doubt = f"{quoted} does not seem to be a form of '{entry.source}' here"
        targets = fitting or targets
    rows = [row for row in entry.rows if row[2][:1] == targets[:1]]
    if inflected and sense.is_exact and targets == (entry.source,):  # Two `iPhones` stay two.
        targets = (entry.source + form.written[len(form.spelling) :].lower(), *targets)
    constraint = Constraint(source=entry.source, target=targets if len(targets) > 1 else targets[0])
    return Match(span, constraint, entry.forbidden, sense.is_exact, entry._replace(rows=rows).gender, doubt)


def _called(parts: PartsOfSpeech) -> str:
    return "a noun" if "noun" in parts else "a verb" if "verb" in parts else "an adjective"


def _masked(text: str, skip: Sequence[Span]) -> str:
    """The text with spaces for its tags, and a word of no meaning for each other skipped span."""
    characters = list(text) if skip else []
    for start, end in skip:
        characters[start:end] = (" " if _TAG.fullmatch(text, start, end) else "0") * (end - start)
    return "".join(characters) or text


def in_force(layers: Iterable[list[_Spelt]]) -> list[_Spelt]:
    """Of each glossary's entries under one key, those that no later glossary overrides."""
    entries: list[_Spelt] = []
    for later in layers:
        spellings = [entry.spelling for entry in entries]
        overridden = {spelling for entry in later for spelling in _overridden(spellings, entry.spelling)}
        entries = later + [entry for entry in entries if entry.spelling not in overridden]
    return entries


def _overridden(earlier: list[str], spelling: str) -> list[str]:
    """`dog` overrides `dog` or, failing that, `Dog`; but `us` and `US` are different terms."""
    if spelling in earlier or is_case_sensitive(spelling):
        return [spelling]
    return [other for other in earlier if not is_case_sensitive(other)]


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
