"""Reading the cells of an XLSX workbook, which is a zip archive of XML and can be a bomb in either."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.glossary import limits
from levt_jax.glossary.grid import Cells, Grid, filled
from levt_jax.glossary.notices import quoted
from levt_jax.text import safe_xml

_MAX_PARTS = 1_000
_MAX_SHEETS = 100
_WORKBOOK_LIMITS = {"rows": limits.MAX_ROWS, "cells": limits.MAX_CELLS, "characters": limits.MAX_BYTES}
_XML_PARTS = (".xml", ".rels")
_UNFORMATTED = {"General", "0", "@"}
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_RESPELT = {
    # Strict Open XML is the usual format under other namespaces, which openpyxl does not know.
    b"purl.oclc.org/ooxml/spreadsheetml/main": b"schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    # openpyxl undoes this one escape, after which the text that it protects looks like another.
    b"_x005F_": b"_x005f_",
}


def read_spreadsheet(data: bytes, name: str) -> tuple[dict[str, Grid], list[str]]:
    """The visible sheets that hold anything, by title; and the titles of the hidden ones."""
    try:
        return _sheets(_vetted(data, name), name)
    except (LevtError, MemoryError):
        raise
    except Exception as error:  # Neither zipfile nor openpyxl limits what it raises for a damaged file.
        raise LevtError(
            f"{name} is damaged or not an XLSX workbook. Save it again as XLSX or CSV."
        ) from error


def _vetted(data: bytes, name: str) -> io.BytesIO:
    """A copy of the archive in which every size is true and every part is XML within bounds."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as vetted:
        limits.check(len(archive.infolist()), _MAX_PARTS, "parts", name)
        parts = {part.filename: part for part in archive.infolist() if part.filename.endswith(_XML_PARTS)}
        size = sum(part.file_size for part in parts.values())
        limits.check(size, limits.unpacking_allowance(len(data)), "bytes once unpacked", name)
        for filename, part in parts.items():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("only deflate is unpacked a piece at a time")
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            _check_part(content, filename, f"{name}, part {quoted(filename)}")
            for written, known in _RESPELT.items():
                content = content.replace(written, known)
            vetted.writestr(filename, content)
    return copy


def _check_part(content: bytes, filename: str, where: str) -> None:
    # These are the elements that openpyxl reads one at a time. It holds all others in memory.
    records = ("row", "si") if "worksheets/" in filename or "sharedStrings" in filename else ()
    for count, element in enumerate(safe_xml.stream(safe_xml.decode_xml(content, where), where, records)):
        limits.check(count, limits.MAX_ROWS, "rows or texts", where)
        if safe_xml.local_name(element.tag) == "workbook":
            limits.check(len(element.findall(".//{*}sheet")), _MAX_SHEETS, "sheets", where)


def _sheets(archive: io.BytesIO, name: str) -> tuple[dict[str, Grid], list[str]]:
    import openpyxl  # Slow to import, and most glossaries are text.

    seen: Counter[str] = Counter()
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which hold no terms.
        workbook = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        grids = {sheet.title: _grid(sheet, seen, name) for sheet in visible}
    hidden = [sheet.title for sheet in workbook.worksheets if sheet.title not in grids]
    return {title: grid for title, grid in grids.items() if grid.rows}, hidden


def _grid(sheet: Any, seen: Counter[str], name: str) -> Grid:
    sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
    lines: list[int] = []
    rows: list[Cells] = []
    not_text: set[tuple[int, int]] = set()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        texts = tuple(map(_text, cells[: limits.MAX_COLUMNS]))
        # A small file can leave vast gaps between its cells, or show one long text in all of them.
        seen.update(rows=1, cells=len(cells), characters=sum(map(len, texts)))
        for things, limit in _WORKBOOK_LIMITS.items():
            limits.check(seen[things], limit, things, name)
        if any(map(str.strip, texts)):
            lines.append(line)
            rows.append(texts)
            not_text.update((line, column) for column in filled(texts) if not _as_typed(cells[column]))
    return Grid(lines, rows, not_text=not_text)


def _text(cell: Any) -> str:
    """What is struck through counts as deleted. A carriage return is stored as `_x000D_`."""
    if cell.value is None or (cell.has_style and cell.font.strike):
        return ""
    text = unicodedata.normalize("NFC", str(cell.value))
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text


def _as_typed(cell: Any) -> bool:
    """Whether the value is what the sheet shows. Excel stores `1/2` as a date and `50%` as 0.5."""
    if isinstance(cell.value, str):
        return cell.data_type != "e"
    return type(cell.value) is int and cell.number_format in _UNFORMATTED
