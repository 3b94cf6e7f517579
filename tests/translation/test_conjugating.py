"""A verb or an adjective is exchanged by rule, in the same form."""

import pytest

from levt_jax.text.german_phrases import respelt_text
from levt_jax.text.term_forms import occurrences
from levt_jax.translation.drafts.conjugating import adjective_respellings, verb_respellings


def exchanged(rule, text, old, new):
    changes = rule(text, occurrences(text, old, exact=False)[0], old, new)
    return changes and respelt_text(text, changes)


@pytest.mark.parametrize(
    ("plain", "separable"),
    [
        ("Er ersetzt das Lager.", "Er tauscht das Lager aus."),
        ("Ersetzen Sie %s, bevor es bricht.", "Tauschen Sie %s aus, bevor es bricht."),
        ("Ersetzen Sie es und warten Sie.", "Tauschen Sie es aus und warten Sie."),
        ("Ersetzen Sie Ring und Lager.", "Tauschen Sie Ring und Lager aus."),
        ("Ersetzt die Datei", "Tauscht die Datei aus"),
        ("Datei ersetzen", "Datei austauschen"),
        ("Ersetzen", "Austauschen"),
        ("Sie müssen es ersetzen.", "Sie müssen es austauschen."),
        ("Es wurde nicht ersetzt.", "Es wurde nicht ausgetauscht."),
        ("%d Lager ersetzt", "%d Lager ausgetauscht"),
        ("Prüfen Sie, ob er es ersetzt.", "Prüfen Sie, ob er es austauscht."),
        ("Klicken Sie, um es zu ersetzen.", "Klicken Sie, um es auszutauschen."),
        ("Fehler beim Ersetzen der Datei", "Fehler beim Austauschen der Datei"),
        ("Die ersetzten Lager", "Die ausgetauschten Lager"),
        ("Das ersetzte Lager", "Das ausgetauschte Lager"),
    ],
)
def test_a_verb_keeps_its_form_and_gains_or_loses_a_particle(plain, separable):
    assert exchanged(verb_respellings, plain, "ersetzen", "austauschen") == separable
    assert exchanged(verb_respellings, separable, "austauschen", "ersetzen") == plain


def test_an_adjective_keeps_its_ending():
    assert exchanged(adjective_respellings, "Alte Daten", "alt", "dunkel") == "Dunkle Daten"
    assert exchanged(adjective_respellings, "Es ist alt.", "alt", "überholt") == "Es ist überholt."
    assert exchanged(adjective_respellings, "Ältere Daten", "alt", "überholt") is None
