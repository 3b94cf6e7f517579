"""A noun is exchanged by rule, with the words that agree with it. No model is asked."""

import itertools

import pytest

from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_phrases import respelt_text
from levt_jax.text.term_forms import occurrences
from levt_jax.translation.drafts.renaming import Noun, Renaming


def renamed(text, old, new, *, plural=False, english="", proposal="", gender=gender_of):
    span = occurrences(text, old, exact=False)[0].span
    renaming = Renaming(
        text, span, Noun(old, gender_of(old)), Noun(new, gender(new)), plural, english, proposal
    )
    return (changes := renaming.respellings()) and respelt_text(text, changes)


ALIKE = [
    "Der neue Ordner ist leer.|Die neue Mappe ist leer.|Das neue Verzeichnis ist leer.",
    "Wählen Sie einen leeren Ordner.|Wählen Sie eine leere Mappe.|Wählen Sie ein leeres Verzeichnis.",
    "Name des alten Ordners|Name der alten Mappe|Name des alten Verzeichnisses",
    "Im Ordner suchen|In der Mappe suchen|Im Verzeichnis suchen",
    "Zum Ordner %s|Zur Mappe %s|Zum Verzeichnis %s",
    "Neuen Ordner anlegen|Neue Mappe anlegen|Neues Verzeichnis anlegen",
    "Kein passender Ordner gefunden|Keine passende Mappe gefunden|Kein passendes Verzeichnis gefunden",
    "mit <b>diesem</b> Ordner|mit <b>dieser</b> Mappe|mit <b>diesem</b> Verzeichnis",
    "Sie sehen denselben Ordner.|Sie sehen dieselbe Mappe.|Sie sehen dasselbe Verzeichnis.",
    "für den „Post“-Ordner|für die „Post“-Mappe|für das „Post“-Verzeichnis",
    "aus dem zuletzt benutzten Ordner|aus der zuletzt benutzten Mappe|aus dem zuletzt benutzten Verzeichnis",
    "für den zu öffnenden Ordner|für die zu öffnende Mappe|für das zu öffnende Verzeichnis",
    "für den im Baum gewählten Ordner|für die im Baum gewählte Mappe|für das im Baum gewählte Verzeichnis",
    "für einen Ordner, den Sie teilen|für eine Mappe, die Sie teilen|für ein Verzeichnis, das Sie teilen",
    "im Ordner „Post“, der fehlt|in der Mappe „Post“, die fehlt|im Verzeichnis „Post“, das fehlt",
    "Der Ordner fehlt. Wählen Sie einen anderen.|Die Mappe fehlt. Wählen Sie eine andere.|"
    "Das Verzeichnis fehlt. Wählen Sie ein anderes.",
    "für den Ordner, in dem es liegt|für die Mappe, in der es liegt|für das Verzeichnis, in dem es liegt",
    "Der Ordner, der fehlt|Die Mappe, die fehlt|Das Verzeichnis, das fehlt",
]  # fmt: skip


@pytest.mark.parametrize("row", ALIKE)
def test_each_gender_becomes_each_other(row):
    versions = zip(row.split("|"), ("Ordner", "Mappe", "Verzeichnis"), strict=True)
    for (text, old), (wanted, new) in itertools.permutations(versions, 2):
        assert renamed(text, old, new) == wanted


@pytest.mark.parametrize(
    ("text", "old", "new", "wanted"),
    [
        ("Alle Ordner löschen", "Ordner", "Verzeichnis", "Alle Verzeichnisse löschen"),
        ("Einer der Ordner ist leer.", "Ordner", "Verzeichnis", "Eines der Verzeichnisse ist leer."),
        ("in einer der Dateien", "Datei", "Ordner", "in einem der Ordner"),
        ("Liste der Ordner", "Ordner", "Mappe", "Liste der Mappen"),
        ("in %d Dateien suchen", "Datei", "Dokument", "in %d Dokumenten suchen"),
        ("mit Bildern und Dateien", "Datei", "Dokument", "mit Bildern und Dokumenten"),
    ],
)
def test_a_plural_stays_one(text, old, new, wanted):
    assert renamed(text, old, new, plural=True) == wanted


@pytest.mark.parametrize(
    ("text", "old", "new", "wanted"),
    [
        ("Schreiben Sie dem Benutzer.", "Benutzer", "Kunde", "Schreiben Sie dem Kunden."),
        ("Name des Kunden", "Kunde", "Benutzer", "Name des Benutzers"),
        ("Ordnerliste zeigen", "Ordner", "Sammlung", "Sammlungsliste zeigen"),
        ("%d Datei(en)", "Datei", "Dokument", "%d Dokument(e)"),
        ("Die Datei finden Sie dort.", "Datei", "Ordner", "Den Ordner finden Sie dort."),
        ("Die Datei fehlt. Sie ist weg.", "Datei", "Ordner", "Der Ordner fehlt. Er ist weg."),
        ("Kein Ordner. Legen Sie einen an.", "Ordner", "Mappe", "Keine Mappe. Legen Sie eine an."),
        ("im Unterordner", "Ordner", "Verzeichnis", "im Unterverzeichnis"),
        ("Der Ordner fehlt. Legen Sie ihn an.", "Ordner", "Mappe", "Die Mappe fehlt. Legen Sie sie an."),
        ("Der Ordner ist da. Er ist leer.", "Ordner", "Verzeichnis", "Das Verzeichnis ist da. Es ist leer."),
        ("Der Ordner im Baum. Er ist alt.", "Ordner", "Mappe", "Die Mappe im Baum. Er ist alt."),
    ],
)  # fmt: skip
def test_weak_nouns_compounds_and_pronouns(text, old, new, wanted):
    assert renamed(text, old, new) == wanted


def test_a_pronoun_follows_the_noun_only_if_it_may_stand_for_it():
    text, english = "Peter öffnete den Ordner. Er war froh.", "Peter opened the folder. He was glad."
    assert renamed(text, "Ordner", "Mappe", english=english) == "Peter öffnete die Mappe. Er war froh."
    owner = renamed("Den Ordner und seinen Inhalt", "Ordner", "Mappe", english="The folder and its content")
    assert owner == "Die Mappe und ihren Inhalt"


def test_the_model_gives_a_gender_that_is_not_known():
    rename = dict(text="mit der Datei", old="Datei", new="Akte", gender=lambda _: None)  # noqa: C408
    assert renamed(**rename) is None
    assert renamed(**rename, proposal="Nur mit der Akte.") == "mit der Akte"
