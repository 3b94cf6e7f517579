"""Keeping phrases out of the final text, however the model would spell them.

The text itself is checked. A segment that holds such a phrase is decoded again with one of its pieces banned,
and what is left after the last attempt is cut out. So a translation that needs no change gets none.
"""

import bisect
import dataclasses
import itertools
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import regex

from levt_jax.errors import LineError
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import FREE, Tokenizer
from levt_jax.text.words import whole_word_spans
from levt_jax.translation.locks import Lock
from levt_jax.translation.rendering import Part, canvas_parts, joined, text_of
from levt_jax.translation.segments import Output, Segment

MAX_PHRASES = 10_000
"""Given with one line."""

_STOP = regex.compile(r"[.,;:!?]+(?!\S)")


def reconciled(
    given: Sequence[str], terms: Sequence[Lock], *, locked: bool
) -> tuple[list[Lock], tuple[str, ...]]:
    """The terms less their forbidden forms, and every spelling to keep out.

    A glossary's deprecated targets, and a capital at a sentence's start, are only implied, so they never
    conflict with a term. If terms are not `locked`, what is implied must not be cut out of one either.
    """
    if len(given) > MAX_PHRASES:
        raise LineError(f"it forbids {len(given)} phrases, and the limit is {MAX_PHRASES}")
    if not all(isinstance(phrase, str) and phrase.strip() for phrase in given):
        raise LineError("a forbidden phrase must be text that is not blank")
    deprecated = [phrase for term in terms for phrase in term.deprecated]
    if not given and not deprecated:
        return list(terms), ()
    required = "\n".join({_tidy(form): None for term in terms for form in term.forms})
    if conflicts := [*held_by(required, [*dict.fromkeys(map(_tidy, given))])]:
        terms = [_without_forms(term, conflicts) for term in terms]
    stated, implied = (
        [form for phrase in own for form in (phrase.strip(), _tidy(phrase))] for own in (given, deprecated)
    )
    implied += [phrase[0].upper() + phrase[1:] for phrase in stated + implied]
    spared = set() if locked else set(held_by(required, implied))
    return list(terms), tuple(dict.fromkeys(stated + [phrase for phrase in implied if phrase not in spared]))


def piece_to_ban(segment: Segment, output: Output, tokenizer: Tokenizer) -> int | None:
    """The longest piece with which the model spelt a forbidden phrase, if it did."""

    def found(keep: Callable[[int], bool], among: Sequence[str]) -> list[str]:
        cells = [
            cell for cell in zip(output.tokens, output.marks, strict=True) if cell[1] != FREE or keep(cell[0])
        ]
        parts = joined(canvas_parts(segment, [token for token, _ in cells], [m for _, m in cells], tokenizer))
        return [phrase for phrase, _ in _occurrences(parts, among)]

    if not segment.forbidden or not (phrases := found(lambda _: True, segment.forbidden)):
        return None
    free = (token for token, mark in zip(output.tokens, output.marks, strict=True) if mark == FREE)
    texts = {token: tokenizer.decode([token])[0].strip() for token in free}
    suspects = [token for token, text in texts.items() if text and any(text in phrase for phrase in phrases)]
    suspects.sort(key=lambda token: -len(texts[token]))
    return next(
        (token for token in suspects if len(found(token.__ne__, [*dict.fromkeys(phrases)])) < len(phrases)),
        None,
    )


def without_phrases(parts: Sequence[Part], phrases: Sequence[str]) -> tuple[list[Part], list[str]]:
    """The parts with the model's own words cut out of every occurrence, and the phrases that were."""
    parts, removed = joined(parts), []
    while found := sorted(_occurrences(parts, phrases), key=lambda one: one[1], reverse=True):
        spans, limit = _spans(parts), math.inf
        for phrase, (start, end) in found:  # From the right, so that the other places stay as they are.
            if end < limit:
                _cut(parts, spans, start, end, phrase)
                removed.append(phrase)
                limit = start - 1
        parts = joined(parts)
    return parts, removed


def _cut(parts: list[Part], spans: list[Span], start: int, end: int, phrase: str) -> None:
    changed = False
    for index in range(bisect.bisect(spans, (start, math.inf)) - 1, bisect.bisect(spans, (end, 0))):
        if isinstance(part := parts[index], str):
            at = spans[index][0]
            head, tail = part[: max(0, start - at)], part[end - at :]
            changed |= bool(part[len(head) : end - at].strip())
            if start == 0 or head.endswith(" "):
                tail = tail.lstrip(" ")
            if _STOP.match(tail) or (not tail and index == len(parts) - 1):
                head = head.rstrip(" ")
            parts[index] = head + tail
    if not changed:
        raise LineError(f"its terms stand so that they spell {phrase!r}, which is forbidden")


def _occurrences(parts: Sequence[Part], phrases: Sequence[str]) -> Iterator[tuple[str, Span]]:
    """As whole words. What lies within one lock, such as a word in a URL, is the user's own."""
    if not phrases:
        return
    text, spans = "".join(map(text_of, parts)), _spans(parts)
    for phrase in phrases:
        for start, end in whole_word_spans(text, phrase, overlapping=True):
            index = bisect.bisect(spans, (start, math.inf)) - 1
            if isinstance(parts[index], str) or end > spans[index][1]:
                yield phrase, (start, end)


def held_by(text: str, phrases: Sequence[str]) -> Iterator[str]:
    return (phrase for phrase in phrases if any(whole_word_spans(text, phrase)))


def _without_forms(term: Lock, phrases: Sequence[str]) -> Lock:
    forms = [form for form in term.forms if not any(held_by(_tidy(form), phrases))]
    if not forms:
        phrase = next(held_by(_tidy(term.text), phrases))
        raise LineError(f"the term {term.text!r} is required, but {phrase!r} is forbidden. Drop one of them")
    return dataclasses.replace(term, text=forms[0], alternatives=tuple(forms[1:]))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _spans(parts: Sequence[Part]) -> list[Span]:
    return list(itertools.pairwise(itertools.accumulate((len(text_of(part)) for part in parts), initial=0)))
