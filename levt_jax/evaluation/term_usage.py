"""Which terms a translation holds, and in what order. Only the text counts, not what a system reports."""

import functools
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from levt_jax.evaluation.examples import Example
from levt_jax.requests import Constraint
from levt_jax.text.spans import Span
from levt_jax.text.term_forms import Occurrence, disjoint, occurrences, written_occurrences
from levt_jax.text.words import is_unspaced, is_word_character

Counting = Literal["exact", "written", "forms"]
"""What meets a term. `exact` is the paper's rule: its characters, as whole words. `written` also allows a
capital at the start of a sentence, and decomposed accents. `forms` takes them as German dictionary forms."""

Places = Sequence[Span | None]


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Share":
        outcomes = list(outcomes)
        return cls(sum(outcomes), len(outcomes))

    @property
    def percent(self) -> float | None:
        return 100 * self.count / self.total if self.total else None


def find_terms(text: str, terms: Sequence[Constraint], counting: Counting = "written") -> Places:
    """Where each term stands, in any of its forms. No two terms share a character.

    >>> find_terms("Ein Hund, zwei Hunde", [Constraint(target="Hund")] * 2)
    [(4, 8), None]
    """
    return _places(_choices(text, (term.forms for term in terms), counting))


def count_terms(
    texts: Iterable[str], terms: Iterable[Sequence[Constraint]], counting: Counting = "written"
) -> Share:
    """How many of the required occurrences are there, given a list of terms for each text."""
    places = (find_terms(text, own, counting) for text, own in zip(texts, terms, strict=True))
    return Share.of(span is not None for spans in places for span in spans)


def in_source_order(examples: Iterable[Example], counting: Counting = "written") -> Share:
    """Sentences whose reference has its terms in the source's order, of those where two can be compared."""

    def in_source(example: Example) -> Places:
        sources = [((term.source or "").strip().lower(),) for term in example.terms]
        return _certain_places(_choices(example.source.lower(), sources, "exact"))

    return _same_order((in_source(one), _in_translation(one.reference, one, counting)) for one in examples)


def in_reference_order(
    texts: Iterable[str], examples: Iterable[Example], counting: Counting = "written"
) -> Share:
    """Texts that have their terms in the reference's order, of those where two can be compared."""
    return _same_order(
        (_in_translation(text, one, counting), _in_translation(one.reference, one, counting))
        for text, one in zip(texts, examples, strict=True)
    )


def insert_missing(
    texts: Iterable[str], terms: Iterable[Sequence[Constraint]], seed: int = 0, counting: Counting = "written"
) -> list[str]:
    """The paper's control (section 5.3): each term that a text lacks is put between two random words."""
    chance = random.Random(seed)
    return [_with_missing(text, own, chance, counting) for text, own in zip(texts, terms, strict=True)]


def _with_missing(text: str, terms: Sequence[Constraint], chance: random.Random, counting: Counting) -> str:
    places = find_terms(text, terms, counting)
    missing = [term.forms[0] for term, span in zip(terms, places, strict=True) if span is None]
    if not missing:
        return text
    inside_terms = {index for span in places if span for index in range(span[0] + 1, span[1])}
    slots = [index for index in range(len(text) + 1) if _is_slot(text, index) and index not in inside_terms]
    for slot, form in sorted(((chance.choice(slots), form) for form in missing), reverse=True):
        text = _joined(_joined(text[:slot], form), text[slot:])
    return text


def _is_slot(text: str, index: int) -> bool:
    if index in (0, len(text)):
        return True
    return text[index] == " " or (is_unspaced(text[index - 1]) and not is_word_character(text[index]))


def _joined(left: str, right: str) -> str:
    if not left or not right or right[0] == " " or is_unspaced(left[-1]) or is_unspaced(right[0]):
        return left + right
    return f"{left} {right}"


def _same_order(sentences: Iterable[tuple[Places, Places]]) -> Share:
    shared = (sorted((a, b) for a, b in zip(*places, strict=True) if a and b) for places in sentences)
    orders = ([b for _, b in pairs] for pairs in shared if len(pairs) > 1)
    return Share.of(order == sorted(order) for order in orders)


def _in_translation(text: str, example: Example, counting: Counting) -> Places:
    return _certain_places(_choices(text, (term.forms for term in example.terms), counting))


def _certain_places(choices: Sequence[Sequence[Occurrence]]) -> Places:
    """Leaves out a term that occurs more often than it is required, since any occurrence may be meant."""
    places = _places(choices)
    taken = {position for span in places if span for position in range(*span)}
    return [
        None if any(taken.isdisjoint(range(*one.span)) for one in own) else place
        for place, own in zip(places, choices, strict=True)
    ]


def _choices(text: str, phrases: Iterable[tuple[str, ...]], counting: Counting) -> list[list[Occurrence]]:
    """For each term, the occurrences of any of its forms."""

    def find(form: str) -> list[Occurrence]:
        if counting == "written":
            return written_occurrences(text, form)
        return occurrences(text, form, exact=counting == "exact")

    @functools.cache  # The search saves work where the repeats of a term share one list.
    def of(forms: tuple[str, ...]) -> list[Occurrence]:
        return sorted(dict.fromkeys(one for form in forms for one in find(form)), key=lambda one: one.span)

    return [of(forms) for forms in phrases]


def _places(choices: Sequence[Sequence[Occurrence]]) -> Places:
    return [one.span if one else None for one in disjoint(choices)]
