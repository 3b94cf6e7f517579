"""Filling the untranslated units of a PO or XLIFF file."""

import bisect
import functools
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.formats import content_of, format_of, required_format
from levt_jax.documents.messages import Message
from levt_jax.documents.target_language import as_tag, check_undeclared, named_language
from levt_jax.documents.units import REMARK, Document, Edit, Unit, edited
from levt_jax.errors import LevtError, LineError
from levt_jax.requests import Translation
from levt_jax.text import languages


@dataclass(frozen=True)
class FilledDocument:
    """A document after translation.

    Attributes:
        content: The whole file.
        units: Each text that was translated, with the line on which its unit starts. A plural gives one for
            each distinct form. A unit that stays untranslated gives one, with its error.
        name: The file to which those lines refer.
    """

    content: bytes
    units: list[tuple[int, Translation]]
    name: str


def translate_document(
    path: str | Path,
    translate: Callable[[list[str]], list[Translation]],
    *,
    source: str,
    target: str,
    earlier: Path | None = None,
) -> FilledDocument:
    """Translates what is untranslated and marks it as needing review. The file itself is only read.

    Args:
        translate: Called at most once, with distinct texts that have no white space at their ends,
            no wrapped sentences and no accelerator marks.
        source, target: The languages that `translate` works in.
        earlier: The file that the result will replace. If it exists, all that it holds is kept.
    """
    row = required_format(Path(path))
    module = row.module
    read = functools.partial(module.read, source=source, target=target)
    name, data = _with_earlier(Path(path), earlier if row.kind == "bilingual" else None, module, read)
    document = read(data, name)
    if document.units and not document.declares_target:
        check_undeclared(document.pairs, name, earlier or Path(path), source=source, target=target)
    sources = [text for text, _ in document.pairs] if document.units else []
    accelerators = Accelerators.used_in(sources, languages.primary(source), document.marks)
    messages = {
        text: Message(text, accelerators, joins_lines=document.messages)
        for unit in document.units
        for text in unit.texts
    }
    texts = list(dict.fromkeys(message.plain for message in messages.values()))
    translations = dict(zip(texts, translate(texts), strict=True)) if texts else {}
    edits, results = [], []
    for unit in document.units:
        unit_edits, unit_results = _fill(unit, [messages[text] for text in unit.texts], translations)
        edits += unit_edits
        results += [(unit.line, translation) for translation in unit_results]
    if earlier and earlier.is_file() and Path(name).is_file() and earlier.samefile(name):
        results = _renumbered(results, document.text, edits)
    return FilledDocument(document.encode(edited(document.text, edits)), results, name)


def declared_target(path: str | Path, earlier: Path | None = None) -> str | None:
    """The language into which a document is to be translated, with its region if it has one: `de-CH`.

    What `earlier` declares comes first, then what `path` declares, then the name of the file to be written.
    A name may also show the source language, so use the region only if the language is the model's target.
    """
    for file in (earlier, Path(path)):
        row = format_of(file) if file and file.is_file() else None
        module = row.module if row and row.kind == "bilingual" else None
        if (
            file
            and module
            and (data := content_of(file)).strip()
            and (locale := module.declared_locale(data, str(file)))
        ):
            return as_tag(locale)
    return named_language(earlier or Path(path))


def _renumbered(
    results: list[tuple[int, Translation]], text: str, edits: list[Edit]
) -> list[tuple[int, Translation]]:
    """With the lines that the units will have once the edits are made."""
    breaks = [found.start() for found in re.finditer("\n", text)]
    ordered = sorted(dict.fromkeys(edits), key=lambda edit: edit.span)
    lines = [bisect.bisect_left(breaks, edit.span[0]) + 1 for edit in ordered]
    gains = (edit.text.count("\n") - text.count("\n", *edit.span) for edit in ordered)
    added = list(itertools.accumulate(gains, initial=0))
    return [(line + added[bisect.bisect_left(lines, line)], result) for line, result in results]


def _with_earlier(
    path: Path, earlier: Path | None, module: ModuleType, read: Callable[[bytes, str], Document]
) -> tuple[str, bytes]:
    """The name and content of what is to be filled."""
    data = content_of(path)
    if (
        earlier is None
        or not earlier.is_file()
        or earlier.samefile(path)
        or not (kept := content_of(earlier)).strip()
    ):
        return str(path), data
    if format_of(earlier) != format_of(path):
        raise LevtError(
            f"{earlier} is not of the same format as {path}, and would be lost. Name another file."
        )
    read(data, str(path))  # Its own faults are reported under its own name.
    return str(earlier), module.merged(kept, str(earlier), data, str(path))


def _fill(
    unit: Unit, messages: Sequence[Message], translations: Mapping[str, Translation]
) -> tuple[list[Edit], list[Translation]]:
    results = [message.restored(translations[message.plain]) for message in messages]
    if failed := [result for result in results if result.error]:
        return [], failed[:1]
    try:
        return unit.fill(list(map(Message.padded, messages, results)), _remark(results)), results
    except LineError as error:
        return [], [Translation(source=results[0].source, error=str(error))]


def _remark(results: Sequence[Translation]) -> str:
    """The results' flags as one printable line. Its full stop keeps a backslash from continuing a comment."""
    flags = "; ".join(dict.fromkeys(flag for result in results for flag in result.flags))
    printable = "".join(character if character.isprintable() else " " for character in flags)
    return f"{REMARK}{printable.rstrip('. ')}." if flags else ""
