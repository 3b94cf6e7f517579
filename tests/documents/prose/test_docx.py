import collections
import io
import random
import zipfile

import docx as python_docx
import pytest
from lxml import etree

from levt_jax.documents.prose import docx, docx_package
from levt_jax.errors import LevtError
from tests.documents.prose.translators import read, texts, translated, visible, wild

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
BOLD, ITALIC, LINK = "<w:b/>", "<w:i/>", '<w:rStyle w:val="Hyperlink"/>'


def run(content, properties=""):
    content = content if content.startswith("<") else f'<w:t xml:space="preserve">{content}</w:t>'
    return f'<w:r w:rsidR="00A1">{f"<w:rPr>{properties}</w:rPr>" if properties else ""}{content}</w:r>'


def field(instruction, result):
    begin, separate, end = (
        run(f'<w:fldChar w:fldCharType="{kind}"/>') for kind in ("begin", "separate", "end")
    )
    return begin + run(f"<w:instrText>{instruction}</w:instrText>") + separate + result + end


def link(text):
    return f'<w:hyperlink w:anchor="a">{run(text, LINK)}</w:hyperlink>'


def text_box(text):
    content = f"<w:txbxContent><w:p>{run(text)}</w:p></w:txbxContent>"
    return run(f'<w:drawing><anchor><docPr descr="A box"/>{content}</anchor></w:drawing>')


NOTE = run('<w:footnoteReference w:id="2"/>')
LAST_EDIT = '<w:bookmarkStart w:id="0" w:name="_GoBack"/><w:bookmarkEnd w:id="0"/>'
DELETED = f'<w:del w:id="1">{run("<w:delText>old</w:delText>")}</w:del>'


def package(*paragraphs, prolog="", **parts):
    parts["document.main"] = f"<w:body>{''.join(f'<w:p>{one}</w:p>' for one in paragraphs)}</w:body>"
    types = "".join(f'<Override PartName="/{name}.xml" ContentType="{TYPE}.{name}+xml"/>' for name in parts)
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        for name, content in parts.items():
            archive.writestr(f"{name}.xml", f'{prolog}<w:part xmlns:w="{W}">{content}</w:part>')
        archive.writestr("media/picture.png", bytes(range(256)))
    return output.getvalue()


def body(data):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("document.main.xml"))


def runs(data):
    """The text of each run, with the names of its properties."""
    return [
        (text.text, *(etree.QName(one).localname for one in text.getparent().iterfind("{*}rPr/*")))
        for text in body(data).iter("{*}t")
    ]


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (
            run("One sen")
            + '<w:proofErr w:type="spellStart"/>'
            + run("ten", "<w:noProof/>")
            + LAST_EDIT
            + run("ce."),
            ["One sentence."],
        ),
        (run("All ", BOLD) + run("bold", BOLD + '<w:rFonts w:hint="eastAsia"/>'), ["All bold"]),
        (run("It is ") + run("ve", BOLD) + run("ry ", BOLD) + run("good"), ["It is <g1>very</g1> good"]),
        (run("See ") + link("the long guide") + run(".") + NOTE, ["See <g1>the long guide</g1>."]),
        (run("See ") + field("HYPERLINK u", run("this", LINK)), ["See <g1>this</g1>"]),
        (run("Page ") + field("PAGE", run("ii")) + run(" of all"), ["Page <x1/> of all"]),
        (run("Name") + run("<w:tab/>") + run("Date"), ["Name", "Date"]),
        (run("A ") + DELETED + f"<w:ins>{run('new')}</w:ins>" + run(" word"), ["A <g1>new</g1> word"]),
        (run("Run ") + run("make", '<w:rStyle w:val="VerbatimChar"/>'), ["Run <x1/>"]),
        ('<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>' + run("make all"), []),
        (run("Out") + text_box("In") + run("side"), ["Outside", "A box", "In"]),
    ],
)
def test_what_the_model_reads(paragraph, expected):
    assert texts(docx, package(paragraph)) == expected


def test_formatting_follows_its_words_and_the_language_is_set():
    source = package(run("One ", '<w:i/><w:lang w:val="en-US"/><w:oMath/>') + run("b", BOLD))
    result = translated(docx, source, lambda _: "<g1>x</g1> <&y")
    assert runs(result) == [("x", "b", "lang"), (" <&y", "i", "lang", "oMath")]
    assert {one.get(f"{{{W}}}val") for one in body(result).iter("{*}lang")} == {"de-DE"}


def test_a_table_of_contents_is_text_but_a_bibliography_is_not():
    def spanning(instruction):
        first, last = field(instruction, "|").split("|")
        return first + run("One"), run("Two") + last

    assert texts(docx, package(*spanning("BIBLIOGRAPHY"), *spanning("TOC"), run("After"))) == [
        "One",
        "Two",
        "After",
    ]


def test_notes_and_comments_are_translated_and_other_members_keep_their_bytes():
    paragraph = f"<w:p>{run('a')}</w:p>"
    source = package(run("b"), footnotes=paragraph, comments=paragraph, styles=paragraph)
    before, after = (zipfile.ZipFile(io.BytesIO(data)) for data in (source, translated(docx, source)))
    assert after.namelist() == before.namelist()
    changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["footnotes.xml", "comments.xml", "document.main.xml"]
    assert [unit.line for unit in read(docx, source).units] == [1, 2, 3]


