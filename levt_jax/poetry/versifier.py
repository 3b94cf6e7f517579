"""The steps of translating one poem: read it, choose its form and key words, search, and audit."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from levt_jax.engines.protocol import engine_for
from levt_jax.errors import LevtError, LineError
from levt_jax.poetry.audit import audit
from levt_jax.poetry.grammar.checker import grammar_of
from levt_jax.poetry.key_words.dictionary import Dictionary
from levt_jax.poetry.key_words.features import features
from levt_jax.poetry.key_words.selection import RankedWord, key_words
from levt_jax.poetry.key_words.source_lines import SourceLine, SourceReader, source_tokens
from levt_jax.poetry.key_words.weighting import Weighting, contexts
from levt_jax.poetry.search.autoregressive import AutoregressiveVerse, VerseSearch
from levt_jax.poetry.search.levenshtein import LevenshteinVerse
from levt_jax.poetry.search.objective import Penalties
from levt_jax.poetry.search.passages import MAX_SOURCE_PIECES, Passage, PassageLine
from levt_jax.poetry.search.rhyme_dictionary import RhymeDictionary
from levt_jax.poetry.sounds.forms import Demand, FormOptions, VerseForm, form_for
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.poetry.verse import Verse
from levt_jax.requests import Translation
from levt_jax.storage.bundle import Bundle

MAX_LINES, MAX_LINE_CHARACTERS = 400, 400

_PASSAGE_LINES = 16
"""How many lines are searched together, to bound the memory. A passage is longer if rhymes bind it."""

_FIRM_CLASH = 40.0
_NOTHING = "…"


@dataclasses.dataclass(frozen=True)
class VerseSettings:
    """The settings of verse translation that no flag offers. The benchmarks vary them.

    Attributes:
        genre: Values in place of every genre's own, by their names in `Genre`.
    """

    weighting: Weighting
    genre: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    penalties: Penalties = dataclasses.field(default_factory=Penalties)


class Versifier:
    """Translates one poem at a time, with the verse search that suits the model's family."""

    def __init__(
        self, bundle: Bundle, dictionary: Dictionary | None, translate: Callable[..., list[Translation]]
    ) -> None:
        manifest, self._tokenizer = bundle.manifest, bundle.tokenizer
        capabilities = engine_for(bundle).capabilities
        self._reader, self.speech = SourceReader(manifest.source, dictionary), speech(manifest.target)
        if self.speech.language == "zh":
            raise LevtError("Verse can be written in English, French and German. Chinese can only be read.")
        rhymes = functools.cache(
            lambda: RhymeDictionary(self.speech.lexicon.common_words(), self.speech, self._tokenizer)
        )
        self._engine: AutoregressiveVerse | LevenshteinVerse
        self.counts_syllables = capabilities.left_to_right
        if capabilities.left_to_right:
            search = VerseSearch(self._tokenizer, manifest.search, self.speech, rhymes)
            self._engine = AutoregressiveVerse(bundle, search)
        elif capabilities.edits:
            self._engine = LevenshteinVerse(bundle, translate, self.speech, rhymes)
        else:
            raise LevtError(
                f"Verse needs an autoregressive or a Levenshtein model, and {capabilities.description}."
            )

    def translate(
        self, sources: Sequence[str], options: FormOptions, settings: VerseSettings, bias: np.ndarray
    ) -> Verse:
        """Translates a poem's lines, with `bias` added to the logits. A line without words is copied."""
        try:
            _check(sources)
            poem = [self._reader.read(source) for source in sources]
            source, target = self._reader.speech.language, self.speech.language
            form = form_for([line.pronounced for line in poem], source, target, options)
            form = dataclasses.replace(form, genre=dataclasses.replace(form.genre, **settings.genre))
            priorities = self._priorities(poem, form, settings)
            keys = key_words(poem, priorities, self.speech, form.genre)
            lines = {
                number: self._line(number, poem[number], settings.weighting.gains(priorities[number]), keys)
                for number in form.counted
            }
        except LineError as error:
            return Verse(error=str(error))

        penalties = settings.penalties
        if "stress" in form.firm:
            penalties = dataclasses.replace(penalties, clash=_FIRM_CLASH)
        texts, reasons, forced = list(sources), {}, set[int]()
        for numbers in _passages(form):
            passage = Passage([lines[number] for number in numbers], form.within(numbers))
            written = self._engine.write(passage, penalties, bias)
            for number, text in zip(numbers, written.texts, strict=True):
                texts[number] = " ".join(text.split()) or _NOTHING
            forced.update(numbers[line] for line in written.forced)
            for (kind, own), reason in written.reasons.items():
                reasons[Demand(kind, tuple(numbers[line] for line in own))] = reason
        verse = audit(sources, texts, form, keys, reasons, forced, self.speech)
        return dataclasses.replace(verse, warnings=(*_losses(poem, texts), *verse.warnings))

    def _priorities(
        self, poem: Sequence[SourceLine], form: VerseForm, settings: VerseSettings
    ) -> list[np.ndarray]:
        """A priority for each word of each line. All are 0 if the genre demands no key words."""
        if not form.genre.semantic:
            return [np.zeros(len(line.words)) for line in poem]
        rows = features(poem, self._reader.speech, self.speech)
        return list(map(settings.weighting.priorities, contexts(rows, form.genre.name)))

    def _line(
        self, number: int, line: SourceLine, gains: np.ndarray, keys: Sequence[RankedWord]
    ) -> PassageLine:
        tokens, owners = source_tokens(line, self._tokenizer)
        if len(tokens) > MAX_SOURCE_PIECES:
            raise LineError(
                f"line {number + 1} has {len(tokens)} pieces, and the limit is {MAX_SOURCE_PIECES}"
            )
        own = [key for key in keys if key.line == number]
        by_priority = sorted((key for key in own if key.demanded), key=lambda key: key.priority)
        terms = list({key.term.lemmas: key.term for key in by_priority}.values())
        related, grammar = [key.term for key in own], grammar_of(self.speech.language)
        return PassageLine(line.text, tokens, np.append(gains, 1)[owners].tolist(), terms, related, grammar)


def _check(sources: Sequence[str]) -> None:
    if len(sources) > MAX_LINES:
        raise LineError(
            f"it has {len(sources)} lines, and the limit is {MAX_LINES}; part it with blank lines"
        )
    for number, source in enumerate(sources, 1):
        if len(source) > MAX_LINE_CHARACTERS:
            raise LineError(
                f"line {number} has {len(source)} characters, and the limit is {MAX_LINE_CHARACTERS}"
            )
        if any("\ud800" <= character <= "\udfff" for character in source):
            raise LineError(f"line {number} holds a lone surrogate, which is not text")


def _losses(poem: Sequence[SourceLine], texts: Sequence[str]) -> Iterator[str]:
    for number, (line, text) in enumerate(zip(poem, texts, strict=True), 1):
        if unread := [word.text for word in line.words if word.content and word.span[0] == word.span[1]]:
            yield f"line {number} is translated without {', '.join(unread)}, which the dictionary lacks"
        if line.words and text == _NOTHING:
            yield f"the model wrote nothing for line {number}"


def _passages(form: VerseForm) -> Iterator[list[int]]:
    """The poem's line numbers in runs that are searched apart. No rhyme spans two runs."""
    passage: list[int] = []
    bound: list[int] = []
    for line in form.counted:
        bound.append(line)
        if not any(group[0] <= line < group[-1] for group in form.groups):
            if passage and len(passage) + len(bound) > _PASSAGE_LINES:
                yield passage
                passage = []
            passage, bound = passage + bound, []
    if passage:
        yield passage
