import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.text import german
from levt_jax.text.german import MAX_FORMS, inflected_forms

pytest.importorskip("simplemma")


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
        "arbeiten arbeitet gearbeitet arbeite arbeitete arbeiteten arbeitest",
        "einkaufen einkauft eingekauft einkaufe einkaufte einkauften einkaufst einzukaufen",
        "entmutigen entmutigt entmutige entmutigte entmutigten entmutigst",
        "gehen geht gehe gehst",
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


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma.strategies", None)
    monkeypatch.setattr(german, "lexicon", german.lexicon.__wrapped__)
    with pytest.raises(LevtError, match=r"pip install 'levt-jax\[lemmas\]'"):
        inflected_forms.__wrapped__("")
