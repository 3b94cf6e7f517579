"""Preparing a source line: looking up its words, modernising old English, and glossing Chinese."""

import functools
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from levt_jax.errors import LevtError
from levt_jax.poetry.key_words.dictionary import Dictionary, DictionaryEntry, how_to_get
from levt_jax.poetry.sounds.pronunciation import WORD, Word, speech
from levt_jax.text import languages
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import Tokenizer

GLOSSED = "zh-x-gloss"
"""The source language of a model that reads Chinese as the English glosses of its words."""

_GLOSSES, _GLOSS_WORDS, _LONGEST_CHINESE_WORD = 2, 4, 4
_OLD_WORDS = """thou:you thee:you ye:you thy:your thyself:yourself hast:have hath:has dost:do doth:does
    didst:did hadst:had shalt:shall canst:can wert:were wast:were mayst:may o'er:over e'er:ever
    ne'er:never ere:before oft:often tis:it_is twas:it_was twixt:between gainst:against whilst:while
    nought:nothing naught:nothing aught:anything wherefore:why thine:yours"""
_OLD_ENGLISH = dict(pair.replace("_", " ").split(":") for pair in _OLD_WORDS.split())
_OLD_ENDINGS = {"'d": ("ed",), "'st": ("e", ""), "est": ("e", ""), "st": ("",), "eth": ("es", "s")}
_ART = regex.compile(r"(?i)(?<=\bthou |\bthou that |\bthou who )art\b|\bart(?= thou\b)")
_WILT = regex.compile(r"(?i)(?<=\bthou (?:\w+ )?w)ilt\b|(?<=\bw)ilt(?= thou\b)")
_MINE_OWN = regex.compile(
    r"(?i)\b(?:(m)ine(?= (?:own|eye|ear)s?\b)"
    r"|(th)ine(?= (?!(?:a|again|alone|and|as|at|ever|evermore|i|if|in|is|of|on|only|or)\b)[aeiouh]))"
)
_THY_SELF = regex.compile(r"(?i)\b(thy|my|your) self\b")


class SourceWord(NamedTuple):
    """A word of a source line.

    Attributes:
        span: Its place in the text that the model reads.
        pronounced: One word with its sounds, or in Chinese one for each character.
        entry: Its translations, if it is a content word and the dictionary has it.
        allusive: It is an idiom or a name.
    """

    text: str
    lemma: str
    span: Span
    pronounced: list[Word]
    entry: DictionaryEntry | None
    allusive: bool

    @property
    def content(self) -> bool:
        return any(word.content for word in self.pronounced)


class SourceLine(NamedTuple):
    """A prepared source line: the `text` that the model reads, its words, and how the original sounds."""

    text: str
    words: list[SourceWord]
    pronounced: list[Word]


class SourceReader:
    """Makes a `SourceLine` of each line of one language, with a dictionary's translations if given one."""

    def __init__(self, language: str, dictionary: Dictionary | None) -> None:
        self.speech, self._glossed = speech(language), languages.tag(language) == GLOSSED
        if self._glossed and dictionary is None:
            raise LevtError(f"This model reads Chinese through a dictionary. {how_to_get('zh', 'en')}")
        self._dictionary: Dictionary = functools.lru_cache(1 << 17)(dictionary or (lambda word: None))

    def read(self, line: str) -> SourceLine:
        line = " ".join(unicodedata.normalize("NFC", line).split())
        pronounced = self.speech.words(line)
        if self.speech.language == "zh":
            words = list(self._chinese_words(line))
            return SourceLine(*(_glossed(words) if self._glossed else (line, words)), pronounced)
        text = self._modernised(line) if self.speech.language == "en" else line
        return SourceLine(text, [self._spaced_word(match) for match in WORD.finditer(text)], pronounced)

    def _spaced_word(self, match: regex.Match) -> SourceWord:
        word = self.speech.word(match[0])
        entry = (self._dictionary(word.bare) or self._dictionary(word.lemma)) if word.content else None
        is_name = self.speech.language != "de" and word.content and _capitalised_within(match)
        return SourceWord(match[0], word.lemma, match.span(), [word], entry, is_name)

    def _chinese_words(self, line: str) -> Iterator[SourceWord]:
        """At each place, the longest word that the dictionary has."""
        done = 0
        for match in WORD.finditer(line):
            if (start := match.start()) < done:
                continue
            stops = range(min(len(line), start + _LONGEST_CHINESE_WORD), match.end(), -1)
            done = next((stop for stop in stops if self._dictionary(line[start:stop])), match.end())
            text = line[start:done]
            entry = self._dictionary(text)
            lemma, allusive = (entry.headword, entry.allusive) if entry else (text, False)
            yield SourceWord(text, lemma, (start, done), self.speech.words(lemma), entry, allusive)

    def _modernised(self, line: str) -> str:
        """Translation models have hardly seen `thou lovest`, and would copy it."""
        line = _WILT.sub("ill", _ART.sub("are", line.replace("’", "'")))
        line = _THY_SELF.sub(r"\1self", _MINE_OWN.sub(r"\1\2y", line))
        line = regex.sub(r"(?i)(?<!\w)'(?=tis|twas|twixt|gainst)", "", line)
        return WORD.sub(self._modern_word, line)

    def _modern_word(self, match: regex.Match) -> str:
        text, old, knows = match[0], match[0].lower(), self.speech.lexicon.knows
        stems = (
            (old.removesuffix(ending), new) for ending, new in _OLD_ENDINGS.items() if old.endswith(ending)
        )
        guesses = (
            stem + ending for stem, endings in stems for ending in endings if len(stem) > 2 and stem != "she"
        )
        stands = knows(old) or _capitalised_within(match)
        new = _OLD_ENGLISH.get(old) or (None if stands else next(filter(knows, guesses), None))
        return text if new is None else new.capitalize() if text[0].isupper() else new


def source_tokens(line: SourceLine, tokenizer: Tokenizer) -> tuple[list[int], np.ndarray]:
    """The model's input tokens for a line, and for each token the index of its word or -1."""
    tokens = [*tokenizer.source_prefix, *tokenizer.encode_source(line.text), tokenizer.symbols.end]
    owners = np.full(len(tokens), -1)

    def count(text: str) -> int:
        return len(tokenizer.source_prefix) + (len(tokenizer.encode_source(text)) if text.strip() else 0)

    for index, word in enumerate(line.words):
        start, stop = (count(line.text[:edge].rstrip()) for edge in word.span)
        owners[start : min(stop, len(tokens) - 1)] = index
    return tokens, owners


def _capitalised_within(word: regex.Match) -> bool:
    return word[0][0].isupper() and not word[0].isupper() and word.start() > 1


def _glossed(words: list[SourceWord]) -> tuple[str, list[SourceWord]]:
    """Each word's first glosses, with a comma between words. A word that the dictionary lacks is left out."""
    text, placed = "", []
    for word in words:
        untranslated = (word.text,) if word.text.isascii() else ()
        glosses = word.entry.translations if word.entry else untranslated
        short = [gloss for gloss in glosses if len(gloss.split()) <= _GLOSS_WORDS]
        gloss = " ".join(
            short[:_GLOSSES] or [part for gloss in glosses[:1] for part in gloss.split()[:_GLOSS_WORDS]]
        )
        if text and gloss:
            text += ", "
        placed.append(word._replace(span=(len(text), len(text) + len(gloss))))
        text += gloss
    return text, placed
