"""DeepL's `tag_handling=xml`: any XML, or a fragment of it, as a document.

    <doc><title>Dogs</title><p>Feed <x id="5"></x> <b>now</b>.</p></doc>

has the units `Dogs` and `Feed <x1/> <g2>now</g2>.` Elements that stand among text are part of its sentence.
"""

import html
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from levt_jax.documents.short_tags import ShortTags
from levt_jax.documents.units import Document, Edit, Unit, edited
from levt_jax.documents.xml_source import XmlSource, escape, tag_name
from levt_jax.server.segments import LineBreaks, segments
from levt_jax.text.spans import Span

_PROLOGUE = re.compile(r"\ufeff?\s*<(?:\?xml\s|!DOCTYPE)")
_PREFIX = re.compile(r"[<\s]([A-Za-z_][A-Za-z0-9_.-]*+):[A-Za-z_]")
_NOT_TEXT = re.compile(r"(<!--.*?-->|<\?.*?\?>)|<!\[CDATA\[(.*?)]]>", re.DOTALL)

_Node = Element | Span
"""A child element, or the place of what stands between two."""


@dataclass(frozen=True)
class XmlRules:
    """DeepL's parameters.

    Attributes:
        ignored: The names of elements that are copied with all that they hold.
        splitting, non_splitting: The names of elements that always, and never, end a sentence.
        outline_detection: Whether elements with no text or space between them are texts of their own.
    """

    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    outline_detection: bool = True
    breaks: LineBreaks = LineBreaks.REWRAP


def xml_document(text: str, name: str, rules: XmlRules) -> Document:
    """Raises `LevtError` unless the text is well-formed."""
    return Document(text, list(_FragmentReader(text, name, rules).units()), str.encode, messages=False)


class _FragmentReader:
    def __init__(self, text: str, name: str, rules: XmlRules) -> None:
        self._rules = rules
        start, end = ("", "") if _PROLOGUE.match(text) else (_root_tag(text), "</fragment>")
        self._xml, self._offset = XmlSource(start + text + end, name), len(start)

    def units(self) -> Iterator[Unit]:
        root = self._xml.root
        return self._units_in(root) if self._offset or not self._is_copied(root) else iter(())

    def _units_in(self, parent: Element) -> Iterator[Unit]:
        nodes = self._nodes(parent)
        is_outline = self._rules.outline_detection and all(map(self._is_layout, nodes[::2]))
        for is_block, run in itertools.groupby(nodes, lambda node: self._is_block(node, is_outline)):
            if not is_block:
                yield from self._unit(list(run), getattr(parent, "line", 1))
                continue
            for block in run:
                if isinstance(block, Element) and not self._is_copied(block):
                    yield from self._units_in(block)

    def _unit(self, run: list[_Node], line: int) -> Iterator[Unit]:
        """The unit of some text with its inline elements, unless there is nothing to translate."""
        start, end = self._span(run[0])[0], self._span(run[-1])[1]
        tags = ShortTags(html.unescape(self._xml.text[start:end]))
        text = "".join(self._tagged(node, tags) for node in run)
        if not "".join(tags.pieces(text)[::2]).strip():
            return
        spans, texts = zip(*segments(text, self._rules.breaks), strict=True)

        def fill(translations: Sequence[str], remark: str) -> list[Edit]:
            if tuple(translations) == texts:
                return []
            markup = tags.restore(edited(text, map(Edit, spans, translations)), _escaped)
            return [Edit((start - self._offset, end - self._offset), markup)]

        yield Unit(line, texts, fill)

    def _tagged(self, node: _Node, tags: ShortTags) -> str:
        if isinstance(node, Element):
            if self._is_copied(node):
                return tags.single(self._xml.markup(node))
            opening, closing = tags.pair(self._xml.start_tag(node), self._xml.end_tag(node))
            return opening + "".join(self._tagged(child, tags) for child in self._nodes(node)) + closing
        parts = _NOT_TEXT.split(self._xml.text[slice(*node)])
        return "".join(
            html.unescape(text) + (tags.single(markup) if markup else character_data or "")
            for text, markup, character_data in itertools.zip_longest(parts[::3], parts[1::3], parts[2::3])
        )

    def _nodes(self, parent: Element) -> list[_Node]:
        """Text and elements in turn, beginning and ending with text, which may be empty."""
        start, end = self._xml.content_span(parent)
        nodes: list[_Node] = []
        for child in parent:
            before, after = self._span(child)
            nodes += [(start, before), child]
            start = after
        return [*nodes, (start, end)]

    def _span(self, node: _Node) -> Span:
        return self._xml.places[node].span if isinstance(node, Element) else node

    def _name(self, element: Element) -> str:
        return tag_name(self._xml.start_tag(element))

    def _is_copied(self, element: Element) -> bool:
        return self._name(element) in self._rules.ignored or not any(map(str.strip, element.itertext()))

    def _is_layout(self, node: _Node) -> bool:
        """Whether what stands between two elements is nothing or a line break, and so parts no words."""
        text = _NOT_TEXT.sub(r"\2", self._xml.text[slice(*self._span(node))])
        return not text or (text.isspace() and "\n" in text)

    def _is_block(self, node: _Node, in_outline: bool) -> bool:
        if not isinstance(node, Element) or self._name(node) in self._rules.non_splitting:
            return False
        if any(self._name(inner) in self._rules.splitting for inner in node.iter()):
            return True
        return in_outline and not self._is_copied(node)


def _root_tag(fragment: str) -> str:
    """A fragment's prefixes were declared in the document that it was taken from."""
    prefixes = sorted(set(_PREFIX.findall(fragment)) - {"xml", "xmlns"})
    declarations = "".join(f' xmlns:{prefix}="urn:{number}"' for number, prefix in enumerate(prefixes))
    return f"<fragment{declarations}>"


def _escaped(text: str) -> str:
    return "\r\n".join(escape(part, "\n") for part in text.split("\r\n"))
