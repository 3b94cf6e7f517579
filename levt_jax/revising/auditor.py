"""All that is checked of one existing translation: its terms, its placeholders and tags, and its prose."""

from collections import Counter
from collections.abc import Iterator, Sequence

from levt_jax.checks import Finding, findings
from levt_jax.checks.placeholders import markup_findings
from levt_jax.checks.prose import protected_in
from levt_jax.documents.units import Edit, edited
from levt_jax.errors import LineError
from levt_jax.requests import Request
from levt_jax.text import languages
from levt_jax.text.spans import Span
from levt_jax.text.term_forms import Occurrence, assigned, occurrences, written_occurrences
from levt_jax.text.words import is_whole
from levt_jax.translation.locks import Demands, Lock, find_locks
from levt_jax.translation.options import Options
from levt_jax.translation.planning import MAX_LINE_CHARACTERS
from levt_jax.translation.surface import in_local_spelling
from levt_jax.translation.tag_moving import with_tags_outside_terms

ABOUT_TERMS = ("term", "forbidden")
"""The kinds of finding that revising can mend."""


class Auditor:
    """Checks translations between two languages. Terms are found in a source as they are for translating.

    Args:
        options: Their glossary, which is already for these languages, and `inflect`.
        forbid: Phrases that no translation may hold.
    """

    def __init__(self, source: str, target: str, options: Options, forbid: Sequence[str] = ()) -> None:
        self._source, self._target, self._options, self._forbid = source, target, options, forbid
        self._can_inflect = languages.matches(target, "de")

    def findings(
        self, source: str, translation: str, other_forms: Sequence[str] = (), *, may_omit_count: bool = False
    ) -> list[Finding]:
        """Both texts are without accelerator marks and wrapping. The rest is as in `markup_findings`."""
        if max(len(source), len(translation)) > MAX_LINE_CHARACTERS:
            return [
                Finding("length", f"it has over {MAX_LINE_CHARACTERS:,} characters, so it was not checked")
            ]
        if source and not translation:
            return [Finding("length", "the translation is empty")]
        return [
            *self._term_findings(source, translation),
            *markup_findings(source, translation, other_forms, may_omit_count=may_omit_count),
            *findings(source, translation, self._source, self._target),
        ]

    def missing_terms(self, source: str, translation: str) -> list[Lock]:
        try:
            return self._missing(self._demands(source).terms, source, translation)
        except LineError:
            return []

    def _demands(self, source: str) -> Demands:
        line, _ = with_tags_outside_terms(source, protected_in(source), self._options)
        return find_locks(Request(line), self._options, list(protected_in(line)), (), self._can_inflect)

    def _term_findings(self, source: str, translation: str) -> Iterator[Finding]:
        if self._options.glossary is None and not self._forbid:
            return
        try:
            demands = self._demands(source)
        except LineError as error:
            yield Finding("term", str(error))
            return
        if not (demands.terms or demands.deprecated or self._forbid):
            return
        # A reader sees no tags, so `<b>Benutzer</b>konto` is one word. Nor is a copied address read.
        missing = self._missing(demands.terms, source, translation)
        untagged = _without_tags(translation)
        if missing and untagged != translation:
            missing = min(missing, self._missing(demands.terms, source, untagged), key=len)
        yield from _missing_findings(missing, demands.terms)
        yield from self._forbidden_findings(demands, missing, source, untagged)

    def _missing(self, terms: Sequence[Lock], source: str, text: str) -> list[Lock]:
        if not terms:
            return []
        wanted = [(self._forms(term, source, text), not term.lemmas) for term in terms]
        carried = "\n".join(term.text for term in terms)
        copied = [span for span in _copied_spans(source, text) if text[slice(*span)] not in carried]
        return [term for term, found in zip(terms, assigned(text, wanted, copied), strict=True) if not found]

    def _forms(self, term: Lock, source: str, text: str) -> Sequence[str]:
        """A term that is not inflected may still open a sentence with a capital."""
        if term.lemmas:
            return [*term.lemmas, *(in_local_spelling("", self._target, lemma) for lemma in term.lemmas)]
        if term.forms == (term.source,):
            return term.forms
        found = (one for form in term.forms for one in written_occurrences(text, form))
        return [*term.forms, *(text[slice(*one.span)] for one in found)]

    def _forbidden_findings(
        self, demands: Demands, missing: Sequence[Lock], source: str, text: str
    ) -> Iterator[Finding]:
        """A deprecated word counts in any form, but not as part of a term that is required.

        In a compound it counts only while its term is missing. Otherwise that means something else.
        """
        inflects = self._can_inflect and self._options.inflect is not False
        for phrase in dict.fromkeys([*self._forbid, *demands.deprecated]):
            found, is_deprecated = written_occurrences(text, phrase), phrase not in self._forbid
            if is_deprecated and inflects:
                is_replaced = any(phrase in term.replaces for term in missing)
                forms = occurrences(text, phrase, exact=False)
                found += [one for one in forms if is_replaced or is_whole(text, one.span)]
            if not found:
                continue
            spared = _copied_spans(source, text)
            if is_deprecated:
                spared += self._required_spans(demands.terms, source, text)
            if any(not _is_within(one, spared) for one in found):
                yield Finding("forbidden", f"'{phrase}' is {'deprecated' if is_deprecated else 'forbidden'}")

    def _required_spans(self, terms: Sequence[Lock], source: str, text: str) -> list[Span]:
        return [
            one.span
            for term in terms
            for form in self._forms(term, source, text)
            for one in occurrences(text, form, exact=not term.lemmas)
        ]


def _missing_findings(missing: Sequence[Lock], terms: Sequence[Lock]) -> Iterator[Finding]:
    required = Counter((term.source, term.forms) for term in terms) if missing else Counter()
    for (source, forms), lacking in Counter((term.source, term.forms) for term in missing).items():
        targets, count = " or ".join(f"'{form}'" for form in forms), required[source, forms]
        share = f", but {lacking} of its {count} uses {'is' if lacking == 1 else 'are'} not"
        yield Finding("term", f"'{source}' should be {targets}{share if lacking < count else ''}")


def _without_tags(text: str) -> str:
    tags = [Edit(one.span, "") for one in protected_in(text) if one.kind in ("open", "close")]
    return edited(text, tags) if tags else text


def _copied_spans(source: str, text: str) -> list[Span]:
    return [one.span for one in protected_in(text) if text[slice(*one.span)] in source]


def _is_within(occurrence: Occurrence, spans: Sequence[Span]) -> bool:
    return any(start <= occurrence.span[0] and occurrence.span[1] <= end for start, end in spans)
