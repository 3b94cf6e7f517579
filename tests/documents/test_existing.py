import json

import polib
import pytest

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.existing import tmx
from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.documents.existing.reading import read_translations
from levt_jax.documents.units import REMARK, edited
from levt_jax.errors import LevtError, LineError

PO = r"""msgid ""
msgstr "Language: de_AT\nContent-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
#, c-format
msgid "%d folder"
msgid_plural "%d folders"
msgstr[0] ""
"Ein "
"Ordner"
msgstr[1] "%d Ordner"

#, fuzzy
msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgid "Untranslated"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""
XLIFF_1 = """<xliff version="1.2"><file source-language="en" target-language="de"><body>
<trans-unit id="1" approved="yes"><source><x id="n"/> of <g id="b">the folder</g></source>
<target state="final"><g id="b" ctype="bold">Ordner</g>: <x id="n"/></target></trans-unit>
<trans-unit id="2"><source>New</source><target state="new">New</target></trans-unit>
<trans-unit id="3" translate="no"><source>Acme</source><target>Acme</target></trans-unit>
</body></file></xliff>"""
TMX = """<?xml version="1.0" encoding="UTF-16"?>
<tmx version="1.4"><header srclang="EN-US"/><body><!-- <tu> --><tu/>
<tu><prop type="x-context">menu</prop><tuv xml:lang="de-CH"><seg>Schliessen</seg></tuv>
<tuv xml:lang="EN-US"><seg>Close</seg></tuv><tuv xml:lang="de-DE"><seg>Schließen</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg><ph x="1">%s</ph> in <hi>the folder</hi></seg></tuv>
<tuv xml:lang="de-DE"><seg><hi>Im Ordner</hi>: <ph x="1">%s</ph></seg></tuv></tu>
<tu creationid="MT!"><tuv xml:lang="en"><seg>Save</seg></tuv><tuv xml:lang="de"><seg>Retten</seg></tuv></tu>
</body></tmx>"""
NOTE = f"{REMARK}why."


@pytest.fixture
def read(tmp_path):
    def read(name, content, original=None, **languages):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        if original is not None:
            (tmp_path / f"source{path.suffix}").write_bytes(original.encode())
        return read_translations(path, original and tmp_path / f"source{path.suffix}", **languages)

    return read


def summary(file):
    return [(entry.line, entry.context, entry.approved, *entry.pairs) for entry in file.entries]


def rewritten(file, index, *translations):
    return file.encode(edited(file.text, file.entries[index].rewrite(translations, NOTE)))


def test_po_gives_plurals_contexts_and_approval(read):
    file = read("a.po", PO)
    assert (file.source, file.target) == ("en", "de-AT")
    assert summary(file) == [
        (5, None, True, ("%d folder", "Ein Ordner"), ("%d folders", "%d Ordner")),
        (13, "verb", False, ("Open", "Öffnen")),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_rewriting_po_changes_only_that_form_and_the_marks(read, saved):
    expected = PO.replace("#, c-format", f"# {NOTE}\n#, fuzzy, c-format").replace(
        '"%d Ordner"', '"%d Mappen"'
    )
    assert rewritten(read("a.po", saved(PO)), 0, "Ein Ordner", "%d Mappen") == saved(expected)
    assert polib.pofile(expected)[0].fuzzy


def test_po_refuses_what_would_break_it(read):
    with pytest.raises(LineError, match="directives"):
        rewritten(read("a.po", PO), 0, "Ein Ordner", "%s Mappen")
    with pytest.raises(LineError, match="ASCII"):
        rewritten(read("a.po", PO.replace("UTF-8", "ASCII").replace("Ö", "Oe")), 1, "Öffne")


def test_xliff_tags_keep_their_identity_and_approval_is_withdrawn(read):
    file = read("a.xlf", XLIFF_1)
    assert summary(file) == [(3, None, True, ("<x1/> of <g2>the folder</g2>", "<g2>Ordner</g2>: <x1/>"))]
    content = rewritten(file, 0, "<g2>A & B</g2>: <x1/>")
    assert content.decode() == (
        XLIFF_1.replace('"yes"', '"no"')
        .replace('"final"', '"needs-review-translation" state-qualifier="mt-suggestion"')
        .replace("Ordner", "A &amp; B")
        .replace('<x id="n"/></target>', f'<x id="n"/></target><note from="levt">{NOTE}</note>')
    )
    assert not read("b.xlf", content).entries[0].approved


@pytest.mark.parametrize(
    ("unit", "target", "approved"),
    [
        ("", "", True),
        ("", 'state="translated"', True),
        ("", 'state="needs-review-translation"', False),
        ("", 'state="translated" state-qualifier="fuzzy-match"', False),
        ("", 'state="signed-off" state-qualifier="mt-suggestion"', True),
        ('approved="no"', 'state="translated"', False),
    ],
)
def test_xliff_states(read, unit, target, approved):
    content = XLIFF_1.replace('approved="yes"', unit).replace('state="final"', target)
    assert read("a.xlf", content).entries[0].approved == approved


def test_xliff_2(read):
    content = """<xliff version="2.0" srcLang="en" trgLang="fr"><file><unit id="1">
