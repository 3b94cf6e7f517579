"""Whatever the bytes, reading gives entries or a LevtError, in bounded memory."""

import contextlib
import gzip
import io
import struct
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary, limits
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_bytes

SHEET = "xl/worksheets/sheet1.xml"
SECTION = '<langSet xml:lang="{}">{}</langSet>'
TERM = '<tig><term>{}</term><termNote type="administrativeStatus">preferred</termNote></tig>'
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ENTITY_BOMB = f'<!DOCTYPE martif [<!ENTITY e0 "ha">{ENTITIES}]><martif>&e9;</martif>'


def tbx(english, german):
    sections = (SECTION.format(*side) for side in [("en", english), ("de", german)])
    return f"<martif><termEntry>{''.join(sections)}</termEntry></martif>".encode()


def _workbook_parts():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["en", "de"], ["dog", "Hund"], [1, 0.5]]:
        book.active.append(row)
    book.save(stream)
    with zipfile.ZipFile(stream) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.startswith("docProps")}


PARTS = _workbook_parts()


def xlsx(replaced):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in (PARTS | replaced).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def sheet(rows):
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return {SHEET: f'<worksheet xmlns="{namespace}"><sheetData>{rows}</sheetData></worksheet>'}


def understating_its_size(archive, size):
    return archive.replace(struct.pack("<I", size), struct.pack("<I", 100))


BOMBS = {
    "entities": (lambda: ENTITY_BOMB.encode(), "entity declarations"),
    "entities in a workbook": (lambda: xlsx({SHEET: ENTITY_BOMB}), "entity declarations"),
    "zip": (lambda: xlsx({SHEET: b" " * 9_000_000}), "bytes once unpacked"),
    "zip that lies": (lambda: understating_its_size(xlsx({SHEET: b" " * 9_000_000}), 9_000_000), "damaged"),
    "gzip of a gigabyte": (lambda: gzip.compress(b"a\tb\n" * 250_000) * 1000, "bytes once unpacked"),
    "gaps in a sheet": (
        lambda: xlsx(sheet("".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(1, 2000)))),
        "8,000,000 cells",
    ),
    "synonyms": (
        lambda: tbx(*["".join(map(TERM.format, range(1100)))] * 2),
        "1,048,576 pairs of terms",
    ),
    "nesting": (lambda: b"<martif>" + b"<a>" * 1_000_000, "nested more than 100 deep"),
    "lines": (lambda: b"a\tb\n" * (limits.MAX_ROWS + 1), "1,048,576 lines"),
    "cells": (lambda: b"a," * limits.MAX_CELLS, "8,000,000 cells"),
    "columns": (lambda: b"a," * 2000, "1,000 columns"),
}

LOAD_UNDER_A_CAP = """
import resource, sys
import openpyxl
from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary

in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (256 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        print(len(Glossary.load(path)), "entries")
    except LevtError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_bombs_and_oversized_files_are_refused_within_256_megabytes(write):
    causes = {write(make(), name): cause for name, (make, cause) in BOMBS.items()}
    huge = write(b"", "huge")
    with huge.open("wb") as stream:
        stream.truncate(2 << 30)
    causes[huge] = "67,108,864 bytes"
    result = subprocess.run([sys.executable, "-c", LOAD_UNDER_A_CAP, *causes], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    for cause, message in zip(causes.values(), result.stdout.splitlines(), strict=True):
        assert cause in message


def test_an_external_entity_is_refused(write):
    secret = write("Geheimnis", "secret.txt")
    doctype = f'<!DOCTYPE martif [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'.encode()
    with pytest.raises(LevtError, match="entity declarations are not allowed"):
        Glossary.load(write(doctype + tbx(TERM.format("dog"), TERM.format("&x;"))))


def read_or_refuse(data):
    for wanted in (Pair(), Pair("en", "de")):
        with contextlib.suppress(LevtError):
            contents = read_bytes(data, "terms")
            entries = contents.entries(wanted)
            assert all(isinstance(warning, str) for warning in contents.warnings_for(wanted))
            assert all(notice.text for notice in entries.notices())
            for entry in entries:
                assert entry.targets or entry.forbidden
                for term in (entry.source, *entry.targets, *entry.forbidden):
                    assert term.strip() == term and len(term.splitlines()) == 1 and "\t" not in term


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches replaced, by noise or by other stretches of themselves."""
    for _ in range(draw(st.integers(1, 3))):
        start, other = (draw(st.integers(0, len(data))) for _ in range(2))
        patch = draw(st.binary(max_size=4) | st.integers(0, 40).map(lambda n, tail=data[other:]: tail[:n]))
        data = data[:start] + patch + data[start + draw(st.integers(0, 8)) :]
    return data


PIECES = [
    *'\t,;=|"\n\r ',
    " = ",
    "sep=",
    "en",
    "DE",
    "fr",
    "id",
    "1",
    "dog",
    "Tür",
    "\u200b",
    "\u2028",
    "\u00ad",
]
CELLS = [
    "",
    "en",
    "DE",
    "de-CH",
    "it",
    "id",
    "1",
    "dog",
    "source",
    "target",
    "term",
    "sourceLang",
    "targetLang",
    "status",
    "de_status",
    "DNT",
    "yes",
    "deprecated",
    "das Tor (n)",
]
TABLES = st.lists(st.lists(st.sampled_from(CELLS), max_size=5).map(",".join), max_size=5).map("\n".join)


@given(st.binary(), st.sampled_from([b"", b"\xff\xfe", b"\x1f\x8b", b"PK\x03\x04", b"<?xml "]))
def test_any_bytes(data, start):
    read_or_refuse(start + data)


@given(
    st.lists(st.sampled_from(PIECES)).map("".join) | TABLES, st.sampled_from(["utf-8", "utf-16", "cp1252"])
)
def test_any_delimited_text(text, encoding):
    read_or_refuse(text.encode(encoding, errors="ignore"))


@given(damaged(tbx(TERM.format("dog"), TERM.format("Hund"))))
def test_any_damaged_termbase(data):
    read_or_refuse(data)


@settings(max_examples=40)
@given(damaged(xlsx({})) | damaged(PARTS[SHEET]).map(lambda content: xlsx({SHEET: content})))
def test_any_damaged_workbook(data):
    read_or_refuse(data)
