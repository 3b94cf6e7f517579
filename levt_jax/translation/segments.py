"""Cutting a line into segments that the model handles well, each with its locks and its tokens."""

import bisect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from levt_jax.config import SearchConfig
from levt_jax.errors import LineError
from levt_jax.text.sentences import clause_spans, sentence_spans
from levt_jax.text.spans import Coverage, Span, between, inside, merged, shifted, starting_in
from levt_jax.text.tokenizer import Inlined, Tokenizer, encode_around
from levt_jax.text.words import is_word_character
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.locks import Lock, canvas_order
from levt_jax.translation.options import Options

MAX_SOURCE_PIECES = 1024
"""In a segment that cannot be cut."""

MAX_TERM_PIECES = 1024
"""In all the terms and stand-ins of one segment."""

FREE_PIECES = 24
"""So many more pieces of forms than of source leave a segment in the bucket of its source."""

MAX_FORM_PIECES = 120
"""Alternatives are offered to the model, first ones first, while a segment's forms have no more pieces."""

MAX_BANS = 8
"""The pieces that a segment may lose in avoiding forbidden phrases, one for each further attempt."""

_LETTER = regex.compile(r"\p{L}")
_SPACE = regex.compile(r"\s+")
_ROW = regex.compile(r"[^\n]+")


class Form(NamedTuple):
    """One way to write a lock. If `attached`, its pieces are those that follow a hyphen or a bracket."""

    text: str
    pieces: list[int]
    attached: bool = False


@dataclass(frozen=True, eq=False)
class Segment:
    """One row of a batch.

    Attributes:
        span: Its place in `line`. What lies between segments is copied.
        source: Its tokens, with the begin and end symbols.
        locks: What its first canvas holds, in order.
        forms: For each lock, those that are on offer.
        ordered: All its locks must keep their order, not only those with protected spans.
        forbidden: The phrases that its translation must not hold.
        banned: The pieces with which earlier attempts spelt those.
        constrained: A search that forced nothing has left a lock out, so the next one must force them.
        least_width: An earlier attempt outgrew the room of any narrower batch.
    """

    line: str
    span: Span
    source: list[int]
    locks: list[Lock]
    forms: list[list[Form]]
    ordered: bool = False
    forbidden: tuple[str, ...] = ()
    banned: tuple[int, ...] = ()
    first_attempt: bool = True
    constrained: bool = False
    least_width: int = 0


def source_tokens(
    line: str,
    span: Span,
    locks: Sequence[Lock],
    inline: Mapping[Lock, str],
    form: str | None,
    tokenizer: Tokenizer,
) -> list[int]:
    """A stretch with its stand-ins, and with the `inline` terms written into it as Dinu et al. do."""
    marked: list[tuple[Span, str | Inlined]] = [*_stand_ins(locks, span)]
    taken = Coverage(span[1] - span[0], (place for place, _ in marked))
    for term, text in inline.items():
        start, end = term.span or (0, 0)
        place = shifted((max(start, span[0]), min(end, span[1])), span)  # Outer markup lies beyond the span.
        if place[0] < place[1] and taken.claim(place):
            marked.append((place, Inlined(text, form == "append")))
    tokens = encode_around(line[slice(*span)], sorted(marked, key=lambda one: one[0]), tokenizer)
    return [*tokenizer.source_prefix, *tokens, tokenizer.symbols.end]


def _stand_ins(locks: Sequence[Lock], span: Span) -> list[tuple[Span, str]]:
    return [(shifted(lock.span, span), lock.kind) for lock in locks if lock.span and lock.kind != "term"]


