"""Reading a line word by word through the grammar, in all the ways that its words allow."""

import functools
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from levt_jax.poetry.grammar.hunspell import Hunspell, find_french
from levt_jax.poetry.grammar.readings import (
    ANY_FORM,
    CONSONANT,
    FUNCTION_WORDS,
    VOWEL,
    WordReading,
    readings_of,
)
from levt_jax.poetry.grammar.syntax import State, next_states
from levt_jax.poetry.sounds.lexicon import lexicon

_TOKEN = regex.compile(
    r"(?i)(?:\b(?:[cdjlmnst]|(?!quelqu)\p{L}*qu)')|(?:[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*)|[,;:.!?(–—…«]"
)
_ENCLITICS = regex.compile(
    r"(?:-(?:t|je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|l[ae]|les|lui|leur|y|en|ci|là))+$"
)
_RARE_LEMMA = 0.005
_NEGATIONS = frozenset({"ne", "n'", "pas", "point", "jamais", "plus", "rien", "guère", "ni", "non", "sans"})
_MODIFIERS = frozenset({"coordinator", "adverb", "lead-in", "adjective", "participle"})
_LINKS = frozenset({"preposition", "contraction"})


class TaggedWord(NamedTuple):
    """All that the grammar knows of a word or a pause. Many words share one.

    Attributes:
        onset: `VOWEL` or `CONSONANT`. Empty if the spelling does not tell, as with `h`.
    """

    readings: frozenset[WordReading]
    onset: str = ""


WordRole = tuple[str, str]
"""A kind of word, with the form that its place demands of it."""

Parse = frozenset[tuple[State, str]]
"""The states in which a line can be, each with the onset that its last word needs of the next."""

_START: Parse = frozenset({(State(), "")})
_PAUSE, _ENCLITIC = (TaggedWord(frozenset({WordReading(kind)})) for kind in ("pause", "enclitic"))
_AFTER_NO_WORD: Parse = frozenset({*_START, *((State("noun", form), "") for form in ANY_FORM)})


class Grammar:
    """The grammar of French. `grammar_of` returns a shared one."""

    def __init__(self, hunspell: Hunspell) -> None:
        self._hunspell = hunspell
        self.tokens = functools.lru_cache(1 << 17)(self._tokens)
        self._readings = functools.lru_cache(1 << 17)(self._looked_up)

    def faults(self, line: str, *, finished: bool = True) -> list[str]:
        """The words that may not stand where they do. An unfinished line may stop anywhere."""
        parse, faults, last = _START, [], ""
        for word in _words(line):
            parse, count = _read(parse, self.tokens(word))
            last = word if word[0].isalnum() else last  # A pause too soon is the last word's fault.
            faults += [last] * count
        if finished and not _may_end(parse):
            faults.append(last)
        return faults

    def faults_by_ending(
        self, start: str, endings: Sequence[tuple[TaggedWord, ...]], draft_start: str
    ) -> list[float]:
        """For each ending, as `tokens` gives it, the number of faults in the line that `start` begins.

        An ending stands for the last word of `draft_start`. It has half a fault if it fits only in another
        role than that word's, as where a verb follows in place of an adjective.
        """
        (parse, before), roles = _read(_START, self.tokens(start)), self._roles(draft_start)
        return [before + _closing_faults(parse, ending, roles) for ending in endings]

    def _roles(self, text: str) -> frozenset[WordRole]:
        """The roles that the text's last word can have there, or anywhere if it is a fault."""
        *start, last = self.tokens(text) or (_PAUSE,)
        parse, _ = _read(_START, tuple(start))
        fitting = [one for one in last.readings if _following_as(parse, one, last.onset)]
        return frozenset(map(_role, fitting or last.readings))

    def is_adjunct(self, phrase: str) -> bool:
        """Whether it opens as a phrase that a sentence can do without, and has no verb and no negation."""
        words = _words(phrase.lower())
        kinds = [{one.kind for token in self.tokens(word) for one in token.readings} for word in words]
        has_verb = any(
            own & {"verb", "infinitive"} and not own & {"noun", "time", *_MODIFIERS, *_LINKS} for own in kinds
        )
        openers = _MODIFIERS | _LINKS if len(words) > 1 else _MODIFIERS
        return bool(words and kinds[0] & openers) and not has_verb and _NEGATIONS.isdisjoint(words)

    def is_name(self, word: str) -> bool:
        return any(one.kind == "name" for token in self.tokens(word) for one in token.readings)

    def _tokens(self, text: str) -> tuple[TaggedWord, ...]:
        """The tokens of a line, or of a word with whatever is elided or hyphenated to it."""
        return tuple(token for word in _words(text) for token in self._word_tokens(word))

    def _word_tokens(self, word: str) -> Iterator[TaggedWord]:
        if not word[0].isalnum():
            yield _PAUSE
        elif word.isdecimal():
            yield TaggedWord(readings_of(word, [[word, "nb"]]))
        elif (enclitics := _ENCLITICS.search(word)) and not self._readings(word):
            *start, host = self.tokens(word[: enclitics.start()])
            inverted = {one._replace(kind="inverted verb") for one in host.readings if one.kind == "verb"}
            yield from (*start, host._replace(readings=host.readings | inverted), _ENCLITIC)
        else:
            first = unicodedata.normalize("NFD", word[0].lower())[0]
            onset = VOWEL if first in "aeiouœæ" else "" if first in "hy" else CONSONANT
            onset = "" if word.lower().startswith(("onz", "oui")) else onset
            name = {WordReading("name")} if word[0].isupper() else set()
            yield TaggedWord(
                self._readings(word) or self._readings(word.rpartition("-")[2]) or frozenset(name), onset
            )

    def _looked_up(self, word: str) -> frozenset[WordReading]:
        """Its readings, but none from a far rarer lemma, as `monder` for `monde`. `oe` may stand for `œ`."""
        spellings = {word, word.replace("oe", "œ")} if word.lower() not in FUNCTION_WORDS else {word.lower()}
        analyses = [one for own in spellings for one in self._hunspell.analyses(own)]
        frequency = lexicon("fr").frequency
        likely = [one for one in analyses if frequency(one[0]) >= _RARE_LEMMA * frequency(word)]
        return readings_of(word.lower(), likely or analyses)


