"""XLIFF's inline elements as short tags, which the translator protects like any others.

    <source>Save <ph id="a">%s</ph> <pc id="b">now</pc> &amp; quit</source>    Save <x1/> <g2>now</g2> & quit

Each short tag is unique and occurs nowhere in the text itself, so markup is never taken for text or text for
markup on the way back.
"""

import itertools
import re
from xml.etree.ElementTree import Element

from levt_jax.documents.xml_source import XmlSource, escape
from levt_jax.errors import LineError
from levt_jax.text.safe_xml import local_name

_SHORT_TAG = re.compile(r"(</?[gx]\d+/?>)")
_WRAPPING = re.compile(r"(?<![ \t\n])[ \t]*+\n[ \t\n]*[ \t]")

_CONTAINERS = {"g", "pc", "mrk"}
_OPENING = {"bx", "bpt", "sc", "sm"}
_CLOSING = {"ex", "ept", "ec", "em"}


class InlineText:
    """The content of a `<source>`, as one string to translate.

    Attributes:
        text: The content, with short tags for its elements.
        markup: The source text that each short tag stands for, in order.
    """

    def __init__(self, xml: XmlSource, element: Element, *, preserve_space: bool) -> None:
        self.markup: dict[str, str] = {}
        self._xml = xml
        self._preserve_space = preserve_space
        taken = {tag.strip("<>/gx") for tag in _SHORT_TAG.findall("".join(element.itertext()))}
        self._numbers = (number for number in map(str, itertools.count(1)) if number not in taken)
        self._unclosed: list[str] = []
        self.text = self._content(element)

    def restore(self, translation: str, newline: str) -> str:
        """A translation of `text` as an element's content."""
        pieces = _SHORT_TAG.split(translation)
        tags = [piece for piece in pieces if piece in self.markup]
        if sorted(tags) != sorted(self.markup) or _enclosing(tags) != _enclosing(list(self.markup)):
            raise LineError("the translation loses, repeats or crosses inline elements; translate it by hand")
        return "".join(self.markup.get(piece) or escape(piece, newline) for piece in pieces)

    def _content(self, element: Element) -> str:
        pieces = [self._unwrapped(element.text)]
        for child in element:
            pieces += [self._element(child), self._unwrapped(child.tail)]
        return "".join(pieces)

    def _unwrapped(self, text: str | None) -> str:
        """An indented line continues the one before it: the break is the file's layout, not the message's."""
        return (text or "") if self._preserve_space else _WRAPPING.sub(" ", text or "")

    def _element(self, element: Element) -> str:
        xml, name = self._xml, local_name(element.tag)
        is_frozen = element.get("translate") == "no" or element.get("mtype") == "protected"
        if name in _CONTAINERS and xml.end_tag(element) and not is_frozen:
            number = next(self._numbers)
            start = self._tag(f"<g{number}>", xml.start_tag(element))
            return start + self._content(element) + self._tag(f"</g{number}>", xml.end_tag(element))
        # Angular writes the tags of its templates as <x id="START_BOLD_TEXT"/> and <x id="CLOSE_BOLD_TEXT"/>.
        label = element.get("equiv") or element.get("id", "")
        if name in _OPENING or label.startswith("START_"):
            self._unclosed.append(next(self._numbers))
            return self._tag(f"<g{self._unclosed[-1]}>", xml.markup(element))
        if name in _CLOSING or label.startswith("CLOSE_"):
            number = self._unclosed.pop() if self._unclosed else next(self._numbers)
            return self._tag(f"</g{number}>", xml.markup(element))
        return self._tag(f"<x{next(self._numbers)}/>", xml.markup(element))

    def _tag(self, tag: str, markup: str) -> str:
        self.markup[tag] = markup
        return tag


def _enclosing(tags: list[str]) -> dict[str, str]:
    """For each opening or closing tag, the innermost one open there. Equal results mean the same nesting."""
    enclosing, opened = {}, [""]
    for tag in tags:
        if tag.endswith("/>"):
            continue
        enclosing[tag] = opened[-1]
        if not tag.startswith("</"):
            opened.append(tag)
        elif len(opened) > 1:
            opened.pop()
    return enclosing
