import io

import openpyxl
import pytest

from levt_jax.server import limits

PAIR = {"source": "en", "target": "de"}
PLAIN = {"targets": [], "forbidden": [], "gender": None, "part_of_speech": None}
ROWS = [
    {**PLAIN, "source": "dog", "targets": ["Hund", "Rüde"], "forbidden": ["Köter"], "gender": "m"},
    {**PLAIN, "source": "cat", "forbidden": ["Mieze", "Vieh"]},
    {**PLAIN, "source": "sum", "targets": ["=SUMME"], "part_of_speech": "noun"},
]


def created(api, rows=ROWS):
    return (
        api.post("/levt/glossaries", json={"name": "Pets", **PAIR, "terms": rows}).raise_for_status().json()
    )


def demands(api, identifier):
    glossary = api.service.glossaries.for_translating(identifier, "en", "de").for_languages("en", "de")
    found = glossary.find("The dog, the cat and the sum")
    return [(one.constraint and one.constraint.forms, one.forbidden, one.gender) for one in found]


def test_alternatives_bans_and_gender_reach_the_translator_and_survive_a_download(api):
    identifier = created(api)["glossary_id"]
    expected = [(("Hund", "Rüde"), ("Köter",), "m"), (None, ("Mieze", "Vieh"), None), (("=SUMME",), (), None)]
    assert demands(api, identifier) == expected
    workbook = api.get(f"/levt/glossaries/{identifier}/xlsx", params=PAIR).content
    assert "f" not in {
        cell.data_type for row in openpyxl.load_workbook(io.BytesIO(workbook)).active for cell in row
    }
    read = api.post("/levt/terms", files={"file": ("pets.xlsx", workbook)}, data=PAIR).json()
    assert demands(api, created(api, read["terms"])["glossary_id"]) == expected


def test_deepl_sees_the_preferred_targets_and_a_patch_keeps_the_rest(api):
    identifier = created(api)["glossary_id"]
    assert api.get(f"/v2/glossaries/{identifier}/entries").text == "dog\tHund\nsum\t=SUMME"
    patch = {"dictionaries": [{"source_lang": "EN", "target_lang": "DE", "entries": "cow\tKuh"}]}
    assert api.patch(f"/v3/glossaries/{identifier}", json=patch).json()["dictionaries"][0]["entry_count"] == 3
    assert api.get(f"/levt/glossaries/{identifier}", params=PAIR).json()["terms"][:3] == ROWS


def test_an_edit_does_not_overwrite_someone_elses(api):
    glossary = created(api)
    path = f"/levt/glossaries/{glossary.pop('glossary_id')}"
    assert api.put(path, json={**glossary, "terms": ROWS[:1]}).is_success
    assert api.put(path, json={**glossary, "terms": ROWS[1:]}).status_code == 409
    assert api.get(path, params=PAIR).json()["terms"] == ROWS[:1]


def test_a_file_comes_with_its_warnings(api):
    table = "English;German\r\ndog;Köter\r\ncat;\r\n".encode("utf-16")
    read = api.post("/levt/terms", files={"file": ("C:\\Terms\\pets.CSV", table)}, data=PAIR).json()
    assert read["terms"] == [{**PLAIN, "source": "dog", "targets": ["Köter"]}]
    assert read["warnings"][0].startswith("pets.CSV, line 3")


@pytest.mark.parametrize("entries", ["\ufeffdog\tKöter\r\n\r\n", " dog \t Köter\r", "dog\tKo\u0308ter"])
def test_entries_as_editors_save_them(api, entries):
    identifier = api.add_glossary(entries).json()["glossary_id"]
    assert api.translated("dog", glossary_id=identifier) == "Köter"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"entries": "dog\tHund\ncat Katze"}, "Line 2 of 'entries' must be a source, one tab and a target"),
        ({"entries": "dog\t"}, "has no target"),
        ({"entries": "dog\tKÃ¶ter"}, "is garbled"),
        ({"entries": "\n"}, "holds no entry"),
        ({"entries": '"dog,Hund', "entries_format": "csv"}, "not valid CSV"),
        ({"target_lang": "EN-GB"}, "must differ"),
        ({"target_lang": "xx"}, "not a known language"),
        ({"name": " "}, "'name'"),
    ],
)
def test_a_bad_glossary_is_refused_whole(api, fields, message):
    response = api.add_glossary(**fields)
    assert (response.status_code, api.service.glossaries.all()) == (400, [])
    assert message in response.json()["message"]


@pytest.mark.parametrize(
    ("limit", "status"), [("MAX_GLOSSARIES", 429), ("MAX_STORED_BYTES", 429), ("MAX_TERMS", 413)]
)
def test_stored_data_has_limits(api, monkeypatch, limit, status):
    api.add_glossary()
    monkeypatch.setattr(limits, limit, 1)
    response = api.add_glossary("dog\tHund\ncat\tKatze")
    assert (response.status_code, "Retry-After" in response.headers) == (status, status == 429)
    assert len(api.service.glossaries.all()) == 1
