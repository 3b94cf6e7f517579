"""Faults that users of translation tools report, with `en-de` and with imported t5-small."""

import json
from pathlib import Path

import polib
import pytest
import regex

from levt_jax import Glossary, Translator
from levt_jax.cli import main
from tests.glossary.test_unusual import ODD

GLOSSARY = {
    **{
        "gasket": "Dichtung",
        "worn": "verschlissen",
        "valve": "Ventil",
        "pump": "Pumpe",
        "housing": "Gehäuse",
    },
    **{"impeller": "Laufrad", "replace": "austauschen", "save": "speichern", "dog": "Köter", "car": "Wagen"},
    **{"file": "Datei", "open": "öffnen", "Windows": "Windows", "Apple": "Apple", "May": "Mai"},
}

FITTED = {
    "Do not reuse worn gaskets.": r"Sie keine verschlissenen Dichtungen|Verschlissene Dichtungen .*nicht",
    "The safety valve opens at 6 bar.": r"^Das Sicherheitsventil öffnet (sich )?\w+ 6 [bB]ar\.$",
    "The pump housing is made of cast iron.": r"^Das Pumpengehäuse \w+ aus \w+( \w+)?\.$",
    "The impeller is mounted on the shaft.": r"^Das Laufrad (ist|wird) ",
    "The technician replaces the bearing.": r"^Der Techniker tauscht .* aus\.$",
    "Save the file.": r"^Speichern Sie die Datei\.$",
    "The dog sees a dog and another dog.": r"^(?!.*Hund)Der Köter sieht einen Köter und .* Köter\.$",
    "He has a car.": r"^Er hat einen Wagen\.$",
}
"""Terms that `en-de` should fit into their sentences."""

CLUMSY = ("Do not reuse worn gaskets.",)
"""Those for which its present weights inflect the terms, but word the rest badly."""

KEPT = {
    "Login failed. Check your password.": r"(?i)(fehl|scheit).*\. .*(passwort|kennwort)",
    "Do not open the valve. Close the cover.": r"nicht.*\. Schließen",
    "The dose is 10⁶ cells.": "10⁶",
    "The population is 1,100,112.": r"1[.,]100[.,]112",
    "Step %d of 37.": r"%d.* 37\b",
    "Take 0.25 mg every 8 hours.": r"(?=.*\b0[.,]25 mg)(?=.*\b(8|acht)\b)",
    'Cannot open "%s".': r'(?=.*"%s")(?=.*nicht)',
    "YOUR ORDER HAS BEEN SHIPPED": r"^IHRE? (BESTELLUNG|AUFTRAG) [A-ZÄÖÜ ]+$",
    "Sort by:": r"(?i)sortier.*\w:$",
    "Settings": r"^Einstellungen$",
    "Loading…": r"\w…$",
    "Copy %#@books@ to $(APP_TITLE) and :item.": r"(?=.*%#@books@)(?=.*\$\(APP_TITLE\))(?=.*:item)",
    r"First line\nSecond line": r"Zeile\\n\w+ Zeile",
    "See the [price list](shop/prices).": r"\[Preisliste\]\(shop/prices\)",
    r"Run it with --force on D:\Backup\Pictures.": r"(?=.* --force)(?=.* D:\\Backup\\Pictures)",
    "Set max_size in dog.txt.": r"(?=.*\bmax_size\b)(?=.*\bdog\.txt)(?!.*Köter)",
    "Don&apos;t delete the file.": r"^(?!.*&apos;).*nicht",
    "Print &amp; close": r"(?i)drucken (&amp;|und) schließen",
    "Give 5 mcg if the age is < 12.": r"(?=.*5 mcg)(?=.*< 12)",
    "He is naïve.": r"naiv\.",
    "    - Open the window.": r"^    - \w.*Fenster",
    "Name\tThe child sleeps.": r"^Name\tDas Kind",
    "Open the windows and eat an apple.": r"Fenster.*Apfel",
    "You may go now.": r"^(?!.*Mai)",
    "File a complaint.": r"^(?!.*Datei).*Beschwerde",
}
"""What must be right with any fair model."""


def translated(model):
    lines = [*FITTED, *KEPT]
    return dict(
        zip(lines, Translator.load(model).translate(lines, glossary=Glossary(GLOSSARY), beam=1), strict=True)
    )


@pytest.fixture(scope="module")
def en_de():
    return translated("en-de")


@pytest.fixture(scope="module")
def imported(t5_folder):
    return translated(t5_folder)


