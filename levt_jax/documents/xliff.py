"""XLIFF 1.2 and 2.0: which segments to fill, and how each version marks one as needing review."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from levt_jax.documents.inline import InlineText
from levt_jax.documents.units import Document, Edit, Unit, check_language, newline_of
from levt_jax.documents.xml_source import XmlSource, tag_name, with_attributes, written_attributes
from levt_jax.errors import LevtError, LineError
from levt_jax.text import safe_xml
from levt_jax.text.encoding import evident_encoding
from levt_jax.text.safe_xml import XML_LANG, local_name

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")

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
    has_frozen_range: bool = False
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
    encoding, mark = _encoding(data, text, name)
    units = list(reader.units(xml.root, _Scope()))
    return Document(text, units, lambda edited: mark + edited.encode(encoding, "xmlcharrefreplace"))


def declared_locale(data: bytes, name: str) -> str | None:
    """The first target language that the document names."""
    root = safe_xml.parse(safe_xml.decode_xml(data, name), name)
    files = (file.get("target-language") for file in root.iterfind("{*}file"))
    targets = (target.get(XML_LANG) for target in root.iterfind(".//{*}trans-unit/{*}target"))
    return next(filter(None, [root.get("trgLang"), *files, *targets]), None)


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """Whichever of two files of one job holds every target, and every source of `data`."""
    (own_sources, own_targets), (sources, targets) = _texts(kept, kept_name), _texts(data, name)
    if own_targets <= targets:
        return data
    if sources <= own_sources and {key for key, _ in targets} <= {key for key, _ in own_targets}:
        return kept
    raise LevtError(
        f"{kept_name} holds translations, but not all the units and targets of {name}, and XLIFF files are "
        "not merged. Name another --output, and bring the two together in your translation tool."
    )


def _texts(data: bytes, name: str) -> tuple[set[tuple], set[tuple]]:
    """Each source, and each target that has text, with the unit that it is in."""
    sources, targets = set(), set()
    for number, file in enumerate(XmlSource(safe_xml.decode_xml(data, name), name).root.iterfind("{*}file")):
        for unit in (one for one in file.iter() if local_name(one.tag) in ("trans-unit", "unit")):
            key = (number, unit.get("id"), *(tuple(_words(one)) for one in unit.iterfind(".//{*}source")))
            sources.add(key)
            own = [tuple(_words(one)) for one in unit.iterfind(".//{*}target")]
            targets |= {((key, index), words) for index, words in enumerate(own) if words}
    return sources, targets


def _encoding(data: bytes, text: str, name: str) -> tuple[str, bytes]:
    """The encoding and the byte-order mark that give back the file's own bytes."""
    declaration = _DECLARED_ENCODING.match(text)
    for encoding in (evident_encoding(data), declaration and declaration[1], "UTF-8"):
        with contextlib.suppress(LookupError, UnicodeError):
            if encoding and data.endswith(body := text.encode(encoding)):
                return encoding, data.removesuffix(body)
    raise LevtError(f"{name} cannot be written back unchanged in its encoding. Save it as UTF-8.")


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
            if scope.translate and (unit := self._unit(element, scope)):
                yield unit

    def _enter(self, element: Element, scope: _Scope) -> _Scope:
        name = local_name(element.tag)
        if translate := element.get("translate"):
            scope = replace(scope, translate=translate != "no")
        if space := element.get(_XML_SPACE):
            scope = replace(scope, preserve_space=space == "preserve")
        if name == "unit":
            markers = element.iterfind(".//{*}sm[@translate='no']")
            scope = replace(scope, has_frozen_range=any(True for _ in markers))
        if name == ("file" if self._is_version_1 else "xliff"):
            scope = replace(scope, language_edits=self._declare_languages(element))
        return scope

    def _declare_languages(self, element: Element) -> tuple[Edit, ...]:
        """Checks the declared languages. A file that gains targets must name theirs."""
        source, target = (
            ("source-language", "target-language") if self._is_version_1 else ("srcLang", "trgLang")
        )
        check_language(self._where(element), "source", element.get(source), self._source)
        check_language(self._where(element), "target", element.get(target), self._target)
        return () if element.get(target) else (self._set(element, {target: self._target.replace("_", "-")}),)

    def _unit(self, segment: Element, scope: _Scope) -> Unit | None:
        # Where a version 1 file is segmented, the target must mirror the segments.
        sources = segment.findall("{*}seg-source") or segment.findall("{*}source")
        if not sources:
            raise LevtError(f"{self._where(segment)}: the unit has no <source>. Export the file again.")
        source, target = sources[0], segment.find("{*}target")
        if target is not None:
            check_language(self._where(target), "target", target.get(XML_LANG), self._target)
        inline = InlineText(self._xml, source, preserve_space=self._enter(source, scope).preserve_space)
        if not inline.text.strip() or not self._is_untranslated(segment, source, target):
            return None

        def fill(translations: Sequence[str]) -> list[Edit]:
            if scope.has_frozen_range:
                raise LineError('<sm translate="no"/> is not supported; use <mrk translate="no">')
            content = inline.restore("|".join(translations), self._newline)
            state = [] if self._is_version_1 else [self._set(segment, _NEEDS_REVIEW_2)]
            return [*scope.language_edits, *state, self._write_target(source, target, content)]

        return Unit(_line(source), [inline.text] if inline.markup else _PLURAL_BAR.split(inline.text), fill)

    def _is_untranslated(self, segment: Element, source: Element, target: Element | None) -> bool:
        """Whether the target is missing, empty, or a copy of the source that is marked as untranslated."""
        holder = target if self._is_version_1 else segment
        state = None if holder is None else holder.get("state", None if self._is_version_1 else "initial")
        if state in _SETTLED_STATES or segment.get("approved") == "yes" or _is_locked(segment):
            return False
        if target is None:
            return True
        is_empty = not _words(target) and all(local_name(child.tag) == "mrk" for child in target)
        return is_empty or (state in _UNTRANSLATED_STATES and _words(target) == _words(source))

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
            start_tag, space = xml.start_tag(target).removesuffix(">").removesuffix("/") + ">", ""
            span = xml.places[target].span
        if self._is_version_1:
            start_tag = with_attributes(start_tag, _NEEDS_REVIEW_1)
        return Edit(span, f"{space}{start_tag}{content}</{tag_name(start_tag)}>")

    def _set(self, element: Element, attributes: dict[str, str]) -> Edit:
        start_tag = with_attributes(self._xml.start_tag(element), attributes)
        return Edit(self._xml.places[element].start_tag, start_tag)

    def _where(self, element: Element) -> str:
        return f"{self._name}, line {_line(element)}"


def _is_locked(segment: Element) -> bool:
    """As memoQ and Phrase mark a unit, or Trados one of its segments."""
    marks = (value for one in segment.iter() for key, value in one.items() if local_name(key) == "locked")
    return any(mark.lower() in ("locked", "true", "yes") for mark in marks)


def _line(element: Element) -> int:
    assert isinstance(element, safe_xml.Element)
    return element.line


def _words(element: Element) -> list[str]:
    return "".join(element.itertext()).split()
