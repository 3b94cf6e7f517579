"""From a poem to its audited translation: reading, weighting, key words, and passages for an engine."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from levt_jax.engines.protocol import engine_for
from levt_jax.errors import LevtError, LineError
from levt_jax.poetry.audit import audit
from levt_jax.poetry.key_words.dictionary import Dictionary
from levt_jax.poetry.key_words.features import features
from levt_jax.poetry.key_words.reading import Reader, Reading
from levt_jax.poetry.key_words.selection import Key, key_words
from levt_jax.poetry.key_words.weighting import Weighting, contexts
from levt_jax.poetry.search.briefs import Prices
from levt_jax.poetry.search.passages import MAX_SOURCE_PIECES, Line, Passage, source_tokens
from levt_jax.poetry.search.pinned_engine import PinnedEngine
from levt_jax.poetry.search.rhyme_book import RhymeBook
from levt_jax.poetry.search.verse_engine import VerseEngine, VerseSearch
from levt_jax.poetry.sounds.forms import Demand
from levt_jax.poetry.sounds.genres import FormOptions, VerseForm, form_for
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.poetry.verse import Verse
from levt_jax.requests import Translation
from levt_jax.storage.bundle import Bundle

MAX_LINES, MAX_LINE_CHARACTERS = 400, 400

_PASSAGE_LINES = 16
"""So many lines are searched together, or more if rhymes bind them. It bounds the memory."""

_TIE_BREAK = 0.001
"""Words that the weighting does not tell apart rank by the plain sum of their features."""

_FIRM_CLASH = 40.0
_NOTHING = "…"


@dataclasses.dataclass(frozen=True)
class Method:
    """What an ablation varies.

    Attributes:
        hidden: The columns of the features that are set to zero.
        thresholds: The semantic and the formal one, in place of every genre's own.
    """

    weighting: Weighting
    hidden: tuple[int, ...] = ()
    thresholds: tuple[float, float] | None = None
    prices: Prices = dataclasses.field(default_factory=Prices)


class Versifier:
    def __init__(
        self, bundle: Bundle, dictionary: Dictionary | None, translate: Callable[..., list[Translation]]
    ) -> None:
        manifest, self._tokenizer, capabilities = (
            bundle.manifest,
            bundle.tokenizer,
            engine_for(bundle).capabilities,
        )
        self._reader, self.speech = Reader(manifest.source, dictionary), speech(manifest.target)
        if self.speech.language == "zh":
            raise LevtError("Verse can be written in English, French and German. Chinese can only be read.")
        book = functools.cache(
            lambda: RhymeBook(self.speech.lexicon.common_words(), self.speech, self._tokenizer)
        )
        self._engine: VerseEngine | PinnedEngine
        self.counts_syllables = capabilities.left_to_right
        if capabilities.left_to_right:
            self._engine = VerseEngine(
                bundle, VerseSearch(self._tokenizer, manifest.search, self.speech, book)
            )
        elif capabilities.edits:
            self._engine = PinnedEngine(bundle, translate, self.speech, book)
        else:
            raise LevtError(
                f"Verse needs an autoregressive or a Levenshtein model, and {capabilities.description}."
            )

    def translate(
        self, sources: Sequence[str], request: FormOptions, method: Method, bias: np.ndarray
    ) -> Verse:
        """A line without words, such as a row of stars, is copied, and the form passes over it."""
        try:
            _check(sources)
            poem = [self._reader.read(source) for source in sources]
            form = form_for(
                [line.said for line in poem], self._reader.speech.language, self.speech.language, request
            )
            if method.thresholds:
                semantic, formal = method.thresholds
                form = dataclasses.replace(
                    form, genre=dataclasses.replace(form.genre, semantic=semantic, formal=formal)
                )
            priorities = self._priorities(poem, form, method)
            keys = key_words(poem, priorities, self.speech, form.genre.semantic)
            lines = {
                number: self._line(number, poem[number], priorities[number], keys) for number in form.counted
            }
        except LineError as error:
            return Verse(error=str(error))

        prices = (
            dataclasses.replace(method.prices, clash=_FIRM_CLASH) if "stress" in form.firm else method.prices
        )
        texts, reasons, forced = list(sources), {}, set[int]()
        for numbers in _passages(form):
            passage = Passage([lines[number] for number in numbers], form.within(numbers))
            written = self._engine.write(passage, prices, bias)
            for number, text in zip(numbers, written.texts, strict=True):
                texts[number] = " ".join(text.split()) or _NOTHING
            forced.update(numbers[line] for line in written.forced)
            for (kind, own), reason in written.reasons.items():
                reasons[Demand(kind, tuple(numbers[line] for line in own))] = reason
        verse = audit(sources, texts, form, keys, reasons, forced, self.speech)
        return dataclasses.replace(verse, warnings=(*_losses(poem, texts), *verse.warnings))

    def _priorities(self, poem: Sequence[Reading], form: VerseForm, method: Method) -> list[np.ndarray]:
        """A genre that demands no key words leaves the model as it is."""
        if not form.genre.semantic:
            return [np.ones(len(line.words)) for line in poem]
        rows = features(poem, self._reader.speech, self.speech)
        for line in rows:
            line[:, list(method.hidden)] = 0
        weighted = map(method.weighting.priorities, contexts(rows, form.genre.name))
        return [own + _TIE_BREAK * line.sum(axis=1) for own, line in zip(weighted, rows, strict=True)]

    def _line(self, number: int, reading: Reading, priorities: np.ndarray, keys: Sequence[Key]) -> Line:
        tokens, owners = source_tokens(reading, self._tokenizer)
        if len(tokens) > MAX_SOURCE_PIECES:
            raise LineError(
                f"line {number + 1} has {len(tokens)} pieces, and the limit is {MAX_SOURCE_PIECES}"
            )
        own = [key for key in keys if key.line == number]
        terms = list(dict.fromkeys(key.term for key in own if key.demanded))
        related = [key.term for key in own]
        return Line(reading.text, tokens, np.append(priorities, 1)[owners].tolist(), terms, related)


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


def _losses(poem: Sequence[Reading], texts: Sequence[str]) -> Iterator[str]:
    for number, (line, text) in enumerate(zip(poem, texts, strict=True), 1):
        if unread := [word.text for word in line.words if word.content and word.span[0] == word.span[1]]:
            yield f"line {number} is translated without {', '.join(unread)}, which the dictionary lacks"
        if line.words and text == _NOTHING:
            yield f"the model wrote nothing for line {number}"


def _passages(form: VerseForm) -> Iterator[list[int]]:
    """Runs of lines, cut only where no rhyme is under way."""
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
