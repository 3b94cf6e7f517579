"""Where a line is cut, so that no part is longer than the model translates well."""

import bisect
import itertools
from collections.abc import Callable, Iterator, Sequence

import regex

from levt_jax.storage.manifest import Manifest
from levt_jax.text.sentences import clause_spans, sentence_spans
from levt_jax.text.spans import Span, between, inside, merged, shifted, starting_in
from levt_jax.translation.planning import Plan

_LETTER = regex.compile(r"\p{L}")
_SPACE = regex.compile(r"\s+")
_WRITTEN_BREAK = regex.compile(r"\\[nt](?=\p{Lu})")
_BULLET = r" *(?:[-*+•‣◦▪–>]|#{1,6}|\(?\d{1,3}\)|\[[ xX]\]) +"
_OPTION = r" *--?\w\S*+(?: \S++){0,4}+ {2,}"
_ROW = regex.compile(rf"(?:{_OPTION}|{_BULLET})*\K[^\n\t]+")
"""A row or a cell, after any bullet, or the first column of a command's help."""


def split_line(line: str, whole: list[Span], pieces: Callable[[Span], int], model: Manifest) -> list[Span]:
    """Cuts at line breaks, tabs and sentences' ends, and a long sentence near its middle until all parts fit.

    Models learn from single sentences. Given two short ones together, they often leave one out.

    Args:
        whole: The stretches that no cut may fall in, sorted and apart.
        pieces: The length of a stretch, which the model's `search.split_clauses_over` limits.
    """

    def whole_within(span: Span) -> list[Span]:
        return [shifted(one, span) for one in whole[starting_in(whole, span)]]

    def sentences(span: Span) -> Iterator[Span]:
        for start, end in sentence_spans(line[slice(*span)], model.source, whole_within(span)):
            yield from halves((span[0] + start, span[0] + end))

    def halves(span: Span) -> Iterator[Span]:
        cuts = []
        if pieces(span) > model.search.split_clauses_over:
            text, kept = line[slice(*span)], whole_within(span)
            cuts = [start for start, _ in clause_spans(text, kept)[1:]]
            cuts = cuts or [gap.end() for gap in _SPACE.finditer(text) if not inside(gap.end(), kept)]
        if not cuts:
            yield span
            return
        middle = span[0] + min(cuts, key=lambda cut: abs(2 * cut - len(text)))
        yield from halves(_stripped(line, (span[0], middle)))
        yield from halves((middle, span[1]))

    rows = merged([row.span() for row in _ROW.finditer(line)] + whole)
    cuts = [(found.end(),) * 2 for found in _WRITTEN_BREAK.finditer(line) if not inside(found.end(), whole)]
    rows = [part for row in rows for part in between(cuts[starting_in(cuts, row)], row)]
    rows = [row for row in rows if line[slice(*row)].strip()] or [(0, len(line))]
    return [part for row in rows for part in sentences(_stripped(line, row))]


def shares_of(draft: str, language: str, parts: Sequence[Span]) -> list[str]:
    """A translation of a line, divided among the line's parts.

    If it has as many sentences, each part gets one. Otherwise a sentence goes where its middle falls.
    """
    rows = (row[0] for row in _ROW.finditer(draft))
    sentences = [row[slice(*span)] for row in rows for span in sentence_spans(row, language)]
    if len(sentences) == len(parts):
        return sentences
    shares: list[list[str]] = [[] for _ in parts]
    ends = list(itertools.accumulate(end - start for start, end in parts))
    scale, before = ends[-1] / max(1, sum(map(len, sentences))), 0
    for sentence in sentences:
        shares[bisect.bisect_left(ends, scale * (before + len(sentence) / 2))].append(sentence)
        before += len(sentence)
    return [" ".join(share) for share in shares]


def without_outer_markup(plan: Plan, span: Span) -> Span:
    """Markup around a whole sentence has only one right place, so the model is not asked."""
    locks = plan.protected_in(span)
    if not locks:
        return span
    first, last = locks[0], locks[-1]
    assert first.span and last.span
    leads, trails = first.span[0] == span[0], last.span[1] == span[1]
    wraps = leads and trails and (first.kind, last.kind) == ("open", "close")
    alone = len(locks) == 1 and first.kind != "value"
    start = first.span[1] if leads and (wraps or alone or first.kind == "mark") else span[0]
    end = last.span[0] if trails and (wraps or alone or last.kind == "mark") else span[1]
    return _stripped(plan.source, (start, end)) if plan.source[start:end].strip() else span


def has_letters(plan: Plan, span: Span) -> bool:
    """Whether there is anything to translate outside its protected spans. `%s: 12` has nothing."""
    protected = plan.protected_spans[starting_in(plan.protected_spans, span)]
    return any(_LETTER.search(plan.source, *gap) for gap in between(protected, span))


def _stripped(line: str, span: Span) -> Span:
    text = line[slice(*span)]
    return span[1] - len(text.lstrip()), span[0] + len(text.rstrip())
