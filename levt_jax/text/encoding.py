"""Decoding a file's bytes with Python's codecs, strictly: what is not valid is an error that names the line.

charset-normalizer is not used, because it reads some short UTF-8 files, and all damaged ones, as a code page.
"""

import codecs
import re

from levt_jax.errors import LevtError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_UNICODE = ("UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE", "UTF-8")
# A file can declare its own encoding, and decoding Punycode takes quadratic time.
_NOT_FOR_FILES = {"punycode", "idna", "unicode-escape", "raw-unicode-escape"}
_UTF8_SEQUENCE = re.compile(
    rb"[\xc2-\xdd][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|\xf0[\x90-\xbf][\x80-\xbf]{2}"
)
_DECODED_TWICE = re.compile("Ã[\x80-\xbfŸœ„–]|â€[™œžš“”˜]")


def line_at(text: str, offset: int) -> int:
    """The number of the line that holds this offset. Lines end at LF, CRLF or CR."""
    return 1 + text.count("\n", 0, offset) + text.count("\r", 0, offset) - text.count("\r\n", 0, offset)


def evident_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark states, or that the zero bytes of UTF-16 give away."""
    for marked in _UNICODE:
        if data.startswith("\ufeff".encode(marked)):
            return marked
    even, odd = data[0:4096:2], data[1:4096:2]
    for high, low, encoding in ((odd, even, "UTF-16-LE"), (even, odd, "UTF-16-BE")):
        if high.count(0) > max(len(high) // 5, 4 * low.count(0), 1):
            return encoding
    return None


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of the file `name`, without a byte-order mark.

    The encoding that the bytes make evident comes first, then the one given, then UTF-8.
    """
    encoding = evident_encoding(data) or encoding or "UTF-8"
    try:
        if codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError(encoding)
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode("latin-1").replace("\0", "")
        line = line_at(before, len(before))
        raise LevtError(f"{name}, line {line}: not valid {encoding}. Save the file as UTF-8.") from error
    except (LookupError, ValueError) as error:
        raise LevtError(f"{name}: unknown encoding '{encoding}'. Try one like utf-8 or cp1252.") from error
    if "\0" in text:
        line = line_at(text, text.index("\0"))
        raise LevtError(f"{name}, line {line}: a zero byte, so this is not text. Save the file as UTF-8.")
    return text.lstrip("\ufeff")


def decode_or_guess(data: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text and any warnings. Unlike `decode`, it accepts Windows-1252, in which Excel saves Western text.

    Damaged UTF-8 stays an error, since reading it as a code page would garble its good lines.
    """
    try:
        text = decode(data, name, encoding)
        return text, signs_of_garbling(text, name)
    except LevtError as error:
        is_invalid = isinstance(error.__cause__, UnicodeDecodeError)
        if encoding or not is_invalid or evident_encoding(data) or _UTF8_SEQUENCE.search(data):
            raise
    warning = f"{name} is not UTF-8, so it was read as Windows-1252. If that is wrong, name its encoding."
    try:
        return decode(data, name, "Windows-1252"), (warning,)
    except LevtError as error:
        raise LevtError(
            f"{name} is neither UTF-8 nor Windows-1252 text. Save it as UTF-8, or name its encoding."
        ) from error


def signs_of_garbling(text: str, name: str) -> tuple[str, ...]:
    """A warning if the text holds the likes of `Ã¤`, which is `ä` decoded wrongly, now or in the past."""
    garbled = ("Ã" in text or "â€" in text) and _DECODED_TWICE.search(text)
    if not garbled:
        return ()
    line = line_at(text, garbled.start())
    return (f"{name}, line {line}: {garbled[0]!r} looks like UTF-8 that was read as Windows-1252.",)
