"""Removing the translations from localisation files, by means that share nothing with the readers."""

import re
from pathlib import Path

_MSGSTR = re.compile(rb'^(msgstr(?:\[\d\])?) ".*"(?:\r?\n".*")*', re.MULTILINE)
_TARGET = re.compile(rb"\s*<target\b[^>]*?(?:/>|>.*?</target>)", re.DOTALL)


def blank_po(content: bytes) -> bytes:
    """The catalogue with every `msgstr` empty but the first, which is the header."""
    header_end = _MSGSTR.search(content).end()
    return content[:header_end] + _MSGSTR.sub(rb'\1 ""', content[header_end:])


def blank_xliff(content: bytes) -> bytes:
    """The document without its `<target>` elements."""
    return _TARGET.sub(b"", content)


def blanked_copy(path: Path, folder: Path) -> Path:
    """A file of the same name in `folder`, without the translations."""
    blank = blank_po if path.suffix == ".po" else blank_xliff
    copy = folder / path.name
    copy.write_bytes(blank(path.read_bytes()))
    return copy
