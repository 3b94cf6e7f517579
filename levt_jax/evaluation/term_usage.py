"""Which terms a translation holds, and in what order. Only the text counts, not what a system reports."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from levt_jax.evaluation.examples import Example
from levt_jax.requests import Constraint
from levt_jax.text.spans import Span
from levt_jax.text.words import is_unspaced, is_word_character, whole_word_spans

_MAX_BACKTRACKS = 2000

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


def find_terms(text: str, terms: Sequence[Constraint]) -> Places:
    """Where each term stands, as whole words and in any of its forms. No two terms share a character.

    >>> find_terms("Ein Hund, zwei Hunde", [Constraint(target="Hund")] * 2)
    ((4, 8), None)
    """
    return _place(text, [term.forms for term in terms])


def count_terms(texts: Iterable[str], terms: Iterable[Sequence[Constraint]]) -> Share:
    """How many of the required occurrences are there, given a list of terms for each text."""
    places = (find_terms(text, own) for text, own in zip(texts, terms, strict=True))
    return Share.of(span is not None for spans in places for span in spans)


def in_source_order(examples: Iterable[Example]) -> Share:
    """Sentences whose reference has its terms in the source's order, of those where two can be compared."""

    def in_source(example: Example) -> Places:
        sources = [[(term.source or "").strip().lower()] for term in example.terms]
        return _certain_places(example.source.lower(), sources)

    return _same_order((in_source(one), _in_translation(one.reference, one)) for one in examples)


def in_reference_order(texts: Iterable[str], examples: Iterable[Example]) -> Share:
    """Texts that have their terms in the reference's order, of those where two can be compared."""
    return _same_order(
        (_in_translation(text, one), _in_translation(one.reference, one))
        for text, one in zip(texts, examples, strict=True)
    )


def insert_missing(texts: Iterable[str], terms: Iterable[Sequence[Constraint]], seed: int = 0) -> list[str]:
    """The paper's control (section 5.3): each term that a text lacks is put between two random words."""
    chance = random.Random(seed)
    return [_with_missing(text, own, chance) for text, own in zip(texts, terms, strict=True)]


def _with_missing(text: str, terms: Sequence[Constraint], chance: random.Random) -> str:
    places = find_terms(text, terms)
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


def _in_translation(text: str, example: Example) -> Places:
    return _certain_places(text, [term.forms for term in example.terms])


def _certain_places(text: str, phrases: Sequence[Sequence[str]]) -> Places:
    """Leaves out a phrase that occurs more often than it is required, since any occurrence may be meant."""
    places = _place(text, phrases)
    taken = sum(_mask(span) for span in places if span)
    return [
        place if all(_mask(span) & taken for span in _occurrences(text, forms)) else None
        for place, forms in zip(places, phrases, strict=True)
    ]


def _occurrences(text: str, forms: Sequence[str]) -> list[Span]:
    return sorted({span for form in forms for span in whole_word_spans(text, form)})


def _place(text: str, phrases: Sequence[Sequence[str]]) -> Places:
    """Spans for as many phrases as can have one.

    Taking the first free occurrence is not enough: in `a b c a b`, the first `a b` would block `b c`.
    The search is exponential at worst, so it settles for its best after `_MAX_BACKTRACKS` further steps.
    """
    choices = [_occurrences(text, forms) for forms in phrases]
    present = sorted(
        (index for index, spans in enumerate(choices) if spans),
        key=lambda index: (len(choices[index]), -max(map(len, phrases[index]))),
    )
    best: dict[int, Span] = {}
    stack: list[tuple[int, dict[int, Span]]] = [(0, {})]
    for _ in range(len(present) + _MAX_BACKTRACKS):
        if not stack or len(best) == len(present):
            break
        depth, placed = stack.pop()
        if len(placed) + len(present) - depth <= len(best):
            continue
        if depth == len(present):
            best = placed
            continue
        index = present[depth]
        taken = sum(map(_mask, placed.values()))
        free = [span for span in choices[index] if not _mask(span) & taken][: len(present)]
        stack += [(depth + 1, placed), *((depth + 1, placed | {index: span}) for span in reversed(free))]
    return tuple(best.get(index) for index in range(len(phrases)))


def _mask(span: Span) -> int:
    return (1 << span[1]) - (1 << span[0])
