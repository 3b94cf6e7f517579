"""From a concept, which is a table's row or a termbase's entry, to the rows that it gives the glossary."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from levt_jax.glossary import asides
from levt_jax.glossary.entries import EntryRow, TermGrammar
from levt_jax.glossary.marks import UNMARKED, TermMarks, TermStatus, combined
from levt_jax.glossary.notices import Notice, quoted, refused, remark
from levt_jax.glossary.pairs import Pair


class MarkedTerm(NamedTuple):
    """A term as the file writes it.

    Attributes:
        distance: For a target, 0 in the variety of the language that is closest to the wanted one, then 1.
    """

    text: str
    marks: TermMarks = UNMARKED
    distance: int = 0


def concept_rows(
    line: int, sources: Sequence[MarkedTerm], targets: Sequence[MarkedTerm], shared: TermMarks, pair: Pair
) -> Iterator[EntryRow | Notice]:
    """A row for each source term, since a text may use any synonym, even a deprecated one.

    Args:
        shared: What is said of the concept as a whole.
        pair: The languages without their regions, as far as they are known.
    """
    if fault := _fault(sources, targets, shared):
        yield refused(line, fault)
        return
    first_target = targets[0].text if targets else ""
    for cell, own in {term.text: term.marks for term in sources}.items() or [("", UNMARKED)]:
        source, noted = asides.read_source(cell, first_target, pair.source)
        terms = [_read(term, cell, shared, pair.target) for term in targets]
        of_source = combined([noted, own, shared])
        if source and (of_source.keep or any(term.marks.keep for term in terms)):
            if unused := [term.text for term in terms if term.text.lower() not in ("", source.lower())]:
                text = f"{quoted(source)} is marked not to be translated, so {quoted(unused[0])} is not used."
                yield remark(text, line)
            yield line, source, (source,), (), (None, "name")
            continue
        allowed, forbidden = _sorted_out(terms, shared.banned)
        texts = tuple(term.text for term in allowed)
        marks = allowed[0].marks if allowed else UNMARKED
        grammar = marks.gender, of_source.part_of_speech or marks.part_of_speech
        yield (line, source, texts, forbidden, grammar) if any(grammar) else (line, source, texts, forbidden)


@functools.lru_cache(maxsize=1 << 10)
def grammar_alone(source: TermMarks, target: TermMarks, shared: TermMarks) -> TermGrammar | None:
    """The grammar of a concept with one term on each side, or None if its marks say more than that.

    Most concepts are such, and their rows need none of the work of `concept_rows`.
    """
    of_source, of_target = combined([source, shared]), combined([target, shared])
    is_banning = of_target.status is TermStatus.DEPRECATED or of_target.banned
    if of_source.keep or of_target.keep or of_target.fault or is_banning:
        return None
    return of_target.gender, of_source.part_of_speech or of_target.part_of_speech


def closest_first(varieties: Iterable[Iterable[EntryRow | Notice]]) -> Iterator[EntryRow | Notice]:
    """The rows of each variety of the target language, less those that a closer one has translated."""
    translated: set[str] = set()
    for items in varieties:
        fresh = [item for item in items if isinstance(item, Notice) or item[1].strip() not in translated]
        yield from fresh
        translated.update(row[1].strip() for row in fresh if not isinstance(row, Notice) and any(row[2]))


def _fault(sources: Sequence[MarkedTerm], targets: Sequence[MarkedTerm], shared: TermMarks) -> str | None:
    terms = (*sources, *targets)
    errors = [term.text for term in terms if asides.is_formula_error(term.text)]
    if 0 < len(errors) < len(terms):  # A glossary about spreadsheets may translate one error by another.
        return f"{quoted(errors[0])} is a spreadsheet's error, not a term. Type the term, or empty the cell."
    return shared.fault or next(filter(None, (term.marks.fault for term in targets)), None)


def _read(term: MarkedTerm, source: str, shared: TermMarks, language: str | None) -> MarkedTerm:
    text, noted = asides.read_target(term.text, source, language)
    return MarkedTerm(text, combined([term.marks, noted, shared._replace(banned=())]), term.distance)


def _sorted_out(terms: list[MarkedTerm], banned: Sequence[str]) -> tuple[list[MarkedTerm], tuple[str, ...]]:
    """The usable targets of the closest variety that has any, best first; and all that are forbidden."""
    allowed: list[MarkedTerm] = []
    forbidden = dict.fromkeys(banned)
    for term in sorted(terms, key=lambda term: (term.distance, term.marks.status)):
        forbidden.update(dict.fromkeys(term.marks.banned))
        if not term.text:
            continue
        if term.marks.status is TermStatus.DEPRECATED:
            forbidden[term.text] = None
        elif term.text not in forbidden and (not allowed or allowed[0].distance == term.distance):
            allowed.append(term)
    return allowed, tuple(forbidden)
