"""From canvases to the final text. Locks are written with their own characters, never with their pieces."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from levt_jax.requests import TermResult
from levt_jax.text.spans import Span
from levt_jax.text.term_forms import assigned, may_capitalise
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import fuses, is_whole, is_word_character, opens
from levt_jax.translation.locks import Lock
from levt_jax.translation.segments import Form, Output, Segment
from levt_jax.translation.surface import capitalised_like, with_ending_of


class WrittenLock(NamedTuple):
    """A lock in the output, and the form that it took. One that the model wrote unforced has no pieces."""

    lock: Lock
    form: Form


Part = str | WrittenLock

_NEAR = 16
"""How many characters beside a protected span decide its spacing."""

_JOINED_WORD = regex.compile(r"-\p{L}")
_LOOSE_DASH = regex.compile(r" ?[-–—] (?=\p{L})")
_COUNT = regex.compile(r"%[\d$]*l{0,2}[diun]|.*\b(?:count|num\w*|n)\b.*")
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


def as_written(segment: Segment, output: Output, tokenizer: Tokenizer) -> list[Part]:
    """An output's parts, `joined`, with its terms found, and with the source's capitals and closing mark."""
    parts = joined(canvas_parts(segment, output.tokens, output.marks, tokenizer))
    source, parts = segment.text, with_terms_found(parts, segment.terms)
    if not parts:
        return parts
    if isinstance(parts[0], str) and source[0].isalpha():
        parts[0] = parts[0].removeprefix("- ")  # Models learn it from subtitles.
    if isinstance(parts[0], str) or (parts[0].lock.lemmas and may_capitalise(parts[0].lock.text)):
        parts[:1] = respelt(parts[:1], functools.partial(capitalised_like, source))
    tail = parts.pop() if isinstance(parts[-1], str) else ""
    assert isinstance(tail, str)
    # A mark that ends a term or a protected span, as in `Acme Inc.`, is not the sentence's to copy.
    ends_in_lock = any(
        lock.span and lock.span[1] >= segment.span[1] for lock in (*segment.locks, *segment.terms)
    )
    tail = with_ending_of("x" if ends_in_lock else source, tail)
    parts.append("" if tail == "." and parts and text_of(parts[-1]).endswith(".") else tail)
    return respelt(parts, str.upper) if segment.shouted else parts


def respelt(parts: Iterable[Part], change: Callable[[str], str]) -> list[Part]:
    """With the free text changed, and the terms that are dictionary forms. What is exact stays."""

    def changed(part: Part) -> Part:
        if isinstance(part, str):
            return change(part)
        return (
            part._replace(form=part.form._replace(text=change(part.form.text))) if part.lock.lemmas else part
        )

    return list(map(changed, parts))


def text_of(part: Part) -> str:
    return part if isinstance(part, str) else part.form.text


def joined(parts: Iterable[Part]) -> list[Part]:
    """Without empty parts or two free ones in a row, and with a space where a term would run into a word."""
    kept: list[Part] = []
    for part in filter(None, parts):
        fused = (
            kept
            and (_is_forced_term(kept[-1]) or _is_forced_term(part))
            and fuses(text_of(kept[-1]), text_of(part))
        )
        for new in (" ", part) if fused else (part,):
            if kept and isinstance(last := kept[-1], str) and isinstance(new, str):
                kept[-1] = last + new
            else:
                kept.append(new)
    return kept


def with_terms_found(parts: Sequence[Part], terms: Sequence[Lock]) -> list[Part]:
    """`joined` parts in which each term that is not a lock yet has become one, if the free text meets it."""
    written = {part.lock for part in parts if isinstance(part, WrittenLock)}
    if not (wanted := [term for term in terms if term not in written]):
        return list(parts)
    text, spans = "".join(map(text_of, parts)), spans_of(map(text_of, parts))
    locks = {span: part for span, part in zip(spans, parts, strict=True) if isinstance(part, WrittenLock)}
    found = assigned(text, [(term.lemmas or term.forms, not term.lemmas) for term in wanted], locks)
    for term, occurrence in zip(wanted, found, strict=True):
        if occurrence:
            locks[occurrence.span] = WrittenLock(term, Form(text[slice(*occurrence.span)], []))
    marked: list[Part] = []
    position = 0
    for (start, end), lock in sorted(locks.items(), key=lambda item: item[0]):
        marked += [text[position:start], lock]
        position = end
    return [part for part in (*marked, text[position:]) if part]


def assemble(
    parts: Sequence[Part], terms: Sequence[Lock], confidence: Mapping[Lock, float]
) -> tuple[str, tuple[TermResult, ...]]:
    """The text of `joined` parts, and for each term what the text itself shows."""
    text = "".join(map(text_of, parts))
    spans = {
        part.lock: span
        for part, span in zip(parts, spans_of(map(text_of, parts)), strict=True)
        if not isinstance(part, str)
    }
    return text, tuple(_report(term, spans.get(term), confidence.get(term), text) for term in terms)


def spans_of(texts: Iterable[str]) -> list[Span]:
    """Where each stands once they are put end to end."""
    return list(itertools.pairwise(itertools.accumulate(map(len, texts), initial=0)))


def _items(segment: Segment, tokens: Sequence[int], marks: Sequence[int]) -> Iterator[int | WrittenLock]:
    for mark, run in itertools.groupby(zip(tokens, marks, strict=True), key=lambda pair: pair[1]):
        pieces = [token for token, _ in run]
        intact = [form for form in segment.forms[mark] if form.pieces == pieces] if mark >= 0 else []
        yield from [WrittenLock(segment.locks[mark], intact[0])] if intact else pieces


def _is_forced_term(part: Part) -> bool:
    return isinstance(part, WrittenLock) and part.lock.kind == "term" and bool(part.form.pieces)


def _report(term: Lock, span: Span | None, confidence: float | None, text: str) -> TermResult:
    if span and not term.lemmas and not is_whole(text, span):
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
    if left and left.span and _COUNT.fullmatch(left.text) and (dash := _LOOSE_DASH.match(gap)):
        gap = gap if _LOOSE_DASH.match(line, left.span[1]) else gap[dash.end() - 1 :]
        words = gap.strip()
    if left and left.edges[1] == "value" and _JOINED_WORD.match(gap):
        # The model has made a compound of the value. That suits a name, but not a count.
        apart = _spaced(line, " " + gap[1:], left, right)
        return apart if _COUNT.fullmatch(left.text) else "-" + apart.lstrip(" ")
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
