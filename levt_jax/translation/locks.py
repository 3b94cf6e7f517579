"""Locks: text that a translation must hold. A lock is a term, or a span copied from the source."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from levt_jax.errors import LineError
from levt_jax.glossary.matching import Match
from levt_jax.requests import Constraint, Request
from levt_jax.text.german import adjective_stem
from levt_jax.text.protected import Protected
from levt_jax.text.source_format import Gender
from levt_jax.text.span_groups import grouped
from levt_jax.text.spans import Coverage, Span, cuts, starting_in
from levt_jax.text.words import whole_word_spans
from levt_jax.translation.options import Options

MAX_TERMS = 10_000
"""Given with one line."""

_LINE_BREAK = regex.compile(r"[\n\r]")


@dataclass(frozen=True, eq=False)
class Lock:
    """Characters that the output must hold.

    Attributes:
        text: Its characters; for a term, the first of its forms.
        kind: "term", or the kind of protected span.
        span: What it stands for in the source line, if that is known.
        source: A term's source side.
        alternatives: The other forms that a term may take.
        lemmas: If a term may be inflected, its dictionary forms. Any form of one of them then meets it.
        gender: Of a term's first form, if its glossary says.
        replaces: A term's deprecated targets, or else the word that a draft has for it.
        carries: A term that has taken protected spans over, and so keeps its place among the others.
        members: The protected spans that it is made of.
        edges: The kinds of the first and the last of those, which decide the spacing beside it.
        enclosed, movable: As in `SpanGroup`.
    """

    text: str
    kind: str
    span: Span | None
    source: str | None = None
    alternatives: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    gender: Gender | None = None
    replaces: tuple[str, ...] = ()
    carries: bool = False
    members: tuple[str, ...] = ()
    edges: tuple[str, str] = ("term", "term")
    enclosed: bool = False
    movable: bool = False

    @property
    def forms(self) -> tuple[str, ...]:
        return (self.text, *self.alternatives)


class Demands(NamedTuple):
    """What a line's translation must hold, and must not.

    Attributes:
        terms: The given ones first.
        deprecated: What the glossary says must not be used for the line's words.
        passed_over: For each match that has another part of speech than its entry, a warning.
        doubts: By its source, the flag for each term that may have the wrong sense.
        rests: Words of hard terms that stand apart from the term's span. A model would translate them twice.
    """

    terms: list[Lock]
    protected: list[Lock]
    deprecated: list[str]
    passed_over: list[str]
    doubts: dict[str, str]
    rests: list[Span]


def find_locks(
    request: Request,
    options: Options,
    found: list[Protected],
    further: Sequence[Protected],
    can_inflect: bool,
) -> Demands:
    """Given terms outrank the glossary. A hard term whose target holds a protected span takes that span over.

    Args:
        found: The line's protected spans.
        further: These are protected too, unless a term or another span covers them.
        can_inflect: Whether the forms of the target language's words are known.
    """
    line, glossary, hard = request.text, options.glossary, options.mode == "hard"
    spans = [one.span for one in found]
    terms = _given_terms(line, request.terms, spans, inflect=can_inflect and options.inflect is True)
    taken = Coverage(len(line), (term.span for term in terms if term.span))
    matches: list[Match] = []
    if glossary is not None:
        find = functools.partial(glossary.find, line, lemmas=options.inflect is not False)
        across = [match for match in find() if _carries(match, line, spans)] if hard and spans else []
        matches = [match for match in across + find(skip=spans) if taken.claim(match.span)]
        matches.sort(key=lambda match: match.span)
    enforced = (match for match in matches if hard and match.constraint and not match.doubt)
    rests = [match.rest for match in enforced if match.rest and taken.claim(match.rest)]
    inflect = can_inflect and options.inflect is not False
    terms += [
        _term(match.constraint, match.span, inflect and not match.exact, match.gender, match.forbidden)
        for match in matches
        if match.constraint and not match.doubt
    ]
    if old_words := dict(request.old_words):
        terms = [
            replace(one, replaces=(old_words[one.source],)) if one.source in old_words else one
            for one in terms
        ]
    if broken := next((form for term in terms for form in term.forms if _LINE_BREAK.search(form)), None):
        raise LineError(f"the term {broken!r} holds a line break")
    if further:
        taken = Coverage(len(line), [*spans, *(term.span for term in terms if term.span)])
        found = sorted(found + [one for one in further if taken.claim(one.span)], key=lambda one: one.span)
    if hard and found and terms:
        texts = {line[slice(*one.span)] for one in found}
        terms = [_carrying_alike(term, texts) for term in terms]
        terms, found = _handed_over(line, found, terms)
    protected = [
        Lock(
            line[slice(*one.span)],
            one.kind,
            one.span,
            members=one.members,
            edges=one.edges,
            enclosed=one.enclosed,
            movable=one.movable,
        )
        for one in grouped(line, found)
    ]
    deprecated = [phrase for match in matches if not match.doubt for phrase in match.forbidden]
    deprecated += old_words.values()
    doubts = {one.constraint.source or "": one.flag for one in matches if one.constraint and one.flag}
    return Demands(
        terms, protected, deprecated, [match.doubt for match in matches if match.doubt], doubts, rests
    )


def _given_terms(line: str, given: Sequence[Constraint], protected: list[Span], inflect: bool) -> list[Lock]:
    """Terms with the same source take its occurrences in turn, those in the same case first."""
    if len(given) > MAX_TERMS:
        raise LineError(f"it has {len(given)} terms, and the limit is {MAX_TERMS}")
    lowered = line.lower() if len(line.lower()) == len(line) else line
    occurrences = {}
    terms = []
    for constraint in given:
        source = (constraint.source or "").strip()
        if source not in occurrences:
            spans = dict.fromkeys(
                [*whole_word_spans(line, source), *whole_word_spans(lowered, source.lower())]
            )
            occurrences[source] = (span for span in spans if not cuts(span, protected))
        terms.append(_term(constraint, next(occurrences[source], None), inflect))
    return terms


def _term(
    constraint: Constraint,
    span: Span | None,
    inflect: bool,
    gender: Gender | None = None,
    replaces: Sequence[str] = (),
) -> Lock:
    """A term whose only target is its source is a name and stays exact, unless it is like `horizontal`."""
    first, *others = forms = tuple(dict.fromkeys(constraint.forms))
    is_name = forms == (constraint.source,) and not (inflect and first.islower() and adjective_stem(first))
    lemmas = forms if inflect and not is_name else ()
    return Lock(first, "term", span, constraint.source, tuple(others), lemmas, gender, tuple(replaces))


def _carrying_alike(term: Lock, protected: set[str]) -> Lock:
    """Only the forms that hold the same protected spans as the first, which may carry them."""
    alike = (
        form for form in term.alternatives if all(form.count(t) == term.text.count(t) for t in protected)
    )
    return replace(term, alternatives=tuple(alike))


def _carries(match: Match, line: str, protected: list[Span]) -> bool:
    """Whether the match holds protected spans, and its target all of them: `%d files`, `%d Dateien`."""
    inside = [line[slice(*span)] for span in protected[starting_in(protected, match.span)]]
    target = match.constraint.forms[0] if match.constraint else ""
    return bool(inside) and not cuts(match.span, protected) and all(text in target for text in inside)


def _handed_over(line: str, found: list[Protected], terms: list[Lock]) -> tuple[list[Lock], list[Protected]]:
    """Moves protected spans that a term's target repeats into that term, and returns the other spans too.

    A term without a source takes the place of any protected value that has the same text.
    """
    spans = [one.span for one in found]
    values = defaultdict(list)
    for one in reversed(found):
        if one.kind == "value":
            values[line[slice(*one.span)]].append(one.span)
    carried, marked = set(), []
    for term in terms:
        if not term.span and values[term.text]:
            term = replace(term, span=values[term.text].pop())
        rest = term.text
        for span in spans[starting_in(spans, term.span)] if term.span else ():
            if (text := line[slice(*span)]) in rest:
                rest = rest.replace(text, " ", 1)
                carried.add(span)
        marked.append(replace(term, carries=True, lemmas=()) if rest != term.text else term)
    return marked, [one for one in found if one.span not in carried]