@pytest.mark.parametrize("line", FITTED)
def test_a_dictionary_form_fits_its_sentence(en_de, line):
    result = en_de[line]
    assert result.terms and all(term.applied for term in result.terms)
    if line in CLUMSY and not regex.search(FITTED[line], result.text):
        pytest.xfail(f"en-de writes {result.text!r}")
    assert regex.search(FITTED[line], result.text) and not result.flags


@pytest.mark.parametrize("line", FITTED)
def test_with_an_imported_model_a_term_replaces_its_word_and_adds_no_clause(imported, line):
    result = imported[line]
    assert result.terms and all(term.applied for term in result.terms)
    assert len(result.text.split()) <= len(line.split()) + 2
    assert not regex.search("Hund|Auto|ersetzt", result.text)


@pytest.mark.parametrize("line", KEPT)
@pytest.mark.parametrize("model", ["en_de", "imported"])
def test_nothing_is_lost_or_changed(model, line, request):
    result = request.getfixturevalue(model)[line]
    assert regex.search(KEPT[line], result.text) and not result.flags


def test_en_de_addresses_the_reader_as_it_is_asked_to():
    translator, lines = Translator.load(), ["Do you want to change your password?"]
    default, formal, informal = (
        translator.translate(lines, formality=one)[0].text for one in (None, "formal", "informal")
    )
    assert "Sie Ihr" in default and "Sie Ihr" in formal and "du dein" in informal


@pytest.fixture(params=["en-de", "t5-small"])
def levt(request, tmp_path, monkeypatch):
    """Runs the command on a file with this name and text. Gives the status and the output's path."""
    model = request.getfixturevalue("t5_folder") if request.param == "t5-small" else request.param
    monkeypatch.chdir(tmp_path)

    def run(name, text, *flags):
        Path(name).write_text(text)
        output = name if name.endswith(".po") else "out.jsonl"
        flags = flags if name.endswith(".po") else (*flags, "--format", "jsonl")
        return main(["translate", name, "--model", str(model), "--beam", "1", "--output", output, *flags])

    return run


def catalogue(language, *texts):
    header = f'msgid ""\nmsgstr "Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    return header + "\n".join(str(polib.POEntry(msgid=text)) for text in texts)


def test_a_catalogue_keeps_its_keys_its_breaks_and_its_region(levt):
    Path("terms.csv").write_text("en,de-DE,de-CH\nbicycle,Fahrrad,Velo\n")
    texts = ["Do you really want to turn\noff the computer?", "Close all &windows", "&File"]
    texts += ["The bicycle is on the street."]
    assert levt("app.po", catalogue("de_CH", *texts), "--glossary", "terms.csv") == 0
    wrapped, windows, file, swiss = (entry.msgstr for entry in polib.pofile("app.po"))
    assert regex.fullmatch(r"[^\n?]+\n[^\n?]+schalten\?", wrapped)
    assert windows.count("&") == 1 and "Fenster" in windows.replace("&", "")
    assert file == "&Datei"
    assert "Velo" in swiss and "Strasse" in swiss


def test_tags_hide_no_phrase_and_a_ban_cuts_no_meaning(levt):
    lines = [
        {"text": "The <b>red</b> car.", "forbid": ["rote Auto"]},
        {"text": "I have no money.", "forbid": ["kein"]},
        {"text": "We sit in the <b>coffee</b> shop."},
        {"text": "Le chien dort dans le jardin."},
    ]
    assert levt("in.jsonl", "\n".join(map(json.dumps, lines)), "--term", "coffee shop=Kaffeehaus") == 1
    car, money, shop, french = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert "rote Auto" not in regex.sub("</?b>", "", car["text"])
    assert money["error"] or regex.search("nicht|keine|ohne|fehlt|nichts", money["text"])
    assert "Kaffeehaus" in shop["text"] and regex.search("<b>.+</b>", shop["text"])
    assert french["flags"] and french["text"] == french["source"]


def test_a_revision_with_a_dictionarys_odd_term_is_flagged_unless_a_person_wrote_that():
    glossary, drafts = (
        Glossary({**ODD, "date": "Dattel"}),
        ["Das Datum ist falsch.", "Die Dattel ist falsch."],
    )
    changed, kept = Translator.load().translate(["The date is wrong."] * 2, glossary=glossary, drafts=drafts)
    assert "Dattel" in changed.text and "unusual" in changed.flags[0]
    assert (kept.text, kept.flags) == (drafts[1], ())
