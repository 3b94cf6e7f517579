"""Java's `.properties`, as `java.util.Properties` reads them."""

import functools
import re
from collections.abc import Callable, Sequence

from levt_jax.documents.po_formats import as_read, as_written
from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue, check_size
from levt_jax.documents.strings.escapes import escaped, numbered, unescaped, with_literal_percents
from levt_jax.documents.strings.syntax import StringSyntax, decoded_unicode
from levt_jax.documents.units import damaged
from levt_jax.text.encoding import decode_or_guess, evident_encoding
from levt_jax.text.icu_syntax import has_choice

_COMMENT = re.compile(r"[#!][^\r\n]*+")
_CONTINUATION = r"\\(?:\r\n?|\n|\Z)[ \t\f]*+"
_SPACE = rf"(?:[ \t\f]|{_CONTINUATION})*+"
_LINE = re.compile(
    rf"""{_COMMENT.pattern}
      | (?=[^ \t\f\r\n]) (?P<key>(?:[^\\=:\ \t\f\r\n]++|{_CONTINUATION}|\\.)*+)
        {_SPACE} [=:]? {_SPACE} (?P<value>(?:[^\\\r\n]++|{_CONTINUATION}|\\.)*+)""",
    re.VERBOSE,
)
_JOINS = re.compile(rf"{_CONTINUATION}|(\\.)")
_BAD_NUMBER = re.compile(r"(?<!\\)(?:\\\\)*+\\u(?![\dA-Fa-f]{4})")


def parse(text: str, name: str, expected: Sequence[str] = ()) -> StringTree:
    root = KeyedEntry("", (0, len(text)))
    for line in _LINE.finditer(text):
        if line["key"] is None:
            continue
        check_size(text, name, line.start(), entries=len(root.children))
        key, value = (_JOINS.sub(r"\1", line[part]) if "\\" in line[part] else line[part] for part in (1, 2))
        if _BAD_NUMBER.search(f"{key} {value}"):
            raise damaged(
                text, name, line.start(), r"\u must have four hexadecimal digits. Write \\ for a backslash"
            )
        pattern = unescaped(value)
        flags = ["java-format"] if _is_message_format(pattern) else []
        write = functools.partial(_written, pattern, flags)
        string = StringValue(line.span("value"), as_read(pattern, flags), write)
        root.children.append(KeyedEntry(unescaped(key), line.span(), line.span("key"), string))
    return StringTree(text, name, root, _COMMENT, ("# ", ""))


def _is_message_format(pattern: str) -> bool:
    """Whether it is for `MessageFormat`, which doubles apostrophes. A single one shows that it is not."""
    # Inside braces they are code, as in Bean Validation's `${open ? 'yes' : ''}`.
    if has_choice(pattern) or re.search(r"\w'\w|\{[^{}']*+'[^{}]*+\}", pattern):
        return False
    return "''" in pattern or (re.search(r"\{\d+[,}]", pattern) is not None and "'{" not in pattern)


def _written(pattern: str, flags: Sequence[str], text: str) -> str:
    value = escaped(with_literal_percents(as_written(text, pattern, flags), pattern))
    return "\\" + value if value.startswith((" ", "=", ":")) else value


def _decoded(data: bytes, name: str) -> tuple[str, Callable[[str], bytes]]:
    """Java 8 reads Latin-1 and later ones UTF-8. Unless a file shows which it is, escapes suit both."""
    text, _ = decode_or_guess(data, name)
    if evident_encoding(data) or (not data.isascii() and text.encode() == data):
        return decoded_unicode(data, name)
    beyond = re.compile("[^\0-\x7f]" if data.isascii() else "[^\0-\xff]")
    return data.decode("latin-1"), lambda edited: beyond.sub(lambda one: numbered(one[0]), edited).encode(
        "latin-1"
    )


SYNTAX = StringSyntax(parse, _decoded)
read = SYNTAX.read
