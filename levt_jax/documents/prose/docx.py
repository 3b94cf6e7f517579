"""Word documents. Paragraphs are rewritten in the XML itself, so whatever else a file holds stays as it is.

The document's text is the XML of its parts, one after another. A unit's line is its paragraph's number.
"""

import bisect
import functools
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.prose.docx_package import WordPackage
from levt_jax.documents.prose.docx_runs import WordPart
from levt_jax.documents.prose.figures import PageOutline
from levt_jax.documents.prose.rewrites import Copier, SpanRewrite, plain_rewrite, units_of
from levt_jax.documents.prose.stretches import spliced, stretches
from levt_jax.documents.target_language import with_region
from levt_jax.documents.units import Document
from levt_jax.documents.xml_source import XmlSource, encoder, escape, with_attributes
from levt_jax.text.safe_xml import decode_xml, local_name

_BETWEEN_PARTS = "\0"


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """A unit for each paragraph of the body, headers, footers, notes and comments."""
    package = WordPackage(data, name)
    texts, encoders = {}, {}
    rewrites: list[SpanRewrite] = []
    paragraph_starts = []
    outline = PageOutline()
    offset = 0
    for member, content in package.parts.items():
        where = f"{name}: {member}"
        texts[member] = decode_xml(content, where)
        encoders[member] = encoder(content, texts[member], where)
        xml = XmlSource(texts[member], where)
        part = WordPart(xml, where, offset, with_region(target))
        for paragraph in part.paragraphs():
            paragraph_starts.append(part.span(paragraph)[0])
            rewrites += _paragraph(part, paragraph)
        rewrites += _descriptions(xml, offset)
        outline += part.outline()
        offset += len(texts[member]) + len(_BETWEEN_PARTS)
    text = _BETWEEN_PARTS.join(texts.values())

    def encode(translated: str) -> bytes:
        parts = zip(texts, translated.split(_BETWEEN_PARTS), strict=True)
        changed = {member: encoders[member](xml) for member, xml in parts if xml != texts[member]}
        return package.packed(changed) if changed else data

    units = units_of(text, rewrites, functools.partial(bisect.bisect, paragraph_starts), outline)
    return Document(text, units, encode, messages=False)


def _paragraph(part: WordPart, paragraph: Element) -> Iterator[SpanRewrite]:
    tokens = part.tokens(paragraph)
    if not (own := stretches(tokens, figures=True)):
        return

    def write(translations: Sequence[str], copy: Copier) -> str:
        return part.written(spliced(tokens, own, translations), copy)

    first = next(child for child in paragraph if local_name(child.tag) != "pPr")
    yield SpanRewrite(
        (part.span(first)[0], part.span(paragraph[-1])[1]), [stretch.text for stretch in own], write
    )


def _descriptions(xml: XmlSource, offset: int) -> Iterator[SpanRewrite]:
    """The alternative text of pictures and shapes."""
    for element in xml.root.iterfind(".//{*}docPr[@descr]"):
        start, end = xml.places[element].start_tag
        write = functools.partial(_with_description, xml.start_tag(element))
        yield plain_rewrite((start + offset, end + offset), element.attrib["descr"], write)


def _with_description(start_tag: str, description: str) -> str:
    return with_attributes(start_tag, {"descr": escape(description, " ").replace('"', "&quot;")})
