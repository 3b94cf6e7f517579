"""Choosing last words. A rhyme class is chosen for all its lines together (Ghazvininejad et al. 2018).

Each line has a table with a score for every word of the rhyme dictionary in each of its templates. Most are
estimates. The model rescores only those on which the choice of a class depends, until that is settled.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from levt_jax.poetry.search.objective import LineObjective
from levt_jax.poetry.search.prefixes import Pieces, Prediction, PrefixSearch, together
from levt_jax.poetry.search.rhyme_dictionary import RhymeDictionary
from levt_jax.poetry.search.templates import LineTemplate
from levt_jax.poetry.sounds.pronunciation import Sound, Speech, Word, stress_of

_ROUNDS, _CANDIDATES = 20, 4
"""The limit on rounds of rescoring, and the number of rhyme classes that each round rescores."""

_AFTER_WORD_MARGIN = 1.5
"""Until it is rescored, what follows a new last word is taken to cost this much more than in the draft."""

_REARRANGED_MARGIN = 12.0
"""Until it is rescored, a rearranged line is taken to cost this much more than its draft."""

_FORCED = 6.0
"""A last word that is unrelated to its line is forced if it costs more nats: a chance of one in 400."""


class Ending(NamedTuple):
    """A candidate for a whole line, with its last word and its score. Lower is better.

    Attributes:
        cell: Its template and word in the line's `EndingTable`. None for an unchanged draft.
        exact: The score is no estimate.
        forced: Its last word comes after the model would have stopped, or is unlikely and unrelated.
    """

    score: float
    text: str
    last: Word | None
    cell: tuple[int, int] | None = None
    exact: bool = True
    forced: bool = False


class EndingTable:
    """The scores of one line's candidates: its drafts, and each template with each rhyme word.

    Args:
        word_costs: The model's cost of each word in each template. Unless they are `exact`, they are guesses
            beyond each word's first piece, and leave out what follows the word.
    """

    def __init__(
        self,
        line: int,
        drafts: Sequence[tuple[str, float]],
        templates: Sequence[LineTemplate],
        word_costs: Float[np.ndarray, "templates words"],
        objective: LineObjective,
        rhymes: RhymeDictionary,
        speech: Speech,
        *,
        exact: bool,
    ) -> None:
        self.templates, self._line, self._rhymes = templates, line, rhymes
        spoken = [(text, cost, speech.words(text)) for text, cost in drafts]
        self._drafts = [
            Ending(cost + objective.penalty(text, words), text, words[-1] if words else None)
            for text, cost, words in spoken
        ]
        self._penalties, self._costs = objective.penalties, word_costs.astype(np.float32)
        self._related, self._scores = np.zeros(word_costs.shape, bool), np.zeros_like(self._costs)
        self._assumed_excess = np.zeros(len(templates), np.float32)
        drafted = {word.lemma for *_, words in spoken for word in words}
        for row, template in enumerate(templates):
            words = speech.words(template.text)
            unused = [term.lemmas for term in objective.related if not term.kept_by(words)]
            self._related[row, rhymes.with_lemmas(drafted.union(*unused))] = True
            penalties = _template_penalties(template, words, objective, rhymes)
            self._scores[row] = self._weighted(row, self._costs[row]) + penalties
            if not exact:
                self._assumed_excess[row] = _REARRANGED_MARGIN if template.rearranged else 0
                rereading = self._penalties.rereading_weight * self._assumed_excess[row]
                self._scores[row] += _expected(template) + rereading
        self._exact = np.full(self._scores.shape, exact)
        self._opened: set[tuple[Pieces, Pieces]] = set()

    def by_class(self, *, exact: bool) -> Float[np.ndarray, " classes"]:
        """The lowest score in each rhyme class. If `exact`, estimates are left out."""
        words = self._table(slice(None), exact).min(axis=0, initial=np.inf)
        scores = np.minimum.reduceat(words, self._rhymes.bounds[:-1])
        for draft in self._drafts:
            if (number := self._rhymes.class_of(draft.last)) is not None:
                scores[number] = min(scores[number], draft.score)
        return scores

    def cheapest(self, number: int | None, taken: Collection[str] = (), *, exact: bool) -> Ending | None:
        """The best ending in rhyme class `number`, or in any, whose last lemma is not `taken`."""
        drafts = [
            draft for draft in self._drafts if number is None or self._rhymes.class_of(draft.last) == number
        ]
        offers = [draft for draft in drafts if not (draft.last and draft.last.lemma in taken)]
        bounds = self._rhymes.bounds
        start, stop = (0, bounds[-1]) if number is None else bounds[number : number + 2]
        table = self._table(slice(start, stop), exact).copy()
        table[:, [word - start for word in self._rhymes.with_lemmas(taken) if start <= word < stop]] = np.inf
        if table.size:
            row, column = map(int, np.unravel_index(table.argmin(), table.shape))
            cell, word = (row, int(start + column)), self._rhymes.words[start + column]
            text = self.templates[row].line(word.text)
            unlikely = not self._related[cell] and self._costs[cell] > _FORCED
            forced = self.templates[row].complete or unlikely
            score = float(table[row, column])
            offers.append(Ending(score, text, word, cell, bool(self._exact[cell]), bool(forced)))
        return min((one for one in offers if one.score < math.inf), key=lambda one: one.score, default=None)

    def rescore(self, ending: Ending) -> PrefixSearch[None]:
        """Asks the model for an ending's exact score. A rearranged line is also read as a whole."""
        if ending.cell is None or ending.exact:
            return
        row, column = ending.cell
        template, word = self.templates[row], self._rhymes.pieces[column]
        pieces = word + template.after
        whole = (*template.rearranged[0], *word, *template.rearranged[1]) if template.rearranged else ()
        prefixes = [template.before + pieces[:count] for count in range(1, len(pieces))]
        answers = yield [
            (self._line, prefix) for prefix in (*prefixes, *(whole[:at] for at in range(len(whole))))
        ]
        predictions, rereading = answers[: len(prefixes)], answers[len(prefixes) :]
        for count, prediction in enumerate(predictions[: len(word)], 1):
            self._open(template.before, word[:count], prediction)
        after = _cost(template.after, predictions[len(word) - 1 :])
        self._scores[row, column] += after - _expected(template)
        if whole:
            excess = max(0, _cost(whole, rereading) - template.cost - self._costs[row, column] - after)
            correction = self._penalties.rereading_weight * (excess - self._assumed_excess[row])
            if self._exact[row].any():
                self._scores[row, column] += correction
            else:  # The first line that is read in a template tells how its others will fare.
                self._scores[row] += correction
                self._assumed_excess[row] = excess
        self._exact[row, column] = True

    def _open(self, before: Pieces, start: Pieces, prediction: Prediction) -> None:
        """Corrects the words that begin with `start`, in every template whose gap follows `before`."""
        if (before, start) not in self._opened:
            self._opened.add((before, start))
            change = _correction(self._rhymes, start, prediction)
            for row, template in enumerate(self.templates):
                if template.before == before:
                    self._costs[row] += change
                    self._scores[row] += self._weighted(row, change)

    def _weighted(self, row: int, costs: Float[np.ndarray, " words"]) -> Float[np.ndarray, " words"]:
        penalties = self._penalties
        return costs * np.where(self._related[row], penalties.related_weight, penalties.unrelated_weight)

    def _table(self, words: slice, exact: bool) -> Float[np.ndarray, "templates words"]:
        scores = self._scores[:, words]
        return np.where(self._exact[:, words], scores, np.inf) if exact else scores


