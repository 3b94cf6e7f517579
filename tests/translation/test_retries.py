"""Asking, replacing and forcing terms, the checks, and a line's surface. A script stands in for the model."""

from dataclasses import replace

import pytest

from levt_jax import Constraint, Glossary, MemoryMatch
from levt_jax.engines.unforced import LockFinder
from levt_jax.text.source_format import Factor
from levt_jax.translation.finishing import finished
from levt_jax.translation.options import Options
from levt_jax.translation.retries import Retries
from levt_jax.translation.segments import Output
from tests import toy
from tests.glossary.test_unusual import ODD

TOKENIZER = toy.tokenizer()
FINDER = LockFinder(TOKENIZER, TOKENIZER.traits())
MODEL = {"family": "autoregressive", "inline_terms": "annotate"}


def run(line, *answers, glossary=None, terms=(), forbid=(), match=None, **options):
    """The result and its attempts. An answer has `#` for each stand-in, and perhaps its cost after `|`."""
    options = Options(glossary=glossary and Glossary(glossary).for_languages("en", "de"), **options)
    request = replace(toy.request(line, terms, forbid), match=match, draft=match and match.translation)
    plan = replace(toy.plan(request, options, **MODEL), base=None)
    retries = Retries(toy.segmenter(options, **MODEL))
    answers, attempts = iter(answers), []

    def last_output(segment):
        attempts.append(segment)
        text, _, cost = next(answers).partition("|")
        stand_ins = (TOKENIZER.stand_ins[lock.kind][0] for lock in segment.protected)
        tokens = [
            t
            for word in text.split()
            for t in ([next(stand_ins)] if word == "#" else TOKENIZER.encode_target(word))
        ]
        output = FINDER.marked(segment, Output(tokens, [], log_probability=-float(cost or 1)))
        verdict = retries(segment, output)
        return verdict if isinstance(verdict, Output) else last_output(verdict)

    result = finished(plan, {one: last_output(one) for one in plan.segments}, TOKENIZER, options)
    assert next(answers, None) is None
    return result, attempts


