"""A training example, and its tokens, with stand-ins and terms written as they are in translating."""

from typing import NamedTuple

from levt_jax.config import Formality
from levt_jax.text.source_format import InlineTerm, SourceFormat, stand_ins_for
from levt_jax.text.span_groups import counterparts, groups_in
from levt_jax.text.spans import Coverage, Span

Encoded = tuple[list[int], list[int]]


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


class CorpusUnit(NamedTuple):
    """An example with its place in a user's file.

    Attributes:
        fault: Why it is left out, in a word such as "fuzzy".
    """

    example: TrainingExample
    file: str
    line: int
    fault: str | None = None


def encoded(example: TrainingExample, format: SourceFormat) -> Encoded:
    """Without the prompt and the begin and end symbols.

    Placeholders and tags become stand-ins if both sides have the same ones. Otherwise they stay text.
    """
    groups = groups_in(example.source)
    pieces = stand_ins_for((group.kind for group in groups), format.tokenizer)
    in_target = counterparts(example.target, groups, pieces)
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
        draft=format.pieces(draft, counterparts(draft, groups, pieces), target=True),
    )
    return source, format.pieces(example.target, in_target, target=True)
