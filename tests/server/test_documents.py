import io

import docx
import polib
import pytest

from levt_jax.server import limits
from levt_jax.server.directions import SERVER_OPTIONS
from tests.server.serving import KEY, Client, until


def translated(api, name, content, **fields):
    handle = api.upload(name, content, **fields).raise_for_status().json()
    assert api.finished(handle)["status"] == "done"
    return api.about(handle, "/result").content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_keep_their_encoding_and_layout(api, encoding):
    content = "  Café\r\n\r\nTwo".encode(encoding)
    assert translated(api, "A.TXT", content) == "  CAFÉ\r\n\r\nTWO".encode(encoding)


def test_lines_in_windows_1252_come_back_as_utf8(api):
    assert translated(api, "a.txt", "Café “5 €”\r\n".encode("cp1252")) == "CAFÉ “5 €”\r\n".encode()


@pytest.mark.parametrize("content", ["Café\n".encode() + b"\xff", b"Caf\xe9\x81", b"Not\0text"])
def test_lines_that_cannot_be_read_are_not_queued(api, content):
    response = api.upload("a.txt", content)
    assert response.status_code == 400
    assert "UTF-8" in response.json()["message"]


def test_an_upload_takes_parameters_from_the_query_too(api):
    def upload(client, query, **form):
        return client.post("/v2/document", params=query, data=form, files={"file": ("a.txt", "My dog")})

    query = {"glossary_id": api.add_glossary().json()["glossary_id"], "target_lang": "FR", "auth_key": KEY}
    with Client(api.url) as stranger:
        handle = upload(stranger, query, target_lang="DE").raise_for_status().json()
    api.finished(handle)
    assert api.about(handle, "/result").text == "MY Köter"
    assert "'style_id' is not supported" in upload(api, {"style_id": "x"}, target_lang="DE").text
    terms = api.post("/levt/terms?source=en&target=de", files={"file": ("a.tsv", "dog\tKöter")})
    assert terms.json()["terms"][0]["targets"] == ["Köter"]


def test_an_upload_can_name_its_model(api):
    assert translated(api, "a.txt", "Hi", model="en-de-small") == b"HI"
    assert (api.model.calls, api.models["en-de-small"].calls[-1][0]) == ([], ["Hi"])
    assert "has no model 'en-d'" in api.upload("a.txt", "Hi", model="en-d").text


def test_a_document_comes_back_in_its_format(api):
    assert translated(api, "a.md", "# Feed *it* `now`") == b"# FEED *IT* `now`"
    assert translated(api, "en.json", '{"greeting": "Hi"}') == b'{"greeting": "HI"}'
    document = docx.Document()
    document.add_paragraph("Hello")
    document.save(content := io.BytesIO())
    assert (
        docx.Document(io.BytesIO(translated(api, "a.docx", content.getvalue()))).paragraphs[0].text == "HELLO"
    )


def test_a_catalogue_is_filled_in_its_own_variety(api):
    swiss = 'msgid ""\nmsgstr "Language: de_CH\\n"\n\nmsgid "Hello"\nmsgstr ""\n'
    assert polib.pofile(translated(api, "shop.po", swiss).decode())[0].msgstr == "HELLO"
    assert api.model.calls[-1][1].target == "de-CH"


