import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.documents import po_syntax
from levt_jax.errors import LevtError

HEADER = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Language: de_AT\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: boats 1.0\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

"""
BLANK = r"""# A remark.
#: boats.py:1
msgid   "Done"
msgstr  "Fertig, für"   " heute"

#, fuzzy
msgid "Guess"
msgstr "Raten"

#: boats.py:2
#, python-format
msgctxt "harbour"
msgid "%(count)d boat"
msgid_plural "%(count)d boats"
msgstr[0] ""
msgstr[1] ""

#, fuzzy
#~ msgid "Gone"
#~ msgstr "Weg"

#| msgid "Old"
msgid ""
"\n  Say \"caf\303\251\"\t\\\n"
"twice \n"
msgstr ""

msgid "half"
msgid_plural "halves"
msgstr[0] "Hälfte"
msgstr[1] ""
"""
FILLED = (
    BLANK.replace("#, python-format", "#, fuzzy, python-format")
    .replace('[0] ""\nmsgstr[1] ""', '[0] "%(count)d BOAT"\nmsgstr[1] "%(count)d BOATS"')
    .replace("#| ", "#, fuzzy\n#| ")
    .replace('msgstr ""', "\n".join(['msgstr ""', r'"\n"', r'"  SAY \"CAFÉ\"\t\\\n"', r'"TWICE \n"']))
)


def plural(singular, plural, flag="c-format"):
    return f'#, {flag}\nmsgid "{singular}"\nmsgid_plural "{plural}"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def entries(content):
    return polib.pofile(content.decode())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_untranslated_entries_change(fill, msgfmt, newline):
    filled = fill("a.po", (HEADER + BLANK).replace("\n", newline))
    assert filled.content.decode() == (HEADER + FILLED).replace("\n", newline)
    assert [(line, result.source) for line, result in filled.units] == [
        (18, "%(count)d boat"),
        (18, "%(count)d boats"),
        (29, 'Say "café"\t\\\ntwice'),
    ]
    again = fill("a.po", filled.content)
    assert (again.content, again.units) == (filled.content, [])
    msgfmt(filled.content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_gettext_cannot_read_becomes_plain_utf8(fill, encoding):
    assert fill("a.po", (HEADER + BLANK).encode(encoding)).content.decode() == HEADER + FILLED


def test_a_legacy_charset_is_kept_and_what_it_lacks_is_reported(fill, msgfmt):
    content = HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "café"\nmsgstr ""\n\nmsgid "euro"\nmsgstr ""\n'
    filled = fill("a.po", content.encode("latin-1"), {"café": "Café", "euro": "€"}.get)
    assert b'msgstr "Caf\xe9"' in filled.content
    assert "msgconv" in filled.units[1][1].error
    msgfmt(filled.content)
    with pytest.raises(LevtError, match="the text is UTF-8"):
        fill("a.po", content)


@pytest.mark.parametrize("header", [TEMPLATE, ""])
@pytest.mark.parametrize(
    ("target", "forms"),
    [
        ("de", ["ONE BOAT", "%d BOATS"]),
        ("ja", ["%d BOATS"]),
        ("pl", ["ONE BOAT", "%d BOATS", "%d BOATS"]),
        ("ru", ["%d BOATS"] * 3),  # The first form also serves 21.
    ],
)
def test_a_template_becomes_a_catalogue(fill, msgfmt, header, target, forms):
    content = fill("a.pot", header + plural("One boat", "%d boats"), target=target).content
    catalogue = entries(content)
    assert list(catalogue[0].msgstr_plural.values()) == forms
    assert catalogue.metadata["Language"] == target
    assert catalogue.metadata["Content-Type"] == "text/plain; charset=UTF-8"
    msgfmt(content)


def test_the_singular_goes_where_the_rule_puts_it(fill):
    header = HEADER.replace("2; plural=(n != 1)", "3; plural=n==0 ? 0 : n==1 ? 1 : 2")
    (entry,) = entries(fill("a.po", header + plural("boat", "boats")).content)
    assert list(entry.msgstr_plural.values()) == ["BOATS", "BOAT", "BOATS"]


@pytest.mark.parametrize(
    "entry",
    [
        plural("One boat in %s", "%d boats in %s"),
        plural("One boat", "%d boats", "python-format"),
        plural("One boat in %(port)s", "%(n)d boats in %(port)s", "python-format"),
        plural("The boat {name}", "{n} boats", "python-brace-format"),
        plural("One boat", "{n} boats", "python-brace-format"),
    ],
)
def test_plurals_whose_forms_differ_in_their_directives(fill, msgfmt, entry):
    content = fill("a.po", HEADER + entry).content
    assert all(entries(content)[0].msgstr_plural.values())
    msgfmt(content)


def test_without_a_plural_rule_only_plurals_fail(fill, msgfmt):
    filled = fill("a.pot", TEMPLATE + plural("boat", "boats") + '\nmsgid "sea"\nmsgstr ""\n', target="cy")
    assert "Plural-Forms" in filled.units[0][1].error
    assert filled.units[1][1].text == "SEA"
    msgfmt(filled.content)


@pytest.mark.parametrize(
    ("flag", "source", "translation", "fits"),
    [
        ("c-format", "%s has %d", "%d hat %s", False),
        ("c-format", "%1$s has %2$d", "%2$d hat %1$s", True),
        ("c-format", "%d percent", "%d %", False),
        ("c-format", "100% sure", "100% gewiss", False),
        ("no-c-format", "100% sure", "100% gewiss", True),
        ("python-format", "%(a)s, %(b)ss", "%(b)s, %(a)s", True),
        ("python-format", "%(a)s", "nichts", False),
        ("python-brace-format", "{a} {b}", "{b} {a} 5 %", True),
        ("python-brace-format", "{a}", "{a} }", False),
        ("qt-format", "%1 of %2", "%2 von %1", True),
        ("no-wrap", "Text", " ", False),
    ],
)
def test_a_translation_that_would_break_the_program_is_not_written(fill, flag, source, translation, fits):
    content = f'{HEADER}#, {flag}\nmsgid "{source}"\nmsgstr ""\n'
    filled = fill("a.po", content, lambda _: translation)
    assert (filled.units[0][1].error is None) == fits
    assert (filled.content != content.encode()) == fits


def test_a_plural_fails_whole(fill):
    content = HEADER + plural("boat", "{n,choice,0#boats}")
    filled = fill("a.po", content)
    ((line, result),) = filled.units
    assert (filled.content.decode(), line, result.text) == (content, 8, "")
    assert "not supported" in result.error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER.replace("de_AT", "fr"), "line 1: the target language is 'fr', but the model's is 'de'"),
        (HEADER.replace("Language: de_AT", "X-Source-Language: es"), "the source language is 'es'"),
        (HEADER.replace("UTF-8", "KLINGON"), "'KLINGON', is unknown"),
        (HEADER.replace("n != 1", "n / 0"), "Plural-Forms is not valid"),
        (HEADER.replace("n != 1", "n"), "Plural-Forms is not valid"),
        (HEADER.replace("n != 1", "exit()"), "Plural-Forms is not valid"),
        (HEADER + 'msgid "a\nmsgstr ""', "line 7: cannot read"),
        (HEADER + 'msgid "a"\nmsgid "b"', "line 8: found msgid where msgstr"),
        (HEADER + 'msgid "a"\nmsgstr[0] ""', r"line 8: found msgstr\[0\]"),
        (HEADER + 'msgid "a"\n# b\nmsgstr ""', "line 8: a comment"),
        (HEADER + 'msgid "a"\n', "line 7: the entry has no msgstr"),
        (HEADER + 'msgid "C:\\dir"\nmsgstr ""', "line 7: msgid has an invalid escape"),
        (HEADER.encode() + b'msgid "caf\xe9"\nmsgstr ""', "line 7: not valid UTF-8"),
    ],
    ids=lambda value: "" if len(value) > 70 else None,
)
def test_a_bad_catalogue_is_refused_with_the_cause(fill, content, message):
    with pytest.raises(LevtError, match=message):
        fill("a.po", content)


def test_the_number_of_entries_is_limited(fill, monkeypatch):
    monkeypatch.setattr(po_syntax, "MAX_ENTRIES", 2)
    entry = '# A remark.\nmsgid "a"\nmsgstr ""\n'
    assert len(fill("a.po", entry * 2).units) == 2
    with pytest.raises(LevtError, match="more than 2 entries"):
        fill("a.po", entry * 3)


@given(st.data())
def test_any_bytes_give_a_catalogue_or_a_clear_error(fill, data):
    content = (data.draw(st.sampled_from([HEADER, TEMPLATE, ""])) + BLANK).encode()
    pieces = st.binary(max_size=4) | st.sampled_from(content.splitlines(keepends=True))
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        content = content[:start] + data.draw(pieces) + content[start + data.draw(st.integers(0, 9)) :]
    try:
        content = fill("a.po", content).content
    except LevtError:
        return
    assert all(result.error for _, result in fill("a.po", content).units)


@pytest.mark.parametrize(
    ("source", "read", "translation", "written"),
    [
        ("How is {0}?", "How is {0}?", "Wie geht's {0}?", "Wie geht''s {0}?"),
        ("Don''t open ''{0}''", "Don't open '{0}'", "Lass '{0}' zu", "Lass ''{0}'' zu"),
        ("Open {0}", "Open {0}", "'{0}' öffnen", "''{0}'' öffnen"),
        ("Use '{' in {0}", "Use '{' in {0}", "Gibt's '{' in {0}", "Gibt''s '{' in {0}"),
        ("{0} can't", "{0} can't", "{0} kann's nicht", "{0} kann''s nicht"),
        ("Can't open {0}", "Can't open {0}", "Kann {0} nicht öffnen", ""),  # Java shows no argument here.
    ],
)
def test_apostrophes_in_java(fill, msgfmt, source, read, translation, written):
    content = fill(
        "a.po", f'{HEADER}#, java-format\nmsgid "{source}"\nmsgstr ""\n', {read: translation}.get
    ).content
    assert entries(content)[0].msgstr == written
    msgfmt(content)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (HEADER + 'msgid "a"\nmsgid_plural "b"\nmsgstr [0] ""\nmsgstr[ 01 ] ""\n', ["A", "B"]),
        (HEADER + 'msgid "long \\\nboat" \\\n "s"\\\nmsgstr ""\n\\\n', ["LONG BOATS"]),
        (HEADER + '# one \\\ncomment\nmsgid "a"\nmsgstr ""\n', ["A"]),
        (HEADER + 'msgid "a"\nmsgstr ""\ndomain "x"\nmsgid "b"\nmsgstr ""\n', ["A", "B"]),
        ('domain "x"\n' + TEMPLATE + 'msgid "a"\nmsgstr ""\n', ["A"]),
        ('domain "x"\nmsgid "a"\nmsgstr ""\n', ["A"]),
    ],
    ids=range(6),
)
def test_rare_syntax_is_read_as_gettext_reads_it(fill, msgfmt, content, texts):
    filled = fill("a.po", content)
    assert [result.text for _, result in filled.units] == texts
    assert not fill("a.po", filled.content).units
    msgfmt(filled.content)


def test_a_merged_entry_keeps_its_domain(fill):
    earlier = HEADER + 'msgid "a"\nmsgstr "Eins"\n'
    content = fill("a.pot", 'domain "x"\nmsgid "a"\nmsgstr ""\n', earlier=earlier).content.decode()
    assert content == earlier + '\ndomain "x"\n\n#, fuzzy\nmsgid "a"\nmsgstr "A"\n'


def test_the_translators_credits_are_left_for_them(fill):
    credits = [
        'msgid "translator-credits"',
        'msgctxt "NAME OF TRANSLATORS"\nmsgid "Your names"',
        'msgctxt "EMAIL OF TRANSLATORS"\nmsgid "Your emails"',
    ]
    content = HEADER + "".join(f'{entry}\nmsgstr ""\n\n' for entry in [*credits, 'msgid "Your emails"'])
    filled = fill("a.po", content)
    assert filled.content.decode().startswith(content[: content.rindex("msgid")])
    assert [result.text for _, result in filled.units] == ["YOUR EMAILS"]


def test_a_java_choice_is_accepted_by_msgfmt(fill, msgfmt):
    message = "{1} isn''t {0,choice,0#empty|1#a file|1<{0} files}."
    filled = fill("a.po", HEADER + f'#, java-format\nmsgid "{message}"\nmsgstr ""\n')
    assert polib.pofile(filled.content.decode())[0].msgstr.startswith("{0,choice,0#{1} ISN''''T EMPTY.|1#")
    msgfmt(filled.content)
