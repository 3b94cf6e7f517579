import pytest

from levt_jax.checks.placeholders import markup_findings


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("%s has %d", "%2$d hat %1$s"),
        ("{} of {}", "{1} von {0}"),
        ("{a} and {b}", "{b}, {a} und nochmals {a}"),
        ("{{ count }} left", "Noch {{count}}"),
        ("%m/%d/%Y", "%d.%m.%Y"),
        ("Type <file> here", "Hier <Datei> tippen"),
        ("See https://a.org/en/a%20b", "Siehe https://a.org/de/a%C3%A4"),
        ("50% of it", "50 % davon"),
        ("Open %s.", "%s-Datei.txt öffnen."),
        ('<a title="Help">A</a><br>', '<a title="Hilfe">A</a><br/>B<br/>'),
    ],
)
def test_what_a_translator_may_change(source, translation):
    assert markup_findings(source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "message"),
    [
        ("%s has %d", "%d hat %s", "the placeholders %s, %d are filled in turn, but stand in another order"),
        ("%s of %s", "%s", "the placeholder %s is missing"),
        ("%(user)s left", "%(Nutzer)s ging", "the placeholder %(user)s became %(Nutzer)s"),
        ("Hi {name}", "Hallo {Name}", "the placeholder {name} became {Name}"),
        ("Hi {name}", "Hallo { name}", "the placeholder {name} became { name}"),
        ("File %1", "Datei % 1", "the placeholder %1 is missing"),
        ("File %ld", "Datei %d", "the placeholder %ld became %d"),
        ("A file", "Datei %s", "the placeholder %s is not in the source"),
        ('<a href="{url}">A</a>', '<a href="{uri}">A</a>', "the placeholder {url} became {uri}"),
        ("<b>A</b>", "<b>A", "the tag </b> is missing"),
        ("<b>A</b>", "<i>A</i>", "the tag <b> became <i>"),
        ("<x1/> A", "A", "the tag <x1> is missing"),
        ("<b><i>A</i></b>", "<b><i>A</b></i>", "its tags cross, or close before they open"),
    ],
)
def test_what_would_break_a_program(source, translation, message):
    assert [finding.message for finding in markup_findings(source, translation)] == [message]


def test_a_plural_form_may_spell_its_count_or_take_it_from_another():
    assert markup_findings("%d file", "Eine Datei", ["%d files"], may_omit_count=True) == []
    assert markup_findings("One file", "%d Datei", ["%d files"], may_omit_count=True) == []
    assert markup_findings("%d files", "Dateien", ["%d file"]) != []
