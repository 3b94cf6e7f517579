"""What each format of app strings translates, and what it leaves."""

import json
import re

import pytest
import yaml

from levt_jax.documents import translate_document
from levt_jax.documents.formats import read_document
from levt_jax.errors import LevtError
from levt_jax.requests import Translation

XLIFF = 'xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"'


def android(body, attributes=""):
    return f"<resources{attributes}>\n{body}\n</resources>\n"


def sources(filled):
    return [result.source for _, result in filled.units]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "en.json",
            '{"a": {"b": ["sea", 1.50, null, true]}, "c": "#ff00aa", "d": "dd/MM/yyyy", "e": "1\\u00a0"}',
            '{"a": {"b": ["SEA", 1.50, null, true]}, "c": "#ff00aa", "d": "dd/MM/yyyy", "e": "1\\u00a0"}',
        ),
        (
            "app_en.arb",
            '{"@@locale": "en", "@@author": "jo", "hi": "hi {name}", "@hi": {"description": "a greeting"}}',
            '{"@@locale": "de", "@@author": "jo", "hi": "HI {name}", "@hi": {"description": "a greeting"}}',
        ),
        (
            "messages.json",
            '{"hi": {"message": "hi $user$", "placeholders": {"user": {"content": "a"}}}}',
            '{"hi": {"message": "HI $user$", "placeholders": {"user": {"content": "a"}}}}',
        ),
        ("en.json", '{"e": {"message": "oh", "title": "no"}}', '{"e": {"message": "OH", "title": "NO"}}'),
        ("en.json", '{"en": {"a": "sea"}}', '{"de": {"a": "SEA"}}'),
        (
            "en.yml",
            "# top\nen:\n  a: &x sea # why\n  b: *x\n  c: [3, no, ~, 'it''s']\n  d: !x sea\n  e: :day",
            "# top\nde:\n  a: &x SEA # why\n  b: *x\n  c: [3, no, ~, 'IT''S']\n  d: !x sea\n  e: :day",
        ),
        (
            "en.yml",
            "a: |\n  one.\n\n  two.\n\nb: >-\n  so\n  on\n",
            "a: |\n  ONE.\n\n  TWO.\n\nb: >-\n  SO ON\n",
        ),
        ("en.yml", "a: Off\nb: off\n", 'a: "OFF"\nb: off\n'),
        (
            "en.strings",
            '// a\n"a" /* b */ = "say \\"hi\\" %@"; key = word;\n"alone";',
            '// a\n"a" /* b */ = "SAY \\"HI\\" %@"; key = "WORD";\n"alone" = "ALONE";',
        ),
        (
            "a.properties",
            "! a \\\na\\ b : sea \\\n   view\nc d\ne\nf=true\ng=caf\\u00e9",
            "! a \\\na\\ b : SEA VIEW\nc D\ne\nf=true\ng=CAF\\u00c9",
        ),
        ("a.properties", "a=café", "a=CAFÉ"),
        ("a.properties", "a=under ${b ? 'c' : ''}{0}", "a=UNDER ${b ? 'c' : ''}{0}"),
    ],
)
def test_only_text_is_translated(fill, name, content, expected):
    assert fill(name, content).content.decode() == expected


def test_latin_1_properties_stay_latin_1(fill):
    assert fill("a.properties", b"a=caf\xe9", lambda _: "ä €").content == b"a=\xe4 \\u20ac"


@pytest.mark.parametrize(
    ("source", "read", "written"),
    [
        ("{0} isn''t here", "{0} isn't here", "geht''s {0}"),
        ("open {0}", "open {0}", "geht''s {0}"),
        ("{0} isn't here", "{0} isn't here", "geht's {0}"),
    ],
)
def test_apostrophes_are_doubled_for_message_format(fill, source, read, written):
    filled = fill("a.properties", f"a={source}", lambda _: "geht's {0}")
    assert (sources(filled), filled.content.decode()) == ([read], f"a={written}")


def test_android_leaves_what_is_not_for_translators(fill):
    fixed = """<string name="a" translatable="false">sea</string> <string name="b">@string/a</string>
        <color name="c">red</color>
        <string-array name="d" translatable="false"><item>sea</item></string-array>"""
    array = '<string-array name="e"><item>{}</item><item>?attr/x</item></string-array>'
    filled = fill("strings.xml", android(fixed + array.format("sea")))
    assert filled.content.decode() == android(fixed + array.format("SEA"))


