import gzip

import pytest

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary

CLEAN = {"dog": ["Hund"], "door": ["Tür"], "red, big": ["rot, groß"]}
COMMAS = 'dog,Hund\ndoor,Tür\n"red, big","rot, groß"\n'
SEMICOLONS = "dog;Hund\ndoor;Tür\nred, big;rot, groß\n"
TABS = SEMICOLONS.replace(";", "\t")


def beside(template):
    return "".join(template.format(*line.split("\t")) + "\n" for line in TABS.splitlines())


SAME_AS_CLEAN = {
    "commas": COMMAS,
    "tabs": TABS,
    "semicolons": SEMICOLONS,
    "equals signs": beside("{} = {}"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "old Mac line ends": SEMICOLONS.replace("\n", "\r"),
    "language names": "English;Deutsch\n" + SEMICOLONS,
    "Unicode text": ("en\tde\r\n" + beside('"{}"\t"{}"\r')).encode("utf-16"),
    "UTF-16 without a mark": TABS.encode("utf-16-be"),
    "title": "Our terms, 2024;\nExported;Monday\n\nEnglish (US);German (Germany)\n" + SEMICOLONS,
    "blank rows": "\n;\n" + SEMICOLONS.replace("\n", "\n ; \n\n"),
    "German first": "de_DE\ten-US\n" + beside("{1}\t{0}"),
    "target first": "Target term\tSource term\n" + beside("{1}\t{0}"),
    "one language named": "No.\tEnglish\tTranslation\n" + beside("1\t{}\t{}"),
    "sides with languages": "Source (EN)\tTarget (DE)\n" + TABS,
    "languages as sides": "Source language\tTarget language\n" + TABS,
    "Google's term set": "en\tfr\tde\tpos\tdescription\n" + beside("{}\tmot\t{}\tnoun\ta thing"),
    "described columns": "German_descr\tEnglish_word\tGerman_word\n" + beside("Ein Ding\t{}\t{}"),
    "named language columns": "ID\tSOURCELANG\ttargetLang\tsource_string\ttargetString\n"
    + beside("1\ten\tde_DE\t{}\t{}"),
    "languages first": beside("EN\tDE\t{}\t{}"),
    "empty margins": beside("\t{}\t{}\t\t"),
    "padding": beside(' "{}" , "\u200b{}\u00a0" '),
    "a bare Term column": "Term\tGerman\n" + TABS,
    "regions spelt out": "English_United_States\tSwiss German\tGerman_Germany\n" + beside("{}\tx\t{}"),
    "notes without a header": beside("{}\t{}\tas it is written in our manuals\t2024-02-01"),
    "joined files": "en,de\ndog,Hund\nen,de\n" + COMMAS.partition("\n")[2],
    "gzip": gzip.compress(TABS.encode(), mtime=0),
}


@pytest.mark.parametrize("layout", SAME_AS_CLEAN)
def test_layouts_give_the_same_entries_as_the_clean_file(layout, write, entries_of):
    assert entries_of(write(SAME_AS_CLEAN[layout])) == CLEAN


def test_terms_of_punctuation_load(write, entries_of):
    sources = ["% off", "C++", "(beta)", "#1", "<b>", "E=mc²"]
    assert [*entries_of(write("".join(f"{source} = x\n" for source in sources)))] == sources


def test_a_conflict_gives_alternatives_and_both_line_numbers(write, entries_of):
    path = write("dog,Hund\nbank,Bank\n" + "\n" * 6 + "bank,Ufer\ndog,Hund\n")
    assert entries_of(path) == {"dog": ["Hund"], "bank": ["Bank", "Ufer"]}
    conflict, duplicate = Glossary.load(path).warnings
    assert "line 9: 'bank' is 'Ufer' here and 'Bank' on line 2" in conflict
    assert "line 10: 'dog' = 'Hund' repeats line 1" in duplicate


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("en,de\ndog,Hund\nbolt,Bolzen, M8\n", "line 3: one ',' too many"),
        ("dog;Hund\ndoor;Tür\nred; big;rot\n", "line 3: one ';' too many"),
        ("pump,noun,Pumpe\n", "line 1: cannot tell which columns"),
        ("pump,n,Pumpe\nrun,v,laufen\n", "line 1: cannot tell which columns"),
        ("\ndog\tanimal\tHund\ndoor\thouse\tTür\n", "line 2: cannot tell which columns"),
        ("en,de\ndog,Hund\ncat,#N/A\n", "line 3: '#N/A' is a spreadsheet's error"),
        ("dog;Hund\n#BEZUG!;Katze\n", "line 2: '#BEZUG!' is a spreadsheet's error"),
        ("en,de,status\ncat,#DIV/0!,approved\n", "line 2: '#DIV/0!' is a spreadsheet's error"),
        ('dog,Hund\ncat,"Katze\nKater"', "line 2: .* holds a line break"),
        ("dog,Hund\ncat,\x1b[31mKatze", "line 2: .* control character"),
        ("dog,Hund\nbear,B\ufffdr", "line 2: .* a damaged one"),
        ("en,de,status\ncar,Karre,ask Anna\n", "line 2: the status 'ask Anna' is not known"),
        ("en,de,DNT\nAcme,,perhaps\n", "line 2: 'perhaps' does not say whether to translate"),
    ],
)
def test_a_row_whose_meaning_is_in_doubt_is_refused_on_loading(content, cause, write):
    with pytest.raises(LevtError, match=rf"terms\.csv, {cause}"):
        Glossary.load(write(content))


