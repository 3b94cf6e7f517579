"""XLIFF 1.2 and 2.0: which segments to fill, and how each version marks one as needing review."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from levt_jax.documents.inline import InlineText
from levt_jax.documents.units import Document, Edit, Unit, check_language, edited, newline_of
from levt_jax.documents.xliff_merging import merged
from levt_jax.documents.xml_source import (
    XmlSource,
    encoder,
    escape,
    tag_name,
    with_attributes,
    written_attributes,
)
from levt_jax.errors import LevtError, LineError
from levt_jax.text import safe_xml
from levt_jax.text.safe_xml import XML_LANG, local_name
from levt_jax.text.spans import shifted

__all__ = ["declared_locale", "merged", "read"]

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

_NEEDS_REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
# In version 2, `translated` is the state before `reviewed`.
_NEEDS_REVIEW_2 = {"state": "translated", "subState": "levt:needs-review"}
_UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
_SETTLED_STATES = {"reviewed", "signed-off", "final"}

# Symfony joins plural forms so: `One apple|{{ count }} apples`. A bar inside braces or a tag is not that.
_PLURAL_BAR = re.compile(r"(?<=[^\s|])\|(?=[^\s|])(?![^{}<>]{0,200}+[}>])")


@dataclass(frozen=True)
class _Scope:
    """What a segment inherits from the elements around it."""

    translate: bool = True
    preserve_space: bool = False
    is_locked: bool = False
    has_frozen_range: bool = False
    unit: Element | None = None
    language_edits: tuple[Edit, ...] = ()


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The segments that have no translation."""
    text = safe_xml.decode_xml(data, name)
    xml = XmlSource(text, name)
    if (root := local_name(xml.root.tag)) != "xliff":
        raise LevtError(f"{name} is not XLIFF: its root element is <{root}>. Export it as XLIFF 1.2 or 2.0.")
    version = xml.root.get("version", "")
    if not version.startswith(("1.", "2.")):
        raise LevtError(f"{name}: the XLIFF version is '{version}'. Export it as XLIFF 1.2 or 2.0.")
    reader = _Reader(xml, name, source, target, is_version_1=version.startswith("1."))
    units = list(reader.units(xml.root, _Scope()))
    segments = (one for one in xml.root.iter() if local_name(one.tag) in ("trans-unit", "segment"))
    return Document(
        text,
        units,
        encoder(data, text, name),
        pairs=[(_text(one.find("{*}source")), _text(one.find("{*}target"))) for one in segments],
        declares_target=bool(_target_language(xml.root)),
    )


def declared_locale(data: bytes, name: str) -> str | None:
    """The first target language that the document names."""
    return _target_language(safe_xml.parse(safe_xml.decode_xml(data, name), name))


def _target_language(root: Element) -> str | None:
    files = (file.get("target-language") for file in root.iterfind("{*}file"))
    targets = (target.get(XML_LANG) for target in root.iterfind(".//{*}trans-unit/{*}target"))
    return next(filter(None, [root.get("trgLang"), *files, *targets]), None)


