"""Existing translations in a file of their own, paired with the texts of their source file."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from levt_jax.documents.existing.entries import TagAlignment, TextPair, TranslatedEntry, TranslatedFile
from levt_jax.documents.existing.parting import parting_index
from levt_jax.documents.formats import content_of, format_of, read_document, structured_kind
from levt_jax.documents.prose.figures import has_words
from levt_jax.documents.units import Document, Edit, Unit
from levt_jax.documents.xml_source import encoder
from levt_jax.errors import LevtError, LineError
from levt_jax.files import reading
from levt_jax.text import languages
from levt_jax.text.encoding import decode

_ORDINAL_SUFFIX = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")


def read_paired(original: Path, translated: Path, *, source: str, target: str) -> TranslatedFile:
    """App strings are paired by their keys, and anything else by position."""
    if format_of(original) != format_of(translated):
        raise LevtError(
            f"{translated} is not of the same format as {original}. Name a source and its translation."
        )
    if format_of(original):
        ours = read_document(original, source=source, target=target)
        theirs = read_document(translated, source=target, target=target)
    else:
        ours, theirs = _lines(original), _lines(translated)
    if all(unit.key is not None for unit in (*ours.units, *theirs.units)) and ours.units:
        by_key = {unit.key: unit for unit in ours.units}
        units = [(by_key[unit.key], unit) for unit in theirs.units if unit.key in by_key]
        if theirs.units and not units:
            raise LevtError(f"{translated} has no key of {original}. Name a source and its translation.")
    else:
        units = _by_position(ours.units, theirs.units, original, translated)
    entries = [_entry(one, other) for one, other in units if "".join([*one.texts, *other.texts]).strip()]
    return TranslatedFile(
        str(translated),
        theirs.text,
        entries,
        theirs.encode,
        source,
        target,
        ours.marks,
        ours.messages,
        notes=False,
    )


def _by_position(
    ours: Sequence[Unit], theirs: Sequence[Unit], original: Path, translated: Path
) -> list[tuple[Unit, Unit]]:
    """In a document, texts that only one side may have are left out, such as `1,500` beside `1 500`."""
    row = format_of(original)
    if row:
        ours, theirs = _only(has_words, ours), _only(has_words, theirs)
    if row and len(ours) != len(theirs):
        certain = _only(_is_text_in_any_language, ours), _only(_is_text_in_any_language, theirs)
        ours, theirs = certain if len(certain[0]) == len(certain[1]) else (ours, theirs)
    if len(ours) == len(theirs):
        return list(zip(ours, theirs, strict=True))
    index, place = parting_index(ours, theirs), "paragraph" if row and row.name == "docx" else "line"
    places = [
        f"{place} {units[index].line} of {path}" if index < len(units) else f"the end of {path}"
        for path, units in ((original, ours), (translated, theirs))
    ]
    raise LevtError(
        f"{original} has {len(ours):,} {'texts' if row else 'lines'}, but {translated} has {len(theirs):,}. "
        f"They seem to part at {' and '.join(places)}. "
        "They are paired by position, so give both the same structure."
    )


def _only(counts: Callable[[str], bool], units: Sequence[Unit]) -> list[Unit]:
    """The units with only those texts that count. Filling one leaves its others as they are."""

    def fill(unit: Unit, translations: Sequence[str], remark: str) -> list[Edit]:
        waiting = iter(translations)
        return unit.fill([next(waiting) if counts(text) else text for text in unit.texts], remark)

    return [
        dataclasses.replace(unit, texts=texts, fill=functools.partial(fill, unit))
        for unit in units
        if (texts := list(filter(counts, unit.texts)))
    ]


def _is_text_in_any_language(text: str) -> bool:
    """`1st` may become `1.`, and a link to `German` may become `Deutsch`. Neither is then read as text."""
    return has_words(_ORDINAL_SUFFIX.sub("", text)) and not languages.identify(text)


def _sources_for(sources: Sequence[str], count: int) -> Sequence[str]:
    """One for each of so many plural forms. If the languages differ in them, the last serves for the rest."""
    if len(sources) == count:
        return sources
    return [sources[0], *[sources[-1]] * (count - 1)] if count > 1 else sources[-1:]


def _entry(ours: Unit, theirs: Unit) -> TranslatedEntry:
    if ours.key is None and len(ours.texts) != len(theirs.texts):
        return TranslatedEntry(theirs.line, [TextPair(" ".join(ours.texts), " ".join(theirs.texts))], _refuse)
    sources = _sources_for(ours.texts, len(theirs.texts))
    tags = [TagAlignment(one, other, {}, {}) for one, other in zip(sources, theirs.texts, strict=True)]

    def rewrite(translations: Sequence[str], remark: str) -> list[Edit]:
        return theirs.fill(list(map(TagAlignment.restored, tags, translations)), remark)

    pairs = [TextPair(text, aligned.translation) for text, aligned in zip(sources, tags, strict=True)]
    return TranslatedEntry(theirs.line, pairs, rewrite)


def _refuse(translations: Sequence[str], remark: str) -> list[Edit]:
    raise LineError("it is divided in another way than its source")


def _lines(path: Path) -> Document:
    """A unit for each line, up to the last that is not blank."""
    with reading(path) as stream:
        if kind := structured_kind(path, stream) or {".tsv": "a table", ".jsonl": "JSON"}.get(
            path.suffix.lower()
        ):
            raise LevtError(
                f"{path} is {kind}, whose translations cannot be read. Convert it to PO or XLIFF."
            )
    text = decode(data := content_of(path), str(path))
    units = [
        Unit(number, [line[0]], functools.partial(_fill_line, line))
        for number, line in enumerate(_line_matches(text.rstrip()), 1)
    ]
    return Document(text, units, encoder(data, text, str(path)), messages=False)


def _line_matches(text: str) -> Iterator[re.Match[str]]:
    """Lines end at LF or CRLF, or at CR in a file that has no LF."""
    if text:
        yield from re.finditer(
            r"(?m)^(?:[^\r\n]|\r(?!\n))*+" if "\n" in text else r"(?:\A|(?<=\r))[^\r]*", text
        )


def _fill_line(line: re.Match[str], translations: Sequence[str], remark: str) -> list[Edit]:
    if re.search("[\r\n]", translations[0]):
        raise LineError("the translation holds a line break")
    return [Edit(line.span(), translations[0])]
