"""Lines that are ICU messages with choices: each goes to the model as several, and comes back as one."""

import dataclasses
import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence

from levt_jax.errors import LineError
from levt_jax.requests import Alternative, Constraint, Request, TermResult, Translation
from levt_jax.text.icu import IcuMessage, WrittenMessage
from levt_jax.text.icu_syntax import has_choice
from levt_jax.text.words import whole_word_spans

_Joining = Callable[[list[Translation]], Translation]


def without_choices(
    requests: Sequence[Request], source: str, target: str
) -> tuple[list[Request], Callable[[list[Translation]], list[Translation]]]:
    """The requests to translate instead, and the way from their translations to one for each of these."""
    divisions = [_divided(request, source, target) for request in requests]

    def joined(translations: list[Translation]) -> list[Translation]:
        waiting = iter(translations)
        return [join(list(itertools.islice(waiting, len(parts)))) for parts, join in divisions]

    return [part for parts, _ in divisions for part in parts], joined


def _divided(request: Request, source: str, target: str) -> tuple[list[Request], _Joining]:
    if request.error or not has_choice(request.text):
        return [request], lambda translations: translations[0]
    try:
        if request.revise and request.draft is not None:
            raise LineError("an ICU message with a choice cannot be revised; edit it by hand")
        message = IcuMessage(request.text, source, target)
        places = [(term, _texts_for(term, message)) for term in request.terms]
    except LineError as error:
        failed = Translation(source=request.text, error=str(error))
        return [], lambda _: failed
    parts = [
        Request(
            text,
            tuple(term for term, texts in places if text in texts),
            request.forbid,
            number=request.number,
        )
        for text in message.texts
    ]
    return parts, lambda translations: _joined(request.text, message, translations)


def _texts_for(term: Constraint, message: IcuMessage) -> Sequence[str]:
    """Those that hold the term's source, or else every branch of a message that is one sentence."""
    source = (term.source or "").strip().lower()
    if holding := [text for text in message.texts if any(whole_word_spans(text.lower(), source))]:
        return holding
    if message.is_one_sentence and message.texts:
        return message.texts
    raise LineError(f"the term '{term.forms[0]}' needs a source that occurs in this ICU message; give it one")


def _joined(line: str, message: IcuMessage, parts: list[Translation]) -> Translation:
    if error := next((part.error for part in parts if part.error), None):
        return Translation(source=line, error=error)
    try:
        written = message.written([part.text for part in parts])
    except LineError as fault:
        return Translation(source=line, error=str(fault))
    scores = [part.score for part in parts if part.score is not None]
    score = statistics.fmean(scores) if scores else None
    has_alternatives = any(part.alternatives for part in parts)
    return Translation(
        source=line,
        text=written.text,
        terms=tuple(_terms(written, parts)),
        warnings=tuple(dict.fromkeys(warning for part in parts for warning in part.warnings)),
        flags=tuple(dict.fromkeys(flag for part in parts for flag in part.flags)),
        rounds=max((part.rounds for part in parts), default=0),
        passes=sum(part.passes for part in parts),
        trace=tuple(step for part in parts for step in part.trace),
        score=score,
        alternatives=(Alternative(text=written.text, score=score),) if has_alternatives else (),
    )


def _terms(written: WrittenMessage, parts: list[Translation]) -> Iterator[TermResult]:
    """One for each term in each branch. None has a source span, as a branch is no stretch of the line."""
    for index, positions in written.places:
        for term in parts[index].terms:
            span = term.span and (positions[term.span[0]], positions[term.span[1]])
            target = written.text[slice(*span)] if span else term.target
            yield dataclasses.replace(term, target=target, span=span, source_span=None)
