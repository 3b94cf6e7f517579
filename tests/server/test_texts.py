import io
import json
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.documents.lines import format_line, read_lines
from levt_jax.documents.units import edited
from levt_jax.requests import TermResult, Translation
from levt_jax.server.directions import SERVER_OPTIONS
from levt_jax.server.segments import LineBreaks
from levt_jax.server.texts import complete_or_failed
from levt_jax.server.xml_texts import XmlRules, xml_document


def test_lines_are_translated_once_and_the_space_around_them_stays(api):
    assert api.translated("  One\r\n\r\ntwo \nOne\n") == "  ONE\r\n\r\nTWO \nONE\n"
    assert api.model.calls == [(["One", "two"], SERVER_OPTIONS)]
    assert [one["text"] for one in api.translate("", " ").json()["translations"]] == ["", " "]


@pytest.mark.parametrize("splitting", ["0", "nonewlines"])
def test_wrapped_lines_can_be_joined(api, splitting):
    assert api.translated("One \n two\n", split_sentences=splitting) == "ONE TWO\n"
    assert api.translated("\nA\r\nb\r\n \r\n C\nd", split_sentences=splitting) == "\nA B\r\n \r\n C D"


@pytest.mark.parametrize(
    "request_",
    [
        {"data": {"text": ["Süß", "b"], "target_lang": "de", "source_lang": "", "preserve_formatting": "1"}},
        {"content": "text=Süß&text=b&target_lang=de".encode()},
        {"params": {"text": ["Süß", "b"], "target_lang": "de"}},
        {"files": [("text", (None, "Süß")), ("text", (None, "b")), ("target_lang", (None, "de"))]},
        {"json": {"text": ["Süß", "b"], "target_lang": "de-DE", "source_lang": "EN-GB", "glossary_id": None}},
    ],
    ids=["form", "unescaped form", "query", "multipart", "json"],
)
def test_every_way_to_send_parameters(api, request_):
    assert [one["text"] for one in api.post("/v2/translate", **request_).json()["translations"]] == [
        "SÜSS",
        "B",
    ]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"style_id": "x"}, "'style_id' is not supported"),
        ({"model_type": "quality_optimized"}, "'model_type' is not supported"),
        ({"formality": "rude"}, "'formality' is not supported"),
        ({"formality": "more", "target_lang": "FR"}, "'formality' is not supported by the model en-fr"),
        ({"target_lang": "JA"}, "This server translates en to de"),
        ({"source_lang": "FR"}, "from 'FR' to 'DE' is not supported"),
        ({"tag_handling": "html", "ignore_tags": ["x"]}, "'ignore_tags' needs tag_handling=xml"),
        ({"text": []}, "'text'"),
        ({"text": ["Fine", "a <b> c"], "tag_handling": "xml"}, "Text 2, line 1: not well-formed XML"),
        ({"text": ["Fine", "Fine\nI fail"]}, "Text 2, line 2, cannot be translated: it is too long"),
        ({"text": ["I vanish"]}, "the translation is empty"),
        ({"text": ["I lose <b>tags</b>"], "tag_handling": "xml"}, "loses, repeats or crosses"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(api, parameters, message):
    response = api.translate("Hi", **parameters)
    assert response.status_code == 400
    assert message in response.json()["message"]


@pytest.mark.parametrize(
    ("body", "kind", "status"),
    [
        (b'{"text": ["\\ud800"], "target_lang": "de"}', "application/json", 400),
        (b"[" * 5000, "application/json", 400),
        (b"[]", "application/json", 400),
        (b"text=S%FC%DF&target_lang=de", "application/x-www-form-urlencoded", 400),
        (b"junk", "multipart/form-data; boundary=x", 400),
        (b"Hello", "text/plain", 415),
    ],
    ids=["surrogate", "nesting", "list", "latin-1", "multipart", "plain"],
)
def test_a_malformed_body_is_refused(api, body, kind, status):
    assert api.post("/v2/translate", content=body, headers={"Content-Type": kind}).status_code == status


def test_a_preferred_formality_gives_way_and_a_region_is_passed_on(api):
    assert api.translated("Hi", target_lang="FR", formality="prefer_less") == "HI"
    api.translated("Hi", target_lang="DE-CH")
    assert api.model.calls[-1][1].target == "de-CH"


def test_a_text_without_its_term_is_a_failure():
    term = TermResult(source="dog", target="Köter", applied=False, span=None)
    result = complete_or_failed(Translation(source="dog", text="Hund", terms=(term,)))
    assert result.error == "the term 'Köter' could not be placed"


def test_flags_come_with_their_text(api):
    fine, flagged = api.translate("Fine", "I doubt it").json()["translations"]
    assert ("flags" in fine, flagged["flags"]) == (False, ["a number is missing"])
    answer = api.post("/translate", json={"q": ["Fine", "I doubt it"], "source": "en", "target": "de"}).json()
    assert answer == {"translatedText": ["FINE", "I DOUBT IT"], "flags": [[], ["a number is missing"]]}


def test_libretranslate_shapes(api):
    body = {
        "q": "<p>Tom &amp; <i>Jo</i></p>",
        "source": "auto",
        "target": "de",
        "format": "html",
        "alternatives": 3,
    }
    assert api.post("/translate", json=body).json() == {
        "translatedText": "<p>TOM &amp; <i>JO</i></p>",
        "detectedLanguage": {"language": "en", "confidence": 0},
        "alternatives": [],
    }
    assert api.post("/translate", json={"q": "Hi"}).json() == {"error": "The parameter 'source' is missing."}


@pytest.mark.parametrize("handling", ["xml", "html"])
def test_what_the_model_writes_is_escaped(api, handling):
    answer = api.translated("<p>I inject <b>it</b></p>", tag_handling=handling)
    assert ElementTree.fromstring(answer)[0].tail == " <script>&"


def test_a_charset_in_html_does_not_change_a_text(api):
    page = '<meta charset="windows-1252"><p>Café ☃</p>'
    assert api.translated(page, tag_handling="html") == page.replace("Café", "CAFÉ")


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        ('Feed <x id="5"></x> &amp; <b>rest</b>', {}, ["Feed <x1/> & <g2>rest</g2>"]),
        ("<b>Save</b> <i>now</i>", {}, ["<g1>Save</g1> <g2>now</g2>"]),
        ('<x id="0"></x><x id="2"></x>', {}, []),
        ("<doc>\n <h>Dogs</h><!-- c -->\n <p>Feed <b>it</b></p>\n</doc>", {}, ["Dogs", "Feed <g1>it</g1>"]),
        ('<?xml version="1.0"?><a><b>One</b><b>Two</b></a>', {}, ["One", "Two"]),
        ('\ufeff<?xml version="1.0"?><a>One</a>', {}, ["One"]),
        ("<w:r><w:t xml:space='preserve'>One</w:t></w:r>", {}, ["One"]),
        ("<p><![CDATA[a < b &amp;]]> c<?pi?></p>", {}, ["a < b &amp; c<x1/>"]),
        ("Run <c>ls <i>-l</i></c> now", {"ignored": ["c"]}, ["Run <x1/> now"]),
        ("<c>ls</c><p>Run</p>", {"ignored": ["c"]}, ["Run"]),
        ("<p>Dog</p><p>house</p>", {"non_splitting": ["p"]}, ["<g1>Dog</g1><g2>house</g2>"]),
        ("<p>Dog</p><p>house</p>", {"outline_detection": False}, ["<g1>Dog</g1><g2>house</g2>"]),
        ("One<br/>Two <d><s>Three</s></d>", {"splitting": ["br", "s"]}, ["One", "Two", "Three"]),
        ("One\n<b>two</b>", {"breaks": LineBreaks.SPLIT}, ["One", "<g1>two</g1>"]),
        ("One\n<b>two</b>", {"breaks": LineBreaks.JOIN}, ["One <g1>two</g1>"]),
        ("&lt;g1&gt; <b>a</b>", {}, ["<g1> <g2>a</g2>"]),
    ],
)
def test_the_sentences_of_xml(text, rules, expected):
    units = xml_document(text, "x", XmlRules(**rules)).units
    assert [one.strip() for unit in units for one in unit.texts] == expected


