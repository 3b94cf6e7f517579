"""Statuses, do-not-translate marks and grammar, in columns and inside a term's own cell."""

import pytest

LOKALISE = "term;description;casesensitive;translatable;forbidden;tags"

AUTO_NOT_KARRE = {
    "status": "en,de,status\ncar,Karre,deprecated\ncar,Auto,preferred\n",
    "German status": "Deutsch;Englisch;Status\nKarre;car;nicht verwenden\nAuto;car;freigegeben\n",
    "decomposed": "en,de,status\ncar,Karre,unzula\u0308ssig\ncar,Auto,gepru\u0308ft\n",
    "sides": "source,target,target_status\ncar,Karre,supersededTerm-admn-sts\ncar,Auto,\n",
    "no header": "car,Karre,forbidden\ncar,Auto,approved\n",
    "a tick": "en,de,Forbidden?\ncar,Karre,x\ncar,Auto,\n",
    "a column of terms": "English,German,Do not use\ncar,Auto,Karre\n",
    "two headed columns": "English,German (forbidden),Preferred German\ncar,Karre,Auto\n",
    "a note": "en,de,comment\ncar,Karre,Do not use!\ncar,Auto,Do not use for trains\n",
    "inside the cell": "car,Auto / Karre (deprecated)\n",
    "Weblate": 'source,target,flags\ncar,Karre,"terminology, forbidden"\ncar,Auto,terminology\n',
    "Crowdin": "Term [en],Status [en],Term [de],Status [de],Term [fr],Status [fr]\n"
    "car,,Karre,not recommended,,\ncar,obsolete,Auto,,bagnole,obsolete\n",
    "Lokalise": f"{LOKALISE};de;de_description\ncar;;no;yes;yes;;Karre;\ncar;;no;yes;no;;Auto;\n",
    "Phrase": "CID,en,status,forbidden,de,status,forbidden\n"
    "1,car,New,false,Karre,Approved,true\n1,car,New,true,Auto,New,false\n",
    "memoQ": "Entry_ID,English_Def,English,Term_Info,German_Def,German,Term_Info,German,Term_Info\n"
    "0,,car,,,Karre,CasePermissive;HalfPrefix;NonTerm,Auto,CasePermissive\n",
}


@pytest.mark.parametrize("layout", AUTO_NOT_KARRE)
def test_a_deprecated_target_is_forbidden(layout, write, entry_of):
    entry = entry_of(write(AUTO_NOT_KARRE[layout]))
    assert (entry.source, entry.targets, entry.forbidden) == ("car", ("Auto",), ("Karre",))


def test_a_ban_holds_without_any_other_target(write, entry_of):
    entry = entry_of(write("en,de,status\ncar,Karre,deprecated\n"))
    assert (entry.targets, entry.forbidden) == ((), ("Karre",))


def test_a_region_may_forbid_the_general_term(write, entry_of):
    path = write("en,de,de-CH,status de-CH\nbike,Fahrrad,Fahrrad,deprecated\n")
    assert (entry_of(path).targets, entry_of(path, "en", "de-CH").targets) == (("Fahrrad",), ())


def test_the_preferred_target_comes_first_with_its_gender(write, entry_of):
    entry = entry_of(write("en,de,status,Genus\ncar,Wagen,draft,m\ncar,Kiste,,f\ncar,Auto,preferred,n\n"))
    assert (entry.targets, entry.gender) == (("Auto", "Kiste", "Wagen"), "n")


@pytest.mark.parametrize(
    "content",
    [
        "en,de,DNT\nAcme,,yes\n",
        "en,de,status\nAcme,Gipfel,Do not translate\n",
        "en;de;Übersetzen\nAcme;;nein\n",
        "en,de,notes\nAcme,,Brand name. Do not translate.\n",
        "source,target,flags\nAcme,,read-only\n",
        "Acme,DNT\n",
        "Acme,[do not translate]\n",
        "Acme;nicht übersetzen\n",
        "en,de\nAcme (DNT),\n",
        "Acme,Acme (DNT)\n",
        "Do not translate\nAcme\n",
        f"{LOKALISE}\nAcme;;no;no;no;\n",
        f"{LOKALISE};en;fr;de\nAcme;;no;no;no;;;;\n",
        "Term en-US,Do Not Translate en-US,Term de-DE,Do Not Translate de-DE\nAcme,FALSE,,TRUE\n",
    ],
)
def test_a_term_that_is_not_to_be_translated_is_its_own_target(content, write, entry_of):
    entry = entry_of(write(content))
    assert (entry.source, entry.targets, entry.part_of_speech) == ("Acme", ("Acme",), "name")


