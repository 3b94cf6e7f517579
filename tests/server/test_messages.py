"""A program's strings on the text routes: accelerator keys, ICU choices and wrapped sentences."""

import html

import pytest

from levt_jax.server.segments import LineBreaks, segments

PLURAL = "Done: {n, plural,\n  one {# file}\n\n  other {# files}\n}"
WRAPPED = "Do you really want to turn\noff the computer?"


@pytest.fixture(params=["deepl", "deepl xml", "deepl html", "libre", "libre html"])
def translate(request, api):
    """From a string to its translation, escaped on the way as the route needs."""
    protocol, _, markup = request.param.partition(" ")

    def translated(text):
        text = html.escape(text) if markup else text
        if protocol == "deepl":
            answer = api.translated(text, tag_handling=markup)
        else:
            body = {"q": text, "source": "en", "target": "de", "format": markup}
            answer = api.post("/translate", json=body).raise_for_status().json()["translatedText"]
        return html.unescape(answer) if markup else answer

    return translated


def read_by_model(api):
    return [text for texts, _ in api.model.calls for text in texts]


def test_an_accelerator_key_is_kept_from_the_model(api, translate):
    labels = ["&Save file", "&Save", "Pre_ferences", "Close all &windows", "~Print"]
    assert list(map(translate, labels)) == [label.upper() for label in labels]
    assert read_by_model(api) == ["Save file", "Save", "Preferences", "Close all windows", "Print"]


def test_other_uses_of_the_marks_reach_the_model(api, translate):
    texts = ["Our R&D team", "Q & A", "Set max_size", "Wait ~5 minutes", "Pass &ptr to it.", "&URL"]
    assert list(map(translate, texts)) == [text.upper() for text in texts]
    assert read_by_model(api) == texts


def test_a_key_is_put_into_a_term(api):
    glossary = api.add_glossary("file\tDatei").json()["glossary_id"]
    label = 'Save f&amp;ile <x id="11"></x>'
    assert (
        api.translated(label, tag_handling="xml", glossary_id=glossary) == 'SAVE Date&amp;i <x id="11"></x>'
    )


def test_a_text_is_judged_apart_from_the_others_in_its_request(api):
    api.translate("&Save", "Pass &ptr to it.").raise_for_status()
    assert read_by_model(api) == ["Save", "Pass &ptr to it."]


def test_an_icu_message_over_several_lines_is_translated_as_sentences(api, translate):
    assert translate(PLURAL) == "{n, plural, one {DONE: # FILE} other {DONE: # FILES}}"
    assert read_by_model(api) == ["Done: 1 file", "Done: 32 files"]


@pytest.mark.parametrize("splitting", ["0", "1", "nonewlines"])
def test_no_splitting_cuts_an_icu_message_with_tags(api, splitting):
    message = '<x id="0"></x> has {n, plural,\r\n one {# <b>file</b>}\r\n other {# files}}'
    assert api.translated(message, tag_handling="xml", split_sentences=splitting) == (
        '{n, plural, one {<x id="0"></x> HAS # <b>FILE</b>} other {<x id="0"></x> HAS # FILES}}'
    )


@pytest.mark.parametrize(
    "pieces",
    [
        ["A {", PLURAL, "} b", PLURAL],
        ["{a,\n select, other {{n, plural,\n other {x}\n}}\n}", "b"],
        ["It's {n, plural, one {'}' isn't}\n other {x}}", "b"],
        ["{", "a}", "{n, plural,", "one {x}"],
    ],
    ids=["among braces", "nested", "quoted", "never closed"],
)
def test_only_the_lines_of_a_choice_stay_together(pieces):
    assert [one.text for one in segments("\n".join(pieces), LineBreaks.SPLIT)] == pieces


def test_a_wrapped_sentence_from_weblate_is_joined_and_wrapped_again(api):
    text = f"{WRAPPED}\n\n- Save it\n- Close it\n"
    assert api.translated(text, tag_handling="xml", ignore_tags=["x"]) == text.upper()
    assert read_by_model(api) == [WRAPPED.replace("\n", " "), "- Save it\n- Close it"]


@pytest.mark.parametrize("parameters", [{}, {"tag_handling": "xml", "split_sentences": "1"}])
def test_plain_lines_and_those_that_a_client_splits_stay_apart(api, parameters):
    assert api.translated(WRAPPED, **parameters) == WRAPPED.upper()
    assert read_by_model(api) == WRAPPED.splitlines()


def test_a_failure_after_a_message_of_several_lines_names_its_line(api):
    assert "Text 1, line 6," in api.translate(f"{PLURAL}\nI fail").json()["message"]