def read(segment, factor):
    size = TOKENIZER.source_size
    return TOKENIZER.decode([token % size for token in segment.source if token // size == factor])[0]


@pytest.mark.parametrize(
    ("line", "entry", "answer", "shown", "met_by"),
    [
        ("Clean the filters.", ("filter", "Sieb"), "Reinigen Sie die Siebe.", "Siebe", "Siebe"),
        ("Clean the oil filter.", ("filter", "Sieb"), "Reinigen Sie das Ölsieb.", "Sieb", "sieb"),
        (
            "Tighten the nut.",
            ("tighten", "anziehen"),
            "Ziehen Sie die Mutter an.",
            "anziehen ziehen an",
            "Ziehen",
        ),
    ],
)
def test_a_form_that_the_model_writes_by_itself_meets_a_glossarys_term(line, entry, answer, shown, met_by):
    result, (only,) = run(line, answer, glossary=[entry])
    assert (result.text, only.locks, read(only, Factor.DICTIONARY_TARGET)) == (answer, [], shown)
    (term,) = result.terms
    assert (term.applied, term.target, result.text[slice(*term.span)], term.confidence) == (
        True,
        met_by,
        met_by,
        1,
    )


def test_a_term_given_with_its_line_is_exact_unless_inflect_is_given():
    line, terms = "Clean the filters.", [Constraint(source="filters", target="Sieb")]
    result, attempts = run(line, "Reinigen Sie die Siebe.", "Reinigen Sie das Sieb.", terms=terms)
    assert (result.terms[0].target, read(attempts[0], Factor.EXACT_TARGET)) == ("Sieb", "Sieb")
    assert run(line, "Reinigen Sie die Siebe.", terms=terms, inflect=True)[0].terms[0].target == "Siebe"


def test_a_missing_term_first_replaces_its_source_and_is_forced_last():
    own, forced = "Reinigen Sie die Filter.", "Reinigen Sie die Siebe.|3"
    result, (asked, replaced, locked) = run(
        "Clean the filters.", own, own, forced, glossary={"filter": "Sieb"}
    )
    assert [read(one, Factor.TERM_SOURCE) for one in (asked, replaced, locked)] == [
        "filters",
        "Siebe",
        "Siebe",
    ]
    assert [len(one.locks) for one in (asked, replaced, locked)] == [0, 0, 1] and locked.constrained
    assert result.terms[0].applied and 0 < result.terms[0].confidence < 1 and not result.flags


@pytest.mark.parametrize(("mode", "flagged"), [("hard", True), ("none", False)])
def test_a_term_from_a_list_that_nobody_chose_is_flagged_though_the_model_writes_it(mode, flagged):
    result, _ = run("the date", "la casa", glossary={**ODD, "date": "casa"}, mode=mode)
    assert (
        result.flags == ("'casa' is unusual for 'date' and may not fit, like much of its glossary",) * flagged
    )


def test_harmless_terms_do_not_hide_one_that_was_forced_against_strong_objection():
    terms = [Constraint(source="cow", target="casa"), Constraint(source="sees", target="mira")]
    result, _ = run("the cow sees", "la vaca mira", "la vaca mira", "la casa mira|20", terms=terms)
    assert result.flags == ("'casa' had to be forced, and may not fit",)


def test_a_term_forced_against_strong_objection_is_flagged():
    result, _ = run(
        "the cow sees",
        "la vaca mira",
        "la vaca mira",
        "la casa mira|40",
        terms=[Constraint(source="cow", target="casa")],
    )
    assert result.terms[0].applied and result.flags == ("'casa' had to be forced, and may not fit",)


@pytest.mark.parametrize(
    ("line", "entry", "answer"),
    [
        ("Show horizontal lines", {"horizontal": "horizontal"}, "Horizontale Linien anzeigen"),
        ("Double click on it.", {"click": "klicken"}, "Doppelklicken Sie darauf."),
        ("Go on without saving", {"save": "speichern"}, "Ohne Speichern fortfahren"),
    ],
)
def test_a_good_translation_is_not_sent_back(line, entry, answer):
    result, _ = run(line, answer, glossary=entry)
    assert result.text == answer and result.terms[0].applied


@pytest.mark.parametrize(("mode", "plain"), [("hard", "the cow."), ("none", "put the cow into use.")])
def test_the_model_does_not_read_the_far_part_of_a_phrase_that_its_term_replaces(mode, plain):
    glossary = {"put into use": "mira", "use": "casa"}
    result, (attempt,) = run("put the cow into use.", "Nimm mira die Kuh.", glossary=glossary, mode=mode)
    assert read(attempt, Factor.PLAIN) == plain and [term.target for term in result.terms] == ["mira"]


def test_each_occurrence_needs_a_form_of_its_own():
    once, twice = "Der Köter sieht einen Hund.", "Der Köter sieht einen Köter."
    result, attempts = run("The dog sees a dog.", once, twice, glossary={"dog": "Köter"})
    assert [term.span for term in result.terms] == [(4, 9), (22, 27)] and len(attempts[1].replaced) == 2


def test_a_match_of_another_part_of_speech_is_a_warning_and_no_term():
    result, _ = run(
        "Please file a complaint.", "Bitte reichen Sie eine Beschwerde ein.", glossary={"file": "Datei"}
    )
    assert not result.terms and not result.flags and "file" in result.warnings[0]


def test_a_changed_number_is_copied_in_a_second_attempt():
    result, attempts = run(
        "Add 0.75 litres of oil.", "Geben Sie 075 Liter Öl zu.", "Geben Sie # Liter Öl zu."
    )
    assert (result.text, result.flags, len(attempts)) == ("Geben Sie 0,75 Liter Öl zu.", (), 2)


def test_a_fault_that_stays_is_flagged_and_the_better_attempt_stands():
    line, loop = "Turn the wheel to the left.", "Drehen Sie das Rad nach links links links links links."
    result, _ = run(line, loop, "links " * 30)
    assert result.text == loop and len(result.flags) == 1


def test_a_line_in_another_language_is_left_and_flagged():
    result, attempts = run(line := "Nous avons oublié les clés dans la voiture hier soir.")
    assert (result.text, attempts, len(result.flags)) == (line, [], 1)


@pytest.mark.parametrize(
    ("line", "reading", "answer", "expected"),
    [
        ("KEEP THE DOOR CLOSED", "Keep the door closed", "Tür geschlossen halten.", "TÜR GESCHLOSSEN HALTEN"),
        ("USB", "USB", "USB", "USB"),
        ("Group by:", "Group by", "Gruppieren nach.", "Gruppieren nach:"),
        ("Saving…", "Saving", "Speichern ...", "Speichern…"),
        ("Serial number", "Serial number", "Serien-Nr.", "Serien-Nr."),
        ("Close it.", "Close it.", "schließen Sie es", "Schließen Sie es."),
        ("Milligrams a day", "Milligrams a day", "mg pro Tag", "mg pro Tag"),
        ("Come in.", "Come in.", "- herein.", "Herein."),
        ("Use npm", "Use npm", "npm verwenden", "npm verwenden"),
        ("   * Lift the lid.", "Lift the lid.", "Deckel anheben.", "   * Deckel anheben."),
        ("12\tLift the lid.", "Lift the lid.", "Deckel anheben.", "12\tDeckel anheben."),
        ("It isn&apos;t on.", "It isn't on.", "Geht's nicht.", "Geht&apos;s nicht."),
        ("It isn\\'t on.", "It isn't on.", "Geht's nicht.", "Geht\\'s nicht."),
        ("the señor", "the senor", "der Herr", "der Herr"),
    ],
)
def test_capitals_closing_marks_bullets_and_entities(line, reading, answer, expected):
    result, (segment,) = run(line, answer)
    assert (segment.reading.replace("\0", ""), result.text) == (reading, expected)


def test_a_sentence_for_which_the_model_writes_no_word_is_flagged():
    result, _ = run("Delete %s now", "#", "#")
    assert result.flags == ("the model wrote nothing for 'Delete %s now'",)


def test_a_term_keeps_the_characters_that_are_removed_beside_placeholders():
    result, _ = run(
        "Open the settings for %s",
        "Extras > Optionen für # öffnen",
        glossary={"settings": "Extras > Optionen"},
    )
    assert (result.text, result.terms[0].applied) == ("Extras > Optionen für %s öffnen", True)


def test_an_abbreviation_that_ends_the_sentence_has_one_full_stop():
    assert run("See the figure.", "Siehe Abb.", glossary={"figure": "Abb."})[0].text == "Siehe Abb."


def test_a_phrase_that_is_only_dropped_is_named_in_any_case():
    result, _ = run("THE RED COW", "la roja vaca", "la vaca", forbid=["roja"])
    assert "no other words for 'roja'" in result.error


@pytest.mark.parametrize("line", ["<h1>Tea</h1> pot", "<b>Tea</b>pot", "<b>Tea</b> <i>pot</i>"])
def test_tags_stay_where_moving_them_would_change_the_text(line):
    options = Options(glossary=Glossary({"tea pot": "Kanne"}).for_languages("en", "de"))
    assert toy.plan(toy.request(line), options, **MODEL).source == line


def test_a_lone_bullet_can_have_a_term():
    assert toy.plan(toy.request("-  ", ["vaca"]), **MODEL).segments


@pytest.mark.parametrize(
    ("line", "answer", "target", "expected"),
    [
        ("Give 0.5-2.5 mcg/kg a day.", "Geben Sie # pro Tag.", None, "Geben Sie 0,5-2,5 mcg/kg pro Tag."),
        ("Play (±1.250 mm) is fine.", "Spiel # ist gut.", None, "Spiel (±1,250 mm) ist gut."),
        ("Age < 12 years", "Alter # 12 Jahre", None, "Alter < 12 Jahre"),
        ("NEVER ADD 10 mL OF OIL", "Nie # Öl zugeben", None, "NIE 10 mL ÖL ZUGEBEN"),
        ("It holds 12,000.5 litres.", "Es fasst 12,000.5 Liter.", None, "Es fasst 12.000,5 Liter."),
        (
            "Add 1,500 or 1.500 parts.",
            "1.500 oder 1,500 Teile zugeben.",
            None,
            "1.500 oder 1,500 Teile zugeben.",
        ),
        ("It is 3.125 long.", "Es ist 3.125 lang.", None, "Es ist 3,125 lang."),
        ("Total\t1,200\t$1,200\t2.5", "Summe", None, "Summe\t1.200\t$1,200\t2.5"),
        ("Pay 1,500 francs.", "Zahlen Sie 1.500 Franken.", "de-CH", "Zahlen Sie 1’500 Franken."),
        ("Save &amp; close", "Speichern # schließen", None, "Speichern &amp; schließen"),
        ("  -c FILE    read the rules", "die Regeln lesen", None, "  -c FILE    die Regeln lesen"),
    ],
)
def test_quantities_and_symbols_keep_their_meaning(line, answer, target, expected):
    result, _ = run(line, answer, target=target)
    assert (result.text, result.flags) == (expected, ())


def test_swiss_spelling_leaves_exact_terms_alone():
    result, _ = run(
        "A big street in Giessen", "Eine große Straße in Gießen", terms=["Gießen"], target="de-CH"
    )
    assert result.text == "Eine grosse Strasse in Gießen"


def test_tags_hide_neither_a_glossarys_phrase_nor_a_forbidden_one():
    result, _ = run("A <b>tea</b> pot is here.", "Eine # Kanne # ist hier.", glossary={"tea pot": "Kanne"})
    assert (result.text, result.terms[0].applied) == ("Eine <b>Kanne</b> ist hier.", True)
    assert result.source[slice(*result.terms[0].source_span)] == "tea</b> pot"
    result, attempts = run(
        "the <b>red</b> cow", "die # roja # vaca", "die # rote # Kuh", forbid=["roja vaca"]
    )
    assert attempts[1].banned and result.text == "die <b>rote</b> Kuh"


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("Unlock the door", ["Tür sperren", "Tür entsperren"]),
        ("Do not lock the door", ["Tür sperren", "Tür nicht sperren"]),
        ("Lock", ["Tür sperren", "Sperren"]),
        ("Lock the gate", ["Tor sperren"]),
        ("Lock a door", ["Tür sperren"]),
    ],
)
def test_a_close_match_that_is_copied_where_its_source_differs_is_dropped(line, answers):
    result, attempts = run(
        line, *answers, match=MemoryMatch("Lock the door", "Tür sperren", 0.8, "memory", 1)
    )
    assert result.text == answers[-1]
    assert [bool(read(one, Factor.DRAFT)) for one in attempts] == [True, False][: len(answers)]