class _Reader:
    """Walks one document. A segment is a `<trans-unit>` in version 1 and a `<segment>` in version 2."""

    def __init__(self, xml: XmlSource, name: str, source: str, target: str, *, is_version_1: bool) -> None:
        self._xml = xml
        self._name = name
        self._source = source
        self._target = target
        self._is_version_1 = is_version_1
        self._newline = newline_of(xml.text)

    def units(self, element: Element, scope: _Scope) -> Iterator[Unit]:
        name = local_name(element.tag)
        scope = self._enter(element, scope)
        if name in ("xliff", "file", "body", "group", "bin-unit", "unit"):
            for child in element:
                yield from self.units(child, scope)
        elif name in ("trans-unit", "segment"):
            if (name == "trans-unit") != self._is_version_1:
                raise LevtError(f"{self._where(element)}: <{name}> is of another XLIFF version. Correct it.")
            if scope.translate and not scope.is_locked and (unit := self._unit(element, scope)):
                yield unit

    def _enter(self, element: Element, scope: _Scope) -> _Scope:
        name = local_name(element.tag)
        if translate := element.get("translate"):
            scope = replace(scope, translate=translate != "no")
        if space := element.get(_XML_SPACE):
            scope = replace(scope, preserve_space=space == "preserve")
        if _is_locked(element):
            scope = replace(scope, is_locked=True)
        if name == "unit":
            markers = element.iterfind(".//{*}sm[@translate='no']")
            scope = replace(scope, unit=element, has_frozen_range=any(True for _ in markers))
        if name == ("file" if self._is_version_1 else "xliff"):
            scope = replace(scope, language_edits=self._declare_languages(element))
        return scope

    def _declare_languages(self, element: Element) -> tuple[Edit, ...]:
        """Checks the declared languages. A file that gains targets must name theirs."""
        source, target = (
            ("source-language", "target-language") if self._is_version_1 else ("srcLang", "trgLang")
        )
        check_language(
            self._where(element),
            "source",
            element.get(source),
            self._source,
            element.get(target) or self._target,
        )
        check_language(self._where(element), "target", element.get(target), self._target, self._source)
        return () if element.get(target) else (self._set(element, {target: self._target.replace("_", "-")}),)

    def _unit(self, segment: Element, scope: _Scope) -> Unit | None:
        # Where a version 1 file is segmented, the target must mirror the segments.
        sources = segment.findall("{*}seg-source") or segment.findall("{*}source")
        if not sources:
            raise LevtError(f"{self._where(segment)}: the unit has no <source>. Export the file again.")
        source, target = sources[0], segment.find("{*}target")
        if target is not None:
            check_language(self._where(target), "target", target.get(XML_LANG), self._target, self._source)
        holder = target if self._is_version_1 else segment
        state = None if holder is None else holder.get("state", None if self._is_version_1 else "initial")
        if state in _SETTLED_STATES or segment.get("approved") == "yes":
            return None
        scope = self._enter(source, scope)
        inlines = {
            part: inline
            for part in _open_parts(segment, source, target, state)
            if (inline := InlineText(self._xml, part, preserve_space=scope.preserve_space)).text.strip()
        }
        forms = [[one.text] if one.markup else _PLURAL_BAR.split(one.text) for one in inlines.values()]

        def fill(translations: Sequence[str], remark: str) -> list[Edit]:
            if scope.has_frozen_range:
                raise LineError('<sm translate="no"/> is not supported; use <mrk translate="no">')
            remaining = iter(translations)
            contents = {
                part: inline.restore("|".join(next(remaining) for _ in texts), self._newline)
                for (part, inline), texts in zip(inlines.items(), forms, strict=True)
            }
            content = contents[source] if source in contents else self._segmented(source, target, contents)
            written = self._write_target(source, target, content)
            state = [] if self._is_version_1 else [self._set(segment, _NEEDS_REVIEW_2)]
            notes = self._note(scope.unit, source, written.span[1], remark) if remark else []
            return [*scope.language_edits, *state, written, *notes]

        return Unit(_line(source), [text for texts in forms for text in texts], fill) if forms else None

    def _segmented(self, source: Element, target: Element | None, contents: Mapping[Element, str]) -> str:
        """A target's content, given that of some of the source's segments. Its other segments are kept."""
        xml, own, wanted = self._xml, _marked_segments(target), _marked_segments(source)
        frame = target if target is not None and own.keys() >= wanted.keys() else source
        edits = []
        for mid, place in _marked_segments(frame).items():
            if wanted.get(mid) in contents or mid not in own:
                start_tag = _opened(xml.start_tag(own.get(mid, place)))
                markup = f"{start_tag}{contents.get(wanted[mid], '')}</{tag_name(start_tag)}>"
            else:
                markup = xml.markup(own[mid])
            edits.append(Edit(shifted(xml.places[place].span, xml.content_span(frame)), markup))
        return edited(xml.text[slice(*xml.content_span(frame))], edits)

    def _note(self, unit: Element | None, source: Element, target_end: int, remark: str) -> list[Edit]:
        """A note follows the target in version 1. In version 2 a unit's notes come before its segments."""
        xml, text = self._xml, escape(remark, self._newline)
        prefix = tag_name(xml.start_tag(source if unit is None else unit)).rpartition(":")[0]
        note, notes = (f"{prefix}:{name}".lstrip(":") for name in ("note", "notes"))
        if self._is_version_1 or unit is None:
            return [Edit((target_end,) * 2, f'{xml.space_before(source)}<{note} from="levt">{text}</{note}>')]
        markup = f'<{note} category="levt">{text}</{note}>'
        if (first := unit.find("{*}notes/{*}note")) is not None:
            return [Edit((xml.places[first].span[0],) * 2, markup + xml.space_before(first))]
        first = next(one for one in unit if local_name(one.tag) in ("originalData", "segment", "ignorable"))
        span = (xml.places[first].span[0],) * 2
        closing = f"</{notes}>{xml.space_before(first)}"
        return [Edit(span, f"<{notes}>"), Edit(span, markup), Edit(span, closing, closes=True)]

    def _write_target(self, source: Element, target: Element | None, content: str) -> Edit:
        xml = self._xml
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
        if self._is_version_1:
            start_tag = with_attributes(start_tag, _NEEDS_REVIEW_1)
        return Edit(span, f"{space}{start_tag}{content}</{tag_name(start_tag)}>")

    def _set(self, element: Element, attributes: dict[str, str]) -> Edit:
        start_tag = with_attributes(self._xml.start_tag(element), attributes)
        return Edit(self._xml.places[element].start_tag, start_tag)

    def _where(self, element: Element) -> str:
        return f"{self._name}, line {_line(element)}"