def test_python_docx_reads_the_translation_of_its_own_file():
    document, file = python_docx.Document(), io.BytesIO()
    document.add_paragraph("Some plain and ", style="List Bullet").add_run("bold").bold = True
    document.add_table(1, 1).cell(0, 0).text = "cell"
    document.sections[0].header.paragraphs[0].text = "header"
    document.save(file)
    result = python_docx.Document(io.BytesIO(translated(docx, file.getvalue())))
    assert [(one.text, one.bold) for one in result.paragraphs[0].runs] == [
        ("SOME PLAIN AND ", None),
        ("BOLD", True),
    ]
    assert result.paragraphs[0].style.name == "List Bullet"
    assert result.tables[0].cell(0, 0).text == "CELL"
    assert result.sections[0].header.paragraphs[0].text == "HEADER"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"text", "not a DOCX"),
        (package(run("a"))[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (b"PK\x05\x06" + bytes(18), "no Word document"),
        (package("<w:r>"), "document.main.xml, line 1: not well-formed"),
        (package(run("&a;"), prolog='<!DOCTYPE a [<!ENTITY a "b">]>'), "entity declarations"),
        (package("<w:ins>" * 200 + "</w:ins>" * 200), "nested more than 100"),
        (package(run('<w:fldChar w:fldCharType="begin"/>') * 200), "nested more than 100"),
        (package(run("<w:t>a</w:t>" * 1000, BOLD * 1000)), "50-fold"),
        (package("<a/>" * 1_000_000), "more than 1,000,000 tags"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_and_limits(source, message):
    with pytest.raises(LevtError, match=message):
        read(docx, source)


def test_a_zip_bomb_is_refused_whether_or_not_it_declares_its_size(monkeypatch):
    monkeypatch.setattr(docx_package, "MAX_UNPACKED_BYTES", 10_000)
    source = package(run("a"), styles=" " * 100_000)
    with pytest.raises(LevtError, match="when unpacked"):
        read(docx, source)
    size = zipfile.ZipFile(io.BytesIO(source)).getinfo("styles.xml").file_size
    with pytest.raises(LevtError, match="damaged"):
        read(docx, source.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little")))


def _document(seed):
    chance = random.Random(seed)
    others = [NOTE, LAST_EDIT, DELETED, link("a link"), text_box("Boxed"), run("<w:tab/>"), run("<w:br/>")]
    others += [
        field("PAGE", run("7")),
        field("HYPERLINK u", run("here", LINK)),
        f"<w:ins>{run('new ')}</w:ins>",
    ]

    def piece():
        text = chance.choice(["word ", "Größe", " ", "end. ", "a &amp; b ", "one two three "])
        return (
            chance.choice(others)
            if chance.random() < 0.3
            else run(text, chance.choice(["", "", BOLD, ITALIC]))
        )

    return package(*("".join(piece() for _ in range(chance.randint(1, 10))) for _ in range(5)))


def _parsed(data):
    """What is not text, with its ancestors; each field's parts in order; and the text outside boxes."""
    root = body(data)
    elements, fields = collections.Counter(), []
    for element in root.iter():
        path = [etree.QName(one).localname for one in (element, *element.iterancestors())]
        if path[0] not in ("r", "t") and "rPr" not in path:
            is_loose = {"anchor", "drawing", "del", "bookmarkStart", "bookmarkEnd", "br"} & set(path)
            elements[tuple(path[:1] if is_loose else path)] += 1
        if path[0] in ("fldChar", "instrText"):
            fields.append(element.get(f"{{{W}}}fldCharType"))
    words = "".join(root.xpath("//w:t[not(ancestor::w:drawing)]/text()", namespaces={"w": W}))
    return elements, fields, "".join(words.split())


def test_the_identity_gives_the_same_bytes():
    for source in map(_document, range(50)):
        assert translated(docx, source, lambda text: text) == source


def test_any_translation_keeps_the_structure_and_is_read_as_written():
    for seed in range(150):
        source = _document(seed)
        before, after = _parsed(source), _parsed(translated(docx, source, wild))
        assert after[:2] == before[:2], seed
        for text in texts(docx, source):
            assert "<x" in text or text in ("Boxed", "A box") or visible(wild(text)) in after[2], seed
        assert _parsed(translated(docx, source))[2] == before[2].upper(), seed


@pytest.mark.parametrize("rest", ["", " place"])
def test_a_raised_ordinal_suffix_is_plain_text(rest):
    data = package(run("1") + run("st", '<w:vertAlign w:val="superscript"/>') + run(rest))
    assert runs(translated(docx, data, {f"1st{rest}": "1."}.get)) == [("1.", "lang")]
    assert translated(docx, data, lambda text: text) == data


def test_quantities_are_texts_but_versions_and_numberings_are_not():
    document, output = python_docx.Document(), io.BytesIO()
    document.add_heading("1.1")
    document.add_paragraph("1.2\tScope\t1,500")
    for row, contents in zip(document.add_table(2, 2).rows, ["Version Load", "3.11 2.5"], strict=True):
        for cell, text in zip(row.cells, contents.split(), strict=True):
            cell.text = text
    document.save(output)
    assert texts(docx, output.getvalue()) == ["Scope", "1,500", "Version", "Load", "2.5"]
    written = translated(docx, output.getvalue(), lambda text: text.translate(str.maketrans(".,", ",.")))
    assert python_docx.Document(io.BytesIO(written)).paragraphs[1].text == "1.2\tScope\t1.500"