def test_android_cdata_stays_unless_the_encoding_cannot_fill_it(fill):
    content = android('<string name="a"><![CDATA[<b>sea</b>]]></string>')
    assert "<![CDATA[<b>€</b>]]>" in fill("strings.xml", content, lambda _: "<b>€</b>").content.decode()
    latin = '<?xml version="1.0" encoding="ISO-8859-1"?>' + content
    assert b">&lt;b&gt;&#8364;&lt;/b&gt;<" in fill("strings.xml", latin, lambda _: "<b>€</b>").content


def test_android_markup_may_change_places(fill):
    count = '<xliff:g id="n" example="5">%1$d km</xliff:g>'
    content = android(f'<string name="a">\n  <b>Don\\\'t</b>\n  go {count}\n</string>', f" {XLIFF}")
    filled = fill("strings.xml", content, lambda _: "<x2/> <g1>geht's</g1> & so")
    assert sources(filled) == ["<g1>Don't</g1> go <x2/>"]
    assert f">{count} <b>geht\\'s</b> &amp; so<" in filled.content.decode()
    crossed = fill("strings.xml", content, lambda _: "</g1> <x2/> <g1>")
    assert (crossed.content.decode(), "crosses" in crossed.units[0][1].error) == (content, True)


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("%d percent", "%d % mehr", ">%d %% mehr<"),
        ("%d%% off", "%d%% weniger", ">%d%% weniger<"),
        ("ten percent", "10 %", ">10 %<"),
        ("ten or twenty percent", "10 % oder 20 %", ' formatted="false">10 % oder 20 %<'),
    ],
)
def test_a_percent_sign_from_the_model_is_no_placeholder(fill, source, translation, expected):
    filled = fill("strings.xml", android(f'<string name="a">{source}</string>'), lambda _: translation)
    assert f'<string name="a"{expected}/string>' in filled.content.decode()


def test_forms_joined_by_a_bar_are_translated_one_by_one(fill):
    filled = fill("en.json", '{"a": "no boats | {n} boats"}')
    assert (sources(filled), filled.content) == (["no boats", "{n} boats"], b'{"a": "NO BOATS | {n} BOATS"}')


def test_icu_branches_are_whole_sentences(fill):
    filled = fill("en.arb", '{"a": "I see {n, plural, one {a boat} other {many boats}}."}')
    assert sources(filled) == ["I see a boat.", "I see many boats."]
    assert re.fullmatch(
        r".*\{n, plural, one \{.*A BOAT.*other \{.*MANY BOATS.*", json.loads(filled.content)["a"]
    )


ONE, MANY = "{{count}} BOAT", "{{count}} BOATS"


@pytest.mark.parametrize(
    ("target", "forms"),
    [
        ("de", {"zero": "NONE", "one": ONE, "other": MANY}),
        ("pl", {"zero": "NONE", "one": ONE, "few": MANY, "many": MANY, "other": MANY}),
        ("ja", {"zero": "NONE", "other": MANY}),
    ],
)
def test_plurals_get_the_targets_categories(fill, target, forms):
    english = {"zero": "none", "one": "{{count}} boat", "other": "{{count}} boats"}
    others = {"step_one": "A", "step_two": "B", "step_other": "C", "sex_other": "D"}
    for indent in (None, 2):
        i18next = json.dumps({f"boat_{key}": text for key, text in english.items()} | others, indent=indent)
        expected = json.dumps({f"boat_{key}": text for key, text in forms.items()} | others, indent=indent)
        assert fill("en.json", i18next, target=target).content.decode() == expected
    rails = fill("en.yml", yaml.safe_dump({"en": {"boat": english}}), target=target).content
    assert yaml.safe_load(rails) == {target: {"boat": forms}}


