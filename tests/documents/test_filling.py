import re
from xml.etree import ElementTree

import polib
import pytest

from levt_jax.documents import is_document, translate_document
from levt_jax.errors import LevtError
from levt_jax.requests import Translation
from tests.documents.blanking import blank_po, blank_xliff

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdr]|\{\{.*?\}\}|\{\w*\}")


def test_documents_are_known_by_their_names():
    assert all(map(is_document, ["a.po", "a.POT", "a.de.xlf", "a.xliff"]))
    assert not any(map(is_document, ["a.txt", "po", "-"]))


@pytest.mark.parametrize(("name", "message"), [("missing.po", "Cannot read"), ("a.txt", "not a document")])
def test_a_bad_path_is_explained(tmp_path, name, message):
    with pytest.raises(LevtError, match=message):
        translate_document(tmp_path / name, list, source="en", target="de")


def test_each_distinct_text_is_translated_once(tmp_path):
    calls = []

    def translate(texts):
        calls.append(texts)
        return [Translation(source=text, text="Meer") for text in texts]

    path = tmp_path / "a.po"
    path.write_text('msgid "Sea"\nmsgstr ""\n\nmsgid " Sea\\n"\nmsgstr ""\n')
    content = translate_document(path, translate, source="en", target="de").content
    assert calls == [["Sea"]]
    assert [entry.msgstr for entry in polib.pofile(content.decode())] == ["Meer", " Meer\n"]


@pytest.mark.parametrize("name", ["django_admin.de.po", "django_core.de.po"])
def test_real_catalogues(shared, fill, msgfmt, name):
    blank = blank_po((shared / "data/localisation" / name).read_bytes())
    filled = fill(name, blank)
    assert not any(result.error for _, result in filled.units)
    for entry in polib.pofile(filled.content.decode()):
        assert entry.fuzzy
        translations = list(entry.msgstr_plural.values()) or [entry.msgstr]
        for source, translation in zip((entry.msgid, entry.msgid_plural), translations, strict=False):
            assert translation.upper() == source.upper()
            assert PLACEHOLDER.findall(translation) == PLACEHOLDER.findall(source)
    assert blank_po(filled.content).replace(b"#, fuzzy\n", b"").replace(b" fuzzy,", b"") == blank
    msgfmt(filled.content)


@pytest.mark.parametrize(
    ("name", "count"), [("symfony_validators.de.xlf", 116), ("linotp_selfservice.de.xlf", 415)]
)
def test_real_xliff(shared, fill, name, count):
    def placeholders(element):
        return PLACEHOLDER.findall("".join(element.itertext())), [child.attrib for child in element]

    blank = blank_xliff((shared / "data/localisation" / name).read_bytes())
    filled = fill(name, blank)
    assert not any(result.error for _, result in filled.units)
    units = ElementTree.fromstring(filled.content).findall(".//{*}trans-unit")
    assert len(units) == count
    for unit in units:
        source, target = unit.find("{*}source"), unit.find("{*}target")
        assert target.get("state") == "needs-review-translation"
        assert "".join(target.itertext()).upper().split() == "".join(source.itertext()).upper().split()
        assert placeholders(target) == placeholders(source)
    assert blank_xliff(filled.content) == blank


def test_the_lines_of_a_file_filled_in_place_are_those_that_it_will_have(tmp_path):
    path = tmp_path / "de.po"
    path.write_text("".join(f'msgid "{word}"\nmsgstr ""\n\n' for word in ("one", "two", "three")))

    def translate(texts):
        return [Translation(source=text, text=text.upper()) for text in texts]

    filled = translate_document(path, translate, source="en", target="de", earlier=path)
    lines = filled.content.decode().splitlines()
    assert all(f'msgid "{result.source}"' in lines[line - 1 : line + 1] for line, result in filled.units[1:])
