"""The table of document formats, and telling a file's format from its name and its first bytes."""

import importlib
import os
import re
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

from levt_jax.text.encoding import evident_encoding

_FORMATS = {
    "po": ((".po", ".pot"), r'(?:\s*+#.*\n)*+\s*+msg(?:id|ctxt)\s+"'),
    "xliff": (
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"),
        r"(?:\s*+<(?:\?|!--|!DOCTYPE)(?s:.*?)>)*+\s*+<(?:\w+:)?xliff\b",
    ),
}
"""Each format's module in this package, with its extensions and how its files begin."""

_OTHER_EXTENSIONS = re.compile(
    r"\.(?:json5?|arb|ya?ml|toml|ini|properties|ftl|strings|stringsdict|xcstrings|resx|xml|x?html?|svg|tmx|tbx"
    r"|md|markdown|mdx|rst|adoc|tex|srt|vtt|ass|csv|docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|epub|idml|mo|zip|gz)"
)
_OTHER_STARTS = {
    "XML": r"\s*<\?xml",
    "HTML": r"(?i)\s*<(?:!doctype|html)",
    "JSON": r'\s*\{\s*"[^"\n]*"\s*:',
    "a subtitle file": r"WEBVTT|\s*\d+\s+\d\d:\d\d:\d\d[,.]\d+ -->",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "an archive": r"PK\x03\x04|\x1f\x8b",
}
_START_BYTES = 1 << 16


def is_document(path: str | Path) -> bool:
    """Whether its name or its content is that of a supported format."""
    return _format(Path(path)) is not None


def format_of(path: Path) -> ModuleType | None:
    """The module with `read` and `merged` for the file. Plain lines never wait for it to load."""
    name = _format(path)
    return importlib.import_module(f"levt_jax.documents.{name}") if name else None


def structured_kind(path: Path, stream: BinaryIO) -> str | None:
    """What an input is, if it is something other than lines. It consumes nothing of the buffered `stream`."""
    if path.suffix.lower() in (".tsv", ".jsonl"):
        return None
    if _OTHER_EXTENSIONS.fullmatch(path.suffix.lower()) and stream.seekable():
        return f"a {path.suffix} file"
    start = "" if stream.isatty() else _text(stream.peek())  # type: ignore[attr-defined]
    starts = {**{name.upper(): pattern for name, (_, pattern) in _FORMATS.items()}, **_OTHER_STARTS}
    return next((kind for kind, pattern in starts.items() if re.match(pattern, start)), None)


def _format(path: Path) -> str | None:
    for name, (extensions, _) in _FORMATS.items():
        if path.suffix.lower() in extensions:
            return name
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as stream:
        start = _text(stream.read(_START_BYTES))
    return next((name for name, (_, pattern) in _FORMATS.items() if re.match(pattern, start)), None)


def _text(start: bytes) -> str:
    return start.decode(evident_encoding(start) or "latin-1", "replace").lstrip("\ufeff")
