"""A source and its translation in XLIFF or TMX, with the same short tag for the same inline element."""

import re
from xml.etree.ElementTree import Element

from levt_jax.documents.existing.entries import TagAlignment, TextPair
from levt_jax.documents.inline import InlineText
from levt_jax.documents.xml_source import XmlSource, tag_name

_IDENTIFIER = re.compile(r"""<[^<>]*?\s(?:id|x)\s*=\s*["']([^"']*)""")
"""XLIFF pairs the elements of two sides by `id`, and TMX by `x`."""

_TAG = re.compile(r"<[^<>]*>")


class InlinePair:
    """The contents of two elements.

    Attributes:
        texts: Both, with short tags.
        written: The translation with its own inline elements.
    """

    def __init__(self, xml: XmlSource, source: Element, target: Element, *, preserve_space: bool) -> None:
        ours = InlineText(xml, source, preserve_space=preserve_space)
        self._target = InlineText(xml, target, preserve_space=preserve_space)
        self._tags = TagAlignment(ours.text, self._target.text, _identities(ours), _identities(self._target))
        self.texts = TextPair(ours.text, self._tags.translation)
        self.written = xml.text[slice(*xml.content_span(target))] if len(target) else self._target.text

    def content(self, revised: str, newline: str) -> str:
        """A changed translation as the target's content, with the target's own inline elements."""
        return self._target.restore(self._tags.restored(revised), newline)


def _identities(inline: InlineText) -> dict[str, tuple[str, str]]:
    """An element's name, with its identifier or else the native code that it holds."""
    identities = {}
    for tag, markup in inline.markup.items():
        identifier = _IDENTIFIER.match(markup)
        if not tag.startswith("</"):
            identities[tag] = tag_name(markup), identifier[1] if identifier else _TAG.sub("", markup)
    return identities
