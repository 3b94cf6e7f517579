"""The official clients, unchanged, against a server on loopback."""

import io
import time
import types
import urllib.error

import deepl
import deepl.__main__
import pytest
from libretranslatepy import LibreTranslateAPI

from tests.server.serving import KEY


@pytest.fixture(autouse=True)
def direct_and_quick(monkeypatch):
    """The DeepL client would sleep five seconds between questions about a document."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("DEEPL_PROXY_URL", raising=False)
    clock = types.SimpleNamespace(time=time.time, sleep=lambda seconds: time.sleep(0.01))
    monkeypatch.setattr(deepl.translator, "time", clock)


@pytest.fixture
def client(api):
    return deepl.DeepLClient(KEY, server_url=api.url)


def test_texts_with_tags_formality_and_hints(api, client):
    texts = ['Feed <x id="5"></x> &amp; <b>rest</b>', "Hi"]
    hints = {"context": "Pets", "preserve_formatting": True, "model_type": "prefer_quality_optimized"}
    first, second = client.translate_text(
        texts, target_lang="DE", formality="less", tag_handling="xml", ignore_tags="x", **hints
    )
    assert first.text == 'FEED <x id="5"></x> &amp; <b>REST</b>'
    assert (second.text, second.detected_source_lang, second.billed_characters) == ("HI", "EN", 2)
    assert api.model.calls[-1][1].formality == "informal"


def test_refusals_reach_the_user(api, client):
    with pytest.raises(deepl.DeepLException, match="'custom_instructions' is not supported"):
        client.translate_text("Hi", target_lang="DE", custom_instructions=["Be brief"])
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=api.url).get_usage()
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary("unknown")


def test_languages_and_usage(client):
    assert [(one.code, one.name) for one in client.get_source_languages()] == [("EN", "English")]
    targets = [(one.code, one.supports_formality) for one in client.get_target_languages()]
    assert targets == [("DE", True), ("DE-CH", True), ("FR", False)]
    assert [one.target_lang for one in client.get_glossary_languages()] == ["de", "fr"]
    before = client.get_usage().character.count
    client.translate_text("Hello", target_lang="DE")
    assert client.get_usage().character.count == before + 5
    assert not client.get_usage().any_limit_reached


def test_v2_glossaries(client):
    glossary = client.create_glossary("Pets", "EN", "DE", {"dog": "Köter", 'a "b"': "c; d (e)"})
    assert client.get_glossary_entries(glossary) == {"dog": "Köter", 'a "b"': "c; d (e)"}
    assert client.translate_text_with_glossary("My dog", glossary).text == "MY Köter"
    other = client.create_glossary_from_csv(
        "More", "EN", "DE", '"cat, big",Kater,en,de\r\ncat,chat,en,fr\r\n'
    )
    assert client.get_glossary_entries(other) == {"cat, big": "Kater"}
    client.delete_glossary(glossary)
    assert [(one.name, one.entry_count, one.ready) for one in client.list_glossaries()] == [("More", 1, True)]


def test_v3_glossaries(client):
    def dictionary(target, **entries):
        return deepl.api_data.MultilingualGlossaryDictionaryEntries("EN", target, entries)

    def translated(target):
        return client.translate_text("dog cat cow", source_lang="EN", target_lang=target, glossary=pets).text

    pets = client.create_multilingual_glossary(
        "Pets", [dictionary("DE", dog="Hund", cow="Kuh"), dictionary("FR", dog="chien")]
    )
    assert (translated("DE-CH"), translated("FR")) == ("Hund CAT Kuh", "chien CAT COW")
    client.update_multilingual_glossary_dictionary(pets, dictionary("DE", dog="Köter", cat="Katze"))
    assert translated("DE") == "Köter Katze Kuh"
    assert (
        client.replace_multilingual_glossary_dictionary(pets, dictionary("DE", cat="Mieze")).entry_count == 1
    )
    assert translated("DE") == "DOG Mieze COW"
    assert client.get_multilingual_glossary_entries(pets, "EN", "DE").dictionaries[0].entries == "cat\tMieze"
    assert client.list_glossaries() == []
    client.delete_multilingual_glossary_dictionary(pets, source_lang="EN", target_lang="FR")
    with pytest.raises(deepl.DeepLException, match="no dictionary for en to fr"):
        translated("FR")
    assert client.update_multilingual_glossary_name(pets, "Tiere").name == "Tiere"
    client.delete_multilingual_glossary(pets)
    assert client.list_multilingual_glossaries() == []


def test_a_document_says_what_needs_a_look(client):
    glossary, output = client.create_glossary("Pets", "EN", "DE", {"dog": "Köter"}), io.BytesIO()
    status = client.translate_document(
        b"My dog\nI fail\n", output, filename="a.txt", source_lang="EN", target_lang="DE", glossary=glossary
    )
    assert output.getvalue().decode() == "MY Köter\nI fail\n"
    assert (status.done, status.error_message) == (True, "Of 2 texts: 1 left untranslated.")


def test_the_deepl_command(api, tmp_path, capsys):
    def run(*arguments):
        deepl.__main__.main(["--server-url", api.url, "--auth-key", KEY, *map(str, arguments)], "deepl")
        return capsys.readouterr().out

    run("glossary", "create", "--name", "Pets", "--from", "EN", "--to", "DE", "dog=Köter")
    (glossary,) = api.service.glossaries.all()
    assert "Pets" in run("glossary", "list")
    assert run("glossary", "entries", glossary.id) == "dog\tKöter\n"
    assert run("text", "--from", "EN", "--to", "DE", "--glossary-id", glossary.id, "My dog") == "MY Köter\n"
    assert (
        run("text", "--to", "DE", "--tag-handling", "html", "<p>My <b>dog</b></p>")
        == "<p>MY <b>DOG</b></p>\n"
    )
    (tmp_path / "a.txt").write_text("Hello\n")
    run("document", "--to", "DE", tmp_path / "a.txt", tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_text() == "HELLO\n"
    assert "DE: German (supports formality)" in run("languages")
    assert "Characters: " in run("usage")


def test_libretranslatepy(api):
    client = LibreTranslateAPI(api.url, KEY)
    assert client.translate("Grüße & more", "en", "de") == "GRÜSSE & MORE"
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["de", "de-CH", "fr"]}
    with pytest.raises(urllib.error.HTTPError, match="403"):
        LibreTranslateAPI(api.url).translate("Hi", "en", "de")
