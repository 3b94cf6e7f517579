"""The second step for a line: its plan becomes segments, each with its tokens and its share of the locks."""

import bisect
import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from levt_jax.config import Formality
from levt_jax.errors import LineError
from levt_jax.glossary.context import is_instruction
from levt_jax.glossary.inline_forms import in_context
from levt_jax.storage.manifest import Manifest
from levt_jax.text import languages
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.source_format import InlineTerm, SourceFormat, stand_ins_for
from levt_jax.text.spans import Span, merged
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import is_word_character
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.drafts.revising import needs_revising
from levt_jax.translation.locks import Lock
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Plan
from levt_jax.translation.segments import (
    FREE_PIECES,
    MAX_FORM_PIECES,
    MAX_SOURCE_PIECES,
    MAX_TERM_PIECES,
    Form,
    Output,
    Segment,
    source_tokens,
)
from levt_jax.translation.splitting import has_letters, shares_of, split_line, without_outer_markup
from levt_jax.translation.surface import in_sentence_case, is_shouted

_MAX_TRIALS = 256
"""For one line. Beyond it, terms without a source stay in the first segment."""

_LONGEST_DRAFT = 500
"""In characters, for one segment. The model has read none as long, so the rest would only cost time."""


@dataclasses.dataclass(frozen=True)
class Segmenter:
    """Segments lines for one model under one set of options."""

    tokenizer: Tokenizer
    model: Manifest
    capabilities: Capabilities
    options: Options

    def segmented(self, plan: Plan, places: Mapping[Lock, Span] | None = None, *, split: bool = True) -> Plan:
        """The plan with its segments, or with an error if one is beyond the limits.

        A term goes to the segment that holds its source, else to its place in `places`, else to the first.
        """
        if plan.error or plan.language or not plan.source.strip():
            return plan
        if plan.revise and not needs_revising(plan.draft or "", plan):
            return plan
        try:
            segments = self._segments(plan, places or {}, split and not self.options.reference_rules)
            base = self.segmented(plan.base) if plan.base and self._reads_drafts else None
            return dataclasses.replace(plan, segments=list(segments), base=base)
        except LineError as error:
            return Plan(plan.given or plan.source, error=str(error))

    def trials(self, plan: Plan) -> list[Segment]:
        """Each term without a source, alone in each segment of its line, to find where it fits best.

        For a model that scores whole translations, each segment is also tried with no term.
        """
        judges = self.capabilities.confidence or self.capabilities.asks_first
        if len(plan.segments) < 2 or not judges or self.options.order == "given":
            return []
        terms = [term for term in plan.segments[0].terms if not term.span]
        if not 0 < len(terms) * len(plan.segments) <= _MAX_TRIALS:
            return []
        choices = [[term] for term in terms] + ([[]] if self.capabilities.asks_first else [])
        bare = [dataclasses.replace(one, terms=(), forbidden=(), ordered=False) for one in plan.segments]
        try:
            return [self.with_locks(one, choice, one.protected) for choice in choices for one in bare]
        except LineError:
            return []

    def after_trials(self, plan: Plan, outputs: Mapping[Segment, Output]) -> Plan:
        """The plan with each of those terms in the segment where the model most readily wrote it."""
        terms = {trial: lock for trial in outputs for lock in trial.locks if lock.kind == "term"}
        free = {
            trial.span: output.log_probability or 0 for trial, output in outputs.items() if trial not in terms
        }
        scores = {
            trial: (outputs[trial].log_probability or 0) - free[trial.span]
            if free
            else outputs[trial].confidence[term]
            for trial, term in terms.items()
        }
        scores = {trial: score for trial, score in scores.items() if not math.isnan(score)}
        places: dict[Lock, Span] = {}
        for trial in sorted(scores, key=lambda trial: -scores[trial]):
            places.setdefault(terms[trial], trial.span)
        moved = self.segmented(plan, places) if places else plan
        return plan if moved.error else moved

    @property
    def _reads_drafts(self) -> bool:
        return self.capabilities.inline_terms == "annotate" and self.capabilities.left_to_right

    def _formality(self, segment: Segment) -> Formality | None:
        """Unless it is told `Sie`, the model often takes an instruction for a tooltip: `Schaltet … aus.`"""
        reads_hints = self.capabilities.inline_terms == "annotate"
        is_due = reads_hints and languages.matches(self.model.target, "de") and not segment.draft
        return self.options.formality or ("formal" if is_due and is_instruction(segment.reading) else None)

    def _segments(self, plan: Plan, places: Mapping[Lock, Span], split: bool) -> Iterator[Segment]:
        line, terms = plan.source, () if self.options.mode == "none" else plan.terms

        @functools.cache
        def plain_source(span: Span) -> list[int]:
            return source_tokens(
                plan.reading[slice(*span)], span, plan.protected_in(span), SourceFormat(self.tokenizer)
            )

        spans, symbols = [(0, len(line))], len(self.tokenizer.source_prefix) + 1
        if split:
            whole = merged([lock.span for lock in (*terms, *plan.protected) if lock.span])
            spans = split_line(line, whole, lambda span: len(plain_source(span)) - symbols, self.model)
        shares: list[list[Lock]] = [[] for _ in spans]
        for term in terms:
            start, _ = term.span or places.get(term, (-1, -1))
            shares[max(0, bisect.bisect(spans, start, key=lambda span: span[0]) - 1)].append(term)

        drafts = [""] * len(spans)
        if plan.draft and self._reads_drafts:
            drafts = shares_of(plan.draft, self.model.target, spans)

        for span, own, draft in zip(spans, shares, drafts, strict=True):
            span = without_outer_markup(plan, span) if split else span
            if split and not own and not has_letters(plan, span):
                continue
            protected, reading = plan.protected_in(span), plan.reading[slice(*span)]
            shouted = split and is_shouted(line, span, (lock.span for lock in protected if lock.span))
            bare = Segment(
                line,
                span,
                source=[],
                locks=[],
                forms=[],
                ordered=self.options.order != "auto",
                reading=in_sentence_case(reading) if shouted else reading,
                draft=draft[:_LONGEST_DRAFT],
                drafted_for=plan.match.source if plan.match and draft else "",
                terms=own,
                shouted=shouted,
                forbidden=plan.forbidden,
            )
            yield self.with_locks(bare, self._first_locked(own), protected)

    def _first_locked(self, terms: list[Lock]) -> list[Lock]:
        """The terms that are forced at once. For the others it is enough to ask, or worth trying."""
        reads = self.capabilities.inline_terms
        if reads and self.options.mode == "soft" and not self.capabilities.drafts:
            return []
        if reads == "annotate" and self.capabilities.drafts and self.options.order == "auto":
            # A lock is a word of its own, but a dictionary form may be part of a compound, or a split verb.
            is_hard = self.options.mode == "hard"
            return [term for term in terms if term.carries or not (is_hard and term.lemmas and term.span)]
        if not self.capabilities.asks_first or self.options.order != "auto":
            return terms
        return [term for term in terms if term.carries or (not term.span and reads != "annotate")]

    def with_locks(self, segment: Segment, terms: Sequence[Lock], protected: Sequence[Lock]) -> Segment:
        """The segment with these terms and spans as its locks, and with its source written anew.

        Raises:
            LineError: It is beyond the limits.
        """
        format = SourceFormat(self.tokenizer, self.capabilities.inline_terms)
        shown = (term for term in segment.terms if self._reads(term) or term in segment.replaced)
        inline = {term: _inline(term, segment) for term in shown}
        source = source_tokens(
            segment.reading, segment.span, protected, format, inline, self._formality(segment), segment.draft
        )
        if len(source) > MAX_SOURCE_PIECES:
            raise LineError(f"a sentence has {len(source)} pieces, and the limit is {MAX_SOURCE_PIECES}")
        by_source = self.options.order != "given" and not self.options.reference_rules
        locks = _starting_order(terms, protected, by_source)
        forms = self._forms(locks)
        left_out = self.capabilities.forms and any(
            len(own) < len(lock.lemmas or lock.forms) for lock, own in zip(locks, forms, strict=True)
        )
        return dataclasses.replace(segment, source=source, locks=locks, forms=forms, forms_left_out=left_out)

    def _reads(self, term: Lock) -> bool:
        """A draft follows its source, so a term that stood after that would be written at the end."""
        return bool(self.capabilities.inline_terms and (term.span or not self.capabilities.drafts))

    def can_write(self, term: Lock) -> bool:
        """Whether the vocabulary spells the term exactly. If not, forcing it says nothing about its fit."""
        pieces = self.tokenizer.encode_term(term.text)
        return self.tokenizer.decode(pieces)[0] == term.text and not any(
            self.tokenizer.piece(token).startswith("<0x") for token in pieces
        )

    def _forms(self, locks: Sequence[Lock]) -> list[list[Form]]:
        """For each lock, its first form and as many others as there is room for."""
        stand_ins = iter(stand_ins_for((lock.kind for lock in locks if lock.kind != "term"), self.tokenizer))
        offered = [
            [self._form(lock.text) if lock.kind == "term" else Form(lock.text, [next(stand_ins)])]
            for lock in locks
        ]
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
        """Most useful first: a lock's list of forms, another form for it, and the limit on all pieces."""
        for rank in itertools.zip_longest(*(lock.alternatives for lock in locks if self.capabilities.forms)):
            for forms, text in zip(offered, rank, strict=True):
                if text is not None:
                    yield forms, self._form(text), MAX_FORM_PIECES
        for lock, forms in zip(locks, offered, strict=True):
            for text, spaced, _ in (
                forms[:] if self.capabilities.attached_forms and lock.kind == "term" else ()
            ):
                attached = self.tokenizer.encode_term(text, attached=True)
                if attached and attached != spaced and is_word_character(text[0]):
                    yield forms, Form(text, attached, attached=True), FREE_PIECES

    def _form(self, text: str) -> Form:
        return Form(text, self.tokenizer.encode_term(text) or [self.tokenizer.symbols.unknown])


def _inline(term: Lock, segment: Segment) -> InlineTerm:
    """A noun that replaces an English plural is written as a plural, since nothing else would show that."""
    inline = InlineTerm(term.forms)
    if term.lemmas:
        inline = InlineTerm(term.lemmas, exact=False, gender=term.gender or gender_of(term.text))
    if term.span:
        inline = in_context(inline, segment.line, term.span, term.source)
    if term.span and term in segment.replaced:
        inline = dataclasses.replace(inline, wording=inline.targets[0])
    return inline


def _starting_order(terms: Sequence[Lock], protected: Sequence[Lock], by_source: bool) -> list[Lock]:
    """The locks' first order: protected spans as in the source, and a term without a source as given."""
    if carriers := [term for term in terms if term.carries]:
        terms = [term for term in terms if not term.carries]
        protected = sorted([*protected, *carriers], key=lambda lock: lock.span or ())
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
