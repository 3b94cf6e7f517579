import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.text.german import MAX_FORMS, inflected_forms
from levt_jax.text.german_nouns import gender_of


@pytest.mark.parametrize(
    "forms",
    [
        "Hund Hunde Hunden Hundes Hunds",
        "Kind Kinder Kindern Kindes Kinds",
        "Haus Häuser Häusern Hauses",
        "Apfel Äpfel Äpfeln Apfels",
        "Lehrer Lehrern Lehrers",
        "Lehrerin Lehrerinnen",
        "Zeitung Zeitungen",
        "Student Studenten",
        "Mensch Menschen",
        "Faktor Faktoren Faktors",
        "Ergebnis Ergebnisse Ergebnissen Ergebnisses",
        "Museum Museen Museums",
        "Auto Autos",
        "Bälle Bällen",
        "Quantenkahn Quantenkähne Quantenkähnen Quantenkahnes Quantenkahns",
        "Drohnenzüchterin Drohnenzüchterinnen",
        "USB-Kabel USB-Kabeln USB-Kabels",
        "rot rote roten roter rotes rotem",
        "roter rote roten rotes rotem",
        "dunkel dunkle dunklen dunkler dunkles dunklem",
        "hoch hohe hohen hoher hohes hohem",
        "arbeiten arbeitet gearbeitet arbeite arbeitete arbeiteten arbeitest gearbeitete gearbeiteten",
        "einkaufen einkauft eingekauft einkaufe einkaufte einkauften einkaufst einzukaufen eingekaufte "
        "eingekauften",
        "entmutigen entmutigt entmutige entmutigte entmutigten entmutigst",
        "anziehen anzieht angezogen anziehe anzog anzogen anziehst anzuziehen angezogene angezogenen",
        "nehmen nimmt genommen nehme nahm nahmen nimmst genommene genommenen",
        "übersetzen übersetzt übersetze übersetzte übersetzten",
        "bereiten bereitet bereite bereitete bereiteten bereitest",
        "gespeichert gespeicherte gespeicherten gespeicherter gespeichertes gespeichertem",
        "Pumpe Pumpen",
        "Feld Felder Feldern Feldes Felds",
        "Kugellager Kugellagern Kugellagers",
        "Dateityp Dateitypen Dateityps",
        "Motor Motoren Motors",
        "Angestellter Angestellte Angestellten Angestelltem",
    ],
)
def test_a_word_gives_its_forms_and_no_others(forms):
    assert inflected_forms(forms.split()[0]) == tuple(forms.split())


@pytest.mark.parametrize(
    "forms",
    [
        "rotes Haus, rote Haus, roten Haus, rotem Haus, rote Häuser, roten Häuser, roter Häuser, "
        "roten Häusern, roten Hauses",
        "junger Student, junge Student, junge Studenten, jungen Studenten, junger Studenten",
        "rote Bälle, roten Bälle, roter Bälle, roten Bällen",
        "frisch gestrichene Tür, frisch gestrichenen Tür, frisch gestrichener Tür, frisch gestrichene Türen, "
        "frisch gestrichenen Türen, frisch gestrichener Türen",
    ],
)
def test_adjectives_agree_with_their_noun(forms):
    assert inflected_forms(forms.split(", ")[0]) == tuple(forms.split(", "))


@pytest.mark.parametrize(
    "term",
    [
        *("Acme", "Samsung", "Microsoft", "New York", "Rotes Kreuz", "USA", "iPhone", "GmbH", "红米"),
        *("3 Hunde", "MP3-Datei", "%d Datei", "{name}", "<b>Hund</b>", "Hund™", "C++", ""),
        *("heute", "lila", "der Hund", "mit großer Mühe"),
    ],
)
def test_other_terms_stay_as_they_are(term):
    assert inflected_forms(term) == (term,)


@given(st.lists(st.sampled_from(["rot", "er", "e", "Haus", "tür", "in", " ", "-"]) | st.text(max_size=2)))
def test_any_term_comes_first_among_a_few_distinct_forms(parts):
    forms = inflected_forms(term := "".join(parts))
    assert forms[0] == term
    assert len(set(forms)) == len(forms) <= MAX_FORMS


@pytest.mark.parametrize(
    ("term", "gender"),
    [
        ("Einkaufszettel", "m"),
        ("Notfallnummer", "f"),
        ("USB-Gerät", "n"),
        ("Zahnrad", "n"),
        ("rotes Haus", None),
        ("Xqz", None),
        ("leer", None),
    ],
)
def test_a_compound_has_the_gender_of_its_last_part(term, gender):
    assert gender_of(term) == gender
