"""Termbases: TBX 2 and 3 in any dialect and style, and TMX. Both list concepts with their terms."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from levt_jax.errors import LevtError
from levt_jax.glossary import limits, pairs
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import EntryRow
from levt_jax.glossary.notices import Notice, quoted, skipped
from levt_jax.glossary.pairs import Pair
from levt_jax.text import languages, safe_xml
from levt_jax.text.safe_xml import XML_LANG, local_name

_ROOTS = {"martif", "tbx", "tmx"}
_CONCEPTS = {"termEntry", "conceptEntry", "entry", "tu"}
_LANGUAGE_SECTIONS = {"langSet", "langSec", "langGroup", "tuv"}
_TERMS = {"term", "seg"}
_NATIVE_CODE = {"bpt", "ept", "it", "ph", "ut"}
_STATUS_FIELDS = {"administrativeStatus", "normativeAuthorization", "termStatus", "usageStatus", "status"}
_LAYOUT_SPACE = re.compile(r"[ \t\r\n]+")


class _Status(enum.IntEnum):
    PREFERRED = 0
    ADMITTED = 1
    DEPRECATED = 2


# Dialects add to these: `preferredTerm-admn-sts`.
_PREFERRED = ("preferred", "standardized")
_DEPRECATED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")


class _Term(NamedTuple):
    language: str
    text: str
    status: _Status


class _Concept(NamedTuple):
    line: int
    terms: tuple[_Term, ...]


def read_termbase(text: str, name: str) -> Contents:
    """The concepts of a TBX or TMX document."""
    concepts = []
    tags: dict[str, str] = {}
    term_count = 0
    for element in safe_xml.stream(text, name, _CONCEPTS):
        if local_name(element.tag) in _CONCEPTS:
            terms = tuple(_terms(element, tags, f"{name}, line {element.line}"))
            concepts.append(_Concept(element.line, terms))
            term_count += len(terms) or 1
            limits.check(term_count, limits.MAX_ROWS, "terms", name)
    if (root := local_name(element.tag)).lower() not in _ROOTS:
        raise LevtError(
            f"{name} is XML with the root {quoted(root)}, not TBX or TMX. Export it as one of them."
        )
    return _Termbase(name, concepts, [*dict.fromkeys(tags.values())])


class _Termbase(Contents):
    def __init__(self, name: str, concepts: list[_Concept], tags: list[str]) -> None:
        super().__init__(name)
        self.languages = tags
        self._concepts = concepts

    def choose(self, wanted: Pair) -> Pair:
        return pairs.among_languages(self.languages, wanted, self.name) if self.languages else wanted

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        source_ranks, target_ranks = map(self._ranks, pair)
        pair_count = 0
        for line, terms in self._concepts:
            # A text may use any synonym, even a deprecated one, and in any variety of its language.
            sources = dict.fromkeys(term.text for term in terms if term.language in source_ranks)
            if not sources:
                yield skipped(line, f"the concept has no term in {pair.source or 'any language'}.")
                continue
            in_target = [term for term in terms if term.language in target_ranks]
            in_target.sort(key=lambda term: (target_ranks[term.language], term.status))
            pair_count += len(sources) * len(in_target)
            limits.check(pair_count, limits.MAX_ROWS, "pairs of terms", self.name)
            targets = tuple(term.text for term in in_target if term.status < _Status.DEPRECATED)
            forbidden = tuple(term.text for term in in_target if term.status == _Status.DEPRECATED)
            for source in sources:
                yield line, source, targets, forbidden

    def _ranks(self, language: str | None) -> dict[str, int]:
        """The file's varieties of a language, with 0 for the closest."""
        return {tag: rank for rank, tag in enumerate(languages.closest(language or "", self.languages))}


def _terms(concept: Element, tags: dict[str, str], where: str) -> Iterator[_Term]:
    """The concept's terms. `tags` gathers each language as it is written, with its tag."""
    for section in concept:
        if local_name(section.tag) not in _LANGUAGE_SECTIONS:
            continue
        label = section.get(XML_LANG) or section.get("lang")
        if not label or not label.strip():
            raise LevtError(f"{where}: a <{local_name(section.tag)}> has no language. Give it an xml:lang.")
        if label not in tags:
            tags[label] = languages.tag(label)
            limits.check(len(tags), limits.MAX_LANGUAGES, "languages", where)
        for group in section:
            term = next((element for element in group.iter() if local_name(element.tag) in _TERMS), None)
            if term is not None and (text := _LAYOUT_SPACE.sub(" ", _text(term)).strip()):
                yield _Term(tags[label], text, _status(group))


def _text(element: Element) -> str:
    """The text through any inline markup, without the formatting codes that TMX carries along."""
    inner = (("" if local_name(x.tag) in _NATIVE_CODE else _text(x)) + (x.tail or "") for x in element)
    return (element.text or "") + "".join(inner)


def _status(group: Element) -> _Status:
    """The DCA style names a field in the attribute `type`, the DCT style in the element's own name."""
    values = [
        (element.text or "").strip().lower().replace(" ", "")
        for element in group.iter()
        if element.get("type", local_name(element.tag)) in _STATUS_FIELDS
    ]
    if any(value.startswith(_DEPRECATED) for value in values):
        return _Status.DEPRECATED
    return _Status.PREFERRED if any(value.startswith(_PREFERRED) for value in values) else _Status.ADMITTED
