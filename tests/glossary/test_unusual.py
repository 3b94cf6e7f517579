"""A list from a dictionary has its unusual translations flagged, and a chosen glossary has not."""

import pytest

from levt_jax import Glossary

USUAL = dict(
    pair.split("=")
    for pair in [
        "account=Konto",
        "window=Fenster",
        "folder=Ordner",
        "page=Seite",
        "color=Farbe",
        "error=Fehler",
        "user=Benutzer",
        "image=Bild",
        "size=Größe",
        "password=Passwort",
        "printer=Drucker",
        "message=Nachricht",
        "line=Zeile",
        "column=Spalte",
        "year=Jahr",
        "month=Monat",
        "day=Tag",
        "value=Wert",
        "list=Liste",
        "language=Sprache",
        "screen=Bildschirm",
        "device=Gerät",
    ]
)
ODD = {source: f"Holz{target.lower()}e" for source, target in USUAL.items()}


def flags(glossary, text, pair=("en", "de")):
    return [match.flag for match in glossary.for_languages(*pair).find(text)]


def test_among_many_unusual_entries_each_is_flagged_and_a_usual_one_is_not():
    glossary = Glossary({**ODD, "date": "Dattel", "file": "Datei", "impeller": "Laufrad"})
    assert flags(glossary, "The dates of the file and the impeller") == [
        "'Dattel' is unusual for 'date' and may not fit, like much of its glossary",
        None,
        None,
    ]


def test_an_entry_with_one_usual_alternative_is_not_flagged():
    assert flags(Glossary({**ODD, "date": ["Dattel", "Datum"]}), "The date") == [None]


@pytest.mark.parametrize("others", [{}, USUAL, dict(list(ODD.items())[:10])])
def test_a_few_unusual_entries_are_the_owners_choice(others):
    assert flags(Glossary({**others, "date": "Dattel"}), "The date") == [None]


@pytest.mark.parametrize("target", ["Stichtag", "Dattel"])
def test_a_later_glossary_overrides_or_confirms_an_entry(target):
    glossary = Glossary({**ODD, "date": "Dattel"}) | Glossary({"date": target})
    assert [bool(flag) for flag in flags(glossary, "The date of the page")] == [False, True]


def test_other_languages_are_not_judged_by_german():
    assert flags(Glossary({**ODD, "date": "datte"}), "The date", ("en", "fr")) == [None]
