r"""Android's string resources: `<string>`, `<string-array>` and `<plurals>`.

A text is escaped twice, for XML and for `aapt`. The latter joins runs of white space except between double
quotes, drops those quotes, and needs `\'` for an apostrophe.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from levt_jax.documents.short_tags import ShortTags
from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue
from levt_jax.documents.strings.escapes import escaped, numbered, unescaped, with_literal_percents
from levt_jax.documents.strings.layout import EntryLayout
from levt_jax.documents.strings.syntax import StringSyntax
from levt_jax.documents.units import Edit, edited
from levt_jax.documents.xml_source import (
    XML_COMMENT,
    XmlSource,
    encoder,
    escape,
    with_attributes,
    written_attributes,
)
from levt_jax.errors import LevtError
from levt_jax.text.safe_xml import decode_xml, local_name

_REFERENCE = re.compile(r"\s*+(?:@(?:null|empty|[*+]?[\w.:]++/[\w.]++)|\?[\w.:/]++)\s*+")
_TOKEN = re.compile(r'(?:\\.|[^"\\ \t\r\n]++)++|"|[ \t\r\n]++', re.DOTALL)
# The spaces that `aapt` would join or drop.
_FRAGILE_SPACE = re.compile(r"(?<= ) ")
_LEGACY_ENCODING = re.compile(r"""\s{0,99}<\?xml[^>]{0,99}encoding\s*=\s*["'](?!utf)""", re.IGNORECASE)
_NAME_OF_VALUES = re.compile(r"(?:(?i:values|_value|_keys|\Akeys)|Keys)\Z")
# One word, but not one like `Light`, which has a capital because people read it.
_STORED_VALUE = re.compile(r"(?![A-Z][a-z]++\Z)[!-~]*+")
_CDATA_START = re.compile(r'\s*+"?<!\[CDATA\[')


def parse(text: str, name: str, expected: Sequence[str] = ()) -> StringTree:
    xml = XmlSource(text, name)
    if xml.root.tag != "resources":
        raise LevtError(
            f"{name} holds no Android resources: its root element is <{local_name(xml.root.tag)}>."
        )
    root = KeyedEntry("", xml.places[xml.root].span, xml.places[xml.root].start_tag)
    is_frozen = xml.root.get("translatable") == "false"
    root.children = [_resource(xml, element, is_frozen) for element in xml.root]
    return StringTree(text, name, root, XML_COMMENT, ("<!-- ", " -->"))


def _resource(xml: XmlSource, element: Element, is_frozen: bool) -> KeyedEntry:
    """A key is the resource's name. Other kinds than strings have their own names, so theirs has its kind."""
    kind = element.get("type", "") if element.tag == "item" else element.tag
    kind = "array" if kind == "string-array" else kind
    key = ("" if kind == "string" else f"{kind}/") + element.get("name", "")
    if product := element.get("product"):
        key += f" ({product})"
    place = xml.places[element]
    entry = KeyedEntry(key, place.span, place.start_tag, is_list=kind == "array", is_plural=kind == "plurals")
    if is_frozen or element.get("translatable") == "false" or _holds_stored_values(element):
        return entry
    if kind == "string":
        entry.value = _value(xml, element)
    elif element.tag in ("string-array", "plurals"):
        for index, item in enumerate(element.iterfind("item")):
            place = xml.places[item]
            child = KeyedEntry(
                item.get("quantity", str(index)), place.span, place.start_tag, _value(xml, item)
            )
            entry.children.append(child)
        entry.is_empty = not entry.children
    return entry


def _holds_stored_values(array: Element) -> bool:
    """As the `entryValues` of a `ListPreference` do, which the program compares and nobody reads."""
    items = ("".join(item.itertext()).strip().strip('"') for item in array.iterfind("item"))
    is_named_so = array.tag == "string-array" and _NAME_OF_VALUES.search(array.get("name", ""))
    return bool(is_named_so and len(array)) and all(map(_STORED_VALUE.fullmatch, items))


def _value(xml: XmlSource, element: Element) -> StringValue | None:
    if element.get("translatable") == "false" or (
        not len(element) and _REFERENCE.fullmatch(element.text or "")
    ):
        return None
    string = _AndroidString(xml, element)
    return StringValue(xml.places[element].span, string.text, string.written)