def test_failed_and_flagged_lines_are_listed(api):
    handle = api.upload("a.txt", "Fine\n\nI fail\nI doubt it\nI vanish").json()
    status = api.finished(handle)
    assert status["error_message"] == "Of 4 texts: 2 left untranslated, 1 flagged for checking."
    assert [(one["line"], one["failed"]) for one in status["problems"]] == [(3, True), (4, False), (5, True)]
    assert api.about(handle, "/result").text == "FINE\n\nI fail\nI DOUBT IT\nI vanish"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"I fail", "No text could be translated. Line 1: it is too long."),
        ("a.txt", b"I crash", "The server failed on this document."),
        ("../../a.xlf", b"<xliff", "a.xlf, line 1: not well-formed XML"),
    ],
)
def test_a_document_that_fails_says_why(api, name, content, message):
    handle = api.upload(name, content).json()
    status = api.finished(handle)
    assert status["status"] == "error"
    assert status["error_message"].startswith(message)
    assert api.about(handle, "/result").status_code == 400
    assert list((api.folder / "levt.scratch").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("a.pdf", {}, "a.pdf is of no format"),
        ("..", {}, "needs a name"),
        ("a.txt", {"output_format": "docx"}, "'output_format' is not supported"),
        ("a.txt", {"style_id": "x"}, "'style_id' is not supported"),
    ],
)
def test_an_upload_is_refused_at_once(api, name, fields, message):
    response = api.upload(name, b"%PDF-", **fields)
    assert response.status_code == 400
    assert message in response.json()["message"]


def test_a_job_waits_its_turn_with_the_glossary_as_it_was(api):
    glossary = api.add_glossary().json()["glossary_id"]
    lines = "\n".join([*(f"A long line {number}" for number in range(400)), "I wait"])
    first, second = api.upload("a.txt", lines).json(), api.upload("b.txt", "dog", glossary_id=glossary).json()
    api.delete(f"/v2/glossaries/{glossary}")
    assert api.model.is_waiting.wait(30)
    assert 0.9 < api.about(first).json()["progress"] < 1
    assert api.about(second).json()["status"] == "queued"
    assert api.about(first, "/result").status_code == 503
    assert api.translated("Meanwhile") == "MEANWHILE"
    assert max(len(texts) for texts, _ in api.model.calls) == SERVER_OPTIONS.batch_size
    api.model.gate.set()
    api.finished(second)
    assert (api.about(first, "/result").text, api.about(second, "/result").text) == (lines.upper(), "Köter")


def test_deleting_a_job_stops_it(api):
    lines = "\n".join(["The longest line must wait", *(f"Line {number}" for number in range(9000))])
    handle = api.upload("a.txt", lines).json()
    assert api.model.is_waiting.wait(30)
    assert api.about(handle, method="DELETE").status_code == 204
    api.model.gate.set()
    assert translated(api, "b.txt", "Next") == b"NEXT"
    assert sum(len(texts) for texts, _ in api.model.calls) < 9000


def test_a_download_needs_the_key_and_leaves_no_trace(api):
    handle = api.upload("Ünë name.txt", "A confidential merger").json()
    api.finished(handle)
    assert api.about({**handle, "document_key": "0"}, "/result").status_code == 404
    response = api.about(handle, "/result")
    assert response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%9Cn%C3%AB%20name.txt"
    until(lambda: api.about(handle).status_code == 404)
    stored = b"".join(path.read_bytes() for path in api.folder.rglob("*") if path.is_file())
    assert b"confidential" not in stored.lower()


def test_a_download_that_breaks_off_can_be_repeated(api):
    content = b"Hi" + b" " * 12_000_000
    handle = api.upload("a.txt", content).json()
    api.finished(handle)
    path = f"/v2/document/{handle['document_id']}/result"
    with api.stream("POST", path, json={"document_key": handle["document_key"]}) as response:
        assert response.is_success
    assert api.about(handle, "/result").content == content.upper()


def test_only_finished_documents_expire(api, monkeypatch):
    api.finished(done := api.upload("a.txt", "Hi").json())
    running = api.upload("b.txt", "I wait").json()
    api.service.jobs.delete_expired()
    assert api.about(done).is_success
    monkeypatch.setattr(limits, "KEPT_SECONDS", -1)
    api.service.jobs.delete_expired()
    assert (api.about(done).status_code, api.about(running).status_code) == (404, 200)
    api.about(running, method="DELETE")


def test_the_number_of_documents_is_limited(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENTS", 0)
    response = api.upload("a.txt", "Hi")
    assert (response.status_code, response.headers["Retry-After"]) == (429, "60")
