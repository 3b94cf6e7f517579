"""Reading the existing translations of any file, or of a source file and its translation."""

import dataclasses
import importlib
from pathlib import Path

from levt_jax.documents.existing.branch_pairs import by_branch
from levt_jax.documents.existing.entries import LanguageChoice, TranslatedFile
from levt_jax.documents.existing.paired_files import read_paired
from levt_jax.documents.existing.tmx import MAX_TMX_BYTES
from levt_jax.documents.formats import content_of, format_of
from levt_jax.documents.target_language import as_tag, folder_language, named_language
from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.text import languages

DEFAULT_SOURCE, DEFAULT_TARGET = "en", "de"


def is_bilingual(path: Path) -> bool:
    """Whether the file holds its own sources."""
    return _bilingual_format(path) is not None


def read_translations(
    path: Path, original: Path | None = None, *, source: str | None = None, target: str | None = None
) -> TranslatedFile:
    """The translations that `path` holds.

    Args:
        original: The file of their sources, unless `path` is bilingual.
        source, target: By default as the file declares or its name shows, and else English and German.
    """
    ours = LanguageChoice("source", source, (original and _language_in_name(original)) or DEFAULT_SOURCE)
    named = _language_in_name(path)
    is_target = named and not languages.matches(languages.primary(named), source or ours.default)
    theirs = LanguageChoice("target", target, named if named and is_target else DEFAULT_TARGET)
    if original:
        file = read_paired(original, path, source=ours.given(None, ""), target=theirs.given(None, ""))
    else:
        file = _read_bilingual(path, ours, theirs)
    if not file.messages:
        return file
    return dataclasses.replace(
        file, entries=[by_branch(one, file.source, file.target) for one in file.entries]
    )


def _bilingual_format(path: Path) -> str | None:
    if path.suffix.lower() == ".tmx":
        return "tmx"
    row = format_of(path)
    return row.name if row and row.kind == "bilingual" else None


def _read_bilingual(path: Path, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """Each bilingual format has a module of its name here, with a `read_entries`."""
    too_large = f"{path} is larger than {MAX_TMX_BYTES:,} bytes. Split it."
    kind = _bilingual_format(path)
    data = read_at_most(path, MAX_TMX_BYTES, too_large) if kind == "tmx" else content_of(path)
    if kind is None:
        raise LevtError(f"{path} is not PO, XLIFF or TMX, so it does not hold sources beside translations.")
    reader = importlib.import_module(f"levt_jax.documents.existing.{kind}")
    return reader.read_entries(data, str(path), source, target)


def _language_in_name(path: Path) -> str | None:
    """As in `de.po` or `de/app.json`, or in the `train.de` of a corpus."""
    extension = path.suffix.removeprefix(".")
    if len(extension) == 2 and languages.identify(extension) and not format_of(path):
        return as_tag(extension)
    return folder_language(path.parent.name) or named_language(path)
