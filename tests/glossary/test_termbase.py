import pytest

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_file

MARTIF = (
    '<!DOCTYPE martif SYSTEM "TBXcore.dtd">'
    "<martif><text><body><termEntry>{}</termEntry></body></text></martif>"
)
TBX3 = (
    '<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min">'
    "<text><body><conceptEntry>{}</conceptEntry></body></text></tbx>"
)
NOTE = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'

# The document, a language's section and a term with its status.
DIALECTS = {
    "TBX 2": (MARTIF, "langSet", "<tig><term>{}</term>" + NOTE + "</tig>"),
    "TBX 2 with ntig": (MARTIF, "langSet", "<ntig><termGrp><term>{}</term>" + NOTE + "</termGrp></ntig>"),
    "TBX 3 DCA": (TBX3, "langSec", "<termSec><term>{}</term>" + NOTE + "</termSec>"),
    "TBX 3 DCT": (
        TBX3,
        "langSec",
        "<termSec><term>{}</term><min:administrativeStatus>{}Term-admn-sts</min:administrativeStatus></termSec>",
    ),
    "TBX-Min before version 3": (
        '<TBX dialect="TBX-Min"><body><termEntry>{}</termEntry></body></TBX>',
        "langSet",
        "<tig><term>{}</term><termStatus>{}</termStatus></tig>",
    ),
}