@functools.cache
def grammar_of(language: str) -> Grammar | None:
    """None for any language but French, and for French if Hunspell's dictionary is not installed."""
    hunspell = find_french() if language == "fr" else None
    return Grammar(hunspell) if hunspell else None


def _words(text: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(unicodedata.normalize("NFC", text).replace("’", "'"))]


@functools.lru_cache(1 << 17)
def _read(parse: Parse, tokens: tuple[TaggedWord, ...]) -> tuple[Parse, int]:
    """The parse after these tokens, and their faults. After a fault, reading starts afresh at that token."""
    faults = 0
    for token in tokens:
        following = _following(parse, token)
        parse, faults = following or _following(_START, token) or _AFTER_NO_WORD, faults + (not following)
    return parse, faults


def _following(parse: Parse, token: TaggedWord) -> Parse:
    return frozenset(
        (following, reading.before)
        for state, onset in parse
        if not onset or token.onset in (onset, "")
        for reading in token.readings
        for following in _step(state, reading)
    )


def _following_as(parse: Parse, reading: WordReading, onset: str) -> Parse:
    """The parse after a word that is taken in this one reading."""
    return _following(parse, TaggedWord(frozenset({reading}), onset))


def _closing_faults(parse: Parse, ending: tuple[TaggedWord, ...], roles: frozenset[WordRole]) -> float:
    (parse, faults), last = _read(parse, ending[:-1]), ending[-1]
    closing = {_role(one) for one in last.readings if _closes(parse, one, last.onset)}
    return faults + (0 if closing & roles else 0.5 if closing else 1)


@functools.lru_cache(1 << 17)
def _closes(parse: Parse, reading: WordReading, onset: str) -> bool:
    return _may_end(_following_as(parse, reading, onset))


@functools.lru_cache(1 << 17)
def _step(state: State, reading: WordReading) -> tuple[State, ...]:
    return tuple(next_states(state, reading))


def _role(reading: WordReading) -> WordRole:
    kind = {"participle": "adjective", "time": "noun"}.get(reading.kind, reading.kind)
    return kind, reading.form if kind in ("adjective", "verb", "imperative") else ""


def _may_end(parse: Parse) -> bool:
    return any(state.may_end for state, _ in parse)
