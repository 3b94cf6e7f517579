"""Termbases: TBX 2 and 3 in any dialect and style, and TMX. Both list concepts with their terms."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from levt_jax.errors import LevtError
from levt_jax.glossary import asides, limits, pairs
from levt_jax.glossary.concepts import MarkedTerm, concept_rows, grammar_alone
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import EntryRow
from levt_jax.glossary.marks import UNMARKED, TermMarks, combined, field_named, read_marks
from levt_jax.glossary.notices import Notice, quoted, skipped
from levt_jax.glossary.pairs import Pair
from levt_jax.text import languages, safe_xml
from levt_jax.text.safe_xml import XML_LANG, local_name

_ROOTS = {"martif", "tbx", "tmx"}
_CONCEPTS = {"termEntry", "conceptEntry", "entry", "tu"}
_LANGUAGE_SECTIONS = {"langSet", "langSec", "langGroup", "tuv"}
_TERMS = {"term", "seg"}
_NATIVE_CODE = {"bpt", "ept", "it", "ph", "ut"}
_LAYOUT_SPACE = re.compile(r"[ \t\r\n]+")


class _Term(NamedTuple):
    language: str
    text: str
    marks: TermMarks


class _Concept(NamedTuple):
    line: int
    terms: tuple[_Term, ...]
    marks: TermMarks


def read_termbase(text: str, name: str) -> Contents:
    """The concepts of a TBX or TMX document."""
    concepts = []
    tags: dict[str, str] = {}
    term_count = 0
    for element in safe_xml.stream(text, name, _CONCEPTS):
        if local_name(element.tag) in _CONCEPTS:
            terms = tuple(_terms(element, tags, f"{name}, line {element.line}"))
            concepts.append(_Concept(element.line, terms, _concept_marks(element)))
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
        # Terms that are not translated need no second language.
        self._serves_any_target = len(tags) == 1 and any(
            marks.keep or any(term.marks.keep for term in terms) for _, terms, marks in concepts
        )

    def choose(self, wanted: Pair) -> Pair:
        if self._serves_any_target:
            return pairs.among_pairs([Pair(self.languages[0])], wanted, self.name)
        return pairs.among_languages(self.languages, wanted, self.name) if self.languages else wanted

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        source_tags = {*pairs.source_varieties(pair, self.languages, self.name)}
        distances = {tag: i for i, tag in enumerate(pairs.target_varieties(pair, self.languages, self.name))}
        plain = pairs.without_regions(pair)
        pair_count = 0
        for line, terms, shared in self._concepts:
            sources = [term for term in terms if term.language in source_tags]
            if not sources:
                yield skipped(line, f"the concept has no term in {pair.source or 'any language'}.")
                continue
            targets = [term for term in terms if term.language in distances]
            pair_count += len(sources) * len(targets)
            limits.check(pair_count, limits.MAX_ROWS, "pairs of terms", self.name)
            if len(sources) == len(targets) == 1:
                (_, source, of_source), (_, target, of_target) = sources[0], targets[0]
                if (grammar := grammar_alone(of_source, of_target, shared)) and asides.is_bare(
                    source, target
                ):
                    yield line, source, (target,), (), grammar
                    continue
            yield from concept_rows(
                line,
                [MarkedTerm(term.text, term.marks) for term in sources],
                [MarkedTerm(term.text, term.marks, distances[term.language]) for term in targets],
                shared,
                plain,
            )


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
        found, shared = [], UNMARKED
        for group in section:
            term, marks = _term_and_marks(group)
            if term is None:
                shared = combined([shared, marks])
            else:
                found.append((_LAYOUT_SPACE.sub(" ", _text(term)).strip(), marks))
        for text, marks in found:
            if text or marks.keep or shared.keep:
                yield _Term(tags[label], text, marks if shared is UNMARKED else combined([marks, shared]))


def _text(element: Element) -> str:
    """The text through any inline markup, without the formatting codes that TMX carries along."""
    inner = (("" if local_name(x.tag) in _NATIVE_CODE else _text(x)) + (x.tail or "") for x in element)
    return (element.text or "") + "".join(inner)


def _term_and_marks(group: Element) -> tuple[Element | None, TermMarks]:
    """The DCA style names a field in the attribute `type`, the DCT style in the element's own name."""
    term, marks = None, UNMARKED
    for element in group.iter():
        name = local_name(element.tag)
        if name in _TERMS:
            term = element if term is None else term
        elif element.text and (field := field_named(element.get("type", name))):
            said = read_marks(field, element.text)
            marks = said if marks is UNMARKED else combined([marks, said])
    return term, marks


def _concept_marks(concept: Element) -> TermMarks:
    marks = [_term_and_marks(x)[1] for x in concept if local_name(x.tag) not in _LANGUAGE_SECTIONS]
    if flags := concept.get("weblate-flags"):
        marks.append(read_marks("flags", flags))
    return combined(marks)
