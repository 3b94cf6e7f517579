"""From a sentence pair to a training example: terms, placeholders, tags and drafts are written into it.

A term taken from the translation is one that the model might have guessed, so it teaches little. Therefore
about half of the terms are changed, on one side or both, to words that only copying can get right.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import regex

from levt_jax.text.spans import Coverage, Span
from levt_jax.text.words import whole_word_spans
from recipes.en_de.dictionary import Dictionary, Link
from recipes.en_de.paradigms import Word
from recipes.en_de.substitutes import Edits, Substitutes, out_of_agreement

_TERMS = 0.55
_REVISION, _PLAIN_REVISION = 0.4, 0.22
"""Of the terms: a draft with another word for it is made. Of those with the same articles, few are kept."""
_MARKUP, _NEW_NAMES = 0.07, 0.15

_NEW_TARGET, _NEW_SOURCE, _EXACT, _GENDER, _ALTERNATIVE, _UNPLACED, _BRAND = (
    0.5,
    0.2,
    0.14,
    0.7,
    0.08,
    0.04,
    0.03,
)
"""Each of these is a share of the terms."""

_WEIGHTS = {"noun": 1.0, "verb": 1.8, "adjective": 1.5}
_SHARED = regex.compile(r"(?<![\w%{$<./-])(?:\p{Lu}\p{L}{2,}|\d+)(?![\w}$>/]|[.,]\w)")


@dataclass
class _Changes:
    """What is being done to one pair. No stretch of either side is changed twice."""

    english: str
    german: str
    source: Edits = field(default_factory=list)
    target: Edits = field(default_factory=list)
    draft: Edits | None = None
    terms: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._taken = Coverage(len(self.english)), Coverage(len(self.german))

    def claim(self, source: Span, target: Span) -> bool:
        return self._taken[0].claim(source) and self._taken[1].claim(target)


class Annotator:
    def __init__(self, dictionary: Dictionary, seed: int) -> None:
        self._dictionary, self._random = dictionary, random.Random(seed)
        self._substitutes = Substitutes(dictionary, self._random)

    def example(self, english: str, german: str) -> dict[str, Any]:
        """A record of `data.train`."""
        changes, with_terms, with_markup = (
            _Changes(english, german),
            self._chance(_TERMS),
            self._chance(_MARKUP),
        )
        terms = self._dictionary.links(english, german) if with_terms or with_markup else []
        terms.sort(key=lambda links: -(self._random.random() ** (1 / self._weight(links[0]))))
        for links in terms[: self._random.choice((1, 1, 1, 2, 2, 2, 3, 4, 6))] if with_terms else ():
            if all(changes.claim(link.source, link.target) for link in links):
                self._add_term(changes, links)
        if with_markup:
            self._add_markup(changes, [link for links in terms for link in links])
        if self._chance(_NEW_NAMES) or with_markup:
            self._change_names(changes, as_values=with_markup)

        record: dict[str, Any] = {
            "en": _edited(english, changes.source),
            "de": _edited(german, changes.target),
        }
        sources = [term["source"] for term in changes.terms if "source" in term]
        if any(len(list(whole_word_spans(record["en"], one))) != sources.count(one) for one in sources):
            return {"en": english, "de": german}
        if changes.terms:
            record["terms"] = changes.terms
        if changes.draft is not None and not with_markup:
            record["draft"] = _edited(german, changes.draft + changes.target)
        return record

    def _add_term(self, changes: _Changes, links: list[Link]) -> None:
        word, german, first = links[0].word, changes.german, links[0]
        sources = [changes.english[slice(*link.source)] for link in links]
        if self._chance(_BRAND) and word.kind == "noun" and first.role == "whole" and len(links) == 1:
            name = self._substitutes.brand()
            changes.source.append((first.source, name))
            changes.target.append((first.target, name))
            changes.terms.append({"source": name, "target": name, "exact": True})
            return

        edits: Edits = []
        gender, unplaced = self._dictionary.sure_gender(word), self._chance(_UNPLACED)
        if changes.draft is None and self._chance(_REVISION):
            old = self._substitutes.german(links, german, sources[0], any_gender=True)
            if old and (
                (articles := out_of_agreement(links, german, old.word)) or self._chance(_PLAIN_REVISION)
            ):
                changes.draft = [*old.edits, *articles]
        if self._chance(_NEW_TARGET) and (new := self._substitutes.german(links, german, sources[0])):
            word, edits = new.word, new.edits
            gender = word.gender
            changes.target += edits
        if self._chance(_NEW_SOURCE) and not unplaced:
            sources = self._substitutes.english(sources, word.kind)
            changes.source += [(link.source, text) for link, text in zip(links, sources, strict=True)]

        term: dict[str, Any] = {"target": word.lemma}
        whole = first.role in ("whole", "phrase") and not first.particle and len(edits) < 2
        if len(links) == 1 and whole and (self._chance(_EXACT) or unplaced):
            term = {"target": edits[0][1] if edits else german[slice(*first.target)], "exact": True}
        elif gender and (self._chance(_GENDER) or not self._substitutes.is_real(word)):
            term["gender"] = gender
        if self._chance(_ALTERNATIVE):
            term["target"] = self._with_alternative(
                term["target"], word, first_only=bool(edits) or "gender" in term
            )
        changes.terms += [term if unplaced else {"source": source, **term} for source in sources]

    def _with_alternative(self, target: str, word: Word, first_only: bool) -> list[str]:
        """The one that is used comes second only where the sentence itself shows that it is the right one."""
        other = self._random.choice(self._dictionary.german[word.kind]).lemma
        return [target, other] if first_only or self._chance(0.5) else [other, target]

    def _add_markup(self, changes: _Changes, links: list[Link]) -> None:
        for number, link in enumerate(links[: self._random.choice((1, 1, 2, 2, 3, 4, 6))]):
            if link.role not in ("whole", "phrase") or not changes.claim(link.source, link.target):
                continue
            forms = (
                ["<b{0}>{1}</b{0}>"] * 6
                + ["<br>{1}", "{1}<hr>"]
                + ["{{v{0}}}"] * 6 * (link.word.kind == "noun")
            )
            form = self._random.choice(forms)
            changes.source.append((link.source, form.format(number, changes.english[slice(*link.source)])))
            changes.target.append((link.target, form.format(number, changes.german[slice(*link.target)])))

    def _change_names(self, changes: _Changes, as_values: bool) -> None:
        """Names and numbers that both sides have become others, or placeholders."""
        for number, found in enumerate(_SHARED.finditer(changes.english)):
            own, theirs = (
                list(whole_word_spans(side, found[0])) for side in (changes.english, changes.german)
            )
            if (
                len(own) != 1
                or len(theirs) != 1
                or found[0] in ("0", "1")
                or self._substitutes.is_common(found[0])
            ):
                continue
            if self._chance(0.7) and changes.claim(own[0], theirs[0]):
                new = f"{{name{number}}}" if as_values else self._substitutes.name(found[0])
                changes.source.append((own[0], new))
                changes.target.append((theirs[0], new))

    def _weight(self, link: Link) -> float:
        """Glossaries list long words and phrases more often than short ones. Compounds are hard to learn."""
        in_compound = 1.5 if link.role in ("first", "last") else 1
        return _WEIGHTS[link.word.kind] * in_compound * min(link.source[1] - link.source[0], 14)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _edited(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """Of edits that overlap, the first in the list is made."""
    taken = Coverage(len(text) + 1)
    kept = [((start, end), new) for (start, end), new in edits if taken.claim((start, max(end, start + 1)))]
    for (start, end), new in sorted(kept, reverse=True):
        text = text[:start] + new + text[end:]
    return text
