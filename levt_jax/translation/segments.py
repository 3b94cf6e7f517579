"""What an engine is given and what it gives back: a segment of a line, and its translation as pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from levt_jax.config import Formality
from levt_jax.text.source_format import InlineTerm, SourceFormat, stand_ins_for
from levt_jax.text.span_groups import SpanGroup, counterparts
from levt_jax.text.spans import Coverage, Span, shifted
from levt_jax.translation.locks import Lock

MAX_SOURCE_PIECES = 1024
"""In a segment that cannot be cut."""

MAX_TERM_PIECES = 1024
"""In all the terms and stand-ins of one segment."""

FREE_PIECES = 24
"""A batch has room for so many more pieces of terms than of source, so terms seldom change its shape."""

MAX_FORM_PIECES = 120
"""Alternatives are offered to the model, first ones first, while a segment's forms have no more pieces."""

MAX_BANS = 8
"""The pieces that a segment may lose in avoiding forbidden phrases, one for each further attempt."""


class Form(NamedTuple):
    """One way to write a lock. If `attached`, its pieces are those that follow a hyphen or a bracket."""

    text: str
    pieces: list[int]
    attached: bool = False


@dataclass(frozen=True, eq=False)
class Segment:
    """A sentence, or part of one, as tokens with its locks. It is one row of a batch.

    Attributes:
        span: Its place in `line`. What lies between segments is copied.
        source: Its tokens, with the begin and end symbols.
        locks: The terms and protected spans that the search must write, in their starting order.
        forms: For each lock, the forms among which the search may choose.
        forms_left_out: Its terms have more alternatives than fit `MAX_FORM_PIECES`.
        ordered: All its locks must keep their order, not only those with protected spans.
        reading: `line[span]` as the model reads it.
        draft: A translation for the model to start from.
        drafted_for: If that is a close match from a memory, the source that it translates.
        terms: All that its translation should hold. Those that are not among `locks` are only asked for.
        replaced: The terms whose targets the model reads instead of their source words.
        shouted: It is in capitals. The model reads it in sentence case.
        forbidden: The phrases that its translation must not hold.
        banned: The pieces with which earlier attempts spelt those.
        offence: The forbidden phrase that its translation held before any piece was banned, and that text.
        first_attempt: Its terms have not sent it back yet.
        unforced_score: The log probability of its last translation before terms had to be forced.
        fallback: An earlier output that failed a check. It stands unless this attempt does better.
        constrained: A search that forced nothing has left a lock out, so the next one must force them.
        least_width: An earlier attempt outgrew the room of any narrower batch.
        seed: Of its random draws, when sampling.
    """

    line: str
    span: Span
    source: list[int]
    locks: list[Lock]
    forms: list[list[Form]]
    ordered: bool = False
    reading: str = ""
    draft: str = ""
    drafted_for: str = ""
    terms: Sequence[Lock] = ()
    replaced: frozenset[Lock] = frozenset()
    shouted: bool = False
    forbidden: tuple[str, ...] = ()
    banned: tuple[int, ...] = ()
    forms_left_out: bool = False
    offence: tuple[str, str] | None = None
    first_attempt: bool = True
    unforced_score: float | None = None
    fallback: "Output | None" = None
    constrained: bool = False
    least_width: int = 0
    seed: int = 0

    @property
    def text(self) -> str:
        return self.line[slice(*self.span)]

    @property
    def protected(self) -> list[Lock]:
        return [lock for lock in self.locks if lock.kind != "term"]

    def keeps_order(self, lock: Lock) -> bool:
        """Whether the lock must stay in order with the others that must, so that tags stay nested."""
        return self.ordered or lock.carries or lock.kind != "term"


class Output(NamedTuple):
    """A segment's translation as pieces, without padding or the begin and end symbols.

    Attributes:
        marks: For each token, the index of its lock in the segment, or -1.
        rounds, passes: Rounds of editing, and runs of the decoder.
        at_limit: It has reached its length limit, so words may be missing.
        overflow: It outgrew the largest canvas, and is unfinished.
        confidence: For the locks for which it is known. NaN if the locks did not fit the draft.
        log_probability: Of its tokens and the end symbol, if the model gives one.
        flags: The checks that it failed.
        runners_up: The search's next best translations, if `n_best` asks for them.
        trace: The canvas after each edit, if `trace` asks for it.
        error: Why its line fails.
        redo: If the engine could not finish, the segment as it wants it back. The rest then means nothing.
        retried: After further attempts, the changed segment of which this is the output.
    """

    tokens: list[int]
    marks: list[int]
    rounds: int = 0
    passes: int = 0
    at_limit: bool = False
    overflow: bool = False
    confidence: Mapping[Lock, float] = MappingProxyType({})
    log_probability: float | None = None
    flags: tuple[str, ...] = ()
    runners_up: Sequence["Output"] = ()
    trace: Sequence[str] = ()
    error: str | None = None
    redo: Segment | None = None
    retried: Segment | None = None

    def after(self, earlier: "Output", retried: Segment) -> "Output":
        """As the result of a further attempt. Only the first can judge a term, so its confidence stays."""
        return self._replace(
            confidence=earlier.confidence,
            passes=earlier.passes + self.passes,
            runners_up=tuple(one._replace(retried=retried) for one in self.runners_up),
            retried=retried,
        )


def source_tokens(
    text: str,
    span: Span,
    locks: Sequence[Lock],
    format: SourceFormat,
    inline: Mapping[Lock, InlineTerm] | None = None,
    formality: Formality | None = None,
    draft: str = "",
) -> list[int]:
    """What the encoder reads for the `text` that has this `span` in its line: prompt, pieces and end symbol.

    Each protected span among the `locks` becomes one stand-in, and the `inline` terms are written in.
    """
    groups = [
        SpanGroup(lock.span, lock.kind, lock.members, lock.edges, lock.enclosed, lock.movable)
        for lock in locks
        if lock.span and lock.kind != "term"
    ]
    stand_ins = stand_ins_for((group.kind for group in groups), format.tokenizer)
    marked: list[tuple[Span, int | InlineTerm]] = [
        (shifted(group.span, span), piece) for group, piece in zip(groups, stand_ins, strict=True)
    ]
    taken, unplaced = Coverage(span[1] - span[0], (place for place, _ in marked)), []
    for lock, term in (inline or {}).items():
        start, end = lock.span or (0, 0)
        place = shifted((max(start, span[0]), min(end, span[1])), span)  # Outer markup lies beyond the span.
        if place[0] < place[1] and taken.claim(place):
            marked.append((place, term))
        else:
            unplaced.append(term)
    marked.sort(key=lambda one: one[0])
    drafted = format.pieces(draft, counterparts(draft, groups, stand_ins), target=True) if draft else ()
    tokens = format.tokens(text, marked, unplaced=unplaced, formality=formality, draft=drafted)
    return [*format.tokenizer.source_prefix, *tokens, format.tokenizer.symbols.end]
