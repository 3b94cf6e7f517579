"""Accelerator keys and wrapped lines."""

import re

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.messages import Message
from levt_jax.documents.po_syntax import format_string
from levt_jax.requests import TermResult, Translation

ALL_MARKS = Accelerators("&_~", "en")


def catalogue(sources, header=""):
    entries = (format_string("msgid", source, "\n") + '\nmsgstr ""\n\n' for source in sources)
    return f'msgid ""\nmsgstr "Language: de\\n{header}"\n\n' + "".join(entries)


def seen(fill, content):
    texts = []
    fill("a.po", content, lambda text: texts.append(text) or text)
    return texts


def restored(source, translation):
    message = Message(source, ALL_MARKS)
    return message.padded(message.restored(Translation(source=message.plain, text=translation)))


@pytest.mark.parametrize(
    ("source", "plain", "translation", "expected"),
    [
        ("&File", "File", "Datei", "&Datei"),
        ("Close all &windows", "Close all windows", "Alle Fenster schließen", "&Alle Fenster schließen"),
        ("Pre_ferences", "Preferences", "Einstellungen", "_Einstellungen"),
        ("~Save", "Save", "Das Bild speichern", "Das Bild ~speichern"),
        ("E&xit", "Exit", "Text beenden", "Te&xt beenden"),
        ("_Jump", "Jump", "Überspringen", "Ü_berspringen"),
        ("Window _1", "Window 1", "Fenster 1", "Fenster _1"),
        ("_Show %s", "Show %s", "%s zeigen", "%s _zeigen"),
        ("<b>_Bold</b>", "<b>Bold</b>", "<b>Fett</b>", "<b>_Fett</b>"),
        ("_Add&nbsp;{name}", "Add&nbsp;{name}", "{name}&nbsp;hinzu", "{name}&nbsp;_hinzu"),
        ("&Cut and paste", "Cut and paste", "Schneiden & kleben", "S&chneiden && kleben"),
        ("&Cut && paste", "Cut && paste", "Cut && kleben", "&Cut && kleben"),
        ("_Set max_size", "Set max_size", "max_size ändern", "max_size ä_ndern"),
        ("&Open...", "Open...", "打开...", "打开(&O)..."),
        ("&Yes\n&No", "Yes\nNo", "Ja\nNein", "&Ja\n&Nein"),
    ],
)
def test_a_mark_is_taken_out_and_put_back_once(source, plain, translation, expected):
    assert Message(source, ALL_MARKS).plain == plain
    assert restored(source, translation) == expected


@pytest.mark.parametrize(
    "text",
    [
        "R&D",
        "Q & A",
        "AT&T",
        "Drag&Drop",
        "a && b",
        "Tom &amp; Jo",
        "&copy; Jo",
        "max_size",
        "Bad file_name",
        "user_id",
        "__init__",
        "LC_ALL",
        "size_t",
        "1_000",
        "Use _very good_ ones",
        "About ~5 min",
        "Sum ~a",
        "~/Music",
        "Hello %(first_name)s",
        "Use $_GET",
        "Call _exit()",
        "Open read_me.txt",
        "Give --dry_run",
        "See https://example.org/?a=1&page=2",
        "Open {_name}",
        "Use '_blank'",
    ],
)
def test_what_is_no_accelerator_even_where_the_mark_is_in_use(text):
    assert Message(text, ALL_MARKS).plain == text


@pytest.mark.parametrize(
    ("others", "header", "is_key"),
    [
        ([], "", False),
        (["_Open"], "", True),
        (["&Open"], "", False),
        ([], "X-Accelerator-Marker: _\\n", True),
        (["_Open"], "X-Accelerator-Marker: &\\n", True),
        (["_Bool", *(f"Error {number}" for number in range(300))], "", False),
    ],
)
def test_the_catalogue_decides_a_doubtful_mark(fill, others, header, is_key):
    assert seen(fill, catalogue(["_kerning", *others], header))[0] == ("kerning" if is_key else "_kerning")


def test_a_mark_stays_out_of_the_shortcut_after_a_tab():
    assert restored("&Quit\tCtrl+Q", "Beenden\tStrg+Q") == "&Beenden\tStrg+Q"


def test_a_flag_or_a_translated_entry_shows_the_mark(fill):
    assert seen(fill, '#, kde-format\nmsgid "&3D"\nmsgstr ""\n') == ["3D"]
    assert seen(fill, catalogue(["&3D"]) + 'msgid "&Open"\nmsgstr "&Auf"\n') == ["3D"]


