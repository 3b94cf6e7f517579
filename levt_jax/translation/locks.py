"""What must survive in a line's translation: its terms and its protected spans, in canvas order."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from levt_jax.constraints import Constraint, Span
from levt_jax.errors import LineError
from levt_jax.glossary import Glossary
from levt_jax.text.protected import find_protected
from levt_jax.text.words import whole_word_spans

MAX_TERMS = 10_000
"""Given with one line."""

_ENCLOSING = {"()", "[]", '""', "''", "“”", "‘’"}
_LINE_BREAK = regex.compile(r"[\n\r]")


@dataclass(frozen=True, eq=False)
class Lock:
    """Characters that the output must hold.

    Attributes:
        kind: "term", or the kind of protected span.
        span: What it stands for in the source line, if that is known.
        source: A term's source side.
        members: The protected spans that it is made of.
    """

    text: str
    kind: str
    span: Span | None
    source: str | None = None
    members: tuple[str, ...] = ()


def find_locks(
    line: str,
    given: Sequence[Constraint],
    glossary: Glossary | None,
    patterns: Sequence[regex.Pattern] | None,
) -> tuple[list[Lock], list[Lock]]:
    """The line's terms, the given ones first, and its protected spans; none of those if `patterns` is None.

    A given term outranks a protected span inside its source, and both outrank the glossary.
    """
    terms = _given_terms(line, given)
    claimed = [term.span for term in terms if term.span]
    found = [] if patterns is None else find_protected(line, patterns)
    found = [one for one in found if not any(a <= one.span[0] and one.span[1] <= b for a, b in claimed)]
    if glossary is not None:
        for match in glossary.find(line, skip=[one.span for one in found]):
            if not any(overlap(match.span, span) for span in claimed):
                terms.append(Lock(match.constraint.forms[0], "term", match.span, match.constraint.source))
    if broken := next((term for term in terms if _LINE_BREAK.search(term.text)), None):
        raise LineError(f"the term {broken.text!r} holds a line break")
    return terms, _grouped(line, [(one.span, one.kind) for one in found])


def canvas_order(terms: Sequence[Lock], protected: Sequence[Lock], by_source: bool) -> list[Lock]:
    """Protected spans keep their order, so tags stay nested. A term without a place keeps its turn."""
    if by_source:
        placed = iter(sorted((term for term in terms if term.span), key=lambda term: term.span or ()))
        terms = [next(placed) if term.span else term for term in terms]
    ordered: list[Lock] = []
    waiting = list(reversed(protected))
    for term in terms:
        while waiting and term.span and (waiting[-1].span or ()) < term.span:
            ordered.append(waiting.pop())
        ordered.append(term)
    return ordered + waiting[::-1]


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _given_terms(line: str, given: Sequence[Constraint]) -> list[Lock]:
    """Terms with the same source take its occurrences in turn."""
    if len(given) > MAX_TERMS:
        raise LineError(f"it has {len(given)} terms, and the limit is {MAX_TERMS}")
    lowered = line.lower() if len(line.lower()) == len(line) else line
    occurrences = {}
    terms = []
    for constraint in given:
        source = (constraint.source or "").strip()
        if source not in occurrences:
            exact = list(whole_word_spans(line, source))
            others = [span for span in whole_word_spans(lowered, source.lower()) if span not in exact]
            occurrences[source] = iter(exact + others)
        terms.append(Lock(constraint.forms[0], "term", next(occurrences[source], None), constraint.source))
    return terms


def _grouped(line: str, spans: list[tuple[Span, str]]) -> list[Lock]:
    """Spans with no word between them become one lock, so that none is put there: `</li><li>`, `(%d)`."""
    groups: list[list[tuple[Span, str]]] = []
    for span, kind in spans:
        if not groups or line[groups[-1][-1][0][1] : span[0]].strip(" "):
            groups.append([])
        groups[-1].append((span, kind))
    locks: list[Lock] = []
    end = 0
    for group in groups:
        kinds = {kind for _, kind in group}
        kind = "value" if "value" in kinds else kinds.pop() if len(kinds) == 1 else "mark"
        taken, start, end = end, group[0][0][0], group[-1][0][1]
        if kind == "value" and start > taken and line[start - 1] + line[end : end + 1] in _ENCLOSING:
            start, end = start - 1, end + 1
        members = tuple(line[slice(*span)] for span, _ in group)
        locks.append(Lock(line[start:end], kind, (start, end), members=members))
    return locks
