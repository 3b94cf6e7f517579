"""Apple's `.strings`: `"key" = "text";`, with the comments of C."""

import functools
import re
from collections.abc import Callable, Sequence

from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue, check_size
from levt_jax.documents.strings.escapes import escaped, unescaped, with_literal_percents
from levt_jax.documents.strings.syntax import StringSyntax, decoded_unicode
from levt_jax.documents.units import damaged
from levt_jax.errors import LevtError

_COMMENT = re.compile(r"/\*(?s:.*?)\*/|//[^\r\n]*+")
_SPACE = rf"(?:\s++|{_COMMENT.pattern})*+"
_STRING = r"""(?:"(?:[^"\\]++|\\(?s:.))*+"|'(?:[^'\\]++|\\(?s:.))*+'|[\w$:.-][\w$/:.-]*+)"""
_GAP = re.compile(_SPACE)
# A key alone is its own text.
_ENTRY = re.compile(rf"(?P<key>{_STRING}){_SPACE}(?:={_SPACE}(?P<value>{_STRING}){_SPACE})?;")


def parse(text: str, name: str, expected: Sequence[str] = ()) -> StringTree:
    root, position = KeyedEntry("", (0, len(text))), 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        check_size(text, name, gap.end(), entries=len(root.children))
        if not (entry := _ENTRY.match(text, gap.end())):
            raise damaged(
                text, name, gap.end(), 'expected "key" = "text"; here. Check its quotes and semicolon'
            )
        string = _string(entry["value"] or entry["key"])
        span, lead = (entry.span("value"), "") if entry["value"] else ((entry.end("key"),) * 2, " = ")
        value = StringValue(span, string, functools.partial(_written, lead, string))
        root.children.append(KeyedEntry(_string(entry["key"]), entry.span(), entry.span("key"), value))
        position = entry.end()
    return StringTree(text, name, root, _COMMENT, ("/* ", " */"))


def _string(written: str) -> str:
    return unescaped(written[1:-1].replace("\r\n", "\n")) if written[0] in "\"'" else written


def _written(lead: str, source: str, text: str) -> str:
    content = escaped(with_literal_percents(text, source), '"', marker="U")
    return f'{lead}"{content}"'


def _decoded(data: bytes, name: str) -> tuple[str, Callable[[str], bytes]]:
    if data.startswith(b"bplist"):
        raise LevtError(f"{name} has been compiled by Xcode. Name the file from the project's sources.")
    return decoded_unicode(data, name)


SYNTAX = StringSyntax(parse, _decoded)
read = SYNTAX.read
