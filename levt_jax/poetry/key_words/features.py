"""The five features of a source word, each from 0 to 1. A function word has 0 for all."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from jaxtyping import Float

from levt_jax.poetry.key_words.reading import Reading, SourceWord
from levt_jax.poetry.sounds.lexicon import extra
from levt_jax.poetry.sounds.pronunciation import Speech, is_slant_rhyme, is_strict_rhyme, stress_of

FEATURES = ("allusion", "imagery", "rhyme", "emotion", "syllables")
FOLDER = Path(__file__).parents[2] / "pretrained" / "poetry"

_RAREST = 1e-6
_STRONGEST_VALENCE = 4.0


class Classics(NamedTuple):
    """What a corpus of classical verse says about its commonest lemmas.

    Attributes:
        frequencies: Each one's share of the corpus.
        vectors: Of unit length. Words that tend to share a line have a large product.
    """

    rows: dict[str, int]
    frequencies: Float[np.ndarray, " lemmas"]
    vectors: Float[np.ndarray, "lemmas depth"]

    def to_bytes(self) -> bytes:
        lemmas = np.frombuffer("\n".join(self.rows).encode(), np.uint8)
        vectors = np.ascontiguousarray(np.round(127 * self.vectors), np.int8)
        frequencies = self.frequencies.astype(np.float32)
        return safetensors.numpy.save({"lemmas": lemmas, "frequencies": frequencies, "vectors": vectors})


@functools.cache
def classics(language: str) -> Classics:
    """Empty for a language whose table does not ship."""
    if not (path := FOLDER / f"classics-{language}.safetensors").is_file():
        return Classics({}, np.zeros(0), np.zeros((0, 1)))
    arrays = safetensors.numpy.load_file(path)
    rows = {lemma: row for row, lemma in enumerate(arrays["lemmas"].tobytes().decode().split("\n"))}
    return Classics(rows, arrays["frequencies"], arrays["vectors"] / 127)


def features(poem: Sequence[Reading], source: Speech, target: Speech) -> list[Float[np.ndarray, "words 5"]]:
    """For each line, a row for each word and a column for each of `FEATURES`."""

    def row(word: SourceWord, line: Reading) -> list[float]:
        if not word.content:
            return [0.0] * len(FEATURES)
        return [
            _allusion(word, source),
            _imagery(word, line, classics(source.language)),
            _rhyme(word, poem),
            _emotion(word, source, target),
            _syllables(word, target),
        ]

    return [np.reshape([row(word, line) for word in line.words], (-1, len(FEATURES))) for line in poem]


def _allusion(word: SourceWord, source: Speech) -> float:
    """1 for an idiom or a name. Otherwise the chance that the word is from classical, not modern, text."""
    table = classics(source.language)
    if word.allusive:
        return 1.0
    if word.lemma not in table.rows:
        return 0.0
    classical = float(table.frequencies[table.rows[word.lemma]])
    return classical / (classical + max(_RAREST, source.lexicon.frequency(word.lemma)))


def _imagery(word: SourceWord, line: Reading, table: Classics) -> float:
    """How unlike the word's usual company the rest of its line is."""
    others = [table.rows[one.lemma] for one in line.words if one is not word and one.lemma in table.rows]
    if word.lemma not in table.rows or not others:
        return float(bool(table.rows)) / 2
    return float(np.clip(1 - (table.vectors[others] @ table.vectors[table.rows[word.lemma]]).mean(), 0, 1))


def _rhyme(word: SourceWord, poem: Sequence[Reading]) -> float:
    """1 if it rhymes strictly with the end of a line of its poem, and a half if on the slant."""
    pairs = [(word.said[-1], line.said[-1]) for line in poem if line.said]
    return max(((is_strict_rhyme(*pair) + is_slant_rhyme(*pair)) / 2 for pair in pairs), default=0.0)


def _emotion(word: SourceWord, source: Speech, target: Speech) -> float:
    """The strength of its valence in VADER, an English lexicon, or else that of its English translations."""
    if source.language == "en":
        english = [word.said[0].bare, word.lemma]
    else:
        english = list(word.entry.translations[:3]) if word.entry and target.language == "en" else []
    return max((abs(_valences().get(one, 0.0)) for one in english), default=0.0) / _STRONGEST_VALENCE


def _syllables(word: SourceWord, target: Speech) -> float:
    """1 if one of its first translations has as many syllables, and less the more the nearest differs."""
    translations = word.entry.translations[:3] if word.entry else ()
    gaps = (abs(len(stress_of(target.words(one))) - len(stress_of(word.said))) for one in translations)
    return 1 / (1 + min(gaps, default=math.inf))


@functools.cache
def _valences() -> dict[str, float]:
    return extra("vaderSentiment.vaderSentiment").SentimentIntensityAnalyzer().lexicon
