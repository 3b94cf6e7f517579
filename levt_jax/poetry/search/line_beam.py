"""Beam search for one line of verse: freely, or with its syllables, stress and terms."""

import collections
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from levt_jax.poetry.key_words.selection import KeyTerm
from levt_jax.poetry.search.objective import LineObjective
from levt_jax.poetry.search.prefixes import Pieces, Prediction, PrefixSearch
from levt_jax.poetry.sounds.pronunciation import Speech, Word
from levt_jax.text.tokenizer import Tokenizer

_RANK_PENALTY = 3.0
"""Added for each better hypothesis that lacks as many terms, so that the beam holds some of each count."""

_FORMS = 4
"""How many forms of each missing term a hypothesis is offered."""

_MISSING_TERM_SHARE = 0.6
"""The share of its price that an unfinished line pays for a term that it lacks."""


class LineHypothesis(NamedTuple):
    """A translation of a line, or the start of one.

    Attributes:
        costs: The model's cost of each piece, and of the end symbol once the line is finished.
        pending: The remaining pieces of a term that has been begun.
    """

    pieces: Pieces = ()
    costs: tuple[float, ...] = ()
    text: str = ""
    pending: Pieces = ()

    @property
    def cost(self) -> float:
        return sum(self.costs)


class BeamDrafts(NamedTuple):
    """A beam search's finished lines, best first, and every hypothesis that was ever on its beam."""

    finished: list[LineHypothesis]
    visited: list[LineHypothesis]


@dataclass(frozen=True)
class LineBeam:
    """Beam searches of this `width` for line number `line`, whose translation may have `limit` pieces."""

    line: int
    limit: int
    width: int
    tokenizer: Tokenizer
    speech: Speech

    def free(self, length_penalty: float) -> PrefixSearch[BeamDrafts]:
        """Plain beam search, without constraints. At least one line is finished."""

        def rank(one: LineHypothesis) -> float:
            return one.cost / len(one.costs) ** length_penalty

        beam, finished, visited = [LineHypothesis()], list[LineHypothesis](), []
        while beam:
            visited += beam
            predictions = yield [(self.line, parent.pieces) for parent in beam]
            steps = sorted(
                (parent.cost + float(prediction.costs[piece]), index, piece)
                for index, (parent, prediction) in enumerate(zip(beam, predictions, strict=True))
                for piece in self._next_pieces(parent, prediction, self.width)
            )
            children = [self._child(beam[at], predictions[at], piece) for _, at, piece in steps[: self.width]]
            finished += filter(_has_ended, children)
            best = min(map(rank, finished), default=math.inf)
            beam = [child for child in children if not _has_ended(child) and rank(child) < best]
        return BeamDrafts(sorted(finished, key=rank), visited)

    def constrained(self, objective: LineObjective) -> PrefixSearch[BeamDrafts]:
        """Beam search that keeps the syllable count and offers the missing terms. It may finish no line.

        Probabilities are not renormalised after masking: that would make padding a line free of charge.
        """
        missing = [(term, self._forms(term)) for term in objective.missing(objective.draft)]
        beam, finished, visited = [LineHypothesis()], list[tuple[float, LineHypothesis]](), []
        while beam:
            visited += beam
            predictions = yield [(self.line, parent.pieces) for parent in beam]
            banks = collections.defaultdict(list)
            for parent, prediction in zip(beam, predictions, strict=True):
                text, so_far = parent.text, self.speech.words(parent.text)
                may_start = not text or (text[-1] not in " '’-" and so_far and so_far[-1].known)
                offers = [forms for term, forms in missing if may_start and not term.kept_by(so_far)]
                for child in self._children(parent, prediction, offers):
                    whole = self._text(child.pieces + child.pending)
                    words = self.speech.words(whole)
                    if _has_ended(child):
                        finished.append((child.cost + objective.penalty(whole, words), child))
                    else:
                        unmet = [term.price for term, _ in missing if not term.kept_by(words)]
                        form = objective.metre_estimate(words) + _grammar_estimate(objective, whole, words)
                        score = child.cost + form + _MISSING_TERM_SHARE * sum(unmet)
                        banks[len(unmet)].append((score, child))
            best = min((score for score, _ in finished), default=math.inf)
            ranked = sorted(
                (score + _RANK_PENALTY * rank, child)
                for bank in banks.values()
                for rank, (score, child) in enumerate(sorted(bank))
                if score < best
            )
            beam = [child for _, child in ranked[: self.width]]
        return BeamDrafts([line for score, line in sorted(finished) if score < math.inf], visited)

    def _forms(self, term: KeyTerm) -> list[Pieces]:
        """Its translations, and their common inflections."""
        inflected = (form for lemma in sorted(term.lemmas) for form in self.speech.lexicon.inflections(lemma))
        return [tuple(self.tokenizer.encode_term(form)) for form in dict.fromkeys([*term.forms, *inflected])]

    def _children(
        self, parent: LineHypothesis, prediction: Prediction, terms: Sequence[Sequence[Pieces]]
    ) -> Iterator[LineHypothesis]:
        if parent.pending:
            yield self._child(parent, prediction, parent.pending[0], parent.pending[1:])
            return
        end = self.tokenizer.symbols.end
        if parent.pieces and prediction.costs[end] < prediction.costs[prediction.likeliest[0]]:
            yield self._child(parent, prediction, end)  # A model that is made to go on past its end rambles.
            return
        steps: list[Pieces] = [(piece,) for piece in self._next_pieces(parent, prediction, 3 * self.width)]
        for forms in terms:
            fitting = [form for form in forms if form and len(parent.pieces) + len(form) <= self.limit]
            steps += sorted(fitting, key=lambda form: float(prediction.costs[form[0]]) + len(form))[:_FORMS]
        for piece, *pending in dict.fromkeys(steps):
            yield self._child(parent, prediction, piece, tuple(pending))

    def _next_pieces(self, parent: LineHypothesis, prediction: Prediction, count: int) -> list[int]:
        pieces = prediction.likeliest[:count] if len(parent.pieces) < self.limit else []
        return [self.tokenizer.symbols.end, *pieces] if parent.pieces else pieces

    def _child(
        self, parent: LineHypothesis, prediction: Prediction, piece: int, pending: Pieces = ()
    ) -> LineHypothesis:
        pieces = parent.pieces if piece == self.tokenizer.symbols.end else (*parent.pieces, piece)
        costs = (*parent.costs, float(prediction.costs[piece]))
        return LineHypothesis(pieces, costs, self._text(pieces), pending)

    def _text(self, pieces: Pieces) -> str:
        return self.tokenizer.decode(pieces)[0]


def _grammar_estimate(objective: LineObjective, text: str, words: Sequence[Word]) -> float:
    """The last word may yet grow, so its fault counts half, and not at all if it is no word so far."""
    if not words or not text.endswith(words[-1].text):
        return objective.grammar_penalty(text, finished=False)
    settled = objective.grammar_penalty(text.removesuffix(words[-1].text), finished=False)
    return (settled + objective.grammar_penalty(text, finished=False)) / 2 if words[-1].known else settled


def _has_ended(hypothesis: LineHypothesis) -> bool:
    return len(hypothesis.costs) > len(hypothesis.pieces)
