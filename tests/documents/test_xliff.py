import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'

VERSION_1 = """<?xml version='1.0' encoding="UTF-8"?>
<!DOCTYPE xliff [ <!-- it's <ignored> --> <!ELEMENT a ANY> ]>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file source-language="en-US" datatype='plaintext' original="a>[b"{language} >
    <body>
      <!-- <trans-unit id="0"><source>Not here</source></trans-unit> -->
      <trans-unit id="1">
        <source> Café &amp; <![CDATA[<b>tea</b>]]> </source>{first}
        <alt-trans><source>Tea</source><target>Tee</target></alt-trans>
      </trans-unit>
      <trans-unit id="2"><source>Done</source><target>Fertig &#228;</target></trans-unit>
      <group translate="no">
        <trans-unit id="3"><source>Brand</source></trans-unit>
        <trans-unit id="4" translate="yes"><source>Sea</source>{second}</trans-unit>
      </group>
    </body>
  </file>
</xliff>
"""
BLANK_1 = VERSION_1.format(language="", first="", second="<target xml:lang='de' state='new'/>")
FILLED_1 = VERSION_1.format(
    language=' target-language="de"',
    first=f"\n        <target {REVIEW}> CAFÉ &amp; &lt;b&gt;TEA&lt;/b&gt; </target>",
    second=f"<target xml:lang='de' {REVIEW}>SEA</target>",
)
VERSION_2 = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{language}>
 <x:file id="f">
  <x:unit id="1">
   <x:segment{state}>
    <x:source>Go <x:pc id="1">now <x:ph id="2"/></x:pc>.</x:source>{target}
   </x:segment>
   <x:ignorable><x:source> </x:source></x:ignorable>
   <x:segment state="translated"><x:source>OK</x:source><x:target>OK</x:target></x:segment>
  </x:unit>
  <x:unit id="2" translate="no"><x:segment><x:source>Brand</x:source></x:segment></x:unit>
 </x:file>