FRAGMENTS = st.recursive(
    st.lists(st.sampled_from(["a", " ", "\n", "\r\n", "&", "<", "é", "]]>", "<g1>"])).map("".join).map(escape)
    | st.sampled_from(["<br/>", "<!-- a -->", "<![CDATA[a<]]>", "<x k='>'></x>"]),
    lambda inner: st.lists(inner, max_size=4).map("".join) | inner.map("<b>{}</b>".format),
    max_leaves=12,
)


@settings(max_examples=100)
@given(FRAGMENTS)
def test_xml_changes_only_in_its_words(fragment):
    def content(text):
        elements = ElementTree.fromstring(f"<r>{text}</r>").iter()
        return [(one.tag, one.attrib, one.text or "", one.tail or "") for one in elements]

    units = xml_document(fragment, "x", XmlRules()).units
    edits = [
        edit for unit in units for edit in unit.fill([text.replace("a", "A") for text in unit.texts], "")
    ]
    expected = fragment.replace("a", "A").replace("&Amp;", "&amp;")
    assert content(edited(fragment, edits)) == content(expected)


def test_our_own_route_answers_each_line_by_itself(api):
    lines = [
        {"text": "My dog", "terms": [{"source": "dog", "target": "Köter"}]},
        {"txet": "a"},
        {"text": "I fail"},
    ]
    good, unreadable, failed = api.post("/levt/translate", json={"lines": lines}).json()["lines"]
    assert (good["line"], good["text"], good["terms"][0]["span"]) == (1, "MY Köter", [3, 8])
    assert "Did you mean 'text'?" in unreadable["error"]
    assert (failed["text"], failed["error"]) == ("", "it is too long")


