"""Reading XML from strangers: nothing is fetched, no entity is expanded, and memory is bounded."""

import re
from collections.abc import Container, Iterator
from xml.etree import ElementTree
from xml.parsers import expat

from levt_jax.errors import LevtError
from levt_jax.text.encoding import decode

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

MAX_DEPTH = 100
MAX_NODES = 500_000
"""Elements and attributes in memory at one time."""
MAX_NAMESPACE_LENGTH = 500
MAX_TAG_LENGTH = 1 << 20
"""A tag or comment of this many characters is always read, and one of twice as many never."""

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)["']""")


class Element(ElementTree.Element):
    """An element that knows the line on which it starts."""

    __slots__ = ("line",)
    line: int


def local_name(tag: str) -> str:
    """A tag without its namespace."""
    return tag.rpartition("}")[2]


def decode_xml(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of an XML file, in the encoding given or else the one it declares."""
    declaration = _DECLARED_ENCODING.match(data[:1024])
    declared = declaration[1].decode() if declaration else None
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    if declared and declared.lower().startswith(("utf-16", "utf-32")):
        declared = None
    return decode(data, name, encoding or declared)


def parse(text: str, name: str) -> Element:
    """The root of the whole document."""
    (root,) = stream(text, name, ())
    return root


def stream(text: str, name: str, records: Container[str]) -> Iterator[Element]:
    """Each element whose local name is in `records`, once complete; last of all the root, without them."""
    reader = _Reader(name, records)
    # Editors leave blank lines above the declaration, where XML allows none.
    body = text.lstrip()
    reader.lines_skipped = text.count("\n", 0, len(text) - len(body))
    for start in range(0, len(body), MAX_TAG_LENGTH):
        yield from reader.feed(body[start : start + MAX_TAG_LENGTH])
    yield from reader.feed("")


class _Reader:
    """Builds elements from the parser's events, and counts what it holds."""

    def __init__(self, name: str, records: Container[str]) -> None:
        from defusedxml.ElementTree import DefusedXMLParser  # Here, so that other formats do without it.

        self.lines_skipped = 0
        self._name = name
        self._records = records
        self._builder = ElementTree.TreeBuilder(element_factory=Element)
        self.data = self._builder.data
        self._parser = DefusedXMLParser(target=self)
        self._expat = self._parser.parser
        self._expat.AttlistDeclHandler = self._declare_attribute
        self._nodes = 0
        self._open: list[tuple[Element, int]] = []
        self._complete: list[Element] = []

    def feed(self, chunk: str) -> list[Element]:
        """The records that this chunk completes. An empty chunk ends the document."""
        from defusedxml import DefusedXmlException

        position = max(self._expat.CurrentByteIndex, 0)
        try:
            if chunk:
                self._parser.feed(chunk)
            else:
                self._parser.close()
        except DefusedXmlException as error:
            raise self._refusal("entity declarations are not allowed. Write their text in place") from error
        except ElementTree.ParseError as error:
            cause = expat.ErrorString(error.code)
            raise self._refusal(f"not well-formed XML: {cause}. Repair it, or export it again") from error
        except UnicodeError as error:
            raise self._refusal("not valid Unicode. Save the file as UTF-8") from error
        if len(chunk) == MAX_TAG_LENGTH and self._expat.CurrentByteIndex <= position:
            raise self._refusal(f"a tag or comment is longer than {MAX_TAG_LENGTH:,} characters")
        complete, self._complete = self._complete, []
        return complete

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = self._builder.start(tag, attributes)
        assert isinstance(element, Element)
        element.line = self._line()
        self._open.append((element, self._nodes))
        self._nodes += 1 + len(attributes)
        if len(self._open) > MAX_DEPTH:
            raise self._refusal(f"elements are nested more than {MAX_DEPTH} deep")
        if self._nodes > MAX_NODES:
            raise self._refusal(f"more than {MAX_NODES:,} elements and attributes. Split the file")

    def end(self, tag: str) -> None:
        self._builder.end(tag)
        element, nodes_before = self._open.pop()
        if not self._open:
            self._complete.append(element)
        elif local_name(tag) in self._records:
            parent, _ = self._open[-1]
            del parent[-1]
            self._nodes = nodes_before
            self._complete.append(element)

    # Like entities, namespaces and default values are written once and copied into every element.
    def start_ns(self, prefix: str, uri: str) -> None:
        if len(uri) > MAX_NAMESPACE_LENGTH:
            raise self._refusal(f"a namespace is longer than {MAX_NAMESPACE_LENGTH} characters")

    def _declare_attribute(self, element: str, name: str, kind: str, default: str | None, fixed: int) -> None:
        if default is not None:
            raise self._refusal("default values for attributes are not allowed. Remove the DOCTYPE")

    def _line(self) -> int:
        return self._expat.CurrentLineNumber + self.lines_skipped

    def _refusal(self, cause: str) -> LevtError:
        return LevtError(f"{self._name}, line {self._line()}: {cause}.")