def estimated_costs(
    rhymes: RhymeDictionary, predictions: Sequence[Prediction]
) -> Float[np.ndarray, "templates words"]:
    """Each rhyme word's cost in each template: the model's for its first piece, and guesses for the rest."""
    rows = [rhymes.guesses + _correction(rhymes, (), prediction) for prediction in predictions]
    return np.reshape(rows, (len(predictions), len(rhymes.words)))


def unrhymed(line: EndingTable) -> PrefixSearch[Ending | None]:
    """The best ending for a line that need not rhyme. None if the metre allows none."""
    for _ in range(_ROUNDS):
        if (best := line.cheapest(None, exact=False)) is None or best.exact:
            return best
        yield from line.rescore(best)
    return line.cheapest(None, exact=True)


def rhymed(lines: Sequence[EndingTable], avoid: Collection[int] = ()) -> PrefixSearch[list[Ending] | None]:
    """The best endings for these lines in one rhyme class, on different words. None if no class has them."""

    def candidates(exact: bool) -> list[list[Ending]]:
        totals = np.sum([line.by_class(exact=exact) for line in lines], axis=0)
        totals[list(avoid)] = np.inf
        found: list[list[Ending]] = []
        # A total is a lower bound, since it lets two lines have the same word.
        for number in np.argsort(totals).tolist():
            if totals[number] >= (_total(found[_CANDIDATES - 1]) if len(found) >= _CANDIDATES else np.inf):
                break
            found = sorted([*found, *sorted(_distinct(lines, number, exact), key=_total)[:1]], key=_total)
        return found[:_CANDIDATES]

    for _ in range(_ROUNDS):
        best = candidates(exact=False)
        if not best or all(ending.exact for ending in best[0]):
            return best[0] if best else None
        yield from together(
            line.rescore(ending) for endings in best for line, ending in zip(lines, endings, strict=True)
        )
    return next(iter(candidates(exact=True)), None)