@pytest.mark.parametrize(
    ("line", "answer", "expected"),
    [
        ("On page %1$d/%2$d now", "Jetzt auf Seite #", "Jetzt auf Seite %1$d/%2$d"),
        ("Your {{n}}th task", "Ihre # Aufgabe", "Ihre {{n}}. Aufgabe"),
        ("%d users sleep", "# - Benutzer schlafen", "%d Benutzer schlafen"),
        ("%d - users sleep", "# - Benutzer schlafen", "%d - Benutzer schlafen"),
        ("Only ten /month", "Nur zehn pro Monat", "Nur zehn pro Monat"),
    ],
)
def test_what_stands_beside_a_placeholder(line, answer, expected):
    assert run(line, answer)[0].text == expected


@pytest.mark.parametrize(
    ("cell", "expected"), [("2.5", "2,5"), ("12.5%", "12,5%"), ("1,500 ms", "1.500 ms"), ("1.2.3", "1.2.3")]
)
def test_a_cell_of_figures_takes_the_targets_notation(cell, expected):
    assert run(cell)[0].text == expected


@pytest.mark.parametrize(
    ("line", "answer", "expected"),
    [
        ("Check the new valve.", "Prüfen Sie den neuen Ventil.", "Prüfen Sie das neue Ventil."),
        ("Check the valves.", "Prüfen Sie die Ventilen.", "Prüfen Sie die Ventile."),
        ("The size of the valve", "Die Größe des Ventil", "Die Größe des Ventils"),
        ("Check both valves.", "Prüfen Sie die beiden Ventile.", None),
        ("A part that is called valve", "Ein Teil, der Ventil heißt", None),
        ("The valve list", "Die Ventil Liste", None),
    ],
)
def test_a_glossarys_noun_is_made_to_agree_with_its_article(line, answer, expected):
    result, _ = run(line, answer, glossary={"valve": "Ventil"})
    assert result.text == (expected or answer)
    assert result.text[slice(*result.terms[0].span)].startswith("Ventil") and result.terms[0].confidence == 1


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("Switch off the engine.", "Sie"),
        ("Switch off the engine", ""),
        ("Stops the engine.", ""),
        ("In the car.", ""),
    ],
)
def test_an_instruction_is_addressed_to_the_reader(line, hint):
    _, (attempt,) = run(line, "Motor abstellen")
    assert read(attempt, Factor.HINT).strip() == hint