class _AndroidString:
    """The content of one `<string>` or `<item>`."""

    def __init__(self, xml: XmlSource, element: Element) -> None:
        self._start_tag, self._end_tag = xml.start_tag(element), xml.end_tag(element)
        self._may_format = element.get("formatted") != "false"
        self._is_item = element.get("name") is None
        # A CDATA section can hold no markup, nor a reference to a character that the encoding lacks.
        may_be_cdata = not len(element) and not _LEGACY_ENCODING.match(xml.text)
        self._is_cdata = may_be_cdata and bool(_CDATA_START.match(xml.text, *xml.content_span(element)))
        self._plain = "".join(element.itertext())
        self._tags = ShortTags(self._plain)
        self._is_quoted = False
        tokens = self._tokens(xml, element)
        # None is white space that is not quoted. It counts only between other things.
        while tokens and tokens[-1] is None:
            tokens.pop()
        self.text = "".join(" " if token is None else token for token in tokens[tokens[:1] == [None] :])

    def written(self, text: str) -> str:
        """The whole element, with this text."""
        start_tag = self._start_tag
        if self._may_format:
            text = with_literal_percents(text, self._plain)
            if not self._is_item and text.replace("%%", "").count("%") > 1 and self._plain.count("%") < 2:
                # `aapt` refuses what looks like several placeholders without numbers.
                start_tag = with_attributes(start_tag, {"formatted": "false"})
        content = self._tags.restore(text, self._escaped)
        content = re.sub(r"\A[@?]", r"\\\g<0>", re.sub(r"\A | \Z", lambda space: numbered(" "), content))
        if self._is_cdata:
            content = "<![CDATA[" + content.replace("]]>", "]]]]><![CDATA[>") + "]]>"
        return start_tag + content + self._end_tag

    def _escaped(self, text: str) -> str:
        content = _FRAGILE_SPACE.sub(lambda space: numbered(" "), escaped(text, "'\""))
        return content if self._is_cdata else escape(content, "\n")

    def _tokens(self, xml: XmlSource, element: Element) -> list[str | None]:
        tokens = self._words(element.text)
        for child in element:
            # <xliff:g> marks what must not be translated.
            if local_name(child.tag) == "g" or not xml.end_tag(child):
                tokens.append(self._tags.single(xml.markup(child)))
            else:
                opening, closing = self._tags.pair(xml.start_tag(child), xml.end_tag(child))
                tokens += [opening, *self._tokens(xml, child), closing]
            tokens += self._words(child.tail)
        return tokens

    def _words(self, text: str | None) -> list[str | None]:
        words: list[str | None] = []
        for token in _TOKEN.findall(text or ""):
            if token == '"':
                self._is_quoted = not self._is_quoted
            elif token[0] in " \t\r\n" and not self._is_quoted:
                words.append(None)
            else:
                words.append(unescaped(token))
        return words


def _decoded(data: bytes, name: str) -> tuple[str, Callable[[str], bytes]]:
    text = decode_xml(data, name)
    return text, encoder(data, text, name)


def _with_namespaces(kept: StringTree, source: StringTree) -> str:
    """A string that is copied may use `xliff:` or `tools:`, which the root declares."""
    own, needed = (written_attributes(tree.text[slice(*tree.root.key_span)]) for tree in (kept, source))
    missing = [text for name, text in needed.items() if name.startswith("xmlns:") and name not in own]
    offset = kept.root.span[0] + len("<resources")
    return edited(kept.text, [Edit((offset, offset), "".join(missing))])


def _overlay(source: StringTree, output: Path) -> str:
    """Android takes from `values` whatever `values-de` lacks. A copy there would hide later changes."""
    folder = output.absolute().parent
    if not folder.name.startswith("values-") or folder == Path(source.name).absolute().parent:
        return source.text
    layout, edits, floor = EntryLayout(source), [], source.root.key_span[1]
    for index, entry in enumerate(source.root.children):
        start, end = layout.extent(source.root, index)
        if not entry.value and not any(entry.strings()):
            edits.append(Edit((floor + len(source.text[floor:start].rstrip()), end), ""))
        floor = end
    return edited(source.text, edits)


SYNTAX = StringSyntax(parse, _decoded, _with_namespaces, _overlay)
read = SYNTAX.read
