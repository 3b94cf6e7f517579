"""Mending the entries of a file whose terms are wrong, and leaving every other byte."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from levt_jax.checks.placeholders import with_count_as_one
from levt_jax.documents.existing.entries import TranslatedEntry, TranslatedFile
from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.documents.units import REMARK, Edit, edited
from levt_jax.errors import LineError
from levt_jax.requests import Request, Translation
from levt_jax.revising.auditor import ABOUT_TERMS, Auditor
from levt_jax.revising.file_audit import AuditedPair, audit, pair_findings
from levt_jax.revising.usual_words import with_usual_words


@dataclass(frozen=True)
class Revision:
    """What became of one text with a finding about terms.

    Attributes:
        before, after: The translation as the file has it. They are the same if it was left.
        findings: What was wrong with its terms.
        flags: Why the translator doubts the new text.
        error: Why it was left.
    """

    line: int
    source: str
    before: str
    after: str
    findings: tuple[str, ...]
    flags: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class RevisedFile:
    """A file after revising.

    Attributes:
        other_findings: How many are not about terms, and so remain for a person.
    """

    content: bytes
    revisions: list[Revision]
    other_findings: int


def revise(
    file: TranslatedFile, auditor: Auditor, translate: Callable[[list[Request]], list[Translation]]
) -> RevisedFile:
    """An entry is mended in all its plural forms, or left as it is.

    Args:
        translate: Called at most once, with distinct requests. It knows the auditor's terms.
    """
    audited = audit(file, auditor)
    faulty = [pair for pair in audited if _about_terms(pair)]
    plain = list(dict.fromkeys(map(_request, faulty)))
    translations = (pair.translation for entry in file.entries for pair in entry.pairs)
    requests = with_usual_words(plain, translations, auditor)
    results = dict(zip(plain, translate(requests), strict=True)) if requests else {}
    edits, revisions = [], []
    for _, group in itertools.groupby(faulty, lambda pair: id(pair.entry)):
        entry_edits, entry_revisions = _revise_entry(list(group), results, auditor)
        edits += entry_edits
        revisions += entry_revisions
    others = sum(one.kind not in ABOUT_TERMS for pair in audited for one in pair.findings)
    return RevisedFile(file.encode(edited(file.text, edits)), revisions, others)


def _request(pair: AuditedPair) -> Request:
    """The translator would bring back a count that a plural form has spelt out."""
    source, draft = pair.plain.source, pair.plain.translation
    if pair.form < len(pair.entry.pairs) - 1:
        source = with_count_as_one(source, draft)
    return Request(source, draft=draft, revise=True)


def _about_terms(pair: AuditedPair) -> tuple[str, ...]:
    return tuple(finding.message for finding in pair.findings if finding.kind in ABOUT_TERMS)


def _revise_entry(
    faulty: Sequence[AuditedPair], results: Mapping[Request, Translation], auditor: Auditor
) -> tuple[list[Edit], list[Revision]]:
    entry = faulty[0].entry
    before = [pair.translation for pair in entry.pairs]
    after, error = before.copy(), None
    try:
        for pair in faulty:
            after[pair.form] = _mended(pair, results[_request(pair)], auditor)
        edits = entry.rewrite(after, _remark(entry, after))
    except LineError as reason:
        after, edits, error = before, [], str(reason)
    revisions = []
    for pair in faulty:
        known = {finding.message for finding in pair.findings}
        flags = () if error else tuple(flag for flag in results[_request(pair)].flags if flag not in known)
        texts = entry.pairs[pair.form].source, before[pair.form], after[pair.form]
        revisions.append(Revision(entry.line, *texts, _about_terms(pair), flags, error))
    return edits, revisions


def _mended(pair: AuditedPair, result: Translation, auditor: Auditor) -> str:
    """The result as the file needs it. Raises `LineError` if a term is still wrong, or anything new."""
    if result.error or not result.text.strip():
        raise LineError(result.error or "the revision is empty")
    revised = PlainPair(pair.plain.source, result.text, None)
    is_changed = result.text != pair.plain.translation
    has_fewer_uses = is_changed and not all(term.applied for term in result.terms)
    known = {finding.kind: finding for finding in pair.findings if finding.kind not in ABOUT_TERMS}
    for finding in pair_findings(pair.entry, pair.form, revised, auditor):
        is_flagged = finding.kind == "term" and has_fewer_uses
        if finding != known.get(finding.kind) and not is_flagged:
            raise LineError(f"the model wrote '{revised.translation}', where {finding.message}")
    return pair.plain.restored(result.text)


def _remark(entry: TranslatedEntry, after: Sequence[str]) -> str:
    """It keeps the old translation as the file had it, so that a person can paste it back."""
    before = [pair.translation for pair in entry.pairs]
    forms = zip(entry.written or before, before, after, strict=True)
    quotations = dict.fromkeys(f'"{written}"' for written, old, new in forms if new != old)
    return f"{REMARK}revised from {' and '.join(quotations)}."
