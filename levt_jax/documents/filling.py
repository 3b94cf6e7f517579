"""Filling the untranslated units of a PO or XLIFF file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from levt_jax.documents.units import Document, Edit, Unit
from levt_jax.errors import LevtError, LineError
from levt_jax.files import read_at_most
from levt_jax.requests import Translation

MAX_DOCUMENT_BYTES = 20_000_000

_PO_SUFFIXES = (".po", ".pot")
_XLIFF_SUFFIXES = (".xlf", ".xliff")


@dataclass(frozen=True)
class FilledDocument:
    """A document after translation.

    Attributes:
        content: The whole file.
        units: Each text that was translated, with the line on which its unit starts. A plural gives one for
            each distinct form. A unit that stays untranslated gives one, with its error.
    """

    content: bytes
    units: list[tuple[int, Translation]]


def is_document(path: str | Path) -> bool:
    """Whether the name is that of a PO or XLIFF file."""
    return Path(path).suffix.lower() in _PO_SUFFIXES + _XLIFF_SUFFIXES


def translate_document(
    path: str | Path, translate: Callable[[list[str]], list[Translation]], *, source: str, target: str
) -> FilledDocument:
    """Translates what is untranslated and marks it as needing review. The file itself is only read.

    Args:
        translate: Called at most once, with distinct texts that have no white space at their ends.
        source, target: The languages that `translate` works in.
    """
    document = _read(Path(path), source, target)
    texts = list(dict.fromkeys(text.strip() for unit in document.units for text in unit.texts))
    translations = dict(zip(texts, translate(texts), strict=True)) if texts else {}
    edits, results = [], []
    for unit in document.units:
        unit_edits, unit_results = _fill(unit, translations)
        edits += unit_edits
        results += [(unit.line, translation) for translation in unit_results]
    return FilledDocument(document.encode(_edited(document.text, edits)), results)


def _read(path: Path, source: str, target: str) -> Document:
    from levt_jax.documents import po, xliff  # Here, so that plain lines never wait for these to load.

    if not is_document(path):
        raise LevtError(f"{path} is not a document. Its name must end in .po, .pot, .xlf or .xliff.")
    too_large = f"{path} is larger than {MAX_DOCUMENT_BYTES:,} bytes. Split it."
    data = read_at_most(path, MAX_DOCUMENT_BYTES, too_large)
    read = po.read if path.suffix.lower() in _PO_SUFFIXES else xliff.read
    return read(data, str(path), source=source, target=target)


def _fill(unit: Unit, translations: Mapping[str, Translation]) -> tuple[list[Edit], list[Translation]]:
    results = [translations[text.strip()] for text in unit.texts]
    for result in results:
        if result.error or not result.text.strip():
            return [], [Translation(source=result.source, error=result.error or "the translation is empty")]
    try:
        return unit.fill([_padded_like(*pair) for pair in zip(unit.texts, results, strict=True)]), results
    except LineError as error:
        return [], [Translation(source=results[0].source, error=str(error))]


def _padded_like(source: str, translation: Translation) -> str:
    """The translation between the source's own leading and trailing white space."""
    leading, _, trailing = source.partition(source.strip())
    return leading + translation.text.strip() + trailing


def _edited(text: str, edits: Iterable[Edit]) -> str:
    pieces = []
    position = 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit.span):
        pieces += [text[position : edit.span[0]], edit.text]
        position = edit.span[1]
    return "".join([*pieces, text[position:]])
