"""Keeping the model's own text from repeating, imitating or extending a protected span."""

from collections.abc import Sequence

import regex

from levt_jax.errors import LineError
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Span, between
from levt_jax.text.words import is_whole
from levt_jax.translation.locks import Lock
from levt_jax.translation.rendering import Part, WrittenLock

_SYNTAX = regex.compile(r"[<>{}`]|%(?=[\w(%@])")
_CONTINUATION = regex.compile(r"\s?\S+")


class SpanGuard:
    """For one line with protected spans.

    Attributes:
        removed: What it has taken out of the model's text.
    """

    def __init__(self, line: str, protected: Sequence[Lock]) -> None:
        gaps = between((lock.span for lock in protected if lock.span), (0, len(line)))
        self._free = {character for gap in gaps for character in line[slice(*gap)]}
        self._texts = {text for lock in protected for text in lock.members}
        self._lengths = sorted({len(text) for text in self._texts}, reverse=True)
        self.removed: list[str] = []

    def cleaned(self, parts: Sequence[Part]) -> list[Part]:
        cleaned = [self._without_copies(part) if isinstance(part, str) else part for part in ("", *parts, "")]
        for index, written in enumerate(cleaned):
            if isinstance(written, WrittenLock) and written.lock.members:
                if isinstance(before := cleaned[index - 1], str):
                    cleaned[index - 1] = _apart(before[::-1], written.form.text, reverse=True)[::-1]
                if isinstance(after := cleaned[index + 1], str):
                    cleaned[index + 1] = _apart(after, written.form.text, reverse=False)
        return cleaned

    def _without_copies(self, text: str) -> str:
        while span := self._first_copy(text):
            self.removed.append(text[slice(*span)])
            text = _closed_up(text[: span[0]], text[span[1] :])
        return text

    def _first_copy(self, text: str) -> Span | None:
        syntax = (found.span() for found in _SYNTAX.finditer(text) if found[0] not in self._free)
        copies = (
            (start, start + length)
            for start in range(len(text))
            for length in self._lengths
            if text[start : start + length] in self._texts and is_whole(text, (start, start + length))
        )
        return next(copies, None) or next(syntax, None)


def _closed_up(head: str, tail: str) -> str:
    """The text on both sides of a removal, with the white space that it had at its ends."""
    if not (head + tail).strip():
        return min(head, tail, key=len)
    if not head.strip():
        return head + tail.lstrip()
    return head.rstrip() + (" " + tail.lstrip() if tail.strip() else tail)


def _apart(text: str, span: str, *, reverse: bool) -> str:
    """The text beside a span, read outwards, with a space where it would extend it: `€45`, `.000`."""
    near = _CONTINUATION.match(text)
    if near is None:
        return text
    for separator in ("", " ", "  "):
        beside = separator + (near[0].lstrip() if separator else near[0])
        trial, edge = (beside[::-1] + span, len(beside)) if reverse else (span + beside, len(span))
        try:
            if not any(one.span[0] < edge < one.span[1] for one in find_protected(trial)):
                return beside + text[near.end() :]
        except LineError:
            continue
    return text
