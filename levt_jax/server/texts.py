"""The texts of a request, plain or HTML, as documents; and translating several of those in one batch."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from levt_jax.documents.filling import FilledUnits, Filling
from levt_jax.documents.prose import html
from levt_jax.documents.units import Document, Edit, Unit, edited
from levt_jax.errors import LevtError
from levt_jax.requests import Translation
from levt_jax.server.directions import ServedDirection
from levt_jax.server.segments import LineBreaks, segments
from levt_jax.text.spans import Span


@dataclass(frozen=True)
class TextAnswer:
    """The translation of one text, with the flags and warnings of all its lines."""

    text: str
    flags: list[str]
    warnings: list[str]


def plain_document(text: str, breaks: LineBreaks = LineBreaks.SPLIT) -> Document:
    """A unit for each segment. The white space around it stays."""
    units, line, position = [], 1, 0
    for segment in segments(text, breaks):
        passed, position = text[position : segment.span[0]], segment.span[0]
        line += passed.count("\n") or passed.count("\r")
        units.append(Unit(line, [segment.text], _replacing(segment.span)))
    return Document(text, units, str.encode, messages=False)


def html_document(text: str, name: str, direction: ServedDirection) -> Document:
    """A page, or a fragment of one."""
    # The mark overrules any <meta charset>, which says nothing about a text that came in JSON.
    return html.read(text.encode("utf-8-sig"), name, source=direction.source, target=direction.target)


def translate_all(
    texts: Sequence[str], read: Callable[[str, str], Document], direction: ServedDirection
) -> list[TextAnswer]:
    """One answer for each text, which `read` parses under a name such as `Text 2`.

    Raises `LevtError` if any fails, since DeepL's and LibreTranslate's answers have no place for one failure.
    """
    names = [f"Text {number}" for number in range(1, len(texts) + 1)]
    documents = list(map(_as_messages, map(read, texts, names)))
    fillings = [Filling(document, source=direction.source, target=direction.target) for document in documents]
    requests = list(dict.fromkeys(request for filling in fillings for request in filling.requests))
    translations = dict(zip(requests, map(complete_or_failed, direction.translate(requests)), strict=True))
    return list(map(_answer, documents, names, (filling.filled(translations) for filling in fillings)))


def complete_or_failed(translation: Translation) -> Translation:
    """Makes a failure of a translation that lacks a term, for clients that get only its text."""
    missing = [term.target for term in translation.terms if not term.applied]
    if missing and not translation.error:
        return Translation(source=translation.source, error=f"the term '{missing[0]}' could not be placed")
    return translation


def _as_messages(document: Document) -> Document:
    """Clients send programs' strings, with accelerator keys and ICU choices, and cannot say that they do.

    Only a text itself shows which marks it uses, so its answer does not depend on the others in a request.
    """
    pairs = [(text, "") for unit in document.units for text in unit.texts]
    return dataclasses.replace(document, pairs=pairs, messages=True)


def _answer(document: Document, name: str, filled: FilledUnits) -> TextAnswer:
    for line, result in filled.results:
        if result.error:
            raise LevtError(f"{name}, line {line}, cannot be translated: {result.error}.")
    return TextAnswer(
        edited(document.text, filled.edits),
        flags=_distinct(flag for _, result in filled.results for flag in result.flags),
        warnings=_distinct(warning for _, result in filled.results for warning in result.warnings),
    )


def _replacing(span: Span) -> Callable[[Sequence[str], str], list[Edit]]:
    return lambda translations, remark: [Edit(span, translations[0])]


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
