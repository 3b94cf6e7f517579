"""The structure of XLIFF 1.2 and 2.0: segments, what they inherit, their states and their notes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from levt_jax.documents.units import Edit, check_language, newline_of
from levt_jax.documents.xml_source import XmlSource, escape, tag_name, with_attributes
from levt_jax.errors import LevtError
from levt_jax.text import safe_xml
from levt_jax.text.safe_xml import XML_LANG, local_name

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

NEEDS_REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
# In version 2, `translated` is the state before `reviewed`.
NEEDS_REVIEW_2 = {"state": "translated", "subState": "levt:needs-review"}
_UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
_CONTEXTS = (
    "{*}context-group/{*}context[@context-type='x-gettext-msgctxt']",
    "{*}note[@from='meaning']",  # Angular's, in each version.
    "{*}notes/{*}note[@category='meaning']",
)
SETTLED_STATES = {"reviewed", "signed-off", "final"}


@dataclass(frozen=True)
class XliffScope:
    """What a segment inherits from the elements around it."""

    translate: bool = True
    preserve_space: bool = False
    is_locked: bool = False
    has_frozen_range: bool = False
    unit: Element | None = None
    language_edits: tuple[Edit, ...] = ()


class XliffFile:
    """One document. A segment is a `<trans-unit>` in version 1 and a `<segment>` in version 2."""

    def __init__(self, xml: XmlSource, name: str, source: str, target: str) -> None:
        if (root := local_name(xml.root.tag)) != "xliff":
            raise LevtError(
                f"{name} is not XLIFF: its root element is <{root}>. Export it as XLIFF 1.2 or 2.0."
            )
        version = xml.root.get("version", "")
        if not version.startswith(("1.", "2.")):
            raise LevtError(f"{name}: the XLIFF version is '{version}'. Export it as XLIFF 1.2 or 2.0.")
        self.xml = xml
        self.is_version_1 = version.startswith("1.")
        self.newline = newline_of(xml.text)
        self._name, self._source, self._target = name, source, target

    def segments(self) -> Iterator[tuple[Element, XliffScope]]:
        """Those that are meant to be translated. Raises `LevtError` where another language is declared."""
        return self._segments(self.xml.root, XliffScope())

    def sides(self, segment: Element) -> tuple[Element, Element | None, str | None]:
        """A segment's source, its target and its state."""
        # Where a version 1 file is segmented, the target must mirror the segments.
        sources = segment.findall("{*}seg-source") or segment.findall("{*}source")
        if not sources:
            raise LevtError(f"{self._where(segment)}: the unit has no <source>. Export the file again.")
        source, target = sources[0], segment.find("{*}target")
        if target is not None:
            check_language(self._where(target), "target", target.get(XML_LANG), self._target, self._source)
        holder = target if self.is_version_1 else segment
        state = None if holder is None else holder.get("state", None if self.is_version_1 else "initial")
        return source, target, state

    def _segments(self, element: Element, scope: XliffScope) -> Iterator[tuple[Element, XliffScope]]:
        name = local_name(element.tag)
        scope = self.enter(element, scope)
        if name in ("xliff", "file", "body", "group", "bin-unit", "unit"):
            for child in element:
                yield from self._segments(child, scope)
        elif name in ("trans-unit", "segment"):
            if (name == "trans-unit") != self.is_version_1:
                raise LevtError(f"{self._where(element)}: <{name}> is of another XLIFF version. Correct it.")
            if scope.translate:
                yield element, scope

    def enter(self, element: Element, scope: XliffScope) -> XliffScope:
        """The scope inside an element."""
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
        if name == ("file" if self.is_version_1 else "xliff"):
            scope = replace(scope, language_edits=self._declare_languages(element))
        return scope

    def _declare_languages(self, element: Element) -> tuple[Edit, ...]:
        """Checks the declared languages. A file that gains targets must name theirs."""
        source, target = (
            ("source-language", "target-language") if self.is_version_1 else ("srcLang", "trgLang")
        )
        check_language(
            self._where(element),
            "source",
            element.get(source),
            self._source,
            element.get(target) or self._target,
        )
        check_language(self._where(element), "target", element.get(target), self._target, self._source)
        return (
            () if element.get(target) else (self.setting(element, {target: self._target.replace("_", "-")}),)
        )

    def note(self, unit: Element | None, source: Element, target_end: int, remark: str) -> list[Edit]:
        """A note follows the target in version 1. In version 2 a unit's notes come before its segments."""
        xml, text = self.xml, escape(remark, self.newline)
        prefix = tag_name(xml.start_tag(source if unit is None else unit)).rpartition(":")[0]
        note, notes = (f"{prefix}:{name}".lstrip(":") for name in ("note", "notes"))
        if self.is_version_1 or unit is None:
            return [Edit((target_end,) * 2, f'{xml.space_before(source)}<{note} from="levt">{text}</{note}>')]
        markup = f'<{note} category="levt">{text}</{note}>'
        if (first := unit.find("{*}notes/{*}note")) is not None:
            return [Edit((xml.places[first].span[0],) * 2, markup + xml.space_before(first))]
        first = next(one for one in unit if local_name(one.tag) in ("originalData", "segment", "ignorable"))
        span = (xml.places[first].span[0],) * 2
        closing = f"</{notes}>{xml.space_before(first)}"
        return [Edit(span, f"<{notes}>"), Edit(span, markup), Edit(span, closing, closes=True)]

    def setting(self, element: Element, attributes: dict[str, str]) -> Edit:
        """The edit that gives an element these attributes."""
        start_tag = with_attributes(self.xml.start_tag(element), attributes)
        return Edit(self.xml.places[element].start_tag, start_tag)

    def _where(self, element: Element) -> str:
        return f"{self._name}, line {line_of(element)}"


