"""Reading the cells of an XLSX workbook, which is a zip archive of XML and can be a bomb in either."""

import io
import warnings
import zipfile
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.glossary import limits
from levt_jax.glossary.grid import Cells, Grid
from levt_jax.glossary.header import find_header
from levt_jax.glossary.notices import quoted
from levt_jax.text import safe_xml

_MAX_PARTS = 1_000
_UNFORMATTED = {"General", "0", "@"}


def read_spreadsheet(data: bytes, name: str) -> tuple[Grid, tuple[str, ...]]:
    """The first visible sheet with a header, or else with anything; and a warning about the others."""
    try:
        sheets = _sheets(_vetted(data, name), name)
    except (LevtError, MemoryError):
        raise
    except Exception as error:  # Neither zipfile nor openpyxl limits what it raises for a damaged file.
        raise LevtError(
            f"{name} is damaged or not an XLSX workbook. Save it again as XLSX or CSV."
        ) from error
    if not sheets:
        return Grid([], []), ()
    chosen = min(sheets, key=lambda title: find_header(sheets[title].rows) is None)
    if others := ", ".join(quoted(title) for title in sheets if title != chosen):
        return sheets[chosen], (f"{name}: only the sheet {quoted(chosen)} is read, not {others}.",)
    return sheets[chosen], ()


def _vetted(data: bytes, name: str) -> io.BytesIO:
    """A copy of the archive in which every size is true and every part is XML within bounds."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as vetted:
        limits.check(len(archive.infolist()), _MAX_PARTS, "parts", name)
        parts = {
            part.filename: part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))
        }
        size = sum(part.file_size for part in parts.values())
        limits.check(size, limits.unpacking_allowance(len(data)), "bytes once unpacked", name)
        for filename, part in parts.items():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("only deflate is unpacked a piece at a time")
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            where = f"{name}, part {quoted(filename)}"
            for _ in safe_xml.stream(safe_xml.decode_xml(content, where), where, _records_of(filename)):
                pass
            vetted.writestr(filename, content)
    return copy


def _records_of(filename: str) -> tuple[str, ...]:
    """The elements of a part that openpyxl reads one at a time. It holds all others in memory."""
    return ("row", "si") if "worksheets/" in filename or "sharedStrings" in filename else ()


def _sheets(archive: io.BytesIO, name: str) -> dict[str, Grid]:
    import openpyxl  # Slow to import, and most glossaries are text.

    sheets = {}
    rows_seen = cells_seen = 0
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which hold no terms.
        workbook = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
            lines: list[int] = []
            rows: list[Cells] = []
            not_text: set[tuple[int, int]] = set()
            for line, cells in enumerate(sheet.iter_rows(), 1):
                rows_seen, cells_seen = rows_seen + 1, cells_seen + len(cells)
                limits.check(rows_seen, limits.MAX_ROWS, "rows", name)
                limits.check(cells_seen, limits.MAX_CELLS, "cells", name)
                texts = tuple(map(_text, cells[: limits.MAX_COLUMNS]))
                if any(map(str.strip, texts)):
                    lines.append(line)
                    rows.append(texts)
                    not_text.update(
                        (line, i) for i, text in enumerate(texts) if text and not _as_typed(cells[i])
                    )
            if rows:
                sheets[sheet.title] = Grid(lines, rows, not_text=not_text)
    return sheets


def _text(cell: Any) -> str:
    return "" if cell.value is None else str(cell.value)


def _as_typed(cell: Any) -> bool:
    """Whether the value is what the sheet shows. Excel stores `1/2` as a date and `50%` as 0.5."""
    if isinstance(cell.value, str):
        return cell.data_type != "e"
    return type(cell.value) is int and cell.number_format in _UNFORMATTED
