"""From canvases to the final text. Locks are written with their own characters, never with their pieces."""

import itertools
from collections.abc import Sequence

import regex

from levt_jax.constraints import Span
from levt_jax.results import TermResult
from levt_jax.text.spans import Coverage
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import fuses, is_whole, is_word_character, whole_word_spans
from levt_jax.translation.locks import Lock
from levt_jax.translation.segments import Segment

Part = str | Lock

_NEAR = 16
"""How many characters beside a protected span decide its spacing."""

_OPENING = regex.compile(r"(?:[\p{Ps}¿¡]|(?<!\S)[\"'“‘«»])\Z")
_CLOSING = regex.compile(r"[\p{Pe}.,;:!?…\"'“”’«»]+(?![\w/.])")


def canvas_parts(
    line: str, segment: Segment, tokens: Sequence[int], marks: Sequence[int], tokenizer: Tokenizer
) -> list[Part]:
    """A canvas as free text alternating with the locks that are intact on it."""
    items: list[int | Lock] = []
    for mark, run in itertools.groupby(zip(tokens, marks, strict=True), key=lambda pair: pair[1]):
        pieces = [token for token, _ in run]
        items += [segment.locks[mark]] if mark >= 0 and pieces == segment.pieces[mark] else pieces
    locks = [item for item in items if isinstance(item, Lock)]
    gaps = tokenizer.decode([item.text if isinstance(item, Lock) else item for item in items])
    parts: list[Part] = []
    for gap, left, right in zip(gaps, [None, *locks], [*locks, None], strict=True):
        parts.append(_spaced(line, gap, left, right))
        parts += [right] if right else []
    return parts


def assemble(parts: Sequence[Part], terms: Sequence[Lock]) -> tuple[str, tuple[TermResult, ...]]:
    """The text, and for each term what the text itself shows."""
    texts: list[str] = []
    spans: dict[Lock, Span] = {}
    length, after_term = 0, False
    for part in filter(None, parts):
        text = part if isinstance(part, str) else part.text
        is_term = isinstance(part, Lock) and part.kind == "term"
        if texts and (is_term or after_term) and fuses(texts[-1], text):
            texts.append(" ")
            length += 1
        if isinstance(part, Lock):
            spans[part] = (length, length + len(text))
        texts.append(text)
        length, after_term = length + len(text), is_term
    final = "".join(texts)

    # A term that was not locked counts if the model wrote it anyway. Longer terms choose first.
    if unlocked := [term for term in terms if term not in spans]:
        taken = Coverage(len(final), spans.values())
        occurrences = {term.text: whole_word_spans(final, term.text) for term in unlocked}
        for term in sorted(unlocked, key=lambda term: -len(term.text)):
            if span := next(filter(taken.claim, occurrences[term.text]), None):
                spans[term] = span
    return final, tuple(_report(term, spans.get(term), final) for term in terms)


def _report(term: Lock, span: Span | None, text: str) -> TermResult:
    applied = span is not None and text[slice(*span)] == term.text and is_whole(text, span)
    return TermResult(
        source=term.source,
        target=term.text,
        applied=applied,
        span=span if applied else None,
        source_span=term.span,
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