<segment state="final"><source>A <pc id="1">b</pc></source><target>Un <pc id="2">b</pc></target></segment>
<segment state="initial"><source>C</source><target>D</target></segment></unit></file></xliff>"""
    file = read("a.xlf", content)
    assert summary(file) == [(2, None, True, ("A <g1>b</g1>", "Un <g2>b</g2>")), (3, None, False, ("C", "D"))]
    again = read("b.xlf", rewritten(file, 0, "Le <g2>b</g2>"))
    assert summary(again)[0][2:] == (False, ("A <g1>b</g1>", "Le <g2>b</g2>"))


def test_trados_segments_have_their_own_states_and_locks(read):
    def marked(first, second):
        return f'<mrk mtype="seg" mid="1">{first}</mrk> <mrk mtype="seg" mid="2">{second}</mrk>'

    content = f"""<xliff version="1.2" xmlns:sdl="urn:sdl"><file source-language="en"><body><trans-unit>
<source>A. B.</source><seg-source>{marked("A.", "B.")}</seg-source><target>{marked("C.", "D.")}</target>
<sdl:seg-defs><sdl:seg id="1" conf="Translated"/><sdl:seg id="2" conf="Draft" locked="true"/></sdl:seg-defs>
</trans-unit></body></file></xliff>"""
    file = read("a.sdlxliff", content)
    assert summary(file) == [(2, None, True, ("A.", "C.")), (2, None, False, ("B.", "D."))]
    assert marked("E.", "D.") in (text := rewritten(file, 0, "E.").decode())
    assert '<sdl:seg id="1" conf="Draft"/>' in text
    with pytest.raises(LineError, match="locked"):
        rewritten(file, 1, "E.")


def test_tmx_with_regions_inline_tags_and_utf_16(read):
    file = read("a.TMX", TMX.encode("utf-16"))
    assert summary(file) == [
        (4, "menu", True, ("Close", "Schließen")),
        (6, None, True, ("<x1/> in <g2>the folder</g2>", "<g2>Im Ordner</g2>: <x1/>")),
        (7, None, False, ("Save", "Retten")),
    ]
    content = rewritten(file, 1, "<g2>Im Fach</g2>: <x1/>")
    assert content == TMX.replace("<seg><hi>Im Ordner", f"<note>{NOTE}</note><seg><hi>Im Fach").encode(
        "utf-16"
    )
    assert not read("b.tmx", content).entries[1].approved
    assert read("a.tmx", TMX, target="de-CH").entries[0].pairs[0].translation == "Schliessen"
    assert read("a.tmx", TMX, source="de", target="en").entries[0].pairs[0] == ("Schließen", "Close")


def test_tmx_is_never_held_as_one_tree(read, monkeypatch):
    monkeypatch.setattr("levt_jax.text.safe_xml.MAX_NODES", 20)
    assert len(read("a.tmx", TMX).entries) == 3
    monkeypatch.setattr(tmx, "MAX_TMX_UNITS", 2)
    with pytest.raises(LevtError, match="more than 2 units"):
        read("a.tmx", TMX)


@pytest.mark.parametrize(
    ("name", "content", "languages", "message"),
    [
        ("a.tmx", TMX.replace("de-CH", "fr"), {}, "Give --target"),
        ("a.tmx", TMX, {"target": "fr"}, "no translation from 'en-US' to 'fr'. Its languages are de-CH"),
        ("a.tmx", "<html/>", {}, "not TMX"),
        ("a.tmx", TMX[:-60], {}, "line 7: not well-formed"),
        ("a.po", PO, {"target": "fr"}, "target language is 'de_AT', not 'fr'"),
        ("a.po", "", {}, "empty"),
        ("a.txt", "Hallo", {}, "does not hold sources"),
    ],
)
def test_what_is_refused(read, name, content, languages, message):
    with pytest.raises(LevtError, match=message):
        read(name, content, **languages)


def test_qt(read):
    content = """<TS language="de"><context><name>A</name>
