"""Qt's and Xcode's catalogues, which are filled beside their sources."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.errors import LevtError

UNFINISHED = '<translation type="unfinished"></translation>'


def qt(*messages, attributes=' language="de_DE"'):
    body = "".join(f"\n  <message{message}\n  </message>" for message in messages)
    return f"<!DOCTYPE TS>\n<TS{attributes}>\n<context>\n  <name>Main</name>{body}\n</context>\n</TS>"


def message(source, translation=UNFINISHED, attributes=""):
    return f"{attributes}>\n    <source>{source}</source>\n    {translation}"


def xcode(**strings):
    return json.dumps(
        {"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : "), sort_keys=True
    )


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def localized(**localizations):
    return {"localizations": localizations}


def test_qt_fills_only_what_is_unfinished_and_empty(fill):
    others = [
        message("boat", "<translation>Boot</translation>"),
        message("mast", '<translation type="unfinished">Mast</translation>'),
        message("sail", '<translation type="vanished"></translation>'),
    ]
    expected = message("&amp;Open %1", '<translation type="unfinished">&amp;OPEN %1</translation>')
    filled = fill("app_de.ts", qt(message("&amp;Open %1"), *others))
    assert (filled.content.decode(), filled.units[0][0]) == (qt(expected, *others), 6)
    assert fill("app_de.ts", filled.content).content == filled.content


@pytest.mark.parametrize(("target", "count"), [("de", 2), ("pl", 3), ("ja", 1)])
def test_a_qt_template_gets_the_language_and_its_plural_forms(fill, target, count):
    form = '<translation type="unfinished"><numerusform/></translation>'
    template = qt(message("%n boat(s)", form, ' numerus="yes"'), attributes="")
    root = ElementTree.fromstring(fill("app.ts", template, target=target, flags=("odd",)).content)
    assert (root.get("language"), [one.text for one in root.iter("numerusform")]) == (
        target,
        ["%n BOAT(S)"] * count,
    )
    assert root.findtext(".//translatorcomment") == "levt: check this translation: odd."


def test_a_qt_output_keeps_its_translations_and_gains_new_messages(fill):
    kept = message("boat", "<translation>Boot</translation>")
    filled = fill("app.ts", qt(message("boat"), message("sea"), attributes=""), earlier=qt(kept))
    assert filled.content.decode() == qt(
        kept, message("sea", '<translation type="unfinished">SEA</translation>')
    )


def test_xcode_gains_the_target_in_its_own_layout(fill):
    left = {
        "done": localized(de=unit("Fertig")),
        "begun": localized(de=unit("Begonnen", "new")),
        "fixed": {"shouldTranslate": False},
        "gone": {"extractionState": "stale"},
        "%@": {},
    }
    english, french = unit("the sea"), unit("la mer")
    source = xcode(
        boat={},
        mast={"comment": "c"},
        new=localized(de=unit("new", "new")),
        sea=localized(en=english, fr=french),
        **left,
    )
    expected = xcode(
        boat=localized(de=unit("BOAT", "needs_review")),
        mast={"comment": "c"} | localized(de=unit("MAST", "needs_review")),
        new=localized(de=unit("NEW", "needs_review")),
        sea=localized(de=unit("THE SEA", "needs_review"), en=english, fr=french),
        **left,
    )
    assert fill("a.xcstrings", source).content.decode() == expected
    assert fill("a.xcstrings", expected).content.decode() == expected


def test_xcode_plurals_get_the_targets_categories(fill):
    def counted(text, state, **forms):
        plural = {category: unit(form, state) for category, form in forms.items()}
        return unit(text, state) | {"substitutions": {"n": {"argNum": 1, "variations": {"plural": plural}}}}

    english = counted("see %#@n@", "translated", one="%arg boat", other="%arg boats")
    many = dict.fromkeys(["few", "many", "other"], "%arg BOATS")
    polish = counted("SEE %#@n@", "needs_review", one="%arg BOAT", **many)
    filled = fill("a.xcstrings", xcode(a=localized(en=english)), target="pl")
    assert filled.content.decode() == xcode(a=localized(en=english, pl=polish))


def test_an_xcode_output_keeps_its_translations(fill):
    kept = localized(de=unit("Boot"), en=unit("boat"))
    filled = fill("a.xcstrings", xcode(a=localized(en=unit("boat")), sea={}), earlier=xcode(a=kept))
    assert filled.content.decode() == xcode(a=kept, sea=localized(de=unit("SEA", "needs_review")))
    with pytest.raises(LevtError, match="fill it in place"):
        fill("a.xcstrings", xcode(a=localized(en=unit("ship"))), earlier=xcode(a=kept))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.text("\\\"':%@\n\t<&>ä🙂] a").map("A{}z".format))
def test_any_translation_is_read_back_exactly(fill, text):
    written = fill("a.ts", qt(message("sea")), lambda _: text).content
    assert ElementTree.fromstring(written).findtext(".//translation") == text
    written = fill("a.xcstrings", xcode(sea={}), lambda _: text).content
    assert json.loads(written)["strings"]["sea"] == localized(de=unit(text, "needs_review"))


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("a.ts", qt(attributes=' language="fr"'), "the target language is 'fr'"),
        ("a.xcstrings", '{"strings": {}}', "not a string catalogue"),
        ("a.xcstrings", xcode(a={"localizations": 1}), "line 4: the entry is not as Xcode"),
        ("a.xcstrings", xcode(a=localized(en=unit(1))), "line 4: the entry is not as Xcode"),
    ],
)
def test_a_catalogue_that_does_not_fit_is_refused(fill, name, content, error):
    with pytest.raises(LevtError, match=error):
        fill(name, content)
