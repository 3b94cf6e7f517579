import pytest

from levt_jax.glossary.inline_forms import in_context
from levt_jax.text.source_format import InlineTerm


@pytest.mark.parametrize(
    ("line", "entry", "target", "shown"),
    [
        ("Close the [valves].", "valve", "Ventil", ("Ventile", "plural", None)),
        ("[Standing orders] are free.", "standing order", "Dauerauftrag", ("Daueraufträge", "plural", None)),
        ("[Safe links] only", "safe link", "sichere Verbindung", ("sichere Verbindungen", "plural", None)),
        ("Take the [scissors].", "scissors", "Schere", ("Schere", None, None)),
        ("The [status] is", None, "Zustand", ("Zustand", None, None)),
        ("The [machine] room", "machine", "Maschine", ("Maschine", None, "Maschinen")),
        ("The [machine] is", "machine", "Maschine", ("Maschine", None, None)),
        ("The [display] name", "display", "Anzeige", ("Anzeige", None, None)),
        ("It [mounts] it.", "mount", "einhängen", ("einhängen", None, "hängt ein")),
        ("[Mount] it.", "mount", "einhängen", ("einhängen", None, "hängen ein")),
        ("It is [exceeded].", "exceed", "überschreiten", ("überschreiten", None, "überschritten")),
        ("A [torn] belt", "torn", "gerissen", ("gerissen", None, None)),
    ],
)
def test_the_english_form_suggests_a_german_one(line, entry, target, shown):
    span, line = (line.index("["), line.index("]") - 1), line.replace("[", "").replace("]", "")
    term = in_context(InlineTerm((target,), exact=False), line, span, entry)
    assert (*term.targets, term.gender, term.likely) == shown


def test_an_exact_term_is_shown_as_it_is():
    assert in_context(InlineTerm(("Ventil",)), "valves", (0, 6)) == InlineTerm(("Ventil",))
