"""From canvases to the final text. Locks are written with their own characters, never with their pieces."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from levt_jax.requests import TermResult
from levt_jax.text.spans import Coverage, Span
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import fuses, is_whole, is_word_character, opens, whole_word_spans
from levt_jax.translation.locks import Lock
from levt_jax.translation.segments import Form, Segment


class WrittenLock(NamedTuple):
    """A lock in the output, and the form that it took."""

    lock: Lock
    form: Form


Part = str | WrittenLock

_NEAR = 16
"""How many characters beside a protected span decide its spacing."""

_OPENING = regex.compile(r"(?:[\p{Ps}¿¡]|(?<!\S)[\"'“‘«»])\Z")
_CLOSING = regex.compile(r"[\p{Pe}.,;:!?…\"'“”’«»]+(?![\w/.])")


def written_forms(segment: Segment, tokens: Sequence[int], marks: Sequence[int]) -> dict[Lock, str]:
    """The text that each intact lock has on a canvas."""
    return {
        item.lock: item.form.text for item in _items(segment, tokens, marks) if isinstance(item, WrittenLock)
    }


def canvas_parts(
    segment: Segment, tokens: Sequence[int], marks: Sequence[int], tokenizer: Tokenizer
) -> list[Part]:
    """A canvas as free text alternating with the locks that are intact on it."""
    items = list(_items(segment, tokens, marks))
    written = [item for item in items if isinstance(item, WrittenLock)]
    gaps = tokenizer.decode([item.form.text if isinstance(item, WrittenLock) else item for item in items])
    parts: list[Part] = []
    for gap, left, right in zip(gaps, [None, *written], [*written, None], strict=True):
        gap = gap.rstrip() if right and right.form.attached and opens(gap.rstrip()) else gap
        parts.append(_spaced(segment.line, gap, left.lock if left else None, right.lock if right else None))
        parts += [right] if right else []
    return parts


def text_of(part: Part) -> str:
    return part if isinstance(part, str) else part.form.text


def joined(parts: Iterable[Part]) -> list[Part]:
    """Without empty parts or two free ones in a row, and with a space where a term would run into a word."""
    kept: list[Part] = []
    for part in filter(None, parts):
        fused = kept and (_is_term(kept[-1]) or _is_term(part)) and fuses(text_of(kept[-1]), text_of(part))
        for new in (" ", part) if fused else (part,):
            if kept and isinstance(last := kept[-1], str) and isinstance(new, str):
                kept[-1] = last + new
            else:
                kept.append(new)
    return kept


def assemble(
    parts: Sequence[Part], terms: Sequence[Lock], confidence: Mapping[Lock, float]
) -> tuple[str, tuple[TermResult, ...]]:
    """The text of `joined` parts, and for each term what the text itself shows."""
    text, length = "".join(map(text_of, parts)), 0
    spans: dict[Lock, Span] = {}
    for part in parts:
        start, length = length, length + len(text_of(part))
        if isinstance(part, WrittenLock):
            spans[part.lock] = (start, length)

    # A term that was not locked counts if the model wrote it anyway. Longer terms choose first.
    if unlocked := [term for term in terms if term not in spans]:
        taken = Coverage(len(text), spans.values())
        occurrences = {form: whole_word_spans(text, form) for term in unlocked for form in term.forms}
        for term in sorted(unlocked, key=lambda term: -len(term.text)):
            if span := next(
                (span for form in term.forms for span in occurrences[form] if taken.claim(span)), None
            ):
                spans[term] = span
    return text, tuple(_report(term, spans.get(term), confidence.get(term), text) for term in terms)


def _items(segment: Segment, tokens: Sequence[int], marks: Sequence[int]) -> Iterator[int | WrittenLock]:
    for mark, run in itertools.groupby(zip(tokens, marks, strict=True), key=lambda pair: pair[1]):
        pieces = [token for token, _ in run]
        intact = [form for form in segment.forms[mark] if form.pieces == pieces] if mark >= 0 else []
        yield from [WrittenLock(segment.locks[mark], intact[0])] if intact else pieces


def _is_term(part: Part) -> bool:
    return isinstance(part, WrittenLock) and part.lock.kind == "term"


def _report(term: Lock, span: Span | None, confidence: float | None, text: str) -> TermResult:
    if span and not (text[slice(*span)] in term.forms and is_whole(text, span)):
        span = None
    return TermResult(
        source=term.source,
        target=text[slice(*span)] if span else term.text,
        applied=span is not None,
        span=span,
        source_span=term.span,
        confidence=confidence,
    )


def _spaced(line: str, gap: str, left: Lock | None, right: Lock | None) -> str:
    """The free text between two locks, with the right white space at its ends."""
    if left is None and right is None:
        return gap.strip()
    words = gap.strip()
    if not words:
        if left is None or right is None:
            return ""
        spaces = (_source_space(line, left, right.text, after=True), _source_space(line, right, left.text))
        known = [space for space in spaces if space is not None]
        inside_tag = left.edges[1] == "open" or right.edges[0] == "close"
        return (min if inside_tag else max)(known, key=len) if known else gap
    before, after = gap[: len(gap) - len(gap.lstrip())], gap[len(gap.rstrip()) :]
    if left is None:
        before = ""
    elif (space := _source_space(line, left, words, after=True)) is not None:
        as_in_source = left.span is not None and line.startswith(space + words[0], left.span[1])
        before = "" if left.edges[1] != "open" and _CLOSING.match(words) and not as_in_source else space
    if right is None or (
        right.edges[0] != "close" and _OPENING.search(before + words if left is None else gap.rstrip())
    ):
        after = ""
    elif (space := _source_space(line, right, words)) is not None:
        after = space
    return before + words + after


def _source_space(line: str, lock: Lock, neighbour: str, *, after: bool = False) -> str | None:
    """The white space between a protected span and its neighbour in the output; None for a term."""
    if lock.kind == "term" or lock.span is None:
        return None
    if after:
        beyond = line[lock.span[1] : lock.span[1] + _NEAR]
    else:
        beyond, neighbour = line[max(0, lock.span[0] - _NEAR) : lock.span[0]][::-1], neighbour[::-1]
    if space := beyond[: len(beyond) - len(beyond.lstrip())]:
        return space if set(space) <= set(" \t\u00a0\u202f") else " "
    kind = lock.edges[after]
    if kind == ("open" if after else "close") or not is_word_character(neighbour[0]):
        return ""
    if not beyond or not is_word_character(beyond[0]):
        return " "
    # Markup parts two words by itself. A value is joined only to the suffix that it had: `%dpx`.
    return "" if kind != "value" or _first_word(beyond) == _first_word(neighbour) else " "


def _first_word(text: str) -> str:
    return "".join(itertools.takewhile(is_word_character, text[:_NEAR]))