def termbase(dialect, terms):
    document, section, term = DIALECTS[dialect]
    return document.format(
        "".join(
            f'<{section} xml:lang="{language}">{"".join(term.format(*pair) for pair in pairs)}</{section}>'
            for language, pairs in terms.items()
        )
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_preferred_terms_come_first_and_deprecated_ones_are_forbidden(dialect, write):
    terms = {
        "de": [("Töle", "deprecated"), ("Köter", "admitted"), ("Hund", "preferred")],
        "en-US": [("dog", "preferred"), ("<hi>old</hi>\n\t hound", "superseded")],
    }
    path = write(termbase(dialect, terms), "terms.tbx")
    assert [(e.source, e.targets, e.forbidden) for e in read_file(path).entries(Pair("en", "de"))] == [
        ("dog", ("Hund", "Köter"), ("Töle",)),
        ("old hound", ("Hund", "Köter"), ("Töle",)),
    ]
    glossary = Glossary.load(path)
    assert [match.forbidden for match in glossary.find("The dog sees an old hound.")] == [("Töle",)] * 2
    assert not glossary.warnings


def test_a_later_glossary_lifts_the_ban_with_the_entry(write):
    terms = {"en": [("dog", "admitted")], "de": [("Töle", "deprecated"), ("Hund", "preferred")]}
    (match,) = (Glossary.load(write(termbase("TBX 2", terms))) | Glossary({"dog": "Töle"})).find("A dog.")
    assert (match.constraint.target, match.forbidden) == ("Töle", ())


def test_a_ban_holds_even_if_the_concept_has_no_other_target(write, entry_of):
    entry = entry_of(write(termbase("TBX 2", {"en": [("dog", "admitted")], "de": [("Töle", "deprecated")]})))
    assert (entry.targets, entry.forbidden) == ((), ("Töle",))


def section(language, term, inside=""):
    return f'<langSet xml:lang="{language}"><tig><term>{term}</term>{inside}</tig></langSet>'


def flagged(flags, content):
    return MARTIF.replace("<termEntry>", f'<termEntry weblate-flags="{flags}">').format(content)


NOT_NEEDED = '<descrip type="Translation needed">No</descrip>'


@pytest.mark.parametrize(
    "document",
    [
        MARTIF.format(NOT_NEEDED + section("en", "Acme")),
        MARTIF.format(section("en", "Acme", NOT_NEEDED) + section("de", "")),
        MARTIF.format(section("en", "Acme") + section("de", "", NOT_NEEDED)),
        MARTIF.format(
            '<descripGrp><descrip type="translatable">no</descrip></descripGrp>' + section("en", "Acme")
        ),
        MARTIF.format(section("en", "Acme", '<termNote type="doNotTranslate">true</termNote>')),
        flagged("terminology, read-only", section("en", "Acme") + section("de", "Gipfel")),
    ],
)
def test_a_term_that_needs_no_translation_is_kept(document, write, entry_of):
    entry = entry_of(write(document))
    assert (entry.source, entry.targets, entry.part_of_speech) == ("Acme", ("Acme",), "name")


@pytest.mark.parametrize(
    "mark",
    [
        '<termNote type="normativeAuthorization">deprecatedTerm</termNote>',
        '<termNote type="status">Approved</termNote><termNote type="forbidden">true</termNote>',
        '<termNote type="administrativeStatus">not recommended</termNote>',
        '<descrip type="Status">Verboten</descrip>',
    ],
)
def test_other_tools_marks_forbid_a_target(mark, write, entry_of):
    entry = entry_of(write(MARTIF.format(section("en", "car") + section("de", "Karre", mark))))
    assert (entry.targets, entry.forbidden) == ((), ("Karre",))


def test_weblates_flag_forbids_a_target(write, entry_of):
    assert entry_of(write(flagged("forbidden", section("en", "car") + section("de", "Karre")))).forbidden == (
        "Karre",
    )


@pytest.mark.parametrize(
    "fields",
    [
        '<termNote type="partOfSpeech">Noun</termNote><termNote type="grammaticalGender">NEUTER</termNote>',
        "<min:partOfSpeech>noun</min:partOfSpeech>"
        '<b:grammaticalGender xmlns:b="b">neuter</b:grammaticalGender>',
    ],
)
def test_gender_and_part_of_speech_are_read(fields, write, entry_of):
    feminine = '<termNote type="grammaticalGender">feminine</termNote>'
    path = write(
        TBX3.format(
            section("fr", "soupape", feminine) + section("en", "valve") + section("de", "Ventil", fields)
        )
    )
    assert (entry_of(path).gender, entry_of(path).part_of_speech) == ("n", "noun")
    assert entry_of(path, "de", "fr").gender == "f"


def test_the_closest_variety_of_the_target_language_is_used(write, entries_of):
    terms = {
        "en": [("street", "admitted")],
        "de-CH": [("Strasse", "admitted")],
        "de": [("Straße", "admitted")],
    }
    path = write(termbase("TBX 2", terms))
    assert entries_of(path, "en", "de") == {"street": ["Straße"]}
    assert entries_of(path, "en", "de-CH") == {"street": ["Strasse"]}
    assert entries_of(path, "en", "de-AT") == {"street": ["Straße"]}


TMX = """<?xml version="1.0" encoding="{}"?>
<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="EN-GB"><seg>R&amp;D</seg></tuv><tuv lang="de"><note>x</note><seg>F&amp;E</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg><bpt>&lt;b&gt;</bpt>door<ept>&lt;/b&gt;</ept></seg></tuv>
    <tuv xml:lang="de"><seg>Tür</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>cat</seg></tuv></tu>
</body></tmx>"""


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_tmx_is_read_without_its_formatting_codes(encoding, write, entries_of):
    path = write(TMX.format(encoding).encode(encoding), "terms.tmx")
    assert entries_of(path) == {"R&D": ["F&E"], "door": ["Tür"]}
    (warning,) = Glossary.load(path).for_languages("en", "de").warnings
    assert "line 6: skipped: 'cat' has no target" in warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<xliff/>", "root 'xliff', not TBX or TMX"),
        (TMX.format("UTF-8")[:-10], "line 7: not well-formed XML"),
        (MARTIF.format("<langSet/>"), "line 1: a <langSet> has no language"),
        (termbase("TBX 2", {"en": [("dog", "admitted")]}), "needs terms in two languages"),
    ],
)
def test_other_xml_is_refused_with_the_cause(content, cause, write):
    with pytest.raises(LevtError, match=cause):
        Glossary.load(write(content, "terms.xml"))
