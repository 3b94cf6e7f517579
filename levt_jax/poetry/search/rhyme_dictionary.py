"""A rhyming dictionary in a model's own pieces, as arrays, so that all its words are scored at once."""

import collections
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from levt_jax.poetry.grammar.checker import Grammar, TaggedWord
from levt_jax.poetry.search.prefixes import Pieces
from levt_jax.poetry.sounds.pronunciation import Speech, Word
from levt_jax.text.tokenizer import Tokenizer

_MAX_PIECES = 5
_RAREST = 5e-7
_GUESSED_SHARE = 0.5
"""Until the model has been asked, a piece costs this share of what word frequencies alone would give."""


class NextPieces(NamedTuple):
    """The dictionary's words that begin with the same pieces, each one's next piece, and its guessed cost."""

    words: Int[np.ndarray, " words"]
    pieces: Int[np.ndarray, " words"]
    guesses: Float[np.ndarray, " words"]


class RhymeDictionary:
    """The content words that may end a line, sorted by rhyme class.

    Attributes:
        classes: The number of each class, by its sounds. Class `n` is the words `bounds[n]:bounds[n + 1]`.
        shapes: The distinct pairs of a stress and whether the word opens with a vowel. `shape` indexes them.
        guesses: For each word, the guessed cost of all its pieces.
    """

    def __init__(self, spellings: Iterable[str], speech: Speech, tokenizer: Tokenizer) -> None:
        words = [word for word in map(speech.word, dict.fromkeys(spellings)) if word.sound.rhyme]
        if speech.language == "fr":
            opening = [word for word in words if word.sound.vowel_onset]
            words += [_elided(article, word) for word in opening for article in ("l'", "d'")]
        barred = tokenizer.traits().barred.tolist()
        spelt = ((word, tuple(tokenizer.encode_term(word.text))) for word in words)
        usable = [
            (word, pieces)
            for word, pieces in spelt
            if 0 < len(pieces) <= _MAX_PIECES and not any(barred[piece] for piece in pieces)
        ]
        usable.sort(key=lambda entry: entry[0].sound.rhyme)
        self.words: list[Word] = [word for word, _ in usable]
        self.pieces: list[Pieces] = [pieces for _, pieces in usable]

        sizes = collections.Counter(word.sound.rhyme for word in self.words)
        self.classes = {rhyme: number for number, rhyme in enumerate(sizes)}
        self.bounds = np.array([0, *itertools.accumulate(sizes.values())])
        shapes: dict[tuple[str, bool], int] = {}
        own_shapes = ((word.sound.stress, word.sound.vowel_onset) for word in self.words)
        self.shape = np.array([shapes.setdefault(shape, len(shapes)) for shape in own_shapes], int)
        self.shapes = list(shapes)

        self._by_lemma, self._by_prefix = collections.defaultdict(list), collections.defaultdict(list)
        frequencies = [max(_RAREST, speech.lexicon.frequency(word.bare)) for word in self.words]
        self._mass: dict[Pieces, float] = collections.defaultdict(float)
        for index, (word, pieces) in enumerate(usable):
            self._by_lemma[word.lemma].append(index)
            for length in range(len(pieces)):
                self._by_prefix[pieces[:length]].append(index)
                self._mass[pieces[: length + 1]] += frequencies[index]
        self._mass[()] = sum(frequencies)
        self._kinds: tuple[list[tuple[TaggedWord, ...]], np.ndarray] | None = None
        self._next_pieces: dict[Pieces, NextPieces] = {}
        self.guesses = self._guess([self._mass[pieces] / self._mass[()] for pieces in self.pieces])

    def class_of(self, word: Word | None) -> int | None:
        """The number of a word's rhyme class. None if the word is unknown or nothing here rhymes with it."""
        return self.classes.get(word.sound.rhyme) if word and word.known else None

    def with_lemmas(self, lemmas: Iterable[str]) -> list[int]:
        """The indices of the words that have one of these lemmas."""
        return [index for lemma in set(lemmas) for index in self._by_lemma.get(lemma, ())]

    def faults(self, start: str, draft_start: str, grammar: Grammar) -> Float[np.ndarray, " words"]:
        """For each word, its `Grammar.faults_by_ending`."""
        if self._kinds is None:
            kinds: dict[tuple[TaggedWord, ...], int] = {}
            numbers = [kinds.setdefault(grammar.tokens(word.text), len(kinds)) for word in self.words]
            self._kinds = list(kinds), np.array(numbers, int)
        endings, kind = self._kinds
        return np.array(grammar.faults_by_ending(start, endings, draft_start), np.float32)[kind]

    def next_pieces(self, prefix: Pieces) -> NextPieces:
        """The words that begin with `prefix` and go on after it, with the next piece of each."""
        if prefix not in self._next_pieces:
            words = self._by_prefix.get(prefix, [])
            pieces = [self.pieces[word][len(prefix)] for word in words]
            shares = [self._mass[*prefix, piece] / self._mass[prefix] for piece in pieces]
            arrays = np.array(words, int), np.array(pieces, int), self._guess(shares)
            self._next_pieces[prefix] = NextPieces(*arrays)
        return self._next_pieces[prefix]

    @staticmethod
    def _guess(shares: list[float]) -> Float[np.ndarray, " words"]:
        return -_GUESSED_SHARE * np.log(np.array(shares, np.float32))


LazyRhymes = Callable[[], RhymeDictionary]
"""Builds the dictionary on first use, which takes seconds, and then returns the same one."""


def _elided(article: str, word: Word) -> Word:
    return word._replace(text=article + word.text, sound=word.sound._replace(vowel_onset=False))
