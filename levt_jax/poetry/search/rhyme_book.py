"""A rhyming dictionary in a model's own pieces, as arrays, so that all its words are priced at once."""

import collections
import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from levt_jax.poetry.search.prefixes import Pieces
from levt_jax.poetry.sounds.pronunciation import Speech, Word
from levt_jax.text.tokenizer import Tokenizer

_MAX_PIECES = 5
_RAREST = 5e-7
_GUESSED_SHARE = 0.5
"""Of a piece's cost by word frequency alone, what it is guessed to cost until the model has been asked."""


class Branch(NamedTuple):
    """The words that go on after the same pieces, each one's next piece, and that piece's guessed cost."""

    words: Int[np.ndarray, " words"]
    pieces: Int[np.ndarray, " words"]
    guesses: Float[np.ndarray, " words"]


class RhymeBook:
    """The content words that may end a line, sorted by rhyme class.

    Attributes:
        classes: The number of each class, by its sounds. Class `n` is the words `bounds[n]:bounds[n + 1]`.
        shapes: The distinct pairs of a stress and whether the word opens with a vowel. `shape` indexes them.
        guesses: For each word, the guessed cost of all its pieces.
    """

    def __init__(self, spellings: Iterable[str], speech: Speech, tokenizer: Tokenizer) -> None:
        words = [word for word in map(speech.word, dict.fromkeys(spellings)) if word.sound.rhyme]
        if speech.language == "fr":
            opening = [word for word in words if word.sound.opens]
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
        own_shapes = ((word.sound.stress, word.sound.opens) for word in self.words)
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
        self._branches: dict[Pieces, Branch] = {}
        self.guesses = self._guess([self._mass[pieces] / self._mass[()] for pieces in self.pieces])

    def with_lemmas(self, lemmas: Iterable[str]) -> list[int]:
        return [index for lemma in set(lemmas) for index in self._by_lemma.get(lemma, ())]

    def branch(self, prefix: Pieces) -> Branch:
        if prefix not in self._branches:
            words = self._by_prefix.get(prefix, [])
            pieces = [self.pieces[word][len(prefix)] for word in words]
            shares = [self._mass[*prefix, piece] / self._mass[prefix] for piece in pieces]
            self._branches[prefix] = Branch(np.array(words, int), np.array(pieces, int), self._guess(shares))
        return self._branches[prefix]

    @staticmethod
    def _guess(shares: list[float]) -> Float[np.ndarray, " words"]:
        return -_GUESSED_SHARE * np.log(np.array(shares, np.float32))


def _elided(article: str, word: Word) -> Word:
    return word._replace(text=article + word.text, sound=word.sound._replace(opens=False))
