"""A program's message as the model reads it, and its translation as the program needs it."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.units import Edit, edited
from levt_jax.documents.wrapping import paragraphs
from levt_jax.errors import LineError
from levt_jax.requests import Translation
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Span, shifted

_LINE = re.compile(r"[^\S\n]*+\S[^\r\n]*+(?:\r(?!\n)[^\r\n]*+)*+")


class Message:
    """One text of a document.

    Attributes:
        text: As the document has it.
        plain: What to translate: no white space at its ends, no wrapped sentences and no accelerator marks.
    """

    def __init__(self, text: str, accelerators: Accelerators, *, joins_lines: bool = True) -> None:
        self.text = text
        self._source = text.strip()
        self._leading, _, self._trailing = text.partition(self._source)
        self._accelerators = accelerators
        indent = len(self._leading.rpartition("\n")[2].expandtabs())
        self._paragraphs = paragraphs(self._source, accelerators.language, indent) if joins_lines else []
        self._joins = [join for paragraph in self._paragraphs for join in paragraph.joins]
        self._joined = edited(self._source, self._joins)
        self._removals = _by_line(self._joined, lambda _, line: accelerators.removal(line[0]))
        self.plain = edited(self._joined, self._removals)

    def restored(self, translation: Translation) -> Translation:
        """A translation of `plain` as one of the message itself, with its terms' spans moved along."""
        if translation.error or not translation.text.strip():
            return Translation(source=self._source, error=translation.error or "the translation is empty")
        if not self._joins and not self._accelerators.marks:
            return translation
        match = translation.match
        if (
            match
            and match.marked
            and match.marked[0] == self._source
            and match.was_taken_for(translation.text)
        ):
            # Its translator has chosen the key and the breaks.
            source_edits = _differences(self.plain, self._source)
            return _changed(
                translation, self._source, source_edits, _differences(translation.text, match.marked[1])
            )
        lines = _LINE.findall(self._joined)
        if len(lines) != len(_LINE.findall(translation.text)):
            if not self._removals:
                return translation
            return Translation(source=self._source, error="the translation has other lines than the source")

        marks = _by_line(
            translation.text, lambda index, line: self._accelerators.insertion(lines[index], line[0])
        )
        marked = _changed(translation, self._joined, _undoing(self._joined, self._removals), marks)

        def breaks(index: int, line: re.Match[str]) -> list[Edit]:
            terms = [shifted(term.span, line.span()) for term in marked.terms if term.span]
            return self._paragraphs[index].breaks(
                line[0], [*terms, *(one.span for one in find_protected(line[0]))]
            )

        try:
            wraps = _by_line(marked.text, breaks) if self._joins else []
        except LineError as error:
            return Translation(source=self._source, error=str(error))
        return _changed(marked, self._source, _undoing(self._source, self._joins), wraps)

    def padded(self, translation: Translation) -> str:
        """The translation between the source's own leading and trailing white space."""
        return self._leading + translation.text.strip() + self._trailing


def _by_line(text: str, edits_of: Callable[[int, re.Match[str]], Iterable[Edit]]) -> list[Edit]:
    """The edits of each line that is not blank, as edits of the whole text."""
    return [
        Edit((edit.span[0] + line.start(), edit.span[1] + line.start()), edit.text)
        for index, line in enumerate(_LINE.finditer(text))
        for edit in edits_of(index, line)
    ]


def _changed(
    translation: Translation, source: str, source_edits: Sequence[Edit], edits: Sequence[Edit]
) -> Translation:
    """The translation after edits to its text. `source` is its source after `source_edits`."""
    text, terms = edited(translation.text, edits), []
    for term in translation.terms:
        span = term.span and _moved(term.span, edits)
        source_span = term.source_span and _moved(term.source_span, source_edits)
        target = text[slice(*span)] if span else term.target
        terms.append(replace(term, target=target, span=span, source_span=source_span))
    return replace(translation, source=source, text=text, terms=tuple(terms))


def _differences(text: str, wanted: str) -> list[Edit]:
    changes = difflib.SequenceMatcher(None, text, wanted).get_opcodes()
    return [Edit((start, end), wanted[slice(*new)]) for kind, start, end, *new in changes if kind != "equal"]


def _moved(span: Span, edits: Sequence[Edit]) -> Span:
    """Where a span stands after the edits. What is inserted at its edge stays outside it."""
    start, end = span
    return (
        start + sum(_growth(edit) for edit in edits if edit.span[1] <= start),
        end + sum(_growth(edit) for edit in edits if edit.span[0] < end),
    )


def _undoing(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The edits that lead back to `text`, given those that were made to it, in order."""
    undoing, shift = [], 0
    for edit in edits:
        start = edit.span[0] + shift
        undoing.append(Edit((start, start + len(edit.text)), text[slice(*edit.span)]))
        shift += _growth(edit)
    return undoing


def _growth(edit: Edit) -> int:
    return len(edit.text) - (edit.span[1] - edit.span[0])
