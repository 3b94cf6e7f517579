"""XLIFF 1.2 and 2.0: which segments to fill, and how each version marks one as needing review."""

from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.inline import InlineText
from levt_jax.documents.plural_bars import barred_forms, with_barred_forms
from levt_jax.documents.units import Document, Edit, Unit, edited
from levt_jax.documents.xliff_file import (
    NEEDS_REVIEW_1,
    NEEDS_REVIEW_2,
    SETTLED_STATES,
    XliffFile,
    XliffScope,
    context_of,
    is_untranslated,
    line_of,
    locked_parts,
    marked_segments,
    target_language,
    text_in,
    words_in,
)
from levt_jax.documents.xliff_merging import merged
from levt_jax.documents.xml_source import (
    XmlSource,
    encoder,
    tag_name,
    with_attributes,
    written_attributes,
)
from levt_jax.errors import LineError
from levt_jax.text import safe_xml
from levt_jax.text.safe_xml import local_name
from levt_jax.text.spans import shifted

__all__ = ["declared_locale", "merged", "read"]


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The segments that have no translation."""
    text = safe_xml.decode_xml(data, name)
    xml = XmlSource(text, name)
    xliff = XliffFile(xml, name, source, target)
    unlocked = ((segment, scope) for segment, scope in xliff.segments() if not scope.is_locked)
    units = [unit for segment, scope in unlocked if (unit := _unit(xliff, segment, scope))]
    segments = (one for one in xml.root.iter() if local_name(one.tag) in ("trans-unit", "segment"))
    return Document(
        text,
        units,
        encoder(data, text, name),
        pairs=[(text_in(one.find("{*}source")), text_in(one.find("{*}target"))) for one in segments],
        declares_target=bool(target_language(xml.root)),
    )


def declared_locale(data: bytes, name: str) -> str | None:
    """The first target language that the document names."""
    return target_language(safe_xml.parse(safe_xml.decode_xml(data, name), name))


def _unit(xliff: XliffFile, segment: Element, scope: XliffScope) -> Unit | None:
    source, target, state = xliff.sides(segment)
    if state in SETTLED_STATES or segment.get("approved") == "yes":
        return None
    scope = xliff.enter(source, scope)
    inlines = {
        part: inline
        for part in _open_parts(segment, source, target, state)
        if (inline := InlineText(xliff.xml, part, preserve_space=scope.preserve_space)).text.strip()
    }

    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        if scope.has_frozen_range:
            raise LineError('<sm translate="no"/> is not supported; use <mrk translate="no">')
        remaining = iter(translations)
        contents = {
            part: inline.restore(with_barred_forms(inline.text, remaining), xliff.newline)
            for part, inline in inlines.items()
        }
        content = contents[source] if source in contents else _segmented(xliff.xml, source, target, contents)
        written = _write_target(xliff, source, target, content)
        state = [] if xliff.is_version_1 else [xliff.setting(segment, NEEDS_REVIEW_2)]
        notes = xliff.note(scope.unit, source, written.span[1], remark) if remark else []
        return [*scope.language_edits, *state, written, *notes]

    texts = [form for inline in inlines.values() for form in barred_forms(inline.text)]
    return Unit(line_of(source), texts, fill, context=context_of(segment, scope)) if texts else None


def _segmented(
    xml: XmlSource, source: Element, target: Element | None, contents: Mapping[Element, str]
) -> str:
    """A target's content, given that of some of the source's segments. Its other segments are kept."""
    own, wanted = marked_segments(target), marked_segments(source)
    frame = target if target is not None and own.keys() >= wanted.keys() else source
    edits = []
    for mid, place in marked_segments(frame).items():
        if wanted.get(mid) in contents or mid not in own:
            start_tag = _opened(xml.start_tag(own.get(mid, place)))
            markup = f"{start_tag}{contents.get(wanted[mid], '')}</{tag_name(start_tag)}>"
        else:
            markup = xml.markup(own[mid])
        edits.append(Edit(shifted(xml.places[place].span, xml.content_span(frame)), markup))
    return edited(xml.text[slice(*xml.content_span(frame))], edits)


def _write_target(xliff: XliffFile, source: Element, target: Element | None, content: str) -> Edit:
    xml = xliff.xml
    if target is None:
        source_tag = xml.start_tag(source)
        prefix, colon, _ = tag_name(source_tag).rpartition(":")
        attributes = written_attributes(source_tag).items()
        inherited = "".join(text for key, text in attributes if key.startswith(("xmlns", "xml:space")))
        start_tag, space = f"<{prefix}{colon}target{inherited}>", xml.space_before(source)
        span = (xml.places[source].span[1],) * 2
    else:
        start_tag, space = _opened(xml.start_tag(target)), ""
        span = xml.places[target].span
    if xliff.is_version_1:
        start_tag = with_attributes(start_tag, NEEDS_REVIEW_1)
    return Edit(span, f"{space}{start_tag}{content}</{tag_name(start_tag)}>")


def _open_parts(
    segment: Element, source: Element, target: Element | None, state: str | None
) -> list[Element]:
    """What has no translation and may get one: the whole source, or some of its `<mrk mtype="seg">`."""
    wanted, own = marked_segments(source), marked_segments(target)
    locked = locked_parts(segment)
    if not locked <= wanted.keys():
        return []
    if not own and not is_untranslated(source, target, state):
        return []
    if not wanted:
        return [source] if is_untranslated(source, target, state) else []
    if not own.keys() >= wanted.keys() and own and _has_other_text(target, wanted.keys() & own.keys()):
        return []  # The target is segmented in its own way, so a missing segment may be in another.
    return [
        part
        for mid, part in wanted.items()
        if mid not in locked and is_untranslated(part, own.get(mid), state)
    ]


def _has_other_text(target: Element | None, mids: Iterable[str]) -> bool:
    """Whether a target has text outside those segments."""
    own = marked_segments(target)
    return len("".join(words_in(target))) > sum(len("".join(words_in(own[mid]))) for mid in mids)


def _opened(start_tag: str) -> str:
    """The start tag of an element that is to have content: `<a>` for `<a/>`."""
    return start_tag.removesuffix(">").removesuffix("/") + ">"
