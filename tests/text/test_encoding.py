import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.text.encoding import decode, decode_or_guess

TEXT = "door\tTür\nstreet\tStraße\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_recognised(encoding):
    assert decode_or_guess(TEXT.encode(encoding), "f") == (TEXT, ())


def test_a_tiny_utf8_file_is_not_taken_for_a_code_page():
    assert decode_or_guess("a,€\n".encode(), "f") == ("a,€\n", ())


def test_a_byte_order_mark_comes_before_a_named_encoding():
    assert decode(TEXT.encode("utf-8-sig"), "f", "cp1252") == TEXT


def test_only_guessing_falls_back_on_windows_1252():
    text, (warning,) = decode_or_guess(TEXT.encode("cp1252"), "f")
    assert text == TEXT and "Windows-1252" in warning
    with pytest.raises(LevtError, match="f, line 1: not valid UTF-8"):
        decode(TEXT.encode("cp1252"), "f")


def test_utf8_read_as_a_code_page_warns():
    assert "looks like UTF-8" in decode_or_guess(TEXT.encode(), "f", "cp1252")[1][0]


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (TEXT.encode() + "Bär".encode("cp1252"), None, "line 3: not valid UTF-8"),
        (b"T\x81r", None, "neither UTF-8 nor Windows-1252"),
        (b"a long line\r\nand\ra\0", None, "line 3: a zero byte"),
        (b"dog", "klingon", "unknown encoding 'klingon'"),
        (b"dog", "punycode", "unknown encoding"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, encoding, cause):
    with pytest.raises(LevtError, match=cause):
        decode_or_guess(data, "f", encoding)


@given(st.binary())
def test_any_bytes_give_text_or_an_error(data):
    with contextlib.suppress(LevtError):
        assert "\0" not in decode_or_guess(data, "f")[0]