def test_android_plurals_and_a_singular_that_also_serves_21(fill):
    def plurals(**forms):
        items = "".join(f'\n    <item quantity="{key}">{text}</item>' for key, text in forms.items())
        return android(f'  <plurals name="other">{items}\n  </plurals>')

    filled = fill("strings.xml", plurals(zero="none", one="a boat", other="%d boats"), target="ru")
    assert filled.content.decode() == plurals(**dict.fromkeys(["one", "few", "many", "other"], "%d BOATS"))
    assert {line for line, _ in filled.units} <= {4, 5}


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("en.json", '{\n"a": "b",\n}', "line 3: not valid JSON"),
        ("en.json", '"sea"', "a single value"),
        ("en.json", "[" * 100_000, "nested more than 100 deep"),
        ("en.json", '{"' + "k" * 100_000 + '": [' + "1," * 2000 + "1]}", "keys are too long"),
        ("en.arb", '{"@@locale": "fr"}', "the source language is 'fr'"),
        ("en.yml", "a: b\nc: 'd\n\n", "line 4: not valid YAML"),
        ("en.yml", "a: b\nc: \x07", "line 2: not valid YAML"),
        ("en.yml", "a: *b", "no anchor &b"),
        ("en.yml", "a: b\n---\nc: d", "line 3: a second YAML document"),
        ("en.yml", "en: {a: b}\nfr: {a: c}", "several languages"),
        ("fr.yml", "fr: {a: c}", "the source language is 'fr'"),
        ("en.yml", "[" * 100_000, "nest"),
        ("en.yml", ALIAS_BOMB, "more than 500,000 values"),
        ("strings.xml", android('<string name="a">sea</strin>'), "line 2: not well-formed"),
        ("strings.xml", '<!DOCTYPE resources [<!ENTITY a "b">]>' + android(""), "entity declarations"),
        ("en.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: expected"),
        ("en.strings", '"a" = "b";\n/* open', "line 2: expected"),
        ("en.strings", "bplist00", "compiled by Xcode"),
        ("a.properties", "a=b\nc=C:\\users", r"line 2: \\u must have"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_or_outsized_file_is_refused(fill, name, content, message):
    with pytest.raises(LevtError, match=message):
        fill(name, content)


def test_settings_among_the_strings_stay(fill):
    settings = {"a": "en-US", "b": "zh_Hant", "c": "M/d/y", "d": "d.M.y", "e": "fa fa-home", "locale": "en"}
    settings |= {"icon": "home", "backIcon": "arrow-left", "test_id": "save-button"}
    words = {"f": "read-only", "g": "a.m.", "h": "M.D.", "i": "no", "id": "identifier", "my_icon": "An icon"}
    assert sources(fill("en.json", json.dumps(settings | words))) == list(words.values())


def test_a_description_is_a_note_only_in_a_browser_extension(fill, tmp_path):
    content = '{"net": {"message": "No network", "description": "Check your cable."}}'
    assert sources(fill("messages.json", content)) == ["No network", "Check your cable."]
    (path := tmp_path / "_locales/en/messages.json").parent.mkdir(parents=True)
    path.write_text(content)
    assert [unit.key for unit in read_document(path, source="en", target="de").units] == ["net.message"]


def test_another_values_folder_gets_only_what_is_translated(tmp_path):
    fixed = (
        '  <!-- Why -->\n  <string name="a" translatable="false">a</string>\n  <color name="c">#fff</color>\n'
    )
    (path := tmp_path / "values/strings.xml").parent.mkdir()
    path.write_text(android(fixed + '  <string name="b">b</string>\n  <string name="r">@string/b</string>'))

    def content(output):
        same = [Translation(source="b", text="b")]
        return translate_document(path, lambda _: same, source="en", target="de", earlier=output).content

    assert content(tmp_path / "values-de/strings.xml").decode() == android('  <string name="b">b</string>')
    assert content(None) == content(tmp_path / "copy.xml") == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "items", "stays"),
    [
        ("theme_values", ["light", "dark", "follow_system", "-1"], True),
        ("sortEntryValues", ["NAME", "byDate", "@string/a"], True),
        ("sync_keys", ["wifi-only"], True),
        ("theme_entries", ["light", "dark"], False),
        ("core_values", ["Honesty", "Respect"], False),
        ("size_values", ["small", "very large"], False),
        ("monkeys", ["baboon"], False),
    ],
)
def test_an_android_array_of_stored_values_stays(fill, name, items, stays):
    array = "".join(f"<item>{item}</item>" for item in items)
    filled = fill("strings.xml", android(f'<string-array name="{name}">{array}</string-array>'))
    assert sources(filled) == ([] if stays else items)


@pytest.mark.parametrize(("target", "forms"), [("de", {"other": "TH"}), ("fr", {"one": "ST", "other": "TH"})])
def test_ordinals_get_the_targets_categories(fill, target, forms):
    english = {"one": "st", "two": "nd", "few": "rd", "other": "th"}
    filled = fill("en.json", json.dumps({f"a_ordinal_{key}": english[key] for key in english}), target=target)
    assert json.loads(filled.content) == {f"a_ordinal_{key}": text for key, text in forms.items()}


def test_a_java_choice_is_translated_as_whole_sentences(fill):
    content = "a=There {0,choice,0#are no files|1#is one file|1<are {0,number,integer} files} in the folder."
    german = {
        "There are no files in the folder.": "Da gibt's nichts.",
        "There is one file in the folder.": "Da ist eine.",
        "There are 32 files in the folder.": "Da gibt's 32.",
    }
    assert fill("a.properties", content, german.get).content.decode() == (
        "a={0,choice,0#Da gibt''s nichts.|1#Da ist eine.|1<Da gibt''''s {0,number,integer}.}"
    )
    assert fill("a.properties", content, lambda text: text).content.decode() == content
