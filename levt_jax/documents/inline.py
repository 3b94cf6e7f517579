"""XLIFF's inline elements as short tags.

<source>Save <ph id="a">%s</ph> <pc id="b">now</pc> &amp; quit</source>    Save <x1/> <g2>now</g2> & quit
"""

import re
from xml.etree.ElementTree import Element

from levt_jax.documents.short_tags import ShortTags
from levt_jax.documents.xml_source import XmlSource, escape
from levt_jax.text.safe_xml import local_name

_WRAPPING = re.compile(r"(?<![ \t\n])[ \t]*+\n[ \t\n]*[ \t]")

_CONTAINERS = {"g", "pc", "mrk"}
_OPENING = {"bx", "bpt", "sc", "sm"}
_CLOSING = {"ex", "ept", "ec", "em"}


class InlineText:
    """The content of a `<source>`, as one string to translate.

    Attributes:
        text: The content, with short tags for its elements.
        markup: The source text that each short tag stands for.
    """

    def __init__(self, xml: XmlSource, element: Element, *, preserve_space: bool) -> None:
        self._xml = xml
        self._preserve_space = preserve_space
        self._tags = ShortTags("".join(element.itertext()))
        self.text = self._content(element)
        self.markup = self._tags.markup

    def restore(self, translation: str, newline: str) -> str:
        """A translation of `text` as an element's content."""
        return self._tags.restore(translation, lambda text: escape(text, newline))

    def _content(self, element: Element) -> str:
        xml, partners = self._xml, _partners(element)
        closing: dict[Element, str] = {}
        pieces = [self._unwrapped(element.text)]
        for child in element:
            if child in partners:
                tag, closing[partners[child]] = self._tags.pair(
                    xml.markup(child), xml.markup(partners[child])
                )
            else:
                tag = closing.get(child) or self._element(child)
            pieces += [tag, self._unwrapped(child.tail)]
        return "".join(pieces)

    def _unwrapped(self, text: str | None) -> str:
        """An indented line continues the one before it: the break is the file's layout, not the message's."""
        return (text or "") if self._preserve_space else _WRAPPING.sub(" ", text or "")

    def _element(self, element: Element) -> str:
        xml = self._xml
        is_frozen = element.get("translate") == "no" or element.get("mtype") == "protected"
        if local_name(element.tag) in _CONTAINERS and xml.end_tag(element) and not is_frozen:
            opening, closing = self._tags.pair(xml.start_tag(element), xml.end_tag(element))
            return opening + self._content(element) + closing
        return self._tags.single(xml.markup(element))


def _partners(parent: Element) -> dict[Element, Element]:
    """For each child that opens a pair, such as `<bx/>`, the one that closes it."""
    partners, opened = {}, []
    for child in parent:
        # Angular writes the tags of its templates as <x id="START_BOLD_TEXT"/> and <x id="CLOSE_BOLD_TEXT"/>.
        name, label = local_name(child.tag), child.get("equiv") or child.get("id", "")
        if name in _OPENING or label.startswith("START_"):
            opened.append(child)
        elif opened and (name in _CLOSING or label.startswith("CLOSE_")):
            partners[opened.pop()] = child
    return partners
