"""Judging each output: whether it stands, or how its segment must change for another attempt.

A term that the model was only asked for, and did not write, goes through two more steps. First its target
takes the place of its source words, so that the model has nothing else to translate there. Then it is forced.
"""

import dataclasses
import math

import regex

from levt_jax.checks import Finding, findings
from levt_jax.errors import LineError
from levt_jax.text.numbers import localised, number_spans
from levt_jax.text.source_format import InlineTerm, SourceFormat
from levt_jax.text.spans import Coverage, shifted
from levt_jax.text.tokenizer import FREE
from levt_jax.translation.drafts.close_matches import ignores_a_difference
from levt_jax.translation.forbidden import piece_to_ban
from levt_jax.translation.locks import Lock
from levt_jax.translation.rendering import WrittenLock, as_written, text_of, written_forms
from levt_jax.translation.segmenting import Segmenter
from levt_jax.translation.segments import MAX_BANS, MAX_SOURCE_PIECES, Output, Segment, source_tokens

_DOUBTED = 0.7
"""Under this confidence a draft's second attempt did better than the first, on validation data."""

_AFTER_NAME = regex.compile(r"(?r)\w \p{Lu}\w* \Z")
"""The `3.11` of `with Python 3.11` is no decimal number."""

_AMBIGUOUS = regex.compile(r",|\.\d{3}\Z")
"""Copied as it is, such a number would have another value in German."""

_OBJECTION = 12.0
"""In nats. A line is flagged if it loses so much probability for each term that the model left out."""


