import datetime
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "terms.xlsx")
        return tmp_path / "terms.xlsx"

    return workbook


def test_a_sheet_is_read_as_a_table(workbook, entries_of):
    path = workbook(
        terms=[["Our terms"], [], [None, "Deutsch", "English"], [None, "Tür", "door"], [None, 112, 911]]
    )
    assert entries_of(path) == {"door": ["Tür"], "911": ["112"]}


def test_every_sheet_with_terms_is_read_and_the_others_are_named(workbook, entries_of):
    path = workbook(
        hidden=[["en", "de"], ["dog", "Köter"]],
        Front=[["Client:", "Acme"]],
        notes=[["read", "me"]],
        Nouns=[["en", "de", "comment"], ["dog", "Hund"]],
        More=[["door", "Tür"]],
        Verbs=[["Deutsch", "English"], ["laufen", "run"]],
        Paris=[["en", "fr"], ["dog", "chien"]],
        Archive=[["en", "de"], ["dog", "Töle"]],
        DNT=[["Acme"]],
    )
    assert entries_of(path) == {"dog": ["Hund"], "door": ["Tür"], "run": ["laufen"], "Acme": ["Acme"]}
    assert entries_of(path, "en", "fr") == {"dog": ["chien"], "Acme": ["Acme"]}
    unread, hidden, french = Glossary.load(path).for_languages("en", "de").warnings
    assert unread.endswith("'Front', 'notes', 'Archive'.")
    assert "hidden sheet 'hidden'" in hidden and "'Paris' is not read, as it is not for en to de" in french
    with pytest.raises(LevtError, match="no terms in 'it'"):
        entries_of(path, "en", "it")


def test_sheets_without_any_header_are_all_read(workbook, entries_of):
    path = workbook(HR=[["wage", "Lohn"]], Sales=[["price", "Preis"]])
    assert entries_of(path) == {"wage": ["Lohn"], "price": ["Preis"]}


@pytest.mark.parametrize("titles", [("fr", "de", "de-CH"), ("EN-FR", "German", "Swiss German")])
def test_a_title_may_name_the_language_of_its_sheet(titles, workbook, entries_of):
    sheets = [["bike", "vélo"]], [["bike", "Fahrrad"], ["dog", "Hund"]], [["bike", "Velo"]]
    path = workbook(**dict(zip(titles, sheets, strict=True)))
    assert entries_of(path) == {"bike": ["Fahrrad"], "dog": ["Hund"]}
    assert entries_of(path, "en", "de-CH") == {"bike": ["Velo"], "dog": ["Hund"]}


def test_a_sheet_of_forbidden_terms_forbids_them(workbook, entry_of):
    sheets = {"Terms": [["en", "de"], ["car", "Auto"]], "Forbidden terms": [["en", "de"], ["car", "Karre"]]}
    entry = entry_of(workbook(**sheets))
    assert (entry.targets, entry.forbidden) == (("Auto",), ("Karre",))


def test_messages_name_the_sheet(workbook):
    path = workbook(One=[["en", "de"], ["bank", "Bank"]], Two=[["en", "de"], [], ["bank", "Ufer"]])
    (conflict,) = Glossary.load(path).warnings
    assert "line 3 of the sheet 'Two'" in conflict and "line 2 of the sheet 'One'" in conflict
    with pytest.raises(LevtError, match="line 1 of the sheet 'Two': no header names the columns"):
        Glossary.load(workbook(One=[["No.", "en", "de"], [1, "dog", "Hund"]], Two=[["door", "Tür"]]))


@pytest.mark.parametrize("value", [datetime.date(2024, 2, 1), 0.5, True, "#N/A"])
def test_a_term_that_may_not_be_what_was_typed_is_refused(value, workbook):
    rows = [["en", "de", "added"], ["dog", "Hund", value]]
    assert len(Glossary.load(workbook(terms=rows))) == 1
    with pytest.raises(LevtError, match=r"line 4: .* Type it as text"):
        Glossary.load(workbook(terms=[*rows, [], ["half", value]]))


def test_escapes_are_undone_once(workbook, entries_of):
    path = workbook(terms=[["dog_x000D_", "Hund_x000D_\n"], ["code", "a_x005F_x0041_"]])
    assert entries_of(path) == {"dog": ["Hund"], "code": ["a_x0041_"]}


def test_a_term_that_is_struck_through_is_not_used(workbook, entries_of):
    path = workbook(terms=[["car", "Karre"], ["car", "Auto"]])
    book = openpyxl.load_workbook(path)
    book["terms"]["B1"].font = Font(strike=True)
    book.save(path)
    assert entries_of(path) == {"car": ["Auto"]}


def test_strict_open_xml_is_read(workbook, tmp_path, entries_of):
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    path = tmp_path / "strict.xlsx"
    with zipfile.ZipFile(workbook(terms=[["dog", "Hund"]])) as saved, zipfile.ZipFile(path, "w") as copy:
        for name in saved.namelist():
            text = saved.read(name).decode().replace("<workbook ", '<workbook conformance="strict" ')
            for kind in ("spreadsheetml", "officeDocument", "drawingml"):
                text = text.replace(f"{usual}{kind}/2006/", f"{strict}{kind}/")
            copy.writestr(name, text)
    assert entries_of(path) == {"dog": ["Hund"]}


def test_a_truncated_workbook_is_refused(workbook, write):
    path = write(workbook(terms=[["dog", "Hund"]]).read_bytes()[:-100], "cut.xlsx")
    with pytest.raises(LevtError, match=r"cut\.xlsx is damaged"):
        Glossary.load(path)
