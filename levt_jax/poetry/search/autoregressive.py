"""Verse from an autoregressive model: a free draft, a constrained one, and then the lines' endings."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from levt_jax.config import SearchConfig
from levt_jax.poetry.search.arrangements import PAUSE
from levt_jax.poetry.search.demands import choose_endings
from levt_jax.poetry.search.endings import Ending, EndingTable, estimated_costs
from levt_jax.poetry.search.line_beam import BeamDrafts, LineBeam, LineHypothesis
from levt_jax.poetry.search.objective import LineObjective, Penalties
from levt_jax.poetry.search.passages import MAX_SOURCE_PIECES, Passage, PassageResult, styled_like
from levt_jax.poetry.search.predictions import PrefixPredictor
from levt_jax.poetry.search.prefixes import Prediction, PrefixSearch, run, together
from levt_jax.poetry.search.rhyme_dictionary import LazyRhymes
from levt_jax.poetry.search.templates import LineTemplate, Templates
from levt_jax.poetry.sounds.forms import Metre
from levt_jax.poetry.sounds.pronunciation import Speech, stress_of
from levt_jax.storage.bundle import Bundle
from levt_jax.text.tokenizer import Tokenizer

_DRAFTS, _TEMPLATES = 3, 10
"""Templates come from each beam's best `_DRAFTS` lines, and up to `_TEMPLATES` from unfinished ones."""

_SHORTENED = 24
"""How many more templates come from leaving words out."""

_LONGEST_ENDING = 4
"""The most syllables that a template may leave for its last word."""

_STRAINED = 16.0
"""A line counts as forced if it costs so many more nats than its draft."""

_STOPPING = 0.3
_MARK = regex.compile(r"[.,;:!?]")

_UNFINISHED = regex.compile(r"(?:\P{L}|(?<![\p{L}'’])[^aàyI])$")
"""Any mark, or a lone letter that is no word, as the `l` of `l'amour`."""


class AutoregressiveVerse:
    """Translates passages by running a `VerseSearch` on an autoregressive model's predictions."""

    def __init__(self, bundle: Bundle, search: "VerseSearch") -> None:
        self._predictor, self._search = PrefixPredictor(bundle), search

    def write(self, passage: Passage, penalties: Penalties, bias: np.ndarray) -> PassageResult:
        """Translates a passage, with `bias` added to the model's logits."""
        lines = passage.lines
        self._predictor.read([line.tokens for line in lines], [line.gains for line in lines], bias)
        return run(self._search.write(passage, penalties), self._predictor)


