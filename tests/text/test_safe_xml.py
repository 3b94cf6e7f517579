import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.text import safe_xml


def test_records_come_with_their_lines_and_then_the_root_without_them():
    text = '\n<?xml version="1.0"?><a xmlns="n">\n<b>x</b><c/>\n<b>y</b></a>'
    first, second, root = safe_xml.stream(text, "f", {"b"})
    assert [(record.line, record.text) for record in (first, second)] == [(3, "x"), (4, "y")]
    assert [safe_xml.local_name(child.tag) for child in root] == ["c"]


def test_only_what_is_held_at_one_time_counts_against_the_limit(monkeypatch):
    monkeypatch.setattr(safe_xml, "MAX_NODES", 10)
    text = "<a>" + '<b c=""/>' * 20 + "</a>"
    assert len([*safe_xml.stream(text, "f", {"b"})]) == 21
    with pytest.raises(LevtError, match="more than 10 elements and attributes"):
        [*safe_xml.stream(text, "f", ())]


@pytest.mark.parametrize(("declared", "actual"), [("Shift_JIS", "shift_jis"), ("UTF-16", "utf-8")])
def test_the_declared_encoding_is_used_where_it_can_be_true(declared, actual):
    text = f'<?xml version="1.0" encoding="{declared}"?><a>車</a>'
    (root,) = safe_xml.stream(safe_xml.decode_xml(text.encode(actual), "f"), "f", ())
    assert root.text == "車"


def test_an_external_dtd_is_not_read(tmp_path):
    dtd = tmp_path / "a.dtd"
    dtd.write_text('<!ENTITY x "secret">')
    with pytest.raises(LevtError, match="undefined entity"):
        [*safe_xml.stream(f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a>&x;</a>', "f", ())]


REFUSED = {
    "entity declarations": '<!DOCTYPE a [<!ENTITY x "y">]><a/>',
    "default values": '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>',
    "a namespace is longer": f'<a xmlns="{"n" * 501}"/>',
    "a tag or comment is longer": f'<a b="{"c" * 2 * safe_xml.MAX_TAG_LENGTH}"/>',
    "nested more than": "<a>" * 101,
    "line 2: not well-formed XML: mismatched tag": "<a>\n</b>",
    "not valid Unicode": "<a>\ud800</a>",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_could_do_harm_is_refused_with_the_cause(cause):
    with pytest.raises(LevtError, match=cause):
        [*safe_xml.stream(REFUSED[cause], "f", ())]


PIECES = [
    "<a>",
    "</a>",
    "<b/>",
    "<b ",
    "<!DOCTYPE a [",
    "]>",
    "&x;",
    "&#0;",
    "<!--",
    "-->",
    'x:y="z"',
    ">",
    "é",
]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode()))
def test_any_bytes_give_elements_or_an_error(data):
    with contextlib.suppress(LevtError):
        assert [*safe_xml.stream(safe_xml.decode_xml(data, "f"), "f", {"b"})]