def test_marks_and_wraps_reach_the_files(fill, msgfmt):
    german = {"File": "Datei", "Do you want to stop the pump?": "Wollen Sie die Pumpe anhalten?"}
    content = fill(
        "a.po", catalogue(["&File", "File", "Do you want to\nstop the pump?\n"]), german.get
    ).content
    expected = ["&Datei", "Datei", "Wollen Sie die\nPumpe anhalten?\n"]
    assert [entry.msgstr for entry in polib.pofile(content.decode())] == expected
    msgfmt(content)
    xliff = (
        '<xliff version="2.0"><file><unit><segment><source>&amp;File</source></segment></unit></file></xliff>'
    )
    assert b"<target>&amp;Datei</target>" in fill("a.xlf", xliff, german.get).content


@pytest.mark.parametrize(
    "text",
    [
        "Do you really want to turn~off the computer?",
        "Send~message",
        "The file~'%s'~is gone.",
        "No file\n%s\nTry another.",
        "The boat leaves from the~North Pier.\nBe there early.",
        "It sails when the tide, the wind and the crew allow,~Monday to Friday.",
        "First we load~the boat.\n\nThen we sail~away from here.",
        "Bring:\n- a coat that keeps~  the rain out\n- boots",
        "  -p, --parents   make parent folders~                  as needed\n  -q, --quiet     say nothing",
        "  --a-very-long-option=WORD\n        sort the boats by~        their WORD",
        "Some ports, e.g.~those in the north, are shut.",
        "apples\npears\nplums",
        "Colours\nred\ngreen",
        "Zoom in\nZoom out",
        "Width: %1 px\nHeight: %2 px",
        "name: the boat's name\nport: where it lies",
        "Dear Anna,\nyour boat is ready and waits for you at the pier.",
        "Could not open\n%s",
        "To go on, run the command\n    boat launch",
        "Usage: %s [OPTION] FILE\nprint the boats in FILE",
        "1. open the hatch\n2. start the pump",
        "Name\tthe boat\nPort\tits home",
        "Shut the hatch<br>\nand wait",
    ],
)
def test_which_breaks_are_only_wrapping(text):
    """A tilde stands for such a break."""
    assert Message(text.replace("~", "\n"), ALL_MARKS).plain == re.sub("~ *", " ", text).strip()


def test_a_word_that_was_divided_is_joined():
    assert Message("It starts auto-\nmatically in read-\nonce mode.", ALL_MARKS).plain == (
        "It starts automatically in read-once mode."
    )


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Send\nmessage", "Nachricht senden", "Nachricht\nsenden"),
        ("The file\n  %s\nis gone.", "Die Datei %s ist leider weg.", "Die Datei\n  %s\nist leider weg."),
        ("The file\n%s\nis gone.", "Es fehlt die Datei %s.", "Es fehlt die Datei\n%s."),
        ("Send\r\nmessage", "Nachricht senden", "Nachricht\r\nsenden"),
        ("Would you like to\nleave now?", "Jetzt gehen?", "Jetzt\ngehen?"),
        (
            "Send the\nmessage",
            "Die lange Nachricht jetzt an alle Leute senden",
            "Die lange\nNachricht jetzt\nan alle Leute\nsenden",
        ),
        ("Go to the\nnext page", 'Zur <a href="x">Seite</a>', 'Zur\n<a href="x">Seite</a>'),
        (
            "  -p   make all parent\n       folders\n  -q   say nothing\n",
            "-p   alle oberen Ordner anlegen\n  -q   nichts sagen",
            "  -p   alle oberen\n       Ordner anlegen\n  -q   nichts sagen\n",
        ),
    ],
)
def test_a_translation_is_wrapped_like_its_source(source, translation, expected):
    assert restored(source, translation) == expected


def test_a_terminal_is_not_overrun():
    lines = restored("word " * 15 + "and\n" + "word " * 15 + "end.", "Wort " * 36 + "Ende.").split("\n")
    assert [len(line) for line in lines] == [79, 79, 25]


def test_terms_keep_their_spans_and_stay_on_one_line():
    message = Message("Open the\n&red hatch", ALL_MARKS)
    term = TermResult(source="red hatch", target="Tür rot", applied=True, span=(4, 11), source_span=(9, 18))
    result = message.restored(Translation(source=message.plain, text="Die Tür rot auf", terms=(term,)))
    (term,) = result.terms
    assert (result.source, result.text) == ("Open the\n&red hatch", "Die Tür &rot\nauf")
    assert result.text[slice(*term.span)] == term.target == "Tür &rot"
    assert result.source[slice(*term.source_span)] == "red hatch"


PIECES = [
    "the",
    "Boat",
    "sails",
    "&",
    "_",
    "~",
    "%s",
    "<b>",
    ".",
    "-",
    ":",
    " ",
    " ",
    "  ",
    "\n",
    "\n",
    "\r",
    "\t",
    "\x1c",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join).filter(str.strip))
def test_only_white_space_hyphens_and_the_places_of_marks_change(source):
    result = restored(source, Message(source, ALL_MARKS).plain)
    assert re.sub(r"[\s&_~-]", "", result) == re.sub(r"[\s&_~-]", "", source)
    assert (result.count("_"), result.count("~")) == (source.count("_"), source.count("~"))
