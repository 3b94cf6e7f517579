"""Published glossaries, each compared with a separate reading that knows that one file's layout."""

import csv
import zipfile
from xml.dom import minidom
from xml.etree import ElementTree

import pytest

from levt_jax.glossary import Glossary


def from_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return [(row["sourceString"], row["targetString"]) for row in csv.DictReader(stream)]


def from_text(path):
    return [line.split(" = ") for line in path.read_text(encoding="utf-8").splitlines()]


def from_tbx(path, language):
    def text(node):
        return node.data if node.nodeType == node.TEXT_NODE else "".join(map(text, node.childNodes))

    def terms(concept, language):
        sections = [*concept.getElementsByTagName("langSet"), *concept.getElementsByTagName("langSec")]
        return [
            term
            for section in sections
            if section.getAttribute("xml:lang").startswith(language)
            for term in section.getElementsByTagName("term")
        ]

    document = minidom.parse(str(path))
    return [
        (" ".join(text(source).split()), " ".join(text(target).split()))
        for concept in [
            *document.getElementsByTagName("termEntry"),
            *document.getElementsByTagName("conceptEntry"),
        ]
        for source in terms(concept, "en")
        for target in terms(concept, language)
        if not any(status in text(target.parentNode) for status in ("deprecatedTerm", "supersededTerm"))
    ]


def from_xlsx(path, source_column, target_column):
    with zipfile.ZipFile(path) as archive:
        parts = {
            name: ElementTree.XML(archive.read(name)) for name in archive.namelist() if name.endswith(".xml")
        }
    strings = ["".join(item.itertext()) for item in parts.get("xl/sharedStrings.xml", [])]
    sheet = parts["xl/worksheets/sheet1.xml"]
    cells = {
        cell.get("r"): strings[int(cell[0].text)] if cell.get("t") == "s" else "".join(cell.itertext())
        for cell in sheet.iterfind(".//{*}c")
    }
    rows = [row.get("r") for row in sheet.iterfind(".//{*}row")][1:]
    return [(cells.get(source_column + row, ""), cells.get(target_column + row, "")) for row in rows]


READINGS = {
    "bme_glossary.xlsx": ("hu", from_xlsx, "B", "A"),
    "boxy_svg_en-de.txt": ("de", from_text),
    "engineering_multilingual.xlsx": ("de", from_xlsx, "B", "G"),
    "tbx2_microsoft_en_ug_first50.tbx": ("ug", from_tbx, "ug"),
    "tbx2_weblate_slicer_de.tbx": ("de", from_tbx, "de"),
    "tbx2_weblate_slicer_fr.tbx": ("fr", from_tbx, "fr"),
    "tbx3_basic_dca_astronomy.tbx": ("es", from_tbx, "es"),
    "tbx3_basic_dct_astronomy.tbx": ("es", from_tbx, "es"),
    "tbx3_core_astronomy.tbx": ("es", from_tbx, "es"),
    "tico19_en-de_DE.csv": ("de", from_csv),
    "tico19_en-ja_XX.csv": ("ja", from_csv),
    "tico19_en-ro_RO.csv": ("ro", from_csv),
}


@pytest.mark.parametrize("name", READINGS)
def test_entries_agree_with_a_separate_reading(name, shared, entries_of):
    path = shared / "data" / "glossaries" / name
    language, read, *arguments = READINGS[name]
    expected = {(a.strip(), b.strip()) for a, b in read(path, *arguments) if a.strip() and b.strip()}
    entries = entries_of(path, "en", language)
    assert expected
    assert {(source, target) for source in entries for target in entries[source]} == expected
    assert len(Glossary.load(path).for_languages("en", language)) == len({source for source, _ in expected})
