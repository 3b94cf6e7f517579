"""Entries as dictionary forms: inflected words, parts of speech, and names against common words."""

import pytest

from levt_jax.glossary import Glossary
from levt_jax.glossary.english import english_lemmas
from levt_jax.glossary.entries import Entries
from levt_jax.glossary.matching import Matcher
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.senses import Senses
from levt_jax.requests import Constraint


def matches(entries, text, pair=("en", "de"), **options):
    return Glossary(entries).for_languages(*pair).find(text, **options)


def found(entries, text, pair=("en", "de"), **options):
    """The matched words, with `?` after those in doubt."""
    found = matches(entries, text, pair, **options)
    return [text[slice(*match.span)] + ("?" if match.doubt else "") for match in found]


@pytest.mark.parametrize(
    ("source", "target", "forms", "others"),
    [
        ("valve", "Ventil", "valves, Valves, VALVES", "valved"),
        ("pump", "Pumpe", "pumps", "pumped, pumping"),
        ("battery", "Akku", "batteries", "batter"),
        ("plugin", "Erweiterung", "plugins", "plugging"),
        ("leaf", "Blatt", "leaves", "leave"),
        ("axis", "Achse", "axes", "axe"),
        ("foreman", "Polier", "foremen", "fore"),
        ("bus", "Omnibus", "buses", "busy"),
        ("plan", "Entwurf", "plans", "planes, planned"),
        ("replace", "austauschen", "replaces, replaced, replacing", "replacement"),
        ("label", "beschriften", "labelled, labeled, labelling", "labeller"),
        ("copy", "kopieren", "copies, copied, copying", "coped"),
        ("hop", "hüpfen", "hopped, hopping", "hoped, hoping"),
        ("overwrite", "überschreiben", "overwrote, overwritten", "written"),
        ("tie", "binden", "tied, tying", "tier"),
        ("see", "sehen", "sees, seen, seeing", "seed"),
        ("back up", "sichern", "backs up, backed up, backing up", "backup"),
        ("double-click", "doppelklicken", "double-clicked", "double click"),
        ("drain plug", "Ablassschraube", "drain plugs", "drains plug, drained plug"),
        ("bill of lading", "Frachtbrief", "bills of lading", "billed of lading"),
        ("good", "gut", "good", "better, goods"),
        ("new", "nouveau", "new", "news, newer"),
        ("datum", "Bezugspunkt", "datums", "data"),
        ("mean", "Mittelwert", "mean", "means"),
        ("be", "sein", "be", "is, was, bed"),
        ("build", "bauen", "built", "buildings"),
        ("API", "Schnittstelle", "APIs", "apis"),
        ("HTTP", "HTTP", "HTTP", "HTTPS"),
        ("US", "USA", "US", "us, USED, uses"),
        ("commit", "commit", "commits", "committed"),
    ],
)
def test_the_forms_of_an_entry_match_and_words_that_only_resemble_them_do_not(source, target, forms, others):
    found = matches({source: target}, text := f"{forms}, {others}")
    assert [text[slice(*match.span)] for match in found if match.span[1] <= len(forms)] == forms.split(", ")
    assert [match for match in found if match.span[1] > len(forms)] == []


def test_a_written_entry_beats_a_lemma_but_not_a_longer_phrase():
    entries = {"wear": "tragen", "worn": "verschlissen", "mouse": "Maus", "mice": "Nager"}
    assert [match.constraint.target for match in matches(entries, "worn mice")] == ["verschlissen", "Nager"]
    assert found({"drain": "Abfluss", "drain plug": "Ablassschraube"}, "Fit drain plugs.") == ["drain plugs"]


def test_a_verb_does_not_make_a_plural_of_the_phrase_before_it():
    entries = {"power": "Strom", "power switch": "Netzschalter"}
    assert found(entries, "This power switches off.") == ["power"]
    assert found(entries, "Two power switches on the wall.") == ["power switches"]


@pytest.mark.parametrize(
    "source", ["to replace", "To Replace", "replace (v)", "replace [verb]", "replace (to)"]
)
@pytest.mark.parametrize(("language", "target"), [("de", "ersetzen"), ("fr", "remplacer")])
def test_a_label_makes_a_verb_and_is_not_matched(source, language, target):
    text = "We replaced it. Try to replace the cap."
    assert found({source: target}, text, ("en", language)) == ["replaced", "replace"]


def test_what_only_looks_like_a_label_is_part_of_the_term():
    entries = {"to date": "bisher", "to the left": "nach drüben", "speed (v)": "Tempo (v)"}
    text = "The date to date, speed and speed (v) to the left"
    assert found(entries, text) == ["to date", "speed (v)", "to the left"]


