"""Beam search for one line of verse: freely, or with its syllables, stress and terms."""

import collections
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from levt_jax.poetry.search.briefs import Brief
from levt_jax.poetry.search.prefixes import Pieces, Prediction, Search
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.text.tokenizer import Tokenizer

_CROWDING = 3.0
"""What a candidate loses for each better one that owes as many terms, as in `beam_allocation`."""

_DEBT = 0.6
"""The share of a lost term's price that an unfinished line is expected to pay for it."""


class PartialLine(NamedTuple):
    """A line, or the start of one.

    Attributes:
        costs: The model's for each piece, and for the end symbol once the line is finished.
        pending: The rest of a term that has been begun.
    """

    pieces: Pieces = ()
    costs: tuple[float, ...] = ()
    text: str = ""
    pending: Pieces = ()

    @property
    def cost(self) -> float:
        return sum(self.costs)


class Drafts(NamedTuple):
    """What a search leaves: the finished lines, best first, and every hypothesis that was on its beam."""

    finished: list[PartialLine]
    trail: list[PartialLine]


@dataclass(frozen=True)
class LineBeam:
    """The searches for line number `line`, whose translation may have `limit` pieces."""

    line: int
    limit: int
    width: int
    tokenizer: Tokenizer
    speech: Speech

    def free(self, length_penalty: float) -> Search[Drafts]:
        """Decides as `beam_search` does without terms. At least one line is finished."""

        def rank(one: PartialLine) -> float:
            return one.cost / len(one.costs) ** length_penalty

        beam, finished, trail = [PartialLine()], list[PartialLine](), []
        while beam:
            trail += beam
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
        return Drafts(sorted(finished, key=rank), trail)

    def constrained(self, brief: Brief) -> Search[Drafts]:
        """Masks what breaks the syllable count, and offers the terms that the draft lacks. None may finish.

        Probabilities are not renormalised over what is left: that would make padding a line free of charge.
        """
        owed = [
            (term, [tuple(self.tokenizer.encode_term(form)) for form in term.forms])
            for term in brief.missing(brief.draft)
        ]
        debt = _DEBT * brief.prices.lost_term
        beam, finished, trail = [PartialLine()], list[tuple[float, PartialLine]](), []
        while beam:
            trail += beam
            predictions = yield [(self.line, parent.pieces) for parent in beam]
            banks = collections.defaultdict(list)
            for parent, prediction in zip(beam, predictions, strict=True):
                said = self.speech.words(parent.text)
                may_start = not parent.text or (parent.text[-1] not in " '’-" and said and said[-1].known)
                offers = [forms for term, forms in owed if may_start and not term.kept_by(said)]
                for child in self._children(parent, prediction, offers):
                    words = self.speech.words(self._text(child.pieces + child.pending))
                    if _has_ended(child):
                        finished.append((child.cost + brief.price(words), child))
                    else:
                        unmet = sum(not term.kept_by(words) for term, _ in owed)
                        banks[unmet].append((child.cost + brief.outlook(words) + debt * unmet, child))
            best = min((price for price, _ in finished), default=math.inf)
            bids = sorted(
                (worth + _CROWDING * rank, child)
                for bank in banks.values()
                for rank, (worth, child) in enumerate(sorted(bank))
                if worth < best
            )
            beam = [child for _, child in bids[: self.width]]
        return Drafts([line for price, line in sorted(finished) if price < math.inf], trail)

    def _children(
        self, parent: PartialLine, prediction: Prediction, terms: Sequence[Sequence[Pieces]]
    ) -> Iterator[PartialLine]:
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
            steps += sorted(fitting, key=lambda form: float(prediction.costs[form[0]]) + len(form))[:2]
        for piece, *pending in dict.fromkeys(steps):
            yield self._child(parent, prediction, piece, tuple(pending))

    def _next_pieces(self, parent: PartialLine, prediction: Prediction, count: int) -> list[int]:
        end, room = self.tokenizer.symbols.end, len(parent.pieces) < self.limit
        return [*[end] * bool(parent.pieces), *prediction.likeliest[: count * room]]

    def _child(
        self, parent: PartialLine, prediction: Prediction, piece: int, pending: Pieces = ()
    ) -> PartialLine:
        pieces = parent.pieces if piece == self.tokenizer.symbols.end else (*parent.pieces, piece)
        return PartialLine(
            pieces, (*parent.costs, float(prediction.costs[piece])), self._text(pieces), pending
        )

    def _text(self, pieces: Pieces) -> str:
        return self.tokenizer.decode(pieces)[0]


def _has_ended(hypothesis: PartialLine) -> bool:
    return len(hypothesis.costs) > len(hypothesis.pieces)
