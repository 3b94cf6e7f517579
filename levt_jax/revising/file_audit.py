"""The findings of every entry of a file, including those that only the other entries show."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from levt_jax.checks import Finding
from levt_jax.checks.prose import prose_of, words_of
from levt_jax.documents.existing.entries import TranslatedEntry, TranslatedFile
from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.revising.auditor import Auditor

_LONGEST_QUOTATION = 60
_FEWEST_USES = 2
_RARELY_KEPT = 0.15


class AuditedPair(NamedTuple):
    """One plural form of an entry, or its only text.

    Attributes:
        form: Its index among the entry's pairs.
    """

    entry: TranslatedEntry
    form: int
    plain: PlainPair
    findings: list[Finding]


def audit(file: TranslatedFile, auditor: Auditor) -> list[AuditedPair]:
    """Each pair that has a finding, in the order of the file."""
    accelerators, audited = file.accelerators(), []
    for entry in file.entries:
        for form, texts in enumerate(entry.pairs):
            plain = PlainPair(*texts, accelerators)
            audited.append(AuditedPair(entry, form, plain, pair_findings(entry, form, plain, auditor)))
    for pair, finding in [*_copies(audited), *_inconsistencies(audited)]:
        pair.findings.append(finding)
    return [pair for pair in audited if pair.findings]


def pair_findings(entry: TranslatedEntry, form: int, plain: PlainPair, auditor: Auditor) -> list[Finding]:
    """A plural form other than the last may stand for one number, and so need not show it."""
    if entry.fault:
        return [Finding("placeholder", entry.fault)]
    others = [pair.source for index, pair in enumerate(entry.pairs) if index != form]
    return auditor.findings(plain.source, plain.translation, others, may_omit_count=form < len(others))


def _copies(audited: Sequence[AuditedPair]) -> Iterator[tuple[AuditedPair, Finding]]:
    """Copies of their source with a word that the file translates nearly everywhere else.

    A lexicon cannot tell `Print` from `Status`, as German has both, but the translator's habits can.
    """
    copies = [
        (pair, {word.lower() for word in prose_of(pair.plain.source, "").words if len(word) > 2})
        for pair in audited
        if pair.plain.translation == pair.plain.source
        and not any(finding.kind == "untranslated" for finding in pair.findings)
    ]
    suspects = {word for _, words in copies for word in words}
    uses: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for pair in audited if suspects else ():
        if pair.plain.translation != pair.plain.source:
            for word in suspects.intersection(words_of(pair.plain.source.lower())):
                uses[word] += 1
                kept[word] += word in pair.plain.translation.lower()
    for pair, words in copies:
        translated = [word for word in words if uses[word] and kept[word] <= _RARELY_KEPT * uses[word]]
        if 2 * len(translated) >= len(words) and sum(uses[word] for word in translated) >= _FEWEST_USES:
            yield pair, Finding("untranslated", "the text is not translated, though its words are elsewhere")


def _inconsistencies(audited: Sequence[AuditedPair]) -> Iterator[tuple[AuditedPair, Finding]]:
    """Those that differ from their source's commonest approved translation. Another context may differ."""
    by_source = defaultdict(list)
    for pair in audited:
        if pair.plain.translation:
            by_source[pair.entry.context, pair.form, len(pair.entry.pairs), pair.plain.source].append(pair)
    for pairs in (pairs for pairs in by_source.values() if len(pairs) > 1):
        counts = Counter(map(_wording, pairs))
        usual = max(pairs, key=lambda pair: (pair.entry.approved, counts[_wording(pair)]))
        message = f"line {usual.entry.line} translates the same source as '{_abridged(_wording(usual))}'"
        for pair in pairs:
            if _wording(pair) != _wording(usual):
                yield pair, Finding("consistency", message)


def _wording(pair: AuditedPair) -> str:
    return " ".join(unicodedata.normalize("NFC", pair.plain.translation).split())


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTATION else text[: _LONGEST_QUOTATION - 1] + "…"