def test_a_later_glossary_overrides_a_labelled_entry():
    both = Glossary({"to fit": "montieren"}) | Glossary({"fit": "einbauen"})
    (match,) = both.for_languages("en", "de").find("It was fitted.")
    assert match.constraint == Constraint(source="fit", target="einbauen")


def test_lemmas_can_be_switched_off_unless_the_glossary_asks_for_them():
    assert found({"dog": "Hund"}, "dogs and a dog", lemmas=False) == ["dog"]
    asking = Glossary({"dog": "Hund"}, lemmas=True).for_languages("en", "de")
    assert len(asking.find("dogs and a dog", lemmas=False)) == 2


def test_other_languages_have_lemmas_but_no_doubts_and_unknown_ones_match_as_written():
    assert found({"cheval": "Pferd"}, "des chevaux", ("fr", "de")) == ["chevaux"]
    assert found({"file": "Datei"}, "File a claim", ("fr", "de")) == ["File"]
    assert found({"dog": "Hund"}, "dogs, dog", ("tlh", "de")) == ["dog"]
    assert len(Glossary({"dog": "Hund"}).find("dogs, dog")) == 1


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("file", "Datei", "File an appeal."),
        ("file", "Datei", "You must also file by Monday."),
        ("file", "Datei", "Sign it and file the form."),
        ("file", "Datei", "We file on Mondays."),
        ("file", "Datei", "The clerk files the form."),
        ("file", "Datei", "Do not file yet."),
        ("file", "Datei", "How to File a Claim"),
        ("file", "Datei", "<b>File</b> the form."),
        ("damage", "Schaden", "Heat can damage seals."),
        ("setting", "Einstellung", "Start by setting the clock."),
        ("open", "öffnen", "Go through the open gate."),
        ("open", "öffnen", "The hatch is still open."),
        ("open", "offen", "Open the hatch."),
        ("light", "hell", "Switch off the light."),
        ("file", "einreichen", "File not found"),
        ("file", "einreichen", "Open File"),
        ("file", "einreichen", "Delete all files."),
        ("leave", "verlassen", "Press the left pedal."),
        ("leave", "verlassen", "Turn left."),
        ("see", "sehen", "Use a circular saw."),
        ("find", "finden", "They plan to found a club."),
        ("build", "bauen", "The building is tall."),
        ("set", "setzen", "Change this setting later."),
        ("mean", "bedeuten", "Lift it by means of a crane."),
        ("window", "Fenster", "It runs on Windows."),
    ],
)
def test_another_part_of_speech_is_doubted(source, target, text):
    tags = [(0, 3), (7, 11)] if "<" in text else []
    (match,) = matches({source: target}, text, skip=tags)
    assert f"'{text[slice(*match.span)]}'" in match.doubt


@pytest.mark.parametrize(
    ("source", "target", "texts"),
    [
        ("file", "Datei", "File|Open File|File not found|File name|Save to file|Can files be shared?"),
        ("file", "Datei", "File the report is written to|For large files the limit applies.|Choose File."),
        ("file", "Datei", "It shows you files.|File %s is missing.|Use file-based storage."),
        ("type", "Typ", "Type A plugs fit.|Type a:"),
        ("cost", "Aufwand", "Costs this month|Cost it incurs"),
        ("opener", "Öffner", "Take the can opener."),
        ("release", "Ausgabe", "See our May release."),
        ("open", "öffnen", "Open|Open File|It was opened.|The opened box|Click the Open button.|Open failed"),
        ("open", "öffnen", "All you do is open the lid.|The opening of the lid|Press the open button."),
        ("open", "öffnen", "Open is not allowed here.|Option A opens it.|The other opens later."),
        ("open", "offen", "The open gate|It is open.|Open tasks"),
        ("save", "Speichern", "Save the draft."),
        ("Save", "Speichern", "Please save the draft.|Save"),
        ("reset", "zurücksetzen", "The clock is reset.|The reset clock"),
        ("closed", "geschlossen", "She closed the lid.|The closed lid"),
        ("included", "enthalten", "The included cable"),
        ("leave", "verlassen", "He left the room.|They have already left."),
        ("find", "finden", "No results found"),
        ("build", "bauen", "We are building.|Building packages takes time."),
        ("first", "erste", "First the lid, then the box."),
        ("window", "Fenster", "Use the Windows menu."),
        ("file", "fichier", "File a claim."),
    ],
)
def test_a_match_that_may_be_true_is_never_doubted(source, target, texts):
    for text in texts.split("|"):
        assert [match.doubt for match in matches({source: target}, text)] == [None], text


@pytest.mark.parametrize(
    "entries", [{"file": ["Datei", "einreichen"]}, {"file (n)": "Datei", "to file": "einreichen"}]
)
def test_alternatives_are_narrowed_to_those_that_fit(entries):
    found = matches(entries, "File the file. It was filed. File names")
    assert [match.constraint.forms for match in found] == [
        ("einreichen",),
        ("Datei",),
        ("einreichen",),
        ("Datei", "einreichen"),
    ]