def _distinct(lines: Sequence[EndingTable], number: int, exact: bool) -> Iterator[list[Ending]]:
    """Endings in this class on different words, once for each of a few lines that may choose first."""
    for first in range(min(len(lines), _CANDIDATES)):
        chosen: dict[int, Ending] = {}
        for index in (*range(first, len(lines)), *range(first)):
            taken = [ending.last for ending in chosen.values() if ending.last]
            ending = lines[index].cheapest(number, [word.lemma for word in taken], exact=exact)
            if ending and ending.last and ending.last.bare not in [word.bare for word in taken]:
                chosen[index] = ending
        if len(chosen) == len(lines):
            yield [chosen[index] for index in range(len(lines))]


def _template_penalties(
    template: LineTemplate, words: Sequence[Word], objective: LineObjective, rhymes: RhymeDictionary
) -> Float[np.ndarray, " words"]:
    """A template's own cost plus the line's penalties, for each rhyme word. A repeated word is barred."""
    sample = rhymes.words[0]
    before = {}
    for onset in (False, True):  # A word that opens with a vowel silences a mute e before it.
        before[onset] = stress_of([*words, sample._replace(sound=Sound("", (), onset))])
    stresses = (before[onset] + stress for stress, onset in rhymes.shapes)
    scores = np.array([objective.metre_penalty(stress) for stress in stresses], np.float32)
    rearranging = objective.penalties.rearranging if template.rearranged else 0
    appended = objective.penalties.appended_word if template.complete else 0
    scores += template.cost + rearranging + objective.length_penalty(words, to_come=1)
    scores = scores[rhymes.shape] + objective.word_penalty(words) + appended
    for term in objective.missing(words):
        scores[rhymes.with_lemmas(term.lemmas)] -= term.price
    if objective.grammar:
        faults = rhymes.faults(template.text, template.draft_start, objective.grammar)
        scores += objective.penalties.fault * np.maximum(0, faults - objective.excused)
    scores[rhymes.with_lemmas(word.lemma for word in words)] = np.inf
    return scores


def _correction(rhymes: RhymeDictionary, prefix: Pieces, prediction: Prediction) -> np.ndarray:
    """The change in each word's cost when the model's replaces the guess for the piece after `prefix`."""
    next_pieces, change = rhymes.next_pieces(prefix), np.zeros(len(rhymes.words), np.float32)
    change[next_pieces.words] = prediction.costs[next_pieces.pieces] - next_pieces.guesses
    return change


def _cost(pieces: Pieces, predictions: Sequence[Prediction]) -> float:
    return sum(float(one.costs[piece]) for piece, one in zip(pieces, predictions, strict=True))


def _expected(template: LineTemplate) -> float:
    return template.after_cost + _AFTER_WORD_MARGIN


def _total(endings: Sequence[Ending]) -> float:
    return sum(ending.score for ending in endings)