@pytest.mark.parametrize("term", ["Tür", "Maß", "Übung", "łódź", "дверь", "自転車", "o’clock"])
@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
def test_a_garbled_term_is_refused(term, encoding, write):
    garbled = term.encode().decode(encoding, errors="replace")
    with pytest.raises(LevtError, match=r"line 2: .* (is garbled|damaged)"):
        Glossary.load(write(f"dog,Hund\nword,{garbled}\n"))


@pytest.mark.parametrize("term", ["CAFÉ®", "„groß“", "Fuß…", "SÃO", "Ä–Z", "√2", "Âge", "#NV!x", "#1"])
def test_a_term_that_only_resembles_damage_is_read(term, write, entries_of):
    assert entries_of(write(f"word,{term}\n")) == {"word": [term]}


def test_all_faulty_rows_are_named_at_once(write):
    with pytest.raises(LevtError, match=r"(?s)line 1: .*line 2: .*30 rows to correct in all"):
        Glossary.load(write("dog,#N/A\n" * 30))


REGIONS = {
    "columns": "en,de-CH,de-DE\nbike,Velo,Fahrrad\ndog,,Hund\n",
    "names": "English,German (Switzerland),German (Germany)\nbike,Velo,Fahrrad\ndog,,Hund\n",
    "a general column": "en,de_CH,de\nbike,Velo,Fahrrad\ndog,,Hund\n",
    "rows": "bike,Velo,en,de-CH\nbike,Fahrrad,en,de-DE\ndog,Hund,en,de-DE\n",
}


@pytest.mark.parametrize("layout", REGIONS)
def test_the_region_wins_and_the_main_variety_fills_its_gaps(layout, write, entries_of):
    path = write(REGIONS[layout])
    assert entries_of(path, "en", "de_CH") == {"bike": ["Velo"], "dog": ["Hund"]}
    for target in ("de", "de-DE", "de-AT"):
        assert entries_of(path, "en", target) == {"bike": ["Fahrrad"], "dog": ["Hund"]}


def test_no_other_region_stands_in(write, entries_of):
    path = write("en,de-AT,de-CH\nbike,Radl,Velo\n")
    with pytest.raises(LevtError, match=r"has terms in 'de-at', 'de-ch'\. Name one"):
        entries_of(path, "en", "de")
    with pytest.raises(LevtError, match="no terms in 'de-DE'"):
        entries_of(path, "en", "de-DE")
    with pytest.raises(LevtError, match="no terms in 'zh-TW'"):
        entries_of(write("en,zh-CN\nbike,自行车\n"), "en", "zh-TW")


def test_every_variety_of_the_source_is_matched(write, entries_of):
    path = write("en-US,en-GB,de\ntruck,lorry,Lastwagen\n")
    assert entries_of(path) == {"truck": ["Lastwagen"], "lorry": ["Lastwagen"]}
    assert entries_of(path, "en-US", "en-GB") == {"truck": ["lorry"]}