def test_a_draft_is_asked_for_a_dictionary_form_before_that_is_locked():
    model = {"draft": True, "inline_terms": "annotate"}
    options = Options(glossary=Glossary([("filter", "Sieb")]).for_languages("en", "de"))
    (first,) = toy.plan(toy.request("Clean the oil filter.", ["Öl"]), options, **model).segments
    retries = Retries(toy.segmenter(options, **model))

    def after(segment, text, confidence):
        output = FINDER.marked(segment, Output(TOKENIZER.encode_target(text), []))
        return retries(segment, output._replace(confidence=dict.fromkeys(first.locks, confidence)))

    def locked(segment):
        return [lock.text for lock in segment.locks]

    assert locked(first) == ["Öl"] and read(first, Factor.DICTIONARY_TARGET) == "Sieb"
    assert not read(first, Factor.EXACT_TARGET)
    compound = after(first, "Reinigen Sie das Feinsieb von Öl .", 0.8)
    assert {lock.text: own for lock, own in compound.confidence.items()} == {"Öl": 0.8, "Sieb": 1}
    second = after(first, "Reinigen Sie den Filter von Öl .", 0.8)
    assert locked(second) == ["Öl"] and read(second, Factor.TERM_SOURCE) == "Sieb"
    third = after(second, "Reinigen Sie den Filter von Öl .", 0.8)
    assert locked(third) == ["Öl", "Sieb"] and third.source == second.source
    assert isinstance(after(third, "Reinigen Sie das Sieb von Öl .", 0.8), Output)
