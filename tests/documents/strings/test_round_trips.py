"""Any text goes into each format and comes out again, as a reader other than ours sees it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.documents.formats import format_of
from levt_jax.documents.units import edited
from tests.documents.strings.dialects import DIALECTS

PIECES = [
    *"""\\"':#@?=!;,-*&<>[]{}""",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    ": ",
    " #",
    "*/",
    "//",
    "\\n",
    "\\u00e4",
]
PIECES += ["boat", "Yes", "null", "12", "ä", "€", "🙂", "\u00a0", "\u2028", "&amp;", "---", "<b>"]
SEEDED = settings(max_examples=15, derandomize=True, deadline=None, database=None)


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), min_size=1, max_size=8).map("".join)


def _without_words(text):
    """Words would have the translation's language judged, which loads dictionaries."""
    return re.sub("[A-Za-z]{2,}", "j ", f"j {text} a")


def files(values):
    return st.dictionaries(st.sampled_from(["alpha", "beta", "gamma", "delta"]), values, min_size=1)


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@SEEDED
@given(files(texts()), st.sampled_from(["\n", "\r\n"]))
def test_the_identity_gives_the_same_bytes(fill, dialect, strings, newline):
    data = dialect.write(strings).replace("\n", newline).encode()
    assert fill(dialect.file_name, data, rewrite=str).content == data


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@SEEDED
@given(files(texts().map("Sea {}".format)), texts("%", "% d", "]]>", "|"))
def test_any_translation_is_read_back_exactly(tmp_path_factory, dialect, strings, translation):
    data = dialect.write(strings).encode()
    path = tmp_path_factory.getbasetemp() / dialect.file_name
    path.write_bytes(data)
    document = format_of(path).module.read(data, path.name, source="en", target="de")
    changed, *_ = document.units
    if "''" in strings[changed.key] or "{12" in strings[changed.key]:
        return  # For Java's MessageFormat, which has a test of its own.
    assert changed.texts == [strings[changed.key]]
    output = document.encode(edited(document.text, changed.fill([translation], "")))
    assert dialect.read(output) == {**strings, changed.key: translation}


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@SEEDED
@given(files(st.sampled_from(["sea", "a boat, too", "wind: none"])), files(texts().map(_without_words)))
def test_an_existing_translation_keeps_its_strings_and_gains_the_rest(fill, dialect, strings, kept):
    filled = fill(dialect.file_name, dialect.write(strings), earlier=dialect.write(kept))
    assert dialect.read(filled.content) == {key: text.upper() for key, text in strings.items()} | kept


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_keeps_its_encoding_and_line_ends(fill, dialect, encoding):
    clean = dialect.write({"alpha": "the sea\n\nand more", "beta": "a boat"})
    expected = fill(dialect.file_name, clean).content.decode().replace("\n", "\r\n").encode(encoding)
    assert fill(dialect.file_name.upper(), clean.replace("\n", "\r\n").encode(encoding)).content == expected
