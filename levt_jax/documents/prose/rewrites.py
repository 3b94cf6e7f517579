"""From the spans that a reader wants rewritten to a document's units.

One span may lie in another: an image's `alt` in a sentence, or a text box in a paragraph. The inner one moves
with the words around it, so both make one unit.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from levt_jax.documents.prose.figures import PageOutline, names_among
from levt_jax.documents.prose.stretches import spliced, stretches
from levt_jax.documents.prose.tokens import Role, Token
from levt_jax.documents.units import Edit, Unit, edited
from levt_jax.text.spans import Span, shifted, starting_in

Copier = Callable[[Span | None], str]
"""Gives what is written in a span of the file, with the translations that lie inside it."""


@dataclass(frozen=True)
class SpanRewrite:
    """A span with texts to translate, and what writes it anew from their translations."""

    span: Span
    texts: Sequence[str]
    write: Callable[[Sequence[str], Copier], str]


def plain_rewrite(span: Span, text: str, spell: Callable[[str], str]) -> SpanRewrite:
    """For a text without markup. `spell` gives what takes the span's place, from the translation."""
    tokens = [Token(Role.TEXT, None, text)]
    own = stretches(tokens)

    def write(translations: Sequence[str], copy: Copier) -> str:
        return spell("".join(token.text for token in spliced(tokens, own, translations)))

    return SpanRewrite(span, [stretch.text for stretch in own], write)


def span_of(tokens: Sequence[Token]) -> Span:
    """From the start of the first to the end of the last."""
    first, last = tokens[0].span, tokens[-1].span
    assert first and last
    return first[0], last[1]


def units_of(
    text: str, rewrites: Iterable[SpanRewrite], line_of: Callable[[int], int], outline: PageOutline
) -> list[Unit]:
    """A unit for each outermost rewrite that has texts, in the file's order."""
    nests: list[list[SpanRewrite]] = []
    ordered = sorted(rewrites, key=lambda rewrite: (rewrite.span[0], -rewrite.span[1]))
    for rewrite in _without_names(ordered, outline):
        if not rewrite.texts:
            continue
        if not nests or rewrite.span[0] >= nests[-1][0].span[1]:
            nests.append([])
        nests[-1].append(rewrite)
    return [
        Unit(
            line_of(nest[0].span[0]),
            [own for rewrite in nest for own in rewrite.texts],
            functools.partial(_fill, text, nest),
        )
        for nest in nests
    ]


def _without_names(rewrites: Sequence[SpanRewrite], outline: PageOutline) -> Iterator[SpanRewrite]:
    """Without those texts of figures that are no quantities."""
    names = names_among([(rewrite.span[0], text) for rewrite in rewrites for text in rewrite.texts], outline)
    indexes = itertools.count()
    for rewrite in rewrites:
        wanted = [next(indexes) not in names for _ in rewrite.texts]
        yield rewrite if all(wanted) else _narrowed(rewrite, wanted)


def _narrowed(rewrite: SpanRewrite, wanted: Sequence[bool]) -> SpanRewrite:
    def write(translations: Sequence[str], copy: Copier) -> str:
        waiting, texts = iter(translations), zip(rewrite.texts, wanted, strict=True)
        return rewrite.write([next(waiting) if is_wanted else text for text, is_wanted in texts], copy)

    return SpanRewrite(rewrite.span, list(itertools.compress(rewrite.texts, wanted)), write)


def _fill(text: str, nest: Sequence[SpanRewrite], translations: Sequence[str], remark: str) -> list[Edit]:
    """Writes from the last rewrite to the first, so that each finds those inside it done."""
    done: list[Edit] = []  # In the file's order backwards.
    end = len(translations)
    for rewrite in reversed(nest):
        own, end = translations[end - len(rewrite.texts) : end], end - len(rewrite.texts)
        if list(own) == list(rewrite.texts):
            continue
        inner = []
        while done and done[-1].span[0] < rewrite.span[1]:
            inner.append(done.pop())
        done.append(Edit(rewrite.span, rewrite.write(own, _copier(text, inner))))
    return done[::-1]


def _copier(text: str, edits: Sequence[Edit]) -> Copier:
    spans = [edit.span for edit in edits]

    def copy(span: Span | None) -> str:
        if span is None:
            return ""
        inside = edits[starting_in(spans, span)]
        return edited(text[slice(*span)], [Edit(shifted(edit.span, span), edit.text) for edit in inside])

    return copy
