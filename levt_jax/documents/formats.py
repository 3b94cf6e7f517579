"""The table of document formats, and telling a file's format from its name and its first bytes."""

import importlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import BinaryIO, Literal

from levt_jax.documents.other_formats import OTHER_EXTENSIONS, other_kind
from levt_jax.documents.units import Document
from levt_jax.errors import LevtError, suggestion
from levt_jax.files import read_at_most
from levt_jax.text.encoding import evident_encoding

MAX_DOCUMENT_BYTES = 20_000_000
MAX_ARCHIVE_BYTES = 200_000_000
"""Nearly all of a large DOCX file is pictures, which are only copied."""


@dataclass(frozen=True)
class FileFormat:
    """A row of the table.

    Attributes:
        name: What `--input-format` calls it.
        path: Its module in this package. Each has `read`, which makes a `Document` of a file's bytes.
        kind: A `bilingual` file keeps its sources beside their translations, and its module also has
            `merged` and `declared_locale`. In the others a translation takes the place of its source.
            App `strings` have keys, so an existing translation can be completed. A `document` has none.
        start: How its files begin, if that tells them from any other.
        is_binary: Whether its files would garble a terminal.
    """

    name: str
    path: str
    kind: Literal["bilingual", "strings", "document"]
    extensions: tuple[str, ...]
    start: str | None = None
    is_binary: bool = False

    @property
    def module(self) -> ModuleType:
        """Imported on first use, so that nobody waits for the libraries of other formats."""
        return importlib.import_module(f"levt_jax.documents.{self.path}")


_XML_PROLOG = r"(?:\s*+<(?:\?(?s:.*?)\?|!--(?s:.*?)--|!DOCTYPE(?:[^>\[]|\[[^\]]*+\])*+)>)*+\s*+"
_XLIFF_EXTENSIONS = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf")
_MARKDOWN_EXTENSIONS = (".md", ".markdown", ".mdown", ".mdwn", ".mkd", ".mkdn", ".rmd", ".qmd")

# Android's `.xml` and Qt's `.ts` are the extensions of other things too, so only their content counts.
_TABLE = (
    FileFormat("po", "po", "bilingual", (".po", ".pot"), r'(?:\s*+#.*\n)*+\s*+msg(?:id|ctxt)\s+"'),
    FileFormat("xliff", "xliff", "bilingual", _XLIFF_EXTENSIONS, _XML_PROLOG + r"<(?:\w+:)?xliff\b"),
    FileFormat("qt", "strings.qt", "bilingual", (), _XML_PROLOG + r"<TS[\s>]"),
    FileFormat("xcstrings", "strings.xcstrings", "bilingual", (".xcstrings",)),
    FileFormat("json", "strings.json", "strings", (".json", ".arb")),
    FileFormat("yaml", "strings.yaml", "strings", (".yaml", ".yml")),
    FileFormat("android", "strings.android", "strings", (), _XML_PROLOG + r"<resources[\s/>]"),
    FileFormat("apple", "strings.apple", "strings", (".strings",)),
    FileFormat("properties", "strings.properties", "strings", (".properties",)),
    FileFormat("markdown", "prose.markdown", "document", _MARKDOWN_EXTENSIONS),
    FileFormat("html", "prose.html", "document", (".html", ".htm", ".xhtml")),
    FileFormat("docx", "prose.docx", "document", (".docx",), is_binary=True),
    FileFormat("srt", "subtitles.srt", "document", (".srt",)),
    FileFormat("webvtt", "subtitles.webvtt", "document", (".vtt",)),
)
FORMATS = {row.name: row for row in _TABLE}

_START_BYTES = 1 << 16


def is_document(path: str | Path) -> bool:
    """Whether its name or its content is that of a supported format."""
    return format_of(Path(path)) is not None


def format_of(path: Path) -> FileFormat | None:
    """By its extension, or else by how it begins."""
    for row in _TABLE:
        if path.suffix.lower() in row.extensions:
            return row
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as stream:
        return _format_by_start(_text(stream.read(_START_BYTES)))


def required_format(path: Path, name: str | None = None) -> FileFormat:
    """The format that is named, or else the file's own."""
    if name and name not in FORMATS:
        raise LevtError(f"Unknown format '{name}'. {suggestion(name, FORMATS)}")
    if found := FORMATS[name] if name else format_of(path):
        return found
    raise LevtError(f"{path} is not a document. The formats are {', '.join(FORMATS)}.")


def read_document(path: str | Path, *, source: str, target: str) -> Document:
    """A file of any format, with a unit for each text that is to be translated."""
    path = Path(path)
    return required_format(path).module.read(content_of(path), str(path), source=source, target=target)


def content_of(file: Path | BinaryIO, name: str = "") -> bytes:
    """A document's bytes, up to the limit. `name` is what messages call a stream."""
    too_large = (
        f"{name or file} is larger than {MAX_DOCUMENT_BYTES:,} bytes ({MAX_ARCHIVE_BYTES:,} for DOCX). "
        "Split it."
    )
    data = read_at_most(file, MAX_ARCHIVE_BYTES, too_large, name=name)
    if len(data) > MAX_DOCUMENT_BYTES and not data.startswith(b"PK\x03\x04"):
        raise LevtError(too_large)
    return data


def structured_kind(path: Path, stream: BinaryIO) -> str | None:
    """What an input is, if it is something other than lines. It consumes nothing of the buffered `stream`."""
    if path.suffix.lower() in (".tsv", ".jsonl"):
        return None
    if OTHER_EXTENSIONS.fullmatch(path.suffix.lower()) and stream.seekable():
        return f"a {path.suffix} file"
    start = "" if stream.isatty() else _text(stream.peek())  # type: ignore[attr-defined]
    if row := _format_by_start(start):
        return row.name.upper()
    return other_kind(start)


def _format_by_start(start: str) -> FileFormat | None:
    return next((row for row in _TABLE if row.start and re.match(row.start, start)), None)


def _text(start: bytes) -> str:
    return start.decode(evident_encoding(start) or "latin-1", "replace").lstrip("\ufeff")
