"""Verse from an autoregressive model: a free draft, a constrained one, and then the lines' endings."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import regex

from levt_jax.config import SearchConfig
from levt_jax.poetry.search.briefs import Brief, Prices
from levt_jax.poetry.search.endings import Endings, estimated_costs
from levt_jax.poetry.search.line_beam import Drafts, LineBeam, PartialLine
from levt_jax.poetry.search.passages import MAX_SOURCE_PIECES, Passage, WrittenVerse, cased_like
from levt_jax.poetry.search.predictions import Predictions
from levt_jax.poetry.search.prefixes import Prediction, Search, run, together
from levt_jax.poetry.search.rhyme_book import RhymeBook
from levt_jax.poetry.search.stanza import compose
from levt_jax.poetry.search.stems import Stem, stems_of
from levt_jax.poetry.sounds.forms import Metre
from levt_jax.poetry.sounds.pronunciation import Speech, stress_of
from levt_jax.storage.bundle import Bundle
from levt_jax.text.tokenizer import Tokenizer

_DRAFTS, _STEMS = 3, 10
"""A line's stems come from so many of its finished drafts, and so many more from the beam's trail."""

_LONGEST_ENDING = 4
"""In syllables."""

_STOPPING = 0.3
_MARK = regex.compile(r"[.,;:!?]")

_UNFINISHED = regex.compile(r"(?:[^\p{L},]|(?<![\p{L}'’])[^aàyI,],?)$")
"""Any mark but a comma, or a lone letter that is no word, as the `l` of `l'amour`."""


class VerseEngine:
    def __init__(self, bundle: Bundle, search: "VerseSearch") -> None:
        self._predictions, self._search = Predictions(bundle), search

    def write(self, passage: Passage, prices: Prices, bias: np.ndarray) -> WrittenVerse:
        lines = passage.lines
        self._predictions.read([line.tokens for line in lines], [line.priorities for line in lines], bias)
        return run(self._search.write(passage, prices), self._predictions)


class VerseSearch:
    """The whole search for a passage, apart from any model. The rhyme book is made on first use."""

    def __init__(
        self, tokenizer: Tokenizer, search: SearchConfig, speech: Speech, book: Callable[[], RhymeBook]
    ) -> None:
        self._tokenizer, self._search, self._speech, self._book = tokenizer, search, speech, book

    def write(self, passage: Passage, prices: Prices) -> Search[WrittenVerse]:
        lines, form = passage
        longest = 3 * (form.metre.syllables or 0)
        beams = [
            LineBeam(
                number,
                min(2 * MAX_SOURCE_PIECES, max(2 * len(line.tokens), longest)),
                self._search.beam,
                self._tokenizer,
                self._speech,
            )
            for number, line in enumerate(lines)
        ]
        free = yield from together(beam.free(self._search.length_penalty) for beam in beams)
        drafts = [own.finished[0] for own in free]
        if not form.groups and form.metre == Metre() and not any(line.terms for line in lines):
            return WrittenVerse([draft.text for draft in drafts], {})

        def brief(line: int, counted: bool) -> Brief:
            metre = form.metre if counted else dataclasses.replace(form.metre, syllables=None)
            return lines[line].brief(self._speech.words(drafts[line].text), metre, prices)

        def endings_of(line: int, counted: bool) -> Search[Endings]:
            return self._endings(beams[line], free[line], brief(line, counted))

        loose = [brief(line, counted=False) for line in range(len(lines))]
        draft_prices = [draft.cost + own.price(own.draft) for draft, own in zip(drafts, loose, strict=True)]
        stanza = yield from compose(form, draft_prices, endings_of, self._book(), prices.bearable)
        texts = [
            cased_like(draft.text, ending.text) for draft, ending in zip(drafts, stanza.endings, strict=True)
        ]
        return WrittenVerse(texts, stanza.reasons, stanza.forced)

    def _endings(self, beam: LineBeam, free: Drafts, brief: Brief) -> Search[Endings]:
        constrained = (yield from beam.constrained(brief)) if brief.demands_more else Drafts([], [])
        finished = [*constrained.finished[:_DRAFTS], *free.finished[:_DRAFTS]]
        stems = self._stems(finished, free.finished[0], [*free.trail, *constrained.trail], brief)
        book, predictions = self._book(), (yield [(beam.line, stem.before) for stem in stems])
        stems = [one._replace(whole=self._stops(own)) for one, own in zip(stems, predictions, strict=True)]
        costs = estimated_costs(book, predictions)
        drafts = [(draft.text, draft.cost) for draft in finished]
        return Endings(beam.line, drafts, stems, costs, brief, book, self._speech, exact=False)

    def _stops(self, prediction: Prediction) -> bool:
        """Whether the end or a punctuation mark is fairly likely to come next."""
        marks = [piece for piece in prediction.likeliest if _MARK.match(self._tokenizer.decode([piece])[0])]
        return bool(np.exp(-prediction.costs[[self._tokenizer.symbols.end, *marks]]).sum() > _STOPPING)

    def _stems(
        self, finished: Sequence[PartialLine], draft: PartialLine, trail: Sequence[PartialLine], brief: Brief
    ) -> list[Stem]:
        cut = [stem for line in finished for stem in stems_of(line, self._speech, self._tokenizer)]
        stems = {stem.line("_"): stem for stem in reversed(cut) if self._has_room(stem.text, brief)}
        like = next(stems_of(draft, self._speech, self._tokenizer), None)
        others = sorted(self._on_the_way(trail, like, brief)) if like else []
        return [*stems.values(), *[stem for _, stem in others if stem.line("_") not in stems][:_STEMS]]

    def _on_the_way(
        self, trail: Sequence[PartialLine], like: Stem, brief: Brief
    ) -> Iterator[tuple[float, Stem]]:
        """Hypotheses that stand between two words, as stems that close `like` another, and their worth."""
        for hypothesis in {one.pieces: one for one in trail if not one.pending}.values():
            text, words = hypothesis.text, self._speech.words(hypothesis.text)
            between_words = not text or (words and words[-1].known and not _UNFINISHED.search(text))
            if between_words and self._has_room(text, brief):
                lost_terms = brief.prices.lost_term * max(0, len(brief.missing(words)) - 1)
                worth = hypothesis.cost + brief.of_length(words, to_come=1) + lost_terms
                yield worth, like._replace(text=text, before=hypothesis.pieces, cost=hypothesis.cost)

    def _has_room(self, text: str, brief: Brief) -> bool:
        count, words = brief.metre.syllables, self._speech.words(text)
        fits = count is None or 0 < count - len(stress_of(words)) <= _LONGEST_ENDING
        return fits and not brief.is_complete(words)