@dataclasses.dataclass(frozen=True)
class Retries:
    """Called with each output. It returns the segment to decode next, or the output that stands."""

    segmenter: Segmenter

    def __call__(self, segment: Segment, output: Output) -> Segment | Output:
        if self.segmenter.options.reference_rules:
            return output
        if segment.first_attempt and (again := self._with_doubted_terms_inline(segment, output)):
            return again
        tokenizer = self.segmenter.tokenizer
        parts = as_written(segment, output, tokenizer)
        text = "".join(map(text_of, parts))
        if segment.drafted_for and ignores_a_difference(segment, text):
            afresh = dataclasses.replace(segment, draft="", drafted_for="")
            terms = [lock for lock in segment.locks if lock.kind == "term"]
            return self.segmenter.with_locks(afresh, terms, segment.protected)
        met = {part.lock for part in parts if isinstance(part, WrittenLock)}
        missing = [term for term in segment.terms if term not in met and term not in segment.locks]
        if missing and self.segmenter.options.mode == "hard":
            return self._insisting(segment, output, missing)
        if len(segment.banned) < MAX_BANS and (ban := piece_to_ban(segment, output, tokenizer)):
            offence, banned = segment.offence or (ban[1], text), (*segment.banned, ban[0])
            return dataclasses.replace(segment, banned=banned, offence=offence, first_attempt=False)
        return self._checked(segment, self._with_confidence(segment, output, missing), text)

    def _insisting(self, segment: Segment, output: Output, missing: list[Lock]) -> Segment | Output:
        """It is not known which occurrence of a repeated term is the missing one, so all count as missing."""
        lacking = {term.forms for term in missing}
        missing = [term for term in segment.terms if term.forms in lacking]
        forced = {lock for lock in segment.locks if lock.kind == "term"}
        changed = dataclasses.replace(segment, replaced=segment.replaced | set(missing), first_attempt=False)
        if segment.unforced_score is not None:
            forced = set(segment.terms)  # Forcing some has driven others out.
        elif not segment.first_attempt or not any(term.span for term in missing):
            forced |= set(missing)
            changed = dataclasses.replace(changed, unforced_score=output.log_probability, constrained=True)
        terms = [term for term in segment.terms if term in forced]
        try:
            return self.segmenter.with_locks(changed, terms, segment.protected)
        except LineError as error:
            return output._replace(error=str(error))

    def _with_confidence(self, segment: Segment, output: Output, missing: list[Lock]) -> Output:
        """What the model wrote by itself has 1. A forced term has the probability, a piece, that it cost."""
        capabilities, others = self.segmenter.capabilities, {*segment.locks, *missing}
        confidence = {term: 1.0 for term in segment.terms if term not in others}
        if capabilities.drafts:
            return output._replace(confidence={**output.confidence, **confidence})
        if not capabilities.asks_first:
            return output
        forced = [lock for lock in segment.locks if lock.kind == "term"]
        if segment.unforced_score is None or output.log_probability is None:
            return output._replace(confidence=confidence)
        cost = max(0.0, segment.unforced_score - output.log_probability)
        pieces = sum(mark != FREE and segment.locks[mark].kind == "term" for mark in output.marks)
        confidence |= dict.fromkeys(forced, math.exp(-cost / max(1, pieces)))
        refused = [term for term in forced if term in segment.replaced]
        if cost < _OBJECTION * len(refused) or not all(map(self.segmenter.can_write, forced)):
            return output._replace(confidence=confidence)
        names = ", ".join(dict.fromkeys(repr(term.text) for term in refused))
        return output._replace(confidence=confidence, flags=(f"{names} had to be forced, and may not fit",))

    def _checked(self, segment: Segment, output: Output, text: str) -> Segment | Output:
        """An output that fails a check gets one more attempt. The one with fewer faults stands."""
        found = self._findings(segment, output, text)

        def is_no_worse(other: Output) -> bool:
            parts = as_written(segment, other, self.segmenter.tokenizer)
            return len(self._findings(segment, other, "".join(map(text_of, parts)))) <= len(found)

        runners_up = list(filter(is_no_worse, output.runners_up))
        flags = (*output.flags, *(finding.message for finding in found))
        output = output._replace(flags=flags, runners_up=runners_up, retried=segment)
        if earlier := segment.fallback:
            better = len(output.flags) < len(earlier.flags) and len(output.tokens) > len(segment.protected)
            return output if better else earlier._replace(passes=output.passes)
        if not found:
            return output
        again = dataclasses.replace(segment, fallback=output, first_attempt=False)
        kinds = {finding.kind for finding in found}
        try:
            if (
                "number" in kinds
                and self.segmenter.options.patterns is not None
                and (numbers := self._numbers(segment))
            ):
                protected = sorted([*segment.protected, *numbers], key=lambda lock: lock.span or ())
                terms = [lock for lock in segment.locks if lock.kind == "term"]
                return self.segmenter.with_locks(again, terms, protected)
        except LineError:
            return output
        free = [token for token, mark in zip(output.tokens, output.marks, strict=True) if mark == FREE]
        if "untranslated" in kinds and free and len(segment.banned) < MAX_BANS:
            # A model that begins to copy goes on with it, so it must begin in another way.
            return dataclasses.replace(again, banned=(*segment.banned, free[0]))
        if "beam" in self.segmenter.capabilities.options and not segment.constrained:
            return dataclasses.replace(again, constrained=True)
        return output

    def _findings(self, segment: Segment, output: Output, text: str) -> list[Finding]:
        if len(output.tokens) <= len(segment.protected):
            return [Finding("length", f"the model wrote nothing for {segment.text[:60]!r}")]
        cut = [Finding("length", "the translation reached its length limit, so words may be missing")]
        model = self.segmenter.model
        return findings(segment.text, text, model.source, model.target) + (cut if output.at_limit else [])

    def _numbers(self, segment: Segment) -> list[Lock]:
        """The source's numbers as protected spans, so that they are copied and not written."""
        model, (offset, _) = self.segmenter.model, segment.span
        spans = [shifted(lock.span, segment.span) for lock in (*segment.locks, *segment.terms) if lock.span]
        taken = Coverage(
            len(segment.text), ((max(0, start), min(end, len(segment.text))) for start, end in spans)
        )

        def written(start: int, end: int) -> str:
            number, is_version = segment.text[start:end], _AFTER_NAME.search(segment.text, 0, start)
            return (
                number
                if is_version and not _AMBIGUOUS.search(number)
                else localised(number, model.source, model.target)
            )

        return [
            Lock(
                written(start, end),
                "value",
                (offset + start, offset + end),
                edges=("value", "value"),
                movable=True,
            )
            for start, end in number_spans(segment.text)
            if taken.claim((start, end))
        ]

    def _with_doubted_terms_inline(self, segment: Segment, output: Output) -> Segment | None:
        """A term that is forced on a draft may miss the word that it should replace, or crowd out others.

        Written into the source instead, it is copied to the right place, and the sentence agrees with it.
        """
        doubted = [
            lock
            for lock, confidence in output.confidence.items()
            if lock.kind == "term" and lock.span and not confidence >= _DOUBTED  # NaN if it did not fit.
        ]
        if not (style := self.segmenter.capabilities.inline_doubted) or not doubted:
            return None
        chosen = written_forms(segment, output.tokens, output.marks)
        texts = {lock: chosen.get(lock, lock.text) for lock in doubted}
        inline = {lock: InlineTerm((text,)) for lock, text in texts.items()}
        format = SourceFormat(self.segmenter.tokenizer, style)
        source = source_tokens(segment.reading, segment.span, segment.locks, format, inline)
        if len(source) > MAX_SOURCE_PIECES:
            return None
        forms = [
            [form for form in offered if form.text == texts.get(lock, form.text)]
            for lock, offered in zip(segment.locks, segment.forms, strict=True)
        ]
        return dataclasses.replace(segment, source=source, forms=forms, first_attempt=False)
