"""Translation memories in TMX. Units are read one at a time, so no tree of a large file is ever built."""

import functools
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.existing.entries import (
    LanguageChoice,
    OtherLanguage,
    TextPair,
    TranslatedEntry,
    TranslatedFile,
)
from levt_jax.documents.existing.inline_pairs import InlinePair
from levt_jax.documents.units import REMARK, Edit, newline_of
from levt_jax.documents.xml_source import XmlSource, encoder, escape
from levt_jax.errors import LevtError
from levt_jax.text import languages, safe_xml
from levt_jax.text.safe_xml import XML_LANG, local_name
from levt_jax.text.spans import Span

MAX_TMX_BYTES = 250_000_000
MAX_TMX_UNITS = 500_000
_MAX_LANGUAGES = 1000

_UNIT_TAG = re.compile(
    r"""<!--.*?--> | <!\[CDATA\[.*?]]> | <\?.*?\?>
      | (?P<tag></?(?:[\w.-]+:)?tu(?:\s(?:[^>"']++|"[^"]*+"|'[^']*+')*+)?/?>)""",
    re.VERBOSE | re.DOTALL,
)
_CONTEXT_PROPERTIES = ("x-context", "x-msgctxt")


def read_entries(data: bytes, name: str, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """The units that have both languages, each in the closest variety that the unit offers."""
    text = safe_xml.decode_xml(data, name)
    reader, spans = _TmxReader(text, name, source.wanted, target.wanted), _unit_spans(text)
    entries, count = [], 0
    for element in safe_xml.stream(text, name, ("header", "tu")):
        kind = local_name(element.tag)
        if kind == "header" and element.get("srclang", "*all*") != "*all*":
            reader.source = reader.source or element.get("srclang")
        elif kind == "tu":
            if (count := count + 1) > MAX_TMX_UNITS:
                raise LevtError(f"{name} has more than {MAX_TMX_UNITS:,} units. Split it.")
            reader.source = reader.source or source.default
            if entry := reader.entry(element, next(spans)):
                entries.append(entry)
    if kind != "tmx":
        raise LevtError(f"{name} is not TMX: its root element is <{kind}>. Export it as TMX 1.4.")
    pair = source.given(reader.source, name), target.given(reader.target, name)
    if count and not entries:
        raise OtherLanguage(
            f"{name} has no translation from '{pair[0]}' to '{pair[1]}'. "
            f"Its languages are {', '.join(reader.labels) or 'not named'}."
        )
    return TranslatedFile(
        name,
        text,
        entries,
        lambda revised: encoder(data, text, name)(revised),
        *pair,
        untranslated=count - len(entries),
    )


class _TmxReader:
    """Makes entries of one file's units.

    Attributes:
        target: If none was asked for, the file's only other language, once it has been seen.
        labels: Every language so far, as it is written.
    """

    def __init__(self, text: str, name: str, source: str | None, target: str | None) -> None:
        self.source, self.target = source, target
        self.labels: dict[str, None] = {}
        self._text, self._name, self._is_target_given = text, name, bool(target)
        self._choose = functools.lru_cache(maxsize=1024)(self._chosen)

    def entry(self, unit: safe_xml.Element, span: Span) -> TranslatedEntry | None:
        variants = unit.findall("{*}tuv")
        chosen = self._choose(tuple(one.get(XML_LANG) or one.get("lang") or "" for one in variants))
        if chosen is None:
            return None
        ours, theirs = (variants[index].find("{*}seg") for index in chosen)
        if not isinstance(ours, safe_xml.Element) or not isinstance(theirs, safe_xml.Element):
            raise LevtError(f"{self._name}, line {unit.line}: a <tuv> has no <seg>. Export the file again.")
        inline = self._parsed(span, chosen)[2] if len(ours) or len(theirs) else None
        pair = inline.texts if inline else TextPair(ours.text or "", theirs.text or "")
        if not pair.translation.strip():
            return None
        properties = {one.get("type"): one.text or "" for one in unit.iterfind("{*}prop")}
        return TranslatedEntry(
            theirs.line,
            (pair,),
            functools.partial(self._rewrite, span, chosen),
            context=next(filter(None, map(properties.get, _CONTEXT_PROPERTIES)), None),
            approved=_is_approved(unit, variants[chosen[1]], properties.get("x-ConfirmationLevel", "")),
            written=(inline.written,) if inline else (),
        )

    def _chosen(self, labels: tuple[str, ...]) -> tuple[int, int] | None:
        """Which of a unit's variants are the source and the translation."""
        assert self.source
        self.labels |= dict.fromkeys(filter(None, labels))
        if len(self.labels) > _MAX_LANGUAGES:
            raise LevtError(f"{self._name} has more than {_MAX_LANGUAGES:,} languages. Export fewer.")
        if not self._is_target_given:
            others = [one for one in self.labels if languages.primary(one) != languages.primary(self.source)]
            if len(set(map(languages.primary, others))) > 1:
                raise LevtError(f"{self._name} has the languages {', '.join(self.labels)}. Give --target.")
            self.target = languages.primary(others[0]) if len(others) > 1 else next(iter(others), None)
        ours = languages.closest(self.source, labels) or languages.closest(
            languages.primary(self.source), labels
        )
        theirs = languages.closest(self.target, labels) if self.target else []
        theirs = [label for label in theirs if label not in ours[:1]]
        return (labels.index(ours[0]), labels.index(theirs[0])) if ours and theirs else None

    def _parsed(self, span: Span, chosen: tuple[int, int]) -> tuple[XmlSource, Element, InlinePair]:
        """A unit by itself, with the places of its elements; its target's `<seg>`; and both its texts."""
        xml = XmlSource(self._text[slice(*span)], self._name)
        for highlight in xml.root.iterfind(".//{*}hi"):
            highlight.tag = "g"  # XLIFF's name for an element around text, by which `InlineText` knows it.
        ours, theirs = (xml.root.findall("{*}tuv")[index].findall("{*}seg")[0] for index in chosen)
        return xml, theirs, InlinePair(xml, ours, theirs, preserve_space=True)

    def _rewrite(
        self, span: Span, chosen: tuple[int, int], translations: Sequence[str], remark: str
    ) -> list[Edit]:
        """TMX has no states, so the note is the mark for review."""
        xml, segment, pair = self._parsed(span, chosen)
        newline, start = newline_of(self._text), xml.places[segment].span[0]
        edits = (
            ((start, start), f"<note>{escape(remark, newline)}</note>{xml.space_before(segment)}"),
            (xml.content_span(segment), pair.content(translations[0], newline)),
        )
        return [Edit((span[0] + first, span[0] + last), text) for (first, last), text in edits]


def _is_approved(unit: Element, variant: Element, confirmation: str) -> bool:
    """Trados and others name `MT!` as the author of a machine translation that nobody has changed."""
    author = next(
        filter(None, (one.get(key) for key in ("changeid", "creationid") for one in (variant, unit))), ""
    )
    is_revised = any((note.text or "").startswith(REMARK) for note in variant.iterfind("{*}note"))
    return not (is_revised or author == "MT!" or confirmation.startswith(("Draft", "Rejected")))


def _unit_spans(text: str) -> Iterator[Span]:
    """Where each `<tu>` stands, in the order in which they end. The parser has accepted the text so far."""
    starts: list[int] = []
    for token in _UNIT_TAG.finditer(text):
        if not token["tag"]:
            continue
        if token[0].startswith("</"):
            yield starts.pop(), token.end()
        elif token[0].endswith("/>"):
            yield token.span()
        else:
            starts.append(token.start())
