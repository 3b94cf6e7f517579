"""Where a line shows that failed a check."""

import json
import re
from xml.etree import ElementTree

import polib
import pytest

from levt_jax.cli.display import Display
from levt_jax.cli.tally import Tally
from levt_jax.documents import translate_document
from levt_jax.documents.lines import format_line
from levt_jax.documents.review import ReviewPage
from levt_jax.requests import Translation
from tests.documents.test_po import HEADER

FLAGS = ('the number 5 is lost\nmsgid "x"', "</note> & € \0 \\")
REMARK = 'levt: check this translation: the number 5 is lost msgid "x"; </note> & €   \\.'
FLAGGED = Translation(source="Take 5.", text="Nimm 6.", flags=("a number <changed>",))


def test_the_summary_the_status_and_the_page(tmp_path, capsys):
    with ReviewPage(tmp_path / "a.html", title="a", source="en", target="de") as page:
        tally = Tally("a.txt", True, Display("", bar=False), page)
        tally.add(1, Translation(source="Sea", text="Meer", warnings=("it was split",)))
        assert tally.finish() == 0
        tally.add(2, FLAGGED)
    assert (tally.finish(), tally.all_failed) == (1, False)
    assert capsys.readouterr().err.splitlines()[1:] == [
        "a.txt, line 2: flagged: a number <changed>",
        "1 of 2 lines are flagged: check their translations.",
    ]
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.findall(r'<section id="(\w+)|scope="row">(\d)', html)[:2] == [("flagged", ""), ("", "2")]
    assert '<li class="flag">a number &lt;changed&gt;</li>' in html


def test_jsonl():
    record = json.loads(format_line(1, FLAGGED, "jsonl"))
    assert (record["text"], record["flags"]) == ("Nimm 6.", ["a number <changed>"])


def test_a_catalogue_gets_a_comment_that_a_new_translation_drops(fill, msgfmt):
    content = fill(
        "a.po", 'msgid "Sea"\nmsgstr ""\n\n# Mine.\n#: a.c:1\nmsgid "Sky"\nmsgstr ""\n', flags=FLAGS
    ).content
    entries = polib.pofile(content.decode())
    assert [(one.msgstr, one.tcomment, one.fuzzy) for one in entries] == [
        ("SEA", REMARK, True),
        ("SKY", f"{REMARK}\nMine.", True),
    ]
    msgfmt(content)
    again = fill("a.po", content.replace(b'"SKY"', b'""')).content
    assert [one.tcomment for one in polib.pofile(again.decode())] == [REMARK, "Mine."]


def test_a_comment_fits_a_legacy_charset(fill, msgfmt):
    content = fill(
        "a.po", HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "a"\nmsgstr ""\n', flags=FLAGS
    ).content
    assert REMARK.replace("€", "?").encode() in content
    msgfmt(content)


def test_xliff_1_gets_a_note_after_the_target(fill):
    content = (
        '<xliff version="1.2"><file><body><trans-unit><source>a</source></trans-unit></body></file></xliff>'
    )
    unit = ElementTree.fromstring(fill("a.xlf", content, flags=FLAGS).content).find(".//trans-unit")
    assert [(one.tag, one.text) for one in unit] == [("source", "a"), ("target", "A"), ("note", REMARK)]


def test_xliff_2_gets_one_list_of_notes_before_the_segments(fill):
    segments = "<x:segment><x:source>a</x:source></x:segment>" * 2
    units = f"<x:unit>{segments}</x:unit><x:unit><x:notes><x:note>Mine</x:note></x:notes>{segments}</x:unit>"
    content = f'<x:xliff xmlns:x="urn:x" version="2.0"><x:file>{units}</x:file></x:xliff>'
    first, second = ElementTree.fromstring(fill("a.xlf", content, flags=FLAGS).content)[0]
    for unit, notes in ((first, [REMARK]), (second, [REMARK, "Mine"])):
        assert [one.tag for one in unit] == ["{urn:x}notes", "{urn:x}segment", "{urn:x}segment"]
        assert [one.text for one in unit[0].iterfind("{urn:x}note")] == notes


NASTY = ("5 --> */ {{ 6 \\",)
PLAIN = "levt: check this translation: 5 --> */ {{ 6 \\."
SPACED = "levt: check this translation: 5 - -> * / {{ 6 \\."


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.properties", "# Mine\r\na=a\r\n", f"# Mine\r\n# {PLAIN}\r\na=A\r\n"),
        ("a.yml", "a:\n  - b\n", f"a:\n  # {PLAIN}\n  - B\n"),
        ("a.yml", "a: |\n  b\nc: {d: d, e: e}\n", f"# {PLAIN}\na: |\n  B\n# {PLAIN}\nc: {{d: D, e: E}}\n"),
        ("a.strings", '"a" = "a"; b;', f'/* {SPACED} */\n"a" = "A"; /* {SPACED} */b = "B";'),
        (
            "a.xml",
            '<resources>\n <string name="a">a</string></resources>',
            f'<resources>\n <!-- {SPACED} -->\n <string name="a">A</string></resources>',
        ),
        ("a.json", '["a"]', '["A"]'),
        ("a.md", "a", "A"),
        (
            "a.vtt",
            "WEBVTT\n\nid\n00:01.000 --> 00:02.000\na\n",
            f"WEBVTT\n\nNOTE {PLAIN.replace('-->', '→')}\n\nid\n00:01.000 --> 00:02.000\nA\n",
        ),
        (
            "a.html",
            "<title>a</title>",
            "<title>A</title><!-- levt: check this translation: 5 - -&gt; */ { { 6 \\. "
            "Its source, in line 1, begins: a -->",
        ),
    ],
    ids=range(9),
)
def test_a_monolingual_file_gets_a_comment_where_no_reader_sees_it(fill, name, content, expected):
    assert fill(name, content, flags=NASTY).content.decode() == expected


def test_a_new_remark_takes_the_place_of_an_old_one(fill):
    kept = "a: Ah\n# levt: check this translation: old.\nb:\n"
    assert (
        fill("a.yml", "a: a\nb: b\n", flags=NASTY, earlier=kept).content.decode()
        == f"a: Ah\n# {PLAIN}\nb: B\n"
    )


def test_a_flagged_key_is_reported_until_it_is_edited(tmp_path):
    source, output = tmp_path / "en.json", tmp_path / "de.json"
    source.write_text('{"dose": "Take 5."}')

    def notices():
        filled = translate_document(source, lambda _: [FLAGGED], source="en", target="de", earlier=output)
        output.write_bytes(filled.content)
        filled.record.save(output, 0)
        return [notice[:18] for _, notice in filled.notices]

    assert [notices(), notices(), notices()] == [[], ["'dose' was flagged"], ["'dose' was flagged"]]
    output.write_text('{"dose": "Nimm 5."}')
    assert notices() == []
