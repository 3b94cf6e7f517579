"""Meeting a form's demands on some lines together, and giving up the costliest where the genre allows it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from levt_jax.poetry.search.endings import Ending, Endings, rhymed, unrhymed
from levt_jax.poetry.search.prefixes import Search, together
from levt_jax.poetry.search.rhyme_book import RhymeBook
from levt_jax.poetry.sounds.forms import Demand, Group, are_neighbours
from levt_jax.poetry.sounds.genres import VerseForm


class Stanza(NamedTuple):
    """The chosen endings, and why each demand that could have been met was given up."""

    endings: list[Ending]
    reasons: dict[Demand, str]

    @property
    def forced(self) -> list[int]:
        return [line for line, ending in enumerate(self.endings) if ending.forced]


def compose(
    form: VerseForm,
    draft_prices: Sequence[float],
    endings_of: Callable[[int, bool], Search[Endings]],
    book: RhymeBook,
    bearable: float,
) -> Search[Stanza]:
    """`endings_of(line, counted)` gives a line's endings, with or without its syllable count."""
    lines = range(len(draft_prices))
    tables = yield from together(endings_of(line, True) for line in lines)
    alone = yield from together(map(unrhymed, tables))
    rhymes = yield from _rhymes(form.groups, tables, book)
    given_up = _costliest(_prices(form, draft_prices, alone, rhymes), form, bearable)

    def uncounted(line: int) -> Search[None]:
        tables[line] = yield from endings_of(line, False)
        alone[line] = yield from unrhymed(tables[line])

    if given_up:
        yield from together(uncounted(line) for kind, (line, *_) in given_up if kind == "syllables")
        kept = [group for group in form.groups if given_up.get(Demand("rhyme", group), math.inf) == math.inf]
        rhymes = yield from _rhymes(kept, tables, book)
    for group, endings in rhymes.items():
        for line, ending in zip(group, endings or (), strict=False):
            alone[line] = ending
    reasons = {
        demand: f"it would cost {price:.0f} nats a line, and the genre lets the costliest demands go"
        for demand, price in given_up.items()
        if price < math.inf
    }
    return Stanza([ending for ending in alone if ending], reasons)


def _rhymes(
    groups: Sequence[Group], tables: Sequence[Endings], book: RhymeBook
) -> Search[dict[Group, list[Ending] | None]]:
    """Of two neighbours that choose the same class, the one that loses less by it chooses again."""

    def choose(group: Group, others: Sequence[Group] = ()) -> Search[list[Ending] | None]:
        avoid = {number for other in others if (number := class_of(other)) is not None}
        return rhymed([tables[line] for line in group], avoid)

    def class_of(group: Group) -> int | None:
        endings = chosen[group]
        return book.classes[endings[0].last.sound.rhyme] if endings and endings[0].last else None

    def loss(group: Group, instead: list[Ending] | None) -> float:
        before = sum(ending.price for ending in chosen[group] or ())
        return sum(ending.price for ending in instead) - before if instead else math.inf

    chosen = dict(zip(groups, (yield from together(map(choose, groups))), strict=True))
    near = {one: [other for other in groups if other != one and are_neighbours(one, other)] for one in groups}
    for pair in ((one, other) for one in groups for other in near[one] if one < other):
        if class_of(pair[0]) is not None and class_of(pair[0]) == class_of(pair[1]):
            others = yield from together(choose(group, near[group]) for group in pair)
            group, instead = min(zip(pair, others, strict=True), key=lambda option: loss(*option))
            chosen[group] = instead or chosen[group]
    return chosen


def _prices(
    form: VerseForm,
    draft_prices: Sequence[float],
    alone: Sequence[Ending | None],
    rhymes: Mapping[Group, list[Ending] | None],
) -> dict[Demand, float]:
    """What each demand costs a line, or infinity. If only the count may go, it answers for the rhyme too."""
    counted = [ending.price if ending else math.inf for ending in alone]
    prices = {}
    for group, endings in rhymes.items():
        if all(alone[line] for line in group):
            own = [ending.price for ending in endings] if endings else [math.inf] * len(group)
            prices[Demand("rhyme", group)] = (sum(own) - sum(counted[line] for line in group)) / len(group)
            if "rhyme" in form.firm and "syllables" not in form.firm:
                for line, price in zip(group, own, strict=True):
                    counted[line] = price
    if form.metre.syllables:
        prices |= {
            Demand("syllables", (line,)): price - draft_prices[line] for line, price in enumerate(counted)
        }
    return prices


def _costliest(prices: dict[Demand, float], form: VerseForm, bearable: float) -> dict[Demand, float]:
    """What cannot be met, then the costliest of the genre's own demands, while its threshold still holds."""
    given_up = {demand: price for demand, price in prices.items() if price == math.inf}
    soft = {demand: price for demand, price in prices.items() if demand.kind not in form.firm}
    allowance = form.allowance(sum(len(demand.lines) for demand in soft))
    for demand in sorted(soft, key=lambda demand: -soft[demand]):
        if demand in given_up or (soft[demand] > bearable and len(demand.lines) <= allowance):
            given_up[demand] = soft[demand]
            allowance -= len(demand.lines)
    return given_up
