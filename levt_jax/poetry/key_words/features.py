"""What is known of each source word before it is translated: the paper's five features, and some facts."""

import difflib
import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from jaxtyping import Float

from levt_jax.poetry.key_words.selection import term_for
from levt_jax.poetry.key_words.source_lines import SourceLine, SourceWord
from levt_jax.poetry.sounds.lexicon import extra
from levt_jax.poetry.sounds.pronunciation import Speech, is_slant_rhyme, is_strict_rhyme, stress_of

FEATURES = ("allusion", "imagery", "rhyme", "emotion", "syllables")
FACTS = ("frequency", "length", "senses", "first frequency", "highest frequency", "likeness", "repeats")
"""The fourth to the sixth are of its translations: how common they are, and how like it in spelling."""

FOLDER = Path(__file__).parents[2] / "pretrained" / "poetry"

_RAREST = 1e-6
_STRONGEST_VALENCE = 4.0


class ClassicalTable(NamedTuple):
    """The frequency and the co-occurrence vector of the commonest lemmas in a corpus of classical verse.

    Attributes:
        rows: Each lemma's index in the arrays.
        vectors: Of unit length. Lemmas that tend to share a line have a large product.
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
def classical_table(language: str) -> ClassicalTable:
    """The table that ships for a language, or an empty one if none does."""
    if not (path := FOLDER / f"classics-{language}.safetensors").is_file():
        return ClassicalTable({}, np.zeros(0), np.zeros((0, 1)))
    arrays = safetensors.numpy.load_file(path)
    rows = {lemma: row for row, lemma in enumerate(arrays["lemmas"].tobytes().decode().split("\n"))}
    return ClassicalTable(rows, arrays["frequencies"], arrays["vectors"] / 127)


def features(
    poem: Sequence[SourceLine], source: Speech, target: Speech
) -> list[Float[np.ndarray, "words columns"]]:
    """For each line, each word's `FEATURES` and `FACTS`, from 0 to 1. A function word has 0 for all."""
    columns = len(FEATURES) + len(FACTS)

    def row(word: SourceWord, line: SourceLine) -> list[float]:
        if not word.content:
            return [0.0] * columns
        return [
            _allusion(word, source),
            _imagery(word, line, classical_table(source.language)),
            _rhyme(word, poem),
            _emotion(word, source, target),
            _syllables(word, target),
            *_facts(word, poem, source, target),
        ]

    return [np.reshape([row(word, line) for word in line.words], (-1, columns)) for line in poem]


def _allusion(word: SourceWord, source: Speech) -> float:
    """1 for an idiom or a name. Otherwise the chance that the word is from classical, not modern, text."""
    table = classical_table(source.language)
    if word.allusive:
        return 1.0
    if word.lemma not in table.rows:
        return 0.0
    classical = float(table.frequencies[table.rows[word.lemma]])
    return classical / (classical + max(_RAREST, source.lexicon.frequency(word.lemma)))


def _imagery(word: SourceWord, line: SourceLine, table: ClassicalTable) -> float:
    """How unlike the word's usual company the rest of its line is."""
    others = [table.rows[one.lemma] for one in line.words if one is not word and one.lemma in table.rows]
    if word.lemma not in table.rows or not others:
        return float(bool(table.rows)) / 2
    return float(np.clip(1 - (table.vectors[others] @ table.vectors[table.rows[word.lemma]]).mean(), 0, 1))


def _rhyme(word: SourceWord, poem: Sequence[SourceLine]) -> float:
    """1 if it rhymes strictly with the end of a line of its poem, and a half if on the slant."""
    pairs = [(word.pronounced[-1], line.pronounced[-1]) for line in poem if line.pronounced]
    return max(((is_strict_rhyme(*pair) + is_slant_rhyme(*pair)) / 2 for pair in pairs), default=0.0)


def _emotion(word: SourceWord, source: Speech, target: Speech) -> float:
    """The strength of its valence in VADER, an English lexicon, or else that of its English translations."""
    if source.language == "en":
        english = [word.pronounced[0].bare, word.lemma]
    else:
        english = list(word.entry.translations[:3]) if word.entry and target.language == "en" else []
    return max((abs(_valences().get(one, 0.0)) for one in english), default=0.0) / _STRONGEST_VALENCE


def _syllables(word: SourceWord, target: Speech) -> float:
    """1 if one of its first translations has as many syllables, and less the more the nearest differs."""
    translations = word.entry.translations[:3] if word.entry else ()
    gaps = (abs(len(stress_of(target.words(one))) - len(stress_of(word.pronounced))) for one in translations)
    return 1 / (1 + min(gaps, default=math.inf))


def _facts(word: SourceWord, poem: Sequence[SourceLine], source: Speech, target: Speech) -> list[float]:
    def commonness(text: str, speech: Speech) -> float:
        return math.log10(max(_RAREST, speech.lexicon.frequency(text)) / _RAREST) / 4

    forms = term.forms if (term := term_for(word, target)) else ("",)
    frequencies = [commonness(form, target) for form in forms]
    return [
        commonness(word.lemma, source),
        min(1, len(stress_of(word.pronounced)) / 4),
        1 - 1 / len(forms),
        frequencies[0],
        max(frequencies),
        max(difflib.SequenceMatcher(None, word.lemma, form.lower()).ratio() for form in forms),
        1 - 1 / sum(other.lemma == word.lemma for line in poem for other in line.words),
    ]


@functools.cache
def _valences() -> dict[str, float]:
    return extra("vaderSentiment.vaderSentiment").SentimentIntensityAnalyzer().lexicon