class VerseSearch:
    """The left-to-right search for a passage. It yields the prefixes to predict, and so holds no model."""

    def __init__(
        self, tokenizer: Tokenizer, search: SearchConfig, speech: Speech, rhymes: LazyRhymes
    ) -> None:
        self._tokenizer, self._search, self._speech, self._rhymes = tokenizer, search, speech, rhymes

    def write(self, passage: Passage, penalties: Penalties) -> PrefixSearch[PassageResult]:
        """Drafts each line freely, then under its constraints, and then chooses the lines' last words."""
        lines, form = passage
        longest = 3 * (form.metre.syllables or 0)
        limits = (min(2 * MAX_SOURCE_PIECES, max(2 * len(line.tokens), longest)) for line in lines)
        beams = [
            LineBeam(number, limit, self._search.beam, self._tokenizer, self._speech)
            for number, limit in enumerate(limits)
        ]
        free = yield from together(beam.free(self._search.length_penalty) for beam in beams)
        drafts = [own.finished[0] for own in free]
        if not form.groups and form.metre == Metre() and not any(line.terms for line in lines):
            return PassageResult([draft.text for draft in drafts], {})

        def objective(line: int, counted: bool) -> LineObjective:
            metre = form.metre if counted else dataclasses.replace(form.metre, syllables=None)
            own = lines[line].objective(self._speech.words(drafts[line].text), metre, penalties)
            if not form.chosen:  # A key word that is forced in may cost the sense.
                own = dataclasses.replace(own, terms=[term for term in own.terms if term.kept_by(own.draft)])
            if own.grammar is None or form.chosen or form.firm:
                return own
            # The grammar may be wrong, so it changes no draft for which nobody asked any form.
            return dataclasses.replace(own, excused=len(own.grammar.faults(drafts[line].text)))

        def endings_of(line: int, counted: bool) -> PrefixSearch[EndingTable]:
            return self._endings(beams[line], free[line], objective(line, counted))

        loose = [objective(line, counted=False) for line in range(len(lines))]
        draft_scores = [
            draft.cost + own.penalty(draft.text, own.draft) for draft, own in zip(drafts, loose, strict=True)
        ]
        rhymes = self._rhymes()
        chosen = yield from choose_endings(form, draft_scores, endings_of, rhymes, penalties.tolerance)
        texts = [
            styled_like(draft.text, ending.text) for draft, ending in zip(drafts, chosen.endings, strict=True)
        ]
        strained = [
            line
            for line, (draft, ending) in enumerate(zip(drafts, chosen.endings, strict=True))
            if ending.text != draft.text and self._strain(ending, loose[line]) > draft.cost + _STRAINED
        ]
        return PassageResult(texts, chosen.reasons, sorted({*chosen.forced, *strained}))

    def _strain(self, ending: Ending, objective: LineObjective) -> float:
        """Its score without the price of lost terms, which are reported on their own."""
        return ending.score - sum(term.price for term in objective.missing(self._speech.words(ending.text)))

    def _endings(
        self, beam: LineBeam, free: BeamDrafts, objective: LineObjective
    ) -> PrefixSearch[EndingTable]:
        finished, visited = free.finished[:_DRAFTS], free.visited
        if objective.draft_falls_short:
            constrained = yield from beam.constrained(objective)
            finished, visited = constrained.finished[:_DRAFTS] + finished, visited + constrained.visited
        cut = self._templates(finished, free.finished[0], visited, objective)
        rhymes, predictions = self._rhymes(), (yield [(beam.line, one.before) for one in cut])
        templates = [one._replace(complete=self._stops(predictions[at])) for at, one in enumerate(cut)]
        costs = estimated_costs(rhymes, predictions)
        drafts = [(draft.text, draft.cost) for draft in finished]
        return EndingTable(beam.line, drafts, templates, costs, objective, rhymes, self._speech, exact=False)

    def _stops(self, prediction: Prediction) -> bool:
        """Whether the end or a punctuation mark is fairly likely to come next."""
        marks = [piece for piece in prediction.likeliest if _MARK.match(self._tokenizer.decode([piece])[0])]
        return bool(np.exp(-prediction.costs[[self._tokenizer.symbols.end, *marks]]).sum() > _STOPPING)

    def _templates(
        self,
        finished: Sequence[LineHypothesis],
        draft: LineHypothesis,
        visited: Sequence[LineHypothesis],
        objective: LineObjective,
    ) -> list[LineTemplate]:
        makers = {
            line: Templates(line, self._speech, self._tokenizer, objective.grammar)
            for line in (*finished, draft)
        }
        makers = {line: own for line, own in makers.items() if own.phrases.chunks}
        cut = [own.plain() for own in makers.values()]
        cut += [own.rearranged(order) for own in makers.values() for order in own.phrases.inversions()]
        cut += self._shortened(makers, objective)
        by_text = {one.line("_"): one for one in reversed(cut) if self._has_room(one.text, objective)}
        others = (
            sorted(self._from_unfinished(visited, makers[draft].plain(), objective))
            if draft in makers
            else []
        )
        return [*by_text.values(), *[one for _, one in others if one.line("_") not in by_text][:_TEMPLATES]]

    def _shortened(
        self, drafts: dict[LineHypothesis, Templates], objective: LineObjective
    ) -> list[LineTemplate]:
        """The best templates that leave words out of a draft to meet the count."""
        if (count := objective.metre.syllables) is None:
            return []
        scored: dict[str, tuple[float, Templates, list[int]]] = {}
        for draft, maker in drafts.items():
            phrases = maker.phrases
            # In so long a draft two omissions cannot be enough, and there would be very many.
            if len(phrases.chunks) > 3 * count or not (omissions := phrases.omissions()):
                continue
            orders = [list(range(len(phrases.chunks))), *phrases.inversions()]
            for omitted, order in itertools.product(omissions, orders):
                *start, last = [place for place in order if place not in omitted]
                words = [word for place in start if place != PAUSE for word in phrases.words[place]]
                if last != PAUSE and words and 0 < count - len(stress_of(words)) <= _LONGEST_ENDING:
                    text, whole = phrases.spelt([*start, last]), [*words, *phrases.words[last]]
                    misfit = objective.penalties.syllable_gap * (len(stress_of(whole)) != count)
                    lost = objective.length_penalty(whole) + objective.word_penalty(whole)
                    score = draft.cost + lost + misfit + objective.grammar_penalty(text)
                    scored.setdefault(text, (score, maker, [*start, last]))
        best = sorted(scored.values(), key=lambda entry: entry[0])[:_SHORTENED]
        return [maker.rearranged(arrangement) for _, maker, arrangement in best]

    def _from_unfinished(
        self, visited: Sequence[LineHypothesis], like: LineTemplate, objective: LineObjective
    ) -> Iterator[tuple[float, LineTemplate]]:
        """Scored templates from hypotheses that stop between two words, each closed as `like` is."""
        for hypothesis in {one.pieces: one for one in visited if not one.pending}.values():
            text, words = hypothesis.text, self._speech.words(hypothesis.text)
            between_words = not text or (words and words[-1].known and not _UNFINISHED.search(text))
            if between_words and self._has_room(text, objective):
                # The last word may yet keep the dearest term.
                prices = sorted(term.price for term in objective.missing(words))[:-1]
                lost = objective.length_penalty(words, to_come=1) + sum(prices)
                score = hypothesis.cost + lost + objective.grammar_penalty(text, finished=False)
                yield score, like._replace(text=text, before=hypothesis.pieces, cost=hypothesis.cost)

    def _has_room(self, text: str, objective: LineObjective) -> bool:
        count, words = objective.metre.syllables, self._speech.words(text)
        fits = count is None or 0 < count - len(stress_of(words)) <= _LONGEST_ENDING
        return fits and not objective.is_complete(words)