def target_language(root: Element) -> str | None:
    files = (file.get("target-language") for file in root.iterfind("{*}file"))
    targets = (target.get(XML_LANG) for target in root.iterfind(".//{*}trans-unit/{*}target"))
    return next(filter(None, [root.get("trgLang"), *files, *targets]), None)


def locked_parts(segment: Element) -> set[str]:
    """The `mid` of each part of a segment that is locked."""
    locks = [one for one in segment.iter() if _is_locked(one)]
    # Trados locks single segments, in `<sdl:seg id="1 a">` for `mid="1_x0020_a"`.
    return {one.get("mid") or one.get("id", "").replace(" ", "_x0020_") for one in locks}


def is_untranslated(source: Element, target: Element | None, state: str | None) -> bool:
    """Whether the target is missing, empty, or a copy of the source that is marked as untranslated."""
    if target is None:
        return True
    is_empty = not words_in(target) and all(local_name(child.tag) == "mrk" for child in target)
    return is_empty or (state in _UNTRANSLATED_STATES and words_in(target) == words_in(source))


def marked_segments(element: Element | None) -> dict[str, Element]:
    """The segments of a version 1 source or target, by their `mid`."""
    marks = [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
    inner = {one for mark in marks for one in mark.iterfind(".//*")}
    segments = {mark.get("mid", str(index)): mark for index, mark in enumerate(marks) if mark not in inner}
    return segments if len(segments) == len(set(marks) - inner) else {}


def _is_locked(element: Element) -> bool:
    """As memoQ and Phrase mark a unit, or Trados one of its segments."""
    marks = (value for key, value in element.items() if local_name(key) == "locked")
    return any(mark.lower() in ("locked", "true", "yes", "1") for mark in marks)


def line_of(element: Element) -> int:
    assert isinstance(element, safe_xml.Element)
    return element.line


def text_in(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def words_in(element: Element | None) -> list[str]:
    return text_in(element).split()


def context_of(segment: Element, scope: XliffScope) -> str | None:
    """What tells a segment from others with the same source."""
    unit = segment if scope.unit is None else scope.unit
    return next(filter(None, map(unit.findtext, _CONTEXTS)), None)
