"""A training example, and its tokens, with stand-ins and terms written as they are in translating."""

from collections import defaultdict
from typing import NamedTuple

from levt_jax.config import Formality
from levt_jax.errors import LineError
from levt_jax.text.protected import find_protected
from levt_jax.text.source_format import InlineTerm, SourceFormat, stand_ins_for
from levt_jax.text.span_groups import SpanGroup, grouped
from levt_jax.text.spans import Coverage, Span

Encoded = tuple[list[int], list[int]]

_TARGET_QUOTES = {"„“", "‚‘", "»«", "«»", "›‹"}


class TrainingExample(NamedTuple):
    """A source and its translation, with what the model is told about that.

    Attributes:
        terms: Each with its place in the source, if that is known.
        draft: A translation to start from.
    """

    source: str
    target: str
    terms: tuple[tuple[Span | None, InlineTerm], ...] = ()
    formality: Formality | None = None
    draft: str | None = None


def encoded(example: TrainingExample, format: SourceFormat) -> Encoded:
    """Without the prompt and the begin and end symbols.

    Placeholders and tags become stand-ins if both sides have the same ones. Otherwise they stay text.
    """
    groups = _groups(example.source)
    pieces = stand_ins_for((group.kind for group in groups), format.tokenizer)
    in_target = _counterparts(example.target, groups, pieces)
    if len(in_target) < len(groups):
        groups, pieces, in_target = [], [], []

    replacements: list[tuple[Span, int | InlineTerm]] = [
        (group.span, piece) for group, piece in zip(groups, pieces, strict=True)
    ]
    taken = Coverage(len(example.source), (group.span for group in groups))
    terms = example.terms if format.style else ()
    replacements += [(span, term) for span, term in terms if span and taken.claim(span)]
    draft = example.draft or ""
    source = format.tokens(
        example.source,
        sorted(replacements, key=lambda one: one[0]),
        unplaced=[term for span, term in terms if not span],
        formality=example.formality,
        draft=format.pieces(draft, _counterparts(draft, groups, pieces), target=True),
    )
    return source, format.pieces(example.target, in_target, target=True)


def _groups(text: str) -> list[SpanGroup]:
    try:
        return grouped(text, find_protected(text))
    except LineError:
        return []


def _counterparts(text: str, groups: list[SpanGroup], pieces: list[int]) -> list[tuple[Span, int]]:
    """Where a translation has the source's groups, each with its stand-in. Equal ones keep their order."""
    waiting = defaultdict(list)
    for group, piece in reversed(list(zip(groups, pieces, strict=True))):
        waiting[group.members].append((group, piece))
    found = []
    for own in _groups(text) if groups else ():
        if waiting[own.members]:
            (start, end), (group, piece) = own.span, waiting[own.members].pop()
            quoted = group.enclosed and text[start - 1 : start] + text[end : end + 1] in _TARGET_QUOTES
            found.append(((start - quoted, end + quoted), piece))
    return found
