import datetime

import openpyxl
import pytest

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


def test_the_first_visible_sheet_with_a_header_is_read_and_the_others_are_named(workbook, entries_of):
    path = workbook(
        hidden=[["en", "de"], ["dog", "Köter"]], notes=[["read", "me"]], terms=[["en", "de"], ["dog", "Hund"]]
    )
    assert entries_of(path) == {"dog": ["Hund"]}
    assert Glossary.load(path).warnings == (f"{path}: only the sheet 'terms' is read, not 'notes'.",)


@pytest.mark.parametrize("value", [datetime.date(2024, 2, 1), 0.5, True, "#N/A"])
def test_a_value_that_may_not_be_what_was_typed_is_skipped(value, workbook):
    glossary = Glossary.load(
        workbook(terms=[["en", "de", "added"], ["dog", "Hund", value], [], ["half", value]])
    )
    (warning,) = glossary.warnings
    assert len(glossary) == 1
    assert "line 4: skipped:" in warning and "Format it as text" in warning


def test_a_truncated_workbook_is_refused(workbook, write):
    path = write(workbook(terms=[["dog", "Hund"]]).read_bytes()[:-100], "cut.xlsx")
    with pytest.raises(LevtError, match=r"cut\.xlsx is damaged"):
        Glossary.load(path)