def test_rows_for_other_languages_are_skipped_and_counted(write, entries_of):
    path = write('\ufeff"dog","Hund","EN","DE"\r\n"dog","chien","EN","FR"\r\n')
    assert entries_of(path) == {"dog": ["Hund"]}
    assert entries_of(path, "en", "fr") == {"dog": ["chien"]}
    (warning,) = Glossary.load(path).for_languages("en", "de").warnings
    assert "rows skipped as not for en to de: 1, from line 2" in warning
    with pytest.raises(LevtError, match=r"no rows for de to en\. It has 'en to de', 'en to fr'"):
        entries_of(path, "de", "en")


def test_windows_1252_is_read_with_a_warning(write, entries_of):
    path = write(COMMAS.encode("cp1252"))
    assert entries_of(path) == CLEAN
    assert "read as Windows-1252" in Glossary.load(path).warnings[0]


def test_an_encoding_can_be_named(write):
    glossary = Glossary.load(write("boat,łódź\n".encode("cp1250")), encoding="cp1250")
    assert (glossary.find("boat")[0].constraint.target, glossary.warnings) == ("łódź", ())


@pytest.mark.parametrize(
    "first", ["cat,Katze", "English,Englisch", "source,Quelle", "term,Begriff", "no,nein"]
)
def test_an_entry_is_not_taken_for_a_header(first, write):
    glossary = Glossary.load(write(f"{first}\nit,es\ndog,Hund\n"))
    assert (len(glossary), glossary.warnings) == (3, ())


def test_quotes_between_tabs_are_kept_unless_they_follow_excel(write, entries_of):
    assert [*entries_of(write('"on" switch\tx\n"Exit"\ty\n'))] == ['"on" switch', '"Exit"']
    assert [*entries_of(write('"tall\tx\ndisk\t5"\n'))] == ['"tall', "disk"]
    assert [*entries_of(write('"5"" disk"\tx\n'))] == ['5" disk']


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cat", "'cat' has no target"),
        (",Katze", "'Katze' has no source"),
        ("cat,TBD", "'cat' has no target"),
        ("cat," + "a" * 1001, "longer than 1,000"),
    ],
)
def test_a_bad_row_is_skipped_and_explained_by_line(row, cause, write):
    glossary = Glossary.load(write(f"dog,Hund\n\n{row}\ndoor,Tür\n"))
    (warning,) = glossary.warnings
    assert len(glossary) == 2
    assert "terms.csv, line 3: skipped:" in warning
    assert cause in warning and warning.isprintable()


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ("English,Klingon\ndog,targh\n", "line 1: read as an entry"),
        ("dog\tHund\tKöter\ndoor\tTür\n", "line 1: 'Köter' stands beyond the last column"),
        ("cat,Katze\nen,de\ndog,Hund\n", "line 1: skipped: it stands above the header"),
        ("en,de,fr\nkey,Taste,clÃ©\n", "line 2: 'Ã©' looks like UTF-8"),
        ("dog,Hund,animal\ncat,Katze,animal\n", "the first two columns are used"),
        ("en,de,status,gender\n", "has no entries"),
        ("", "has no entries"),
    ],
)
def test_a_doubtful_reading_warns(content, doubt, write):
    (warning,) = Glossary.load(write(content)).for_languages("en", "de").warnings
    assert doubt in warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("dog;Hund, groß\ndoor;Tür, rot\n", "both ',' and ';' could separate"),
        ("1,dog,Hund\n2,door,Tür\n", "cannot tell which columns"),
        ("1,en,de,dog,Hund\n2,en,de,door,Tür\n", "cannot tell which columns"),
        ("id,sourceLang,targetLang,targetString\n1,en,de,Hund\n2,en,de,Tür\n", "cannot tell which columns"),
        ('dog,Hund\n"door,Tür\ncat,Katze\n', "line 2: a cell starts with a quote"),
        ("it,es\ndog,Hund\n", "Line 1 names them; if it is an entry, add a header"),
        ("dog\ndoor\n", "no usable entry. On line 1, 'dog' has no target"),
        ('{"dog": "Hund",\n "door": "Tür"}', "is JSON"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "XLS workbook"),
        (gzip.compress(TABS.encode(), mtime=0)[:-12], "incomplete gzip"),
    ],
)
def test_an_ambiguous_or_damaged_file_is_refused_with_the_cause(content, cause, write):
    with pytest.raises(LevtError, match=cause):
        Glossary.load(write(content)).for_languages("en", "de")
