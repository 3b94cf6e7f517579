"""Where an existing translation gains its missing keys, and what it never loses."""

import pytest

from levt_jax.documents import translate_document
from levt_jax.documents.record import OutputRecord, digest
from levt_jax.errors import LevtError
from levt_jax.requests import Translation

XLIFF = ' xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"'


@pytest.mark.parametrize(
    ("name", "source", "kept", "expected"),
    [
        pytest.param(
            "en.json",
            '{\n  "a": "a",\n  "b": "b",\n  "c": {\n    "d": "d"\n  },\n  "n": 1\n}',
            '{\n\t"own": "Du",\n\t"b": "Ja"\n}',
            '{\n\t"a": "A",\n\t"own": "Du",\n\t"b": "Ja",\n\t"c": {\n\t  "d": "D"\n\t}\n}',
            id="beside its neighbour, or first",
        ),
        pytest.param(
            "en.json",
            '{"a": "a", "b": {"c": "c"}, "d": "d", "e": ["e", "f"]}',
            '{"a": "", "b": {}, "d": null, "e": ["Eh", ""]}',
            '{"a": "A", "b": {"c": "C"}, "d": "D", "e": ["Eh", "F"]}',
            id="into places that were kept for it",
        ),
        pytest.param("en.json", '{"a": {"b": "b"}}', '{"a.b": "Ja"}', '{"a.b": "Ja"}', id="flat keys count"),
        pytest.param("en.json", '{"a": "a"}', "{}", '{"a": "A"}', id="an empty file"),
        pytest.param("en.json", '{"a": "a"}', '{"a": "a"}', '{"a": "A"}', id="a copy of the source"),
        pytest.param(
            "en.yml",
            "en:\n  a:\n    b: b\n    # why\n    c: |\n      one.\n      two.\n  d:\n  - e: e\n    f: f\n",
            "de:\n    a:\n        b: Ja # mine\n    d:\n    - e: Eh\n",
            "de:\n    a:\n        b: Ja # mine\n        # why\n"
            "        c: |\n          ONE.\n          TWO.\n"
            "    d:\n    - e: Eh\n      f: F\n",
            id="indented like the translation",
        ),
        pytest.param(
            "en.yml", "en:\n  a: a\n", "# mine\nde:\n", "de:\n  a: A\n\n# mine\n", id="only comments"
        ),
        pytest.param(
            "en.strings",
            '/* 1 */\n"a" = "a";\n\n/* 2 */\n"b" = "b";\n\n/* 3 */\n"c" = "c";\n',
            '/* 2 */\n"b" = "Ja"; // mine\n',
            '/* 1 */\n"a" = "A";\n\n/* 2 */\n"b" = "Ja"; // mine\n\n/* 3 */\n"c" = "C";\n',
            id="with its comment",
        ),
        pytest.param("a.properties", "a=a\nb=b\n", "a=Ah", "a=Ah\nb=B", id="no last line end"),
        pytest.param(
            "strings.xml",
            f'<resources{XLIFF}>\n  <string name="a">a</string>\n'
            '  <string name="b">b <xliff:g>c</xliff:g></string>\n'
            '  <string name="c" translatable="false">c</string>\n</resources>',
            '<resources>\n  <string name="a">@string/x</string>\n</resources>',
            f'<resources{XLIFF}>\n  <string name="a">@string/x</string>\n'
            '  <string name="b">B <xliff:g>c</xliff:g></string>\n</resources>',
            id="with its namespace",
        ),
    ],
)
def test_a_missing_key_is_added(fill, name, source, kept, expected):
    filled = fill(name, source, earlier=kept)
    assert (filled.content.decode(), filled.notices) == (expected, [])


def test_a_missing_plural_form_is_added(fill):
    source, kept = "a:\n  one: boat\n  other: boats\n", "a:\n  one: ł\n  other: ły\n"
    expected = "a:\n  one: ł\n  few: BOATS\n  many: BOATS\n  other: ły\n"
    assert fill("en.yml", source, target="pl", earlier=kept).content.decode() == expected


def test_another_structure_is_kept_and_reported(fill):
    kept = '{"a": "Ah", "b": ["Ja"]}'
    filled = fill("en.json", '{"a": {"x": "x"},\n"b": ["new", "b"]}', earlier=kept)
    assert filled.content.decode() == kept
    assert [(line, notice[:17]) for line, notice in filled.notices] == [
        (1, "'a' was not added"),
        (2, "'b' was not added"),
    ]


@pytest.mark.parametrize(
    ("name", "source", "kept", "message"),
    [
        ("en.yml", "en: {a: a, b: b}", "fr: {a: Ah}", "does not have 'de' around"),
        ("en.arb", '{"a": "a"}', '{"@@locale": "fr"}', "the target language is 'fr'"),
        ("en.json", '{"a": "a", "b": "b"}', '{"a": "Привет всем"}', "in another language"),
        ("en.json", '{"a": "a"}', '{\n"a": ', "earlier.json, line 2"),
        ("a.properties", "a=a\nb=b", "a=Ah\\", "without changing what it holds"),
        ("en.yml", "a: &x a\nb: {c: *x, d: d}", "a: Ah", "without changing what it holds"),
    ],
)
def test_a_translation_that_cannot_be_completed_is_refused(fill, name, source, kept, message):
    with pytest.raises(LevtError, match=message):
        fill(name, source, earlier=kept)


def test_a_failed_key_is_still_tried_again_if_only_the_record_of_its_retry_was_saved(tmp_path):
    source, output = tmp_path / "en.json", tmp_path / "de.json"
    source.write_text('{"a": "Sea"}')
    output.write_text('{"a":  "Sea"}')
    OutputRecord(untranslated=[digest("a")]).save(output, 0)
    meer = [Translation(source="Sea", text="Meer")]
    for _ in range(2):
        filled = translate_document(source, lambda _: meer, source="en", target="de", earlier=output)
        assert filled.content == b'{"a":  "Meer"}'
        filled.record.save(output, 0)