@pytest.mark.parametrize(
    "content",
    [
        "en,de,DNT\ncar,Auto,no\n",
        "en,de,note\ncar,Auto,Do not translate as Karre\n",
        "en,de,note\ncar,Auto,Avoid (Karre)\n",
        "en,de,fr,DNT [fr]\ncar,Auto,,yes\n",
        "en,de,definition\ncar,Auto,obsolete\n",
    ],
)
def test_other_remarks_change_nothing(content, write, entry_of):
    entry = entry_of(write(content))
    assert (entry.targets, entry.forbidden) == (("Auto",), ())


@pytest.mark.parametrize(
    "content",
    [
        "en,de,gender,POS\nvalve,Ventil,neuter,noun\n",
        "Artikel;Deutsch;Englisch;Wortart\ndas;Ventil;valve;Subst.\n",
        "Source,Part of speech,Target,Gender\nvalve,n.,Ventil,n\n",
        "Term [en],Part of Speech [en],Term [fr],Gender [fr],Term [de],Gender [de]\n"
        "valve,noun,soupape,f,Ventil,n\n",
        "valve,Ventil,das,noun\n",
        *(f"valve;Ventil{aside}\n" for aside in (" (n)", " {n}", " [nt]", " (neutr.)", ", das", " (das)")),
        "en;de\nvalve;Ventil, n\n",
        "valve,das Ventil\n",
        "valve,Das Ventil\n",
        "en;de\nvalve;das Ventil, -e\n",
    ],
)
def test_gender_and_part_of_speech_are_read(content, write, entry_of):
    entry = entry_of(write(content))
    assert (entry.source, entry.targets, entry.gender, entry.part_of_speech) == (
        "valve",
        ("Ventil",),
        "n",
        "noun",
    )


@pytest.mark.parametrize(
    ("source", "cell", "targets", "gender"),
    [
        ("red house", "das rote Haus", ["rotes Haus"], "n"),
        ("door", "die Tu\u0308r", ["Tür"], "f"),
        ("pump", "die Pumpe", ["Pumpe"], "f"),
        ("valves", "die Ventile", ["Ventile"], None),
        ("screw", "Schraube (n)", ["Schraube"], None),
        ("car", "Auto (n) / Wagen (m)", ["Auto", "Wagen"], "n"),
        ("car", "Auto; Wagen", ["Auto", "Wagen"], None),
        ("replace", "ersetzen (verb)", ["ersetzen"], None),
    ],
)
def test_a_cell_may_hold_more_than_its_term(source, cell, targets, gender, write, entry_of):
    entry = entry_of(write(f"en\tde\n{source}\t{cell}\n"))
    assert ([*entry.targets], entry.gender) == (targets, gender)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Mirror", "Der Spiegel"),
        ("Der Spiegel", "Der Spiegel"),
        ("the valve", "das Ventil"),
        ("length (m)", "Länge (m)"),
        ("file(s)", "Datei (n)"),
        ("files", "Datei(n)"),
        ("teacher", "Lehrer (m/w/d)"),
        ("on / off", "ein / aus"),
        ("IO", "Ein- / Ausgabe"),
        ("not applicable", "n/a"),
        ("zero", "null"),
        ("do not translate", "nicht übersetzen"),
        ("#N/A", "#NV"),
        ("disease itself", "die Krankheit selbst"),
    ],
)
def test_what_may_belong_to_the_term_stays(source, target, write, entries_of):
    assert entries_of(write(f"en\tde\n{source}\t{target}\n")) == {source: [target]}


def test_a_german_source_loses_its_gender_and_an_english_target_gets_none(write, entries_of):
    path = write("de,en\ndas Ventil,valve\nPumpe (f),pump\nLänge,length (m)\n")
    assert entries_of(path, "de", "en") == {"Ventil": ["valve"], "Pumpe": ["pump"], "Länge": ["length (m)"]}
