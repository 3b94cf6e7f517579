"""Ending lines on a rhyme. A class is chosen for all its lines together (Ghazvininejad et al. 2018).

Each line has a table with a price for every word of the rhyme book after each of its stems. Most prices are
estimates. The model is asked only about those on which the choice of a class depends, until that is settled.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from levt_jax.poetry.search.briefs import Brief
from levt_jax.poetry.search.prefixes import Pieces, Prediction, Search, together
from levt_jax.poetry.search.rhyme_book import RhymeBook
from levt_jax.poetry.search.stems import Stem
from levt_jax.poetry.sounds.pronunciation import Speech, Word, stress_of

_ROUNDS, _RIVALS = 10, 4
"""So many times at most, the model is asked about the best estimates of so many classes."""

_SURPRISE = 1.5
"""What follows a new last word is expected to cost so much more than it did after the old one."""

_DISORDER = 12.0
"""And an inversion so much more than the draft."""

_FORCED = 6.0
"""In nats: a chance of one in 400."""


class Ending(NamedTuple):
    """A way to write a line.

    Attributes:
        cell: Its stem and word in the table, unless it is a whole draft.
        exact: The price is no estimate.
        forced: Its last word is tacked on, or is a stranger to the line that the model finds unlikely.
    """

    price: float
    text: str
    last: Word | None
    cell: tuple[int, int] | None = None
    exact: bool = True
    forced: bool = False


class Endings:
    """One line's whole drafts, and its table.

    Args:
        word_costs: The model's, for each word after each stem. Unless they are `exact`, they are guesses
            beyond each word's first piece, and leave out what follows the word.
    """

    def __init__(
        self,
        line: int,
        drafts: Sequence[tuple[str, float]],
        stems: Sequence[Stem],
        word_costs: Float[np.ndarray, "stems words"],
        brief: Brief,
        book: RhymeBook,
        speech: Speech,
        *,
        exact: bool,
    ) -> None:
        self.stems, self._line, self._book = stems, line, book
        spoken = [(text, cost, speech.words(text)) for text, cost in drafts]
        self._drafts = [
            Ending(cost + brief.price(words), text, words[-1] if words else None)
            for text, cost, words in spoken
        ]
        self._scale, self._costs = brief.prices, word_costs.astype(np.float32)
        self._familiar, self._prices = np.zeros(word_costs.shape, bool), np.zeros_like(self._costs)
        drafted = {word.lemma for *_, words in spoken for word in words}
        for row, stem in enumerate(stems):
            words = speech.words(stem.text)
            unsaid = (lemma for term in brief.related if not term.kept_by(words) for lemma in term.lemmas)
            self._familiar[row, book.with_lemmas([*drafted, *unsaid])] = True
            self._prices[row] = self._weighted(row, self._costs[row]) + _prices_of(stem, words, brief, book)
            if not exact:
                self._prices[row] += _expected(stem) + brief.prices.disorder * _DISORDER * bool(
                    stem.inversion
                )
        self._exact = np.full(self._prices.shape, exact)
        self._opened: set[tuple[int, Pieces]] = set()

    def by_class(self, *, exact: bool) -> Float[np.ndarray, " classes"]:
        """The lowest price in each."""
        words = self._table(slice(None), exact).min(axis=0, initial=np.inf)
        prices = np.minimum.reduceat(words, self._book.bounds[:-1])
        for draft in self._drafts:
            if (number := self._class_of(draft)) is not None:
                prices[number] = min(prices[number], draft.price)
        return prices

    def cheapest(self, number: int | None, taken: Collection[str] = (), *, exact: bool) -> Ending | None:
        """In this class, or in any, on a word with none of these lemmas."""
        drafts = [draft for draft in self._drafts if number is None or self._class_of(draft) == number]
        offers = [draft for draft in drafts if not (draft.last and draft.last.lemma in taken)]
        start, stop = (0, len(self._book.words)) if number is None else self._book.bounds[number : number + 2]
        table = self._table(slice(start, stop), exact).copy()
        table[:, [word - start for word in self._book.with_lemmas(taken) if start <= word < stop]] = np.inf
        if table.size:
            stem, column = map(int, np.unravel_index(table.argmin(), table.shape))
            cell, word = (stem, int(start + column)), self._book.words[start + column]
            text = self.stems[stem].line(word.text)
            forced = self.stems[stem].whole or (not self._familiar[cell] and self._costs[cell] > _FORCED)
            offers.append(
                Ending(float(table[stem, column]), text, word, cell, bool(self._exact[cell]), bool(forced))
            )
        return min((one for one in offers if one.price < math.inf), key=lambda one: one.price, default=None)

    def confirm(self, ending: Ending) -> Search[None]:
        """Makes its price exact. The words that begin with the same pieces get better estimates too."""
        if ending.cell is None or ending.exact:
            return
        row, column = ending.cell
        stem, word = self.stems[row], self._book.pieces[column]
        pieces = word + stem.after
        prefixes = [stem.before + pieces[:count] for count in range(1, len(pieces))]
        prefixes += [stem.inversion[:count] for count in range(len(stem.inversion))]
        answers = yield [(self._line, prefix) for prefix in prefixes]
        predictions, order = answers[: len(pieces) - 1], answers[len(pieces) - 1 :]
        if order and not self._exact[row].any():
            excess = max(0, _cost(stem.inversion, order) - stem.draft_cost)
            self._prices[row] += self._scale.disorder * (excess - _DISORDER)
        for count, prediction in enumerate(predictions[: len(word)], 1):
            if (row, word[:count]) not in self._opened:
                self._opened.add((row, word[:count]))
                change = _correction(self._book, word[:count], prediction)
                self._costs[row] += change
                self._prices[row] += self._weighted(row, change)
        self._prices[row, column] += _cost(stem.after, predictions[len(word) - 1 :]) - _expected(stem)
        self._exact[row, column] = True

    def _weighted(self, row: int, costs: Float[np.ndarray, " words"]) -> Float[np.ndarray, " words"]:
        return costs * np.where(self._familiar[row], self._scale.familiar, self._scale.stranger)

    def _table(self, words: slice, exact: bool) -> Float[np.ndarray, "stems words"]:
        prices = self._prices[:, words]
        return np.where(self._exact[:, words], prices, np.inf) if exact else prices

    def _class_of(self, ending: Ending) -> int | None:
        return self._book.classes.get(ending.last.sound.rhyme) if ending.last and ending.last.known else None


def estimated_costs(book: RhymeBook, predictions: Sequence[Prediction]) -> Float[np.ndarray, "stems words"]:
    """The `word_costs` of stems after which the model predicts these first pieces."""
    rows = [book.guesses + _correction(book, (), prediction) for prediction in predictions]
    return np.reshape(rows, (len(predictions), len(book.words)))


def unrhymed(line: Endings) -> Search[Ending | None]:
    """The cheapest ending of any class. None if the metre allows none."""
    for _ in range(_ROUNDS):
        if (best := line.cheapest(None, exact=False)) is None or best.exact:
            return best
        yield from line.confirm(best)
    return line.cheapest(None, exact=True)


def rhymed(lines: Sequence[Endings], avoid: Collection[int] = ()) -> Search[list[Ending] | None]:
    """An ending for each line, all of one class and on different words. None if no class has them."""

    def rivals(exact: bool) -> list[list[Ending]]:
        totals = np.sum([line.by_class(exact=exact) for line in lines], axis=0)
        totals[list(avoid)] = np.inf
        found: list[list[Ending]] = []
        # A total is a lower bound, since it lets two lines have the same word.
        for number in np.argsort(totals).tolist():
            if totals[number] >= (_total(found[_RIVALS - 1]) if len(found) >= _RIVALS else np.inf):
                break
            found = sorted([*found, *sorted(_distinct(lines, number, exact), key=_total)[:1]], key=_total)
        return found[:_RIVALS]

    for _ in range(_ROUNDS):
        best = rivals(exact=False)
        if not best or all(ending.exact for ending in best[0]):
            return best[0] if best else None
        yield from together(
            line.confirm(ending) for endings in best for line, ending in zip(lines, endings, strict=True)
        )
    return next(iter(rivals(exact=True)), None)


def _distinct(lines: Sequence[Endings], number: int, exact: bool) -> Iterator[list[Ending]]:
    """Endings in this class on different words, once for each of a few lines that may choose first."""
    for first in range(min(len(lines), _RIVALS)):
        chosen: dict[int, Ending] = {}
        for index in (*range(first, len(lines)), *range(first)):
            taken = [ending.last.lemma for ending in chosen.values() if ending.last]
            ending = lines[index].cheapest(number, taken, exact=exact)
            if ending and ending.last and all(ending.last.bare != _bare(one) for one in chosen.values()):
                chosen[index] = ending
        if len(chosen) == len(lines):
            yield [chosen[index] for index in range(len(lines))]


def _prices_of(
    stem: Stem, words: Sequence[Word], brief: Brief, book: RhymeBook
) -> Float[np.ndarray, " words"]:
    """`brief.price` of the stem with each word, and the stem's own cost. No word may come twice in a line."""
    sample = book.words[0]
    before = {
        opens: stress_of([*words, sample._replace(sound=sample.sound._replace(stress="", opens=opens))])
        for opens in (False, True)
    }
    prices = np.array([brief.of_metre(before[opens] + stress) for stress, opens in book.shapes], np.float32)
    prices += stem.cost + brief.prices.inversion * bool(stem.inversion) + brief.of_length(words, to_come=1)
    prices = prices[book.shape] + brief.of_words(words) + brief.prices.tacked_on * stem.whole
    for term in brief.missing(words):
        prices[book.with_lemmas(term.lemmas)] -= brief.prices.lost_term
    prices[book.with_lemmas(word.lemma for word in words)] = np.inf
    return prices


def _correction(book: RhymeBook, prefix: Pieces, prediction: Prediction) -> Float[np.ndarray, " words"]:
    """What replaces the guess for the piece after `prefix` by its true cost."""
    branch, change = book.branch(prefix), np.zeros(len(book.words), np.float32)
    change[branch.words] = prediction.costs[branch.pieces] - branch.guesses
    return change


def _cost(pieces: Pieces, predictions: Sequence[Prediction]) -> float:
    return sum(float(one.costs[piece]) for piece, one in zip(pieces, predictions, strict=True))


def _expected(stem: Stem) -> float:
    return stem.after_cost + _SURPRISE


def _total(endings: Sequence[Ending]) -> float:
    return sum(ending.price for ending in endings)


def _bare(ending: Ending) -> str:
    return ending.last.bare if ending.last else ""