def _open_parts(
    segment: Element, source: Element, target: Element | None, state: str | None
) -> list[Element]:
    """What has no translation and may get one: the whole source, or some of its `<mrk mtype="seg">`."""
    wanted, own = _marked_segments(source), _marked_segments(target)
    locks = [one for one in segment.iter() if _is_locked(one)]
    # Trados locks single segments, in `<sdl:seg id="1 a">` for `mid="1_x0020_a"`.
    locked = {one.get("mid") or one.get("id", "").replace(" ", "_x0020_") for one in locks}
    if not locked <= wanted.keys():
        return []
    if not own and not _is_untranslated(source, target, state):
        return []
    if not wanted:
        return [source] if _is_untranslated(source, target, state) else []
    if not own.keys() >= wanted.keys() and own and _has_other_text(target, wanted.keys() & own.keys()):
        return []  # The target is segmented in its own way, so a missing segment may be in another.
    return [
        part
        for mid, part in wanted.items()
        if mid not in locked and _is_untranslated(part, own.get(mid), state)
    ]


def _is_untranslated(source: Element, target: Element | None, state: str | None) -> bool:
    """Whether the target is missing, empty, or a copy of the source that is marked as untranslated."""
    if target is None:
        return True
    is_empty = not _words(target) and all(local_name(child.tag) == "mrk" for child in target)
    return is_empty or (state in _UNTRANSLATED_STATES and _words(target) == _words(source))


def _marked_segments(element: Element | None) -> dict[str, Element]:
    """The segments of a version 1 source or target, by their `mid`."""
    marks = [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
    inner = {one for mark in marks for one in mark.iterfind(".//*")}
    segments = {mark.get("mid", str(index)): mark for index, mark in enumerate(marks) if mark not in inner}
    return segments if len(segments) == len(set(marks) - inner) else {}


def _has_other_text(target: Element | None, mids: Iterable[str]) -> bool:
    """Whether a target has text outside those segments."""
    own = _marked_segments(target)
    return len("".join(_words(target))) > sum(len("".join(_words(own[mid]))) for mid in mids)


def _is_locked(element: Element) -> bool:
    """As memoQ and Phrase mark a unit, or Trados one of its segments."""
    marks = (value for key, value in element.items() if local_name(key) == "locked")
    return any(mark.lower() in ("locked", "true", "yes", "1") for mark in marks)


def _opened(start_tag: str) -> str:
    """The start tag of an element that is to have content: `<a>` for `<a/>`."""
    return start_tag.removesuffix(">").removesuffix("/") + ">"


def _line(element: Element) -> int:
    assert isinstance(element, safe_xml.Element)
    return element.line


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def _words(element: Element | None) -> list[str]:
    return _text(element).split()
