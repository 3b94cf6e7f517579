"""The last step for a line: its segments' outputs become its translation, with a report on each term."""

import functools
import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from levt_jax.errors import LineError
from levt_jax.requests import Alternative, Translation
from levt_jax.text.spans import Span, between, shifted
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.translation.drafts.agreement import with_agreement
from levt_jax.translation.drafts.close_matches import with_words_of_match
from levt_jax.translation.drafts.revising import revised
from levt_jax.translation.forbidden import check_absent, check_rewording, held_by
from levt_jax.translation.locks import Lock
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Plan
from levt_jax.translation.quantities import with_local_numbers
from levt_jax.translation.rendering import (
    Part,
    WrittenLock,
    as_written,
    assemble,
    joined,
    respelt,
    with_terms_found,
)
from levt_jax.translation.segments import MAX_FORM_PIECES, Form, Output, Segment
from levt_jax.translation.span_guard import SpanGuard
from levt_jax.translation.surface import in_local_spelling

_OTHER_BREAKS = dict.fromkeys(map(ord, "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def finished(
    plan: Plan, outputs: Mapping[Segment, Output], tokenizer: Tokenizer, options: Options
) -> Translation:
    """The line's result. `outputs` may hold those of other lines too."""
    best = _written(plan, [outputs[segment] for segment in plan.segments], tokenizer, options)
    if plan.revise:
        mended = revised(plan, best)
        is_whole = not mended.error and all(term.applied for term in mended.terms)
        best = mended if is_whole or not plan.match else best  # Nobody has asked to keep a match.
    elif plan.base and plan.segments:
        base = _written(plan.base, [outputs[segment] for segment in plan.base.segments], tokenizer, options)
        best = with_words_of_match(plan, best, base)
    if plan.doubts and best.text != plan.draft:  # What a person wrote is not doubted.
        doubts = (plan.doubts.get(term.source or "") for term in best.terms if term.applied)
        best = replace(best, flags=tuple(dict.fromkeys([*best.flags, *filter(None, doubts)])))
    if plan.match and not best.error:
        best = replace(best, match=plan.match)
    if plan.given and plan.moved:
        terms = (
            replace(term, source_span=plan.moved.get(span, span)) if (span := term.source_span) else term
            for term in best.terms
        )
        best = replace(best, source=plan.given, terms=tuple(terms))
    if options.n_best is None or best.error or plan.revise:
        return best
    scores = {best.text: best.score}
    for chosen in _combinations([outputs[segment] for segment in plan.segments], options.n_best):
        other = _written(plan, chosen, tokenizer, options)
        # A runner-up got no second attempt, so it may have faults that the best has not.
        as_many_terms = _applied(other) >= _applied(best)
        if not other.error and as_many_terms and set(other.warnings) <= set(best.warnings):
            scores.setdefault(other.text, other.score)
    alternatives = [Alternative(text=text, score=score) for text, score in scores.items()]
    return replace(best, alternatives=tuple(alternatives[: options.n_best]))


def _applied(translation: Translation) -> int:
    return sum(term.applied for term in translation.terms)


def _combinations(outputs: Sequence[Output], count: int) -> list[list[Output]]:
    """The best-scoring ways to take one translation of each segment."""
    ways: list[list[Output]] = [[]]
    for output in outputs:
        longer = ([*way, one] for way in ways for one in (output, *output.runners_up))
        ways = heapq.nlargest(count, longer, key=lambda way: _score(way) or 0)
    return ways


def _score(outputs: Sequence[Output]) -> float | None:
    """The mean log probability of their pieces, each segment's end symbol included."""
    totals = [output.log_probability for output in outputs if output.log_probability is not None]
    return sum(totals) / sum(len(output.tokens) + 1 for output in outputs) if totals else None


def _written(plan: Plan, outputs: Sequence[Output], tokenizer: Tokenizer, options: Options) -> Translation:
    """The line's text, warnings and report on its terms, from one output for each segment."""
    line = plan.source
    own = {output.retried or one: output for one, output in zip(plan.segments, outputs, strict=True)}
    if any(output.overflow for output in own.values()):
        return Translation(source=line, error="the translation outgrew the largest canvas")
    if error := plan.error or next((output.error for output in outputs if output.error), None):
        return Translation(source=line, error=error)
    if plan.language:
        return Translation(
            source=line, text=line, flags=(f"it seems to be in {plan.language}, so it was left",)
        )

    parts: list[Part] = []
    guard = SpanGuard(line, plan.protected) if plan.protected else None
    position = len(line) - len(line.lstrip()) if options.reference_rules else 0
    try:
        for segment, output in own.items():
            parts.append(_copied(plan, (position, segment.span[0])))
            if options.reference_rules:
                parts += tokenizer.decode(output.tokens)
            else:
                written = as_written(segment, output, tokenizer)
                check_rewording(segment, written)
                parts += guard.cleaned(written) if guard else written
            position = segment.span[1]
        parts = with_terms_found(joined([*parts, _copied(plan, (position, len(line.rstrip())))]), plan.terms)
        parts = respelt(parts, functools.partial(in_local_spelling, line, options.target))
        parts = respelt(parts, functools.partial(with_local_numbers, plan.numbers))
        check_absent(parts, plan.forbidden)
    except LineError as error:
        return Translation(source=line, error=str(error))

    warnings = list(plan.warnings)
    if any(segment.forms_left_out for segment in own):
        warnings.append(
            f"a sentence's forms have over {MAX_FORM_PIECES} pieces, so later ones were not tried"
        )
    if guard and guard.removed:
        warnings.append(f"removed {guard.removed[0]!r}, which the model added to the protected spans")
    copies = (part.form.text for part in parts if isinstance(part, WrittenLock) and part.lock.kind != "term")
    if plan.forbidden and (kept := next(held_by("\n".join(copies), plan.forbidden), None)):
        warnings.append(f"{kept!r} is forbidden, but stays in text that is copied from the source")
    confidence = {
        lock: score
        for output in outputs
        for lock, score in output.confidence.items()
        if not math.isnan(score)
    }
    text, terms = assemble(parts, plan.terms, confidence)
    translation = Translation(
        source=line,
        text=text,
        rounds=max((output.rounds for output in outputs), default=0),
        terms=terms,
        warnings=tuple(dict.fromkeys(warnings)),
        trace=tuple(step for output in outputs for step in output.trace),
        passes=sum(output.passes for output in outputs),
        score=_score(outputs),
        flags=tuple(dict.fromkeys(flag for output in outputs for flag in output.flags)),
    )
    return with_agreement(plan, translation) if options.mode == "hard" else translation


def _copied(plan: Plan, span: Span) -> Part:
    """Source text between segments, such as a cell of figures, which take the target's notation.

    Characters that some tools take for line ends become spaces.
    """
    text = plan.source[slice(*span)].translate(_OTHER_BREAKS)
    locks = {shifted(lock.span, span): lock for lock in plan.protected_in(span) if lock.span}
    for start, end in sorted([*locks, *between(list(locks), (0, len(text)))], reverse=True):
        lock = locks.get((start, end))
        text = (
            text[:start]
            + (lock.text if lock else with_local_numbers(plan.numbers, text[start:end]))
            + text[end:]
        )
    return WrittenLock(Lock(text, "copy", None), Form(text, [])) if text else ""
