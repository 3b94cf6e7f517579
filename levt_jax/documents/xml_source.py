"""An XML tree beside its source text, so that one element can be rewritten and the rest left as it is."""

import contextlib
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from levt_jax.documents.units import encoded
from levt_jax.errors import LevtError, LineError
from levt_jax.text import safe_xml
from levt_jax.text.encoding import evident_encoding
from levt_jax.text.spans import Span

# Enough for text that the parser has already accepted. A DOCTYPE's `[` ends a token, so that the declarations
# and comments inside it are tokens too.
_MARKUP = re.compile(
    r"""<!--.*?--> | <!\[CDATA\[.*?]]> | <\?.*?\?> | <(?:[^>\["']++|"[^"]*+"|'[^']*+')*+[>\[]""",
    re.VERBOSE | re.DOTALL,
)
XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TAG_NAME = re.compile(r"<([^\s/>]+)")
_ATTRIBUTE = re.compile(r"""\s++([^\s=]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


class Place(NamedTuple):
    """Where an element's tags stand. The end tag of `<a/>` is the empty span after it."""

    start_tag: Span
    end_tag: Span

    @property
    def span(self) -> Span:
        return self.start_tag[0], self.end_tag[1]


class XmlSource:
    """A well-formed document, and the place of each of its elements."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.root = safe_xml.parse(text, name)
        self.places: dict[Element, Place] = {}
        elements = self.root.iter()
        opened: list[tuple[Element, Span]] = []
        for token in _MARKUP.finditer(text):
            if token[0].startswith("</"):
                element, start_tag = opened.pop()
                self.places[element] = Place(start_tag, token.span())
            elif token[0].startswith(("<!", "<?")):
                continue
            elif token[0].endswith("/>"):
                self.places[next(elements)] = Place(token.span(), (token.end(), token.end()))
            else:
                opened.append((next(elements), token.span()))

    def start_tag(self, element: Element) -> str:
        return self.text[slice(*self.places[element].start_tag)]

    def end_tag(self, element: Element) -> str:
        return self.text[slice(*self.places[element].end_tag)]

    def markup(self, element: Element) -> str:
        return self.text[slice(*self.places[element].span)]

    def content_span(self, element: Element) -> Span:
        """What lies between its tags."""
        return self.places[element].start_tag[1], self.places[element].end_tag[0]

    def space_before(self, element: Element) -> str:
        """The line end and indentation before an element, or nothing if it does not start its line."""
        start = self.places[element].start_tag[0]
        indentation = re.search(r"(?:\r\n?|\n)[ \t]*+\Z", self.text[max(0, start - 500) : start])
        return indentation[0] if indentation else ""


def encoder(data: bytes, text: str, name: str) -> Callable[[str], bytes]:
    """What writes text in the encoding, and with the byte-order mark, that give back the file's own bytes."""
    declaration = _DECLARED_ENCODING.match(text)
    for encoding in filter(None, (evident_encoding(data), declaration and declaration[1], "UTF-8")):
        with contextlib.suppress(LookupError, UnicodeError):
            if encoded(text, encoding, data) == data:
                break
    else:
        raise LevtError(f"{name} cannot be written back unchanged in its encoding. Save it as UTF-8.")
    return lambda edited: encoded(edited, encoding, data)


def tag_name(start_tag: str) -> str:
    """An element's name as written, with its prefix."""
    return _TAG_NAME.findall(start_tag)[0]


def written_attributes(start_tag: str) -> dict[str, str]:
    """Each attribute as written, with the white space before it, by name."""
    return {match[1]: match[0] for match in _ATTRIBUTE.finditer(start_tag)}


def with_attributes(start_tag: str, values: Mapping[str, str]) -> str:
    """The tag with these attributes set, and the others untouched. The values need no escaping."""
    name, attributes = tag_name(start_tag), written_attributes(start_tag)
    rest = start_tag[1 + len(name) + sum(map(len, attributes.values())) :]
    attributes |= {key: f' {key}="{value}"' for key, value in values.items()}
    return f"<{name}{''.join(attributes.values())}{rest}"


def escape(text: str, newline: str) -> str:
    """Text as an element's content."""
    if forbidden := _FORBIDDEN.search(text):
        raise LineError(f"the translation holds U+{ord(forbidden[0]):04X}, which XML does not allow")
    return text.translate(_ESCAPES).replace("\n", newline)