class Segmenter:
    """Plans the segments of one line."""

    def __init__(
        self,
        line: str,
        terms: Sequence[Lock],
        protected: Sequence[Lock],
        tokenizer: Tokenizer,
        search: SearchConfig,
        capabilities: Capabilities,
        options: Options,
        forbidden: tuple[str, ...] = (),
    ) -> None:
        self._line, self._tokenizer, self._options = line, tokenizer, options
        self._search, self._forbidden, self._inline_form = search, forbidden, capabilities.inline_terms
        self.chooses, self._attached_forms = capabilities.forms, capabilities.attached_forms
        self._terms = [] if options.mode == "none" else terms
        self._protected = protected
        self._protected_spans = [lock.span for lock in protected if lock.span]
        self._whole = merged([lock.span for lock in (*self._terms, *protected) if lock.span])
        self._tokens: dict[Span, list[int]] = {}

    def segments(self, homes: Mapping[Lock, Span] | None = None, *, split: bool = True) -> list[Segment]:
        """A term goes to the stretch that holds its source, else to that in `homes`, else to the first."""
        whole = not split or self._options.reference_rules
        spans = [(0, len(self._line))] if whole else [part for row in self._rows() for part in self._cut(row)]
        starts = [start for start, _ in spans]
        terms: list[list[Lock]] = [[] for _ in spans]
        for term in self._terms:
            home = term.span or (homes or {}).get(term)
            terms[max(0, bisect.bisect(starts, home[0]) - 1) if home else 0].append(term)
        planned = (self._segment(span, own, whole) for span, own in zip(spans, terms, strict=True))
        return [segment for segment in planned if segment]

    def alone_in(self, segment: Segment, term: Lock) -> Segment:
        """The segment with no term but this one."""
        locks = [term, *self._protected_in(segment.span)]
        return Segment(self._line, segment.span, segment.source, locks, self._offered(locks))

    def _segment(self, span: Span, terms: list[Lock], whole: bool) -> Segment | None:
        """None for a stretch with nothing to translate, such as `%s: 12`."""
        if not whole:
            span = self._without_outer_markup(span)
            if not terms and not self._has_letters(span):
                return None
        protected, tokenizer = self._protected_in(span), self._tokenizer
        if self._inline_form:
            inline = {term: term.text for term in terms}
            source = source_tokens(self._line, span, protected, inline, self._inline_form, tokenizer)
        else:
            source = [*tokenizer.source_prefix, *self._encode(span), tokenizer.symbols.end]
        if len(source) > MAX_SOURCE_PIECES:
            raise LineError(f"a sentence has {len(source)} pieces, and the limit is {MAX_SOURCE_PIECES}")
        by_source = self._options.order != "given" and not self._options.reference_rules
        locked = [] if self._inline_form and self._options.mode == "soft" else terms
        locks = canvas_order(locked, protected, by_source)
        ordered = self._options.order != "auto"
        return Segment(self._line, span, source, locks, self._offered(locks), ordered, self._forbidden)

    def _offered(self, locks: Sequence[Lock]) -> list[list[Form]]:
        offered = [[self._form(lock.text, lock.kind)] for lock in locks]
        if (total := sum(len(first.pieces) for (first,) in offered)) > MAX_TERM_PIECES:
            raise LineError(f"a sentence's terms have {total} pieces, and the limit is {MAX_TERM_PIECES}")
        for forms, form, limit in self._further_forms(locks, offered):
            if (total := total + len(form.pieces)) > limit:
                break
            forms.append(form)
        return offered

    def _further_forms(
        self, locks: Sequence[Lock], offered: list[list[Form]]
    ) -> Iterator[tuple[list[Form], Form, int]]:
        """Each with the list that it would join and the most pieces that it is worth, in order of need."""
        for rank in itertools.zip_longest(*(lock.alternatives for lock in locks if self.chooses)):
            for forms, text in zip(offered, rank, strict=True):
                if text is not None:
                    yield forms, self._form(text, "term"), MAX_FORM_PIECES
        for lock, forms in zip(locks, offered, strict=True):
            for text, spaced, _ in forms[:] if self._attached_forms and lock.kind == "term" else ():
                attached = self._tokenizer.encode_term(text, attached=True)
                if attached and attached != spaced and is_word_character(text[0]):
                    yield forms, Form(text, attached, attached=True), FREE_PIECES

    def _form(self, text: str, kind: str) -> Form:
        if kind != "term":
            return Form(text, [self._tokenizer.stand_ins[kind]])
        return Form(text, self._tokenizer.encode_term(text) or [self._tokenizer.symbols.unknown])

    def _rows(self) -> Iterator[Span]:
        """A line break always ends a segment, unless it is inside a lock."""
        rows = [row.span() for row in _ROW.finditer(self._line)]
        for span in merged(rows + self._whole) if len(rows) > 1 else rows:
            if self._line[slice(*span)].strip():
                yield self._stripped(span)

    def _cut(self, span: Span) -> Iterator[Span]:
        """Into sentences if it is long; then, while a part is still too long, near its middle."""
        if len(self._encode(span)) <= self._search.split_sentences_over:
            yield span
            return
        for start, end in sentence_spans(self._line[slice(*span)], self._whole_within(span)):
            yield from self._halves((span[0] + start, span[0] + end))

    def _halves(self, span: Span) -> Iterator[Span]:
        if len(self._encode(span)) <= self._search.split_clauses_over:
            yield span
            return
        text, whole = self._line[slice(*span)], self._whole_within(span)
        cuts = [start for start, _ in clause_spans(text, whole)[1:]]
        cuts = cuts or [gap.end() for gap in _SPACE.finditer(text) if not inside(gap.end(), whole)]
        if not cuts:
            yield span
            return
        middle = span[0] + min(cuts, key=lambda cut: abs(2 * cut - len(text)))
        yield from self._halves(self._stripped((span[0], middle)))
        yield from self._halves((middle, span[1]))

    def _without_outer_markup(self, span: Span) -> Span:
        """Markup around a whole sentence has only one right place, so the model is not asked."""
        locks = self._protected_in(span)
        if not locks:
            return span
        first, last = locks[0], locks[-1]
        assert first.span and last.span
        leads, trails = first.span[0] == span[0], last.span[1] == span[1]
        wraps = leads and trails and (first.kind, last.kind) == ("open", "close")
        alone = len(locks) == 1 and first.kind != "value"
        start = first.span[1] if leads and (wraps or alone or first.kind == "mark") else span[0]
        end = last.span[0] if trails and (wraps or alone or last.kind == "mark") else span[1]
        return self._stripped((start, end)) if self._line[start:end].strip() else span

    def _has_letters(self, span: Span) -> bool:
        protected = self._protected_spans[starting_in(self._protected_spans, span)]
        return any(_LETTER.search(self._line, *gap) for gap in between(protected, span))

    def _encode(self, span: Span) -> list[int]:
        if span not in self._tokens:
            self._tokens[span] = encode_around(
                self._line[slice(*span)], _stand_ins(self._protected_in(span), span), self._tokenizer
            )
        return self._tokens[span]

    def _protected_in(self, span: Span) -> Sequence[Lock]:
        return self._protected[starting_in(self._protected_spans, span)]

    def _whole_within(self, span: Span) -> list[Span]:
        return [shifted(whole, span) for whole in self._whole[starting_in(self._whole, span)]]

    def _stripped(self, span: Span) -> Span:
        text = self._line[slice(*span)]
        return span[1] - len(text.lstrip()), span[0] + len(text.rstrip())
