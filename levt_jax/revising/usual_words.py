"""The word that a file usually has where a term is missing: `Kurs`, if `price` is now to be `Notierung`."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from levt_jax.requests import Request
from levt_jax.revising.auditor import Auditor
from levt_jax.text.german import inflected_forms
from levt_jax.text.term_forms import occurrences
from levt_jax.translation.drafts.old_words import dictionary_form, word_class
from levt_jax.translation.locks import Lock

_WORD = re.compile(r"[^\W\d_]{3,}")
_CANDIDATES = 12
_LEAST_SHARE = 0.15
"""Of the translations that lack the term, so many must have the word."""

_LEAST_PRECISION = 0.4
"""Of all translations with the word, so many must be among those."""


def with_usual_words(
    requests: Sequence[Request], translations: Iterable[str], auditor: Auditor
) -> list[Request]:
    """The requests to revise a file's faulty entries, with the `old_words` that all its translations show."""
    missing = [(one.draft or "", auditor.missing_terms(one.text, one.draft or "")) for one in requests]
    usual = _UsualWords(translations, ((draft, term) for draft, terms in missing for term in terms))
    return [replace(one, old_words=usual.old_words(*own)) for one, own in zip(requests, missing, strict=True)]


class _UsualWords:
    """Learned from all of a file's translations, and from those that lack a term, each with that term."""

    def __init__(self, translations: Iterable[str], lacking: Iterable[tuple[str, Lock]]) -> None:
        self._everywhere = Counter(word for text in translations for word in set(_WORD.findall(text)))
        self._drafts: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for text, term in lacking:
            self._drafts[term.source or "", term.text].add(text)
        self._ranked = functools.cache(self._rank)

    def old_words(self, translation: str, terms: Sequence[Lock]) -> tuple[tuple[str, str], ...]:
        """For each missing term whose glossary names no old word, its source and the likeliest one."""
        found: dict[str, str] = {}
        for term in (term for term in terms if term.source and term.lemmas and not term.replaces):
            usual = self._ranked(term.source or "", term.text)
            if word := next((word for word in usual if occurrences(translation, word, exact=False)), None):
                found[term.source or ""] = word
        return tuple(found.items())

    def _rank(self, source: str, target: str) -> list[str]:
        """The commonest first. Of two that always come together, such as `Ordner` and `Inhalt`, neither."""
        drafts, wanted = self._drafts[source, target], word_class(target)
        written = Counter(word for text in drafts for word in set(_WORD.findall(text)))
        counts: Counter[str] = Counter()
        totals: Counter[str] = Counter()
        for word, count in written.items():
            if (
                word != "Sie"
                and (form := dictionary_form(word, wanted))
                and form not in inflected_forms(target)
            ):
                counts[form] += count
                totals[form] += self._everywhere[word]
        least = max(2, _LEAST_SHARE * len(drafts))
        usual = [
            word
            for word, count in counts.most_common(_CANDIDATES)
            if count >= least and count >= _LEAST_PRECISION * totals[word]
        ]
        ranked: list[str] = []
        holding = {word: {text for text in drafts if occurrences(text, word, exact=False)} for word in usual}
        while holding:
            word, *others = sorted(holding, key=lambda word: -len(holding[word]))
            own = holding.pop(word)
            if len(own) < least or any(holding[other] == own for other in others):
                break
            ranked.append(word)
            # A word that mostly stands beside this one translates something else.
            holding = {other: texts - own for other, texts in holding.items()}
        return ranked
