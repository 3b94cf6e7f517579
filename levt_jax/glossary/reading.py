"""From a file to its contents. The format is told from the bytes, since extensions are often wrong."""

import io
import re
import unicodedata
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.files import GZIP_MAGIC, read_at_most
from levt_jax.glossary import limits
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.delimited import read_delimited
from levt_jax.glossary.notices import quoted
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.spreadsheet import read_spreadsheet
from levt_jax.glossary.table import read_table
from levt_jax.glossary.termbase import read_termbase
from levt_jax.glossary.workbook import read_workbook
from levt_jax.text.encoding import decode_or_guess, evident_encoding, signs_of_garbling
from levt_jax.text.safe_xml import decode_xml

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_XML = re.compile(r"[\s\ufeff]*<(\?xml|!--|!DOCTYPE|(\w+:)?(martif|tbx|tmx|html)\b)", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{]\s*")')
_XML_SUFFIXES = (".tbx", ".tmx", ".xml")
_READ_AT_ONCE = 1 << 20
"""A smaller file in two languages is refused on loading. Others are, once the pair is known."""


def read_file(path: Path, encoding: str | None = None) -> Contents:
    """The contents of a glossary file of any format."""
    too_large = limits.refusal(limits.MAX_BYTES, "bytes", str(path))
    return read_bytes(read_at_most(path, limits.MAX_BYTES, too_large), str(path), encoding)


def read_bytes(data: bytes, name: str, encoding: str | None = None) -> Contents:
    """The contents of the file `name`, given its bytes."""
    if data.startswith(GZIP_MAGIC):
        allowance = limits.unpacking_allowance(len(data))
        too_large = limits.refusal(allowance, "bytes once unpacked", name)
        data = read_at_most(io.BytesIO(data), allowance, too_large, gunzip=True, name=name)
    if data.startswith(_OLD_OFFICE):
        raise LevtError(f"{name} is an XLS workbook, or has a password. Save it as XLSX or CSV, without one.")
    if data.startswith(_ZIP):
        sheets, hidden = read_spreadsheet(data, name)
        contents = read_workbook(sheets, name)
        warnings = tuple(f"{name}: the hidden sheet {quoted(title)} is not read." for title in hidden)
    elif _is_xml(data, name):
        text = decode_xml(data, name, encoding)
        contents, warnings = read_termbase(_composed(text), name), signs_of_garbling(text, name)
    else:
        text, warnings = decode_or_guess(data, name, encoding)
        if _JSON.match(text):
            raise LevtError(f"{name} is JSON. Save the glossary as CSV, TSV, XLSX, TBX or TMX.")
        contents = read_table(read_delimited(_composed(text), name), name)
    contents.warnings += warnings
    if len(contents.languages) <= 2 and len(data) < _READ_AT_ONCE:
        contents.entries(Pair())
    return contents


def _composed(text: str) -> str:
    """Text that was copied on a Mac may spell `ü` as two characters, which a translation should not."""
    return unicodedata.normalize("NFC", text)


def _is_xml(data: bytes, name: str) -> bool:
    """A term may start with `<` too, so that alone counts only in a file that is named as XML."""
    start = data[:1024].decode(evident_encoding(data) or "utf-8", errors="replace")
    named_so = name.lower().removesuffix(".gz").endswith(_XML_SUFFIXES)
    return bool(_XML.match(start)) or (named_so and start.lstrip("\ufeff \t\r\n").startswith("<"))