def test_our_own_route_answers_as_the_jsonl_format_does(api):
    lines = [
        {"text": "Süß\u2028dog?", "terms": [{"source": "dog", "target": "Köter"}], "forbid": ["Hund"]},
        {"text": "I doubt it", "draft": "Kaum"},
        {"text": 1, "draft": "ü"},
        {"text": "a", "terms": [{"target": 1}]},
        {},
    ]
    jsonl = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()
    translations = [
        api.model.translated(one, SERVER_OPTIONS) for one in read_lines(io.BytesIO(jsonl), "jsonl")
    ]
    expected = [json.loads(format_line(number, one, "jsonl")) for number, one in enumerate(translations, 1)]
    assert api.post("/levt/translate", json={"lines": lines}).json()["lines"] == expected
    assert [bool(one["error"]) for one in expected] == [False, False, True, True, True]


def test_our_own_route_chooses_a_model_by_name(api):
    assert [(one["model"], one["target"]) for one in api.get("/levt/models").json()][-1] == ("en-fr", "fr")
    assert api.post("/levt/translate", json={"lines": [{"text": "a"}], "model": "en-fr"}).is_success
    assert api.model.calls == []
    assert "Did you mean 'en-de'?" in api.post("/levt/translate", json={"lines": [], "model": "en-d"}).text


def test_the_description_covers_every_protocol(api):
    paths = api.get("/openapi.json").json()["paths"]
    assert {"/v2/translate", "/v2/document", "/v3/glossaries", "/translate", "/levt/translate"} <= set(paths)
    assert "application/x-www-form-urlencoded" in paths["/translate"]["post"]["requestBody"]["content"]
    assert '"422"' not in json.dumps(paths)


def test_warming_up_compiles_for_the_options_that_requests_use(api, monkeypatch):
    warmed = []
    monkeypatch.setattr(api.model, "warm_up", warmed.append)
    api.service.directions.warm_up()
    api.translated("Hi")
    assert warmed == [api.model.calls[-1][1]]