</x:xliff>"""
BLANK_2 = VERSION_2.format(language="", state=' state="initial"', target="")
FILLED_2 = VERSION_2.format(
    language=' trgLang="de"',
    state=' state="translated" subState="levt:needs-review"',
    target='\n    <x:target>GO <x:pc id="1">NOW <x:ph id="2"/></x:pc>.</x:target>',
)


def document(unit, attributes=""):
    return (
        '<xliff version="1.2"><file source-language="en" target-language="de-CH"><body>'
        f'<trans-unit id="1" {attributes}>{unit}</trans-unit></body></file></xliff>'
    )


@pytest.mark.parametrize(
    ("blank", "expected", "lines"),
    [(BLANK_1, FILLED_1, [8, 14]), (BLANK_2, FILLED_2, [5])],
    ids=["1.2", "2.0"],
)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_only_untranslated_units_change(fill, blank, expected, lines, encoding, newline):
    filled = fill("a.xlf", blank.replace("\n", newline).encode(encoding))
    assert filled.content == expected.replace("\n", newline).encode(encoding)
    assert [line for line, _ in filled.units] == lines
    again = fill("a.xlf", filled.content)
    assert (again.content, again.units) == (filled.content, [])


def test_what_a_legacy_encoding_lacks_is_written_as_a_reference(fill):
    content = BLANK_1.replace("UTF-8", "ISO-8859-1").encode("latin-1")
    assert b">\xe4&#8364;</target>" in fill("a.xlf", content, lambda _: "ä€").content


@pytest.mark.parametrize(
    ("target", "attributes", "is_filled"),
    [
        ("<target> </target>", "", True),
        ('<target state="new">Sea</target>', "", True),
        ('<target><mrk mtype="seg" mid="1"/></target>', "", True),
        ("<target>Sea</target>", "", False),
        ('<target state="new">Meer</target>', "", False),
        ('<target><x id="1"/></target>', "", False),
        ('<target state="final"/>', "", False),
        ("<target/>", 'approved="yes"', False),
    ],
)
def test_what_counts_as_untranslated(fill, target, attributes, is_filled):
    assert bool(fill("a.xlf", document(f"<source>Sea</source>{target}", attributes)).units) == is_filled


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('<g id="a">A <x id="b" equiv-text="1 > 0"/></g>', "<g1>A <x2/></g1>"),
        ('<bpt id="1">&lt;b></bpt>A<ept id="1">&lt;/b></ept> <ph id="2">code</ph>', "<g1>A</g1> <x2/>"),
        ('<x id="START_LINK"/>A<x id="CLOSE_LINK"/><ex id="1"/>', "<g1>A</g1><x2/>"),
        ('A <mrk mtype="protected">brand</mrk> <mrk translate="no">name</mrk>', "A <x1/> <x2/>"),
        ('&lt;x1/&gt; <x id="1"/> &lt; &amp;amp;', "<x1/> <x2/> < &amp;"),
    ],
)
def test_inline_elements_travel_as_short_tags_and_text_stays_text(fill, source, text):
    filled = fill("a.xlf", document(f"<source>{source}</source>"))
    assert filled.units[0][1].source == text
    assert f"<target {REVIEW}>{source}</target>" in filled.content.decode()


@pytest.mark.parametrize(
    ("translation", "fits"),
    [
        ("<x3/><g2>b</g2><g1>a</g1>", True),
        ("<g1>a</g1><g2>b</g2>", False),
        ("<g1>a</g1><g2>b</g2><x3/><x3/>", False),
        ("<g1>a<g2></g1>b</g2><x3/>", False),
        ("</g1>a<g1><g2>b</g2><x3/>", False),
        ("<g1>\x01</g1><g2>b</g2><x3/>", False),
    ],
)
def test_a_translation_that_would_break_the_file_is_not_written(fill, translation, fits):
    content = document('<source><g id="1">a</g><g id="2">b</g><x id="3"/></source>')
    filled = fill("a.xlf", content, lambda _: translation)
    assert (filled.units[0][1].error is None) == fits
    assert (filled.content != content.encode()) == fits


@pytest.mark.parametrize(
    ("unit", "texts"),
    [
        ("<source>\n  Wrapped \n  text.\nNew line</source>", ["Wrapped text.\nNew line"]),
        ('<source xml:space="preserve">Kept\n  so</source>', ["Kept\n  so"]),
        ("<source>|One boat | Two boats</source>", ["One boat", "Two boats"]),
        ("<source>One boat|{{ n|round }} boats.</source>", ["One boat", "{{ n|round }} boats."]),
        ('<source>A.</source><seg-source><mrk mtype="seg" mid="1">A.</mrk></seg-source>', ["A."]),
        ("<source> </source>", []),
    ],
)
def test_the_texts_of_a_unit(fill, unit, texts):
    assert [result.source for _, result in fill("a.xlf", document(unit)).units] == texts


def test_a_frozen_range_fails_its_unit(fill):
    content = BLANK_2.replace("Go ", 'Go <x:sm id="m" translate="no"/>far<x:em startRef="m"/>')
    filled = fill("a.xlf", content)
    assert "not supported" in filled.units[0][1].error
    assert filled.content.decode() == content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILLED_1.replace('language="de"', 'language="fr"'), "line 4: the target language is 'fr'"),
        (FILLED_2.replace('"de"', '"fr"'), "the target language is 'fr', but the model's is 'de'"),
        (BLANK_2.replace('"en"', '"es"'), "the source language is 'es'"),
        (BLANK_1.replace("lang='de'", "lang='fr'"), "line 14: the target language is 'fr'"),
        (BLANK_1.replace("</group>", ""), "line 16: not well-formed"),
        (BLANK_1.replace('version="1.2"', 'version="2.0"'), "another XLIFF version"),
        ('<xliff version="3.0"/>', "version is '3.0'"),
        ("<tmx/>", "not XLIFF"),
        (document(""), "no <source>"),
        (document("<source>" + "<g>" * 200), "nested more than 100 deep"),
    ],
    ids=lambda value: "" if len(value) > 70 else None,
)
def test_a_bad_document_is_refused_with_the_cause(fill, content, message):
    with pytest.raises(LevtError, match=message):
        fill("a.xlf", content)


UNDER_A_MEMORY_CAP = """
import resource, sys
from levt_jax.documents import translate_document
from levt_jax.errors import LevtError

resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
for path in sys.argv[1:]:
    try:
        translate_document(path, list, source="en", target="de")
    except LevtError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_bombs_and_external_entities_are_refused_under_a_memory_cap(tmp_path):
    bomb, external, huge, secret = (
        tmp_path / f"{name}.xlf" for name in ("bomb", "external", "huge", "secret")
    )
    body = document("<source>&e9;</source>")
    laughs = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    bomb.write_text(f'<!DOCTYPE xliff [<!ENTITY e0 "ha">{laughs}]>{body}')
    secret.write_text("secret")
    external.write_text(f'<!DOCTYPE xliff [<!ENTITY e9 SYSTEM "{secret.as_uri()}">]>{body}')
    with huge.open("wb") as stream:
        stream.truncate(1 << 30)
    command = [sys.executable, "-c", UNDER_A_MEMORY_CAP, bomb, external, huge]
    messages = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert ["entity declarations are not allowed" in message for message in messages] == [True, True, False]
    assert "larger than 20,000,000 bytes" in messages[2]


MARKUP = [
    b"<x/>",
    b"<g>a</g>",
    b"<bx/>",
    b"<ex/>",
    b"<!-- > -->",
    b"<![CDATA[<]]>",
    b"<?a <b>?>",
    b"<target/>",
]


@given(st.data())
def test_any_bytes_give_a_document_or_a_clear_error(fill, data):
    content = data.draw(st.sampled_from([BLANK_1, BLANK_2])).encode()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 0, 1, 9]))
        content = content[:start] + data.draw(st.sampled_from(MARKUP) | st.binary(max_size=4)) + content[end:]
    try:
        content = fill("a.xlf", content).content
    except LevtError:
        return
    assert all(result.error for _, result in fill("a.xlf", content).units)