def test_a_lemma_that_fits_beats_a_written_entry_that_does_not():
    found = matches({"building": "Gebäude", "build": "bauen"}, "We are building a building.")
    assert [(match.constraint.target, match.doubt) for match in found] == [("bauen", None), ("Gebäude", None)]


NAMES = {"Windows": "Windows", "Apple": "Apple", "May": "Mai"}


@pytest.mark.parametrize("others", [{}, {"cable": "Kabel"}, {"Cable": "Kabel"}])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You may clean the windows with an apple.", []),
        ("Apple's tools came to Windows in May.", ["Apple", "Windows", "May"]),
        ("Windows starts. May is warm. APPLE", ["Windows", "May", "APPLE"]),
        ("May I ask? Windows are dear. Apples grow here.", ["May?", "Windows?", "Apples?"]),
        ("Close All Windows", ["Windows?"]),
        ("YOU MAY SIT", ["MAY?"]),
        ("Get Help From Apple In May", ["Apple", "May"]),
    ],
)
def test_a_name_does_not_match_the_common_word(others, text, expected):
    assert found(NAMES | others, text) == expected


def test_a_sheet_in_title_case_matches_lower_case_text():
    sheet = {"Drain Plug": "Ablassschraube", "Filter": "Filter", "Replace": "Ersetzen", "Polish": "Polieren"}
    text = "We replaced filters and drain plugs, then polish."
    assert found(sheet, text) == ["replaced", "filters", "drain plugs", "polish"]
    assert not any(match.exact for match in matches(sheet, text))


def test_among_lower_case_entries_a_capital_marks_a_name():
    assert found({"Golf": "Golf", "wheel": "Rad"}, "I play golf and drive a Golf.") == ["Golf"]


@pytest.mark.parametrize(
    ("source", "target", "exact"),
    [
        ("Acme", "Acme", True),
        ("npm", "npm", True),
        ("US", "USA", True),
        ("grade five", "Güte A5", True),
        ("May", "Mai", True),
        ("CPU", "Prozessor", False),
        ("USB cable", "USB-Kabel", False),
        ("router", "Router", False),
        ("digital", "digital", False),
    ],
)
def test_names_acronyms_and_codes_are_exact(source, target, exact):
    assert [match.exact for match in matches({source: target}, source)] == [exact]


def test_the_plural_of_an_untranslated_term_is_offered():
    (match,) = matches({"iPad": "iPad"}, "two iPads")
    assert match.constraint.forms == ("iPads", "iPad")


def test_stated_grammar_reaches_the_match():
    rows = [
        (1, "load", ("beladen",), (), (None, "verb")),
        (2, "load", ("Laden",), (), ("n", "noun")),
        (3, "Bell", ("Bell AG",), (), (None, "name")),
    ]
    matcher = Matcher([Senses(Entries(rows), Pair("en", "de"), labels=True)], english_lemmas, english=True)
    verb, noun, name = matcher.find("Load the cars. The load is a bell from Bell.")
    assert (verb.constraint.target, verb.gender) == ("beladen", None)
    assert (noun.constraint.target, noun.gender) == ("Laden", "n")
    assert (name.span, name.exact) == ((39, 43), True)


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("Turn it off.", "ausschalten"),
        ("He turned the old pump off and left.", "ausschalten"),
        ("Turn the cart off the road.", "drehen"),
        ("Turn the knob.", "drehen"),
    ],
)
def test_a_phrasal_verb_is_found_around_its_object(line, target):
    glossary = Glossary({"turn off": "ausschalten", "turn": "drehen"}).for_languages("en", "de")
    (match,) = glossary.find(line, lemmas=True)
    assert (match.constraint.target, match.doubt, line[slice(*match.span)][1:4]) == (target, None, "urn")


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Switch the machine off using the main button.", "switch off"),
        ("Switch the machine off overnight.", "switch off"),
        ("Switch the light in here off before you go.", "switch off"),
        ("Rinse it out under running water.", "rinse out"),
        ("She puts the new pump into operation in May.", "put into operation"),
        ("Take it out of service.", "take out of service"),
        ("Put the figures into operation manuals.", None),
    ],
)
def test_a_verb_is_found_around_its_object(text, source):
    entries = {"switch off": "abschalten", "rinse out": "ausspülen"}
    entries |= {"put into operation": "in Betrieb nehmen", "take out of service": "außer Betrieb setzen"}
    matches = Glossary(entries).for_languages("en", "de").find(text)
    assert [match.constraint.source for match in matches if not match.doubt] == [source] * bool(source)
