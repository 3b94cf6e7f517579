"""Meeting a passage's rhyme and syllable demands, and giving up the costliest where the genre allows it."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from levt_jax.poetry.search.endings import Ending, EndingTable, rhymed, unrhymed
from levt_jax.poetry.search.prefixes import PrefixSearch, together
from levt_jax.poetry.search.rhyme_dictionary import RhymeDictionary
from levt_jax.poetry.sounds.forms import Demand, Group, VerseForm, are_neighbours

_HARMLESS = 3.0
"""In nats, the most that a line pays for form that nobody asked for. A lost or a forced word costs more."""


class ChosenEndings(NamedTuple):
    """An ending for each line, and why each demand that could have been met was given up."""

    endings: list[Ending]
    reasons: dict[Demand, str]

    @property
    def forced(self) -> list[int]:
        return [line for line, ending in enumerate(self.endings) if ending.forced]


def choose_endings(
    form: VerseForm,
    draft_scores: Sequence[float],
    endings_of: Callable[[int, bool], PrefixSearch[EndingTable]],
    rhymes: RhymeDictionary,
    tolerance: float,
) -> PrefixSearch[ChosenEndings]:
    """Ends each line of a passage. `endings_of(line, counted)` is its table, with or without the count."""
    lines = range(len(draft_scores))
    tables = yield from together(endings_of(line, True) for line in lines)
    alone = yield from together(map(unrhymed, tables))
    by_group = yield from _rhyme_groups(form.groups, tables, rhymes)
    costs = _demand_costs(form, draft_scores, alone, by_group)
    given_up = _costliest(costs, form, tolerance if form.chosen else min(tolerance, _HARMLESS))

    def uncounted(line: int) -> PrefixSearch[None]:
        tables[line] = yield from endings_of(line, False)
        alone[line] = yield from unrhymed(tables[line])

    if given_up:
        yield from together(uncounted(line) for kind, (line, *_) in given_up if kind == "syllables")
        kept = [group for group in form.groups if given_up.get(Demand("rhyme", group), math.inf) == math.inf]
        by_group = yield from _rhyme_groups(kept, tables, rhymes)
    for group, endings in by_group.items():
        for line, ending in zip(group, endings or (), strict=False):
            alone[line] = ending
    why = "the genre lets the costliest demands go" if form.chosen else "nobody asked for it"
    reasons = {
        demand: f"it would cost {score:.0f} nats a line, and {why}"
        for demand, score in given_up.items()
        if score < math.inf
    }
    return ChosenEndings([ending for ending in alone if ending], reasons)


def _rhyme_groups(
    groups: Sequence[Group], tables: Sequence[EndingTable], rhymes: RhymeDictionary
) -> PrefixSearch[dict[Group, list[Ending] | None]]:
    """Endings for each group. If two neighbours get one class, the one that loses less chooses again."""

    def choose(group: Group, others: Sequence[Group] = ()) -> PrefixSearch[list[Ending] | None]:
        avoid = {number for other in others if (number := class_of(other)) is not None}
        return rhymed([tables[line] for line in group], avoid)

    def class_of(group: Group) -> int | None:
        endings = chosen[group]
        return rhymes.classes[endings[0].last.sound.rhyme] if endings and endings[0].last else None

    def loss(group: Group, instead: list[Ending] | None) -> float:
        before = sum(ending.score for ending in chosen[group] or ())
        return sum(ending.score for ending in instead) - before if instead else math.inf

    chosen = dict(zip(groups, (yield from together(map(choose, groups))), strict=True))
    near = {one: [other for other in groups if other != one and are_neighbours(one, other)] for one in groups}
    for pair in ((one, other) for one in groups for other in near[one] if one < other):
        if class_of(pair[0]) is not None and class_of(pair[0]) == class_of(pair[1]):
            others = yield from together(choose(group, near[group]) for group in pair)
            group, instead = min(zip(pair, others, strict=True), key=lambda option: loss(*option))
            chosen[group] = instead or chosen[group]
    return chosen


def _demand_costs(
    form: VerseForm,
    draft_scores: Sequence[float],
    alone: Sequence[Ending | None],
    by_group: Mapping[Group, list[Ending] | None],
) -> dict[Demand, float]:
    """What each demand costs a line, or infinity. If only the count may go, it answers for the rhyme too."""
    counted = [ending.score if ending else math.inf for ending in alone]
    costs = {}
    for group, endings in by_group.items():
        if all(alone[line] for line in group):
            own = [ending.score for ending in endings] if endings else [math.inf] * len(group)
            rises = [score - counted[line] for line, score in zip(group, own, strict=True)]
            # What nobody asked for is judged by the line that it harms most.
            costs[Demand("rhyme", group)] = statistics.fmean(rises) if form.chosen else max(rises)
            if "rhyme" in form.firm and "syllables" not in form.firm:
                for line, score in zip(group, own, strict=True):
                    counted[line] = score
    if form.metre.syllables:
        costs |= {
            Demand("syllables", (line,)): score - draft_scores[line] for line, score in enumerate(counted)
        }
    return costs


def _costliest(costs: dict[Demand, float], form: VerseForm, tolerance: float) -> dict[Demand, float]:
    """What cannot be met, then the costliest of the genre's own demands, while its threshold still holds."""
    given_up = {demand: score for demand, score in costs.items() if score == math.inf}
    soft = {demand: score for demand, score in costs.items() if demand.kind not in form.firm}
    allowance = form.allowance(sum(len(demand.lines) for demand in soft))
    for demand in sorted(soft, key=lambda demand: -soft[demand]):
        if demand in given_up or (soft[demand] > tolerance and len(demand.lines) <= allowance):
            given_up[demand] = soft[demand]
            allowance -= len(demand.lines)
    return given_up