def segments(*texts):
    marks = (
        f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in enumerate(texts, 1) if text is not None
    )
    return " ".join(marks).replace("></mrk>", "/>")


SEGMENTED = f"<source>Go. Stop.</source><seg-source>{segments('Go.', 'Stop.')}</seg-source>"
TRADOS = (
    '<s:seg-defs xmlns:s="urn:s"><s:seg id="1" locked="true"/><s:seg id="2" locked="false"/></s:seg-defs>'
)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", segments("GO.", "STOP.")),
        ("<target/>", segments("GO.", "STOP.")),
        (f"<target>{segments('Los.', '')}</target>", segments("Los.", "STOP.")),
        (f"<target>{segments(None, 'Halt.')}</target>", segments("GO.", "Halt.")),
        (f'<target state="new">{segments("Los.", "Stop.")}</target>', segments("Los.", "STOP.")),
        (f"<target>Nun: {segments('Los.', '')}</target>", "Nun: " + segments("Los.", "STOP.")),
        (f"<target>{segments('', '')}</target>{TRADOS}", segments("", "STOP.")),
        (f"<target>{segments('Los.', 'Halt.')}</target>", None),
        (f"<target>{segments('Los.')} Halt.</target>", None),
        ("<target>Los. Halt.</target>", None),
        (f"<target/>{TRADOS.replace('false', 'true')}", None),
    ],
    ids=range(11),
)
def test_only_the_untranslated_segments_of_a_unit_are_filled(fill, rest, expected):
    content = document(SEGMENTED + rest)
    filled = fill("a.sdlxliff", content).content.decode()
    assert f"<target {REVIEW}>{expected}</target>" in filled if expected else filled == content
    assert not fill("a.sdlxliff", filled).units


@pytest.mark.parametrize(("lock", "is_filled"), [("locked", False), ("true", False), ("false", True)])
def test_a_locked_unit_is_left(fill, lock, is_filled):
    mark = f'xmlns:mq="MQXliff" mq:locked="{lock}"'
    assert bool(fill("a.mqxliff", document("<source>Sea</source><target/>", mark)).units) == is_filled
    assert bool(fill("a.xlf", BLANK_2.replace('unit id="1"', f'unit id="1" {mark}')).units) == is_filled


@pytest.mark.parametrize(("state", "is_filled"), [("", True), (' state="translated"', False)])
def test_a_copied_source_without_a_state_is_untranslated_in_version_2(fill, state, is_filled):
    segment = f"<segment{state}><source>Sea</source><target>Sea</target></segment>"
    content = fill("a.xlf", f'<xliff version="2.0"><file><unit>{segment}</unit></file></xliff>').content
    assert (b"<target>SEA</target>" in content) == is_filled


def job(*units, root=""):
    lines = "".join(f"\n  {one}" for one in units)
    return f'<xliff version="1.2"{root}><file target-language="de"><body>{lines}\n</body></file></xliff>'


def unit(name, source, rest=""):
    return f'<trans-unit id="{name}"><source>{source}</source>{rest}</trans-unit>'


def test_new_units_are_merged_into_an_output_with_translations(fill):
    def machine(name, source, rest=""):
        return unit(name, source, f"<target {REVIEW}>{source.upper()}</target>{rest}")

    sea, gone = (
        unit(1, "Sea", "<target>Meer</target><note>Mine</note>"),
        unit(2, "Gone", "<target>Weg</target>"),
    )
    group = f'<group id="g">{unit(1, "Sea")}{unit(5, "Port", "<t:x/>")}</group>'
    new = job(unit(3, "Boats"), unit(4, "Sky", "<target>Himmel</target>"), group, root=' xmlns:t="urn:t"')
    content = fill("a.xlf", new, earlier=job(sea, gone, unit(3, "Boat"))).content.decode()
    others = machine(3, "Boats"), unit(4, "Sky", "<target>Himmel</target>")
    assert content.replace(' xmlns:t="urn:t"', "") == job(
        sea, gone, *others, f'<group id="g">{machine(5, "Port", "<t:x/>")}</group>'
    )
    assert fill("a.xlf", new, earlier=content).content.decode() == content


def test_a_version_2_output_gains_units_too(fill):
    new = BLANK_2.replace(
        " </x:file>", '  <x:unit id="3"><x:segment><x:source>Sky</x:source></x:segment></x:unit>\n </x:file>'
    )
    filled = fill("a.xlf", new, earlier=FILLED_2.replace("GO ", "Los "))
    assert [result.text for _, result in filled.units] == ["SKY"]
    assert b"<x:target>Los " in filled.content


@pytest.mark.parametrize(
    ("earlier", "message"),
    [
        (job(unit(1, "Sea", "<target>Meer</target>")), "line 2: the unit has changed"),
        (FILLED_2, "another XLIFF"),
    ],
    ids=["source", "version"],
)
def test_a_merge_that_would_lose_a_translation_is_refused(fill, earlier, message):
    with pytest.raises(LevtError, match=message):
        fill("a.xlf", job(unit(1, "Sky")), earlier=earlier)