<message numerus="yes"><source>%n folder(s)</source><comment>count</comment>
<translation><numerusform>Ein Ordner</numerusform><numerusform>%n Ordner</numerusform></translation></message>
<message><source>Old</source><translation type="vanished">Alt</translation></message></context></TS>"""
    file = read("a.ts", content)
    assert summary(file) == [
        (3, "count", True, ("%n folder(s)", "Ein Ordner"), ("%n folder(s)", "%n Ordner"))
    ]
    marked = f'<translatorcomment>{NOTE}</translatorcomment>\n<translation type="unfinished">'
    expected = content.replace("<translation>", marked).replace("Ein Ordner", "Ein Fach")
    assert rewritten(file, 0, "Ein Fach", "%n Ordner").decode() == expected


def test_xcstrings(read):
    def unit(value):
        return {"stringUnit": {"state": "translated", "value": value}}

    plural = {"variations": {"plural": {"other": unit("%d Ordner"), "one": unit("Ein Ordner")}}}
    strings = {"%d folders": {"localizations": {"de": plural, "fr": unit("%d dossiers")}}, "Bare": {}}
    content = json.dumps({"sourceLanguage": "en", "strings": strings})
    with pytest.raises(LevtError, match=r"de, fr\. Give one"):
        read("a.xcstrings", content)
    file = read("a.xcstrings", content, target="de")
    assert summary(file) == [(1, None, True, ("%d folders", "Ein Ordner"), ("%d folders", "%d Ordner"))]
    expected = content.replace('"translated", "value": "Ein Ordner"', '"needs_review", "value": "Ein Fach"')
    assert rewritten(file, 0, "Ein Fach", "%d Ordner").decode() == expected


def test_lines_are_paired_by_position(read):
    file = read("a.txt", "\ufeffEins\r\n\r\nZwei \r\n\r\n", "One\n\nTwo")
    assert summary(file) == [(1, None, True, ("One", "Eins")), (3, None, True, ("Two", "Zwei"))]
    assert rewritten(file, 1, "Drei").decode() == "\ufeffEins\r\n\r\nDrei \r\n\r\n"
    with pytest.raises(LevtError, match=r"source.txt has 2 lines, but .*a.txt has 1"):
        read("a.txt", "Eins\n", "One\nTwo\n")
    with pytest.raises(LevtError, match=r"is a \.resx file"):
        read("a.resx", "Eins\n", "One\n")


def test_app_strings_are_paired_by_key_and_icu_by_branch(read):
    source = {"a": "Open", "b": "{n, plural, one {# folder} other {# folders}}", "c": "New"}
    content = json.dumps({"b": "{n, plural, one {Ein Ordner} other {# Ordner}}", "a": "Ouvrir"}, indent=1)
    file = read("fr.json", content, json.dumps(source))
    assert file.target == "fr"
    assert [pair for entry in file.entries for pair in entry.pairs] == [
        ("{n} folder", "Ein Ordner"),
        ("{n} folders", "{n} Ordner"),
        ("Open", "Ouvrir"),
    ]
    assert rewritten(file, 1, "Ouvre").decode() == content.replace("Ouvrir", "Ouvre")
    assert "one {Ein Fach}" in rewritten(file, 0, "Ein Fach", "{n} Ordner").decode()
    assert (
        "not a valid ICU" in read("de.json", content.replace("}}", "}"), json.dumps(source)).entries[0].fault
    )


def test_prose_is_paired_by_position_with_its_tags_in_any_order(read):
    file = read("de.md", "# Hilfe\n\n**Im Ordner** liegt `a`.\n", "# Help\n\n`a` is **in the folder**.\n")
    source, translation = file.entries[1].pairs[0]
    assert (source, translation) == ("<x1/> is <g2>in the folder</g2>.", "<g2>Im Ordner</g2> liegt <x1/>.")
    revised = rewritten(file, 1, translation.replace("Ordner", "Fach"))
    assert revised.decode() == "# Hilfe\n\n**Im Fach** liegt `a`.\n"


@pytest.mark.parametrize(
    ("source", "written", "plain", "revised", "expected"),
    [
        ("&Empty it", " Den Ordner lee&ren\n", "Den Ordner leeren", "Das Fach leeren", " Das Fach lee&ren\n"),
        ("New _folder", "Neuer Ord_ner", "Neuer Ordner", "Neues Verzeichnis", "Neues Verzeich_nis"),
        ("New _folder", "Neuer Ordn_er", "Neuer Ordner", "Neues Fach", "N_eues Fach"),
        ("New _folder", "Neuer _Ordner", "Neuer Ordner", "Neues Fach", "Neues _Fach"),
        (
            "&Use a_b_c",
            "&Nimm a_b_c && mehr",
            "Nimm a_b_c && mehr",
            "Hol a_b_c && mehr",
            "&Hol a_b_c && mehr",
        ),
        (
            "Put it in the\nfolder of your choice.\nThanks.",
            "In den\nOrdner Ihrer\n  Wahl.\nDanke.",
            "In den Ordner Ihrer Wahl.\nDanke.",
            "In das Verzeichnis Ihrer Wahl.\nDanke.",
            "In das\nVerzeichnis Ihrer\n  Wahl.\nDanke.",
        ),
        ("Sort the folder", "Ordner sor-\ntieren", "Ordner sortieren", "Fach sortieren", "Fach sor-\ntieren"),
        ("Sort subfolders", "Unter-\nordner ordnen", "Unterordner ordnen", "Fächer ordnen", "Fächer\nordnen"),
    ],
)
def test_the_translators_own_marks_and_breaks_go_back(source, written, plain, revised, expected):
    pair = PlainPair(source, written, Accelerators("&_", "en"))
    assert pair.translation == plain
    assert pair.restored(plain) == written
    assert pair.restored(revised) == expected


def test_texts_that_only_one_side_has_do_not_part_documents(read):
    page = "<p>Size<br>{}<p>{}<p>{}<p><a hreflang=de>{}</a><p>{}".format
    source = page("1,500", "2.5", "1st", "German", "Open it")
    file = read("de.html", page("1 500", "2,5", "1.", "Deutsch", "Öffnen").replace("Size", "Maß"), source)
    assert [entry.pairs for entry in file.entries] == [[("Size", "Maß")], [("Open it", "Öffnen")]]
    assert (
        "Größe<br>1.500" in rewritten(read("de.html", "Maß<br>1.500", "Size<br>1,500"), 0, "Größe").decode()
    )


@pytest.mark.parametrize(
    ("added", "places"),
    [
        ([0], "line 1 of .* and line 1 of"),
        ([2], "line 5 of .* and line 5 of"),
        ([3, 1], "line 3 of .* and line 3 of"),
        ([4], "the end of .* and line 9 of"),
    ],
)
def test_the_line_at_which_documents_part_is_named(read, added, places):
    source = ["# Help", "Run `a` to start the pump.", "Wait 5 minutes:", "Then close the lid, and go home."]
    texts = ["# Hilfe", "Mit `a` startet die Pumpe.", "5 Minuten warten:", "Dann den Deckel zu, und gehen."]
    for index in added:
        texts.insert(index, "Gilt das denn wirklich auch in Österreich und in der Schweiz?")
    with pytest.raises(LevtError, match=f"seem to part at {places}"):
        read("de.md", "\n\n".join(texts), "\n\n".join(source))
