"""Mending a person's translation, the draft, so that it meets its terms.

The model translates the line again, reading the draft and the terms. A noun is then exchanged by the rules of
`renaming`. The glossary says which is the old one, or else the model's translation shows it. For other terms,
`merging` takes the model's words.
"""

import dataclasses
from collections.abc import Iterator, Sequence

from levt_jax.glossary.inline_forms import is_plural
from levt_jax.requests import Translation
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_phrases import respelt_text
from levt_jax.text.german_verbs import looks_like_verb
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Coverage, Span
from levt_jax.text.term_forms import Occurrence, assigned, occurrences
from levt_jax.text.words import is_whole
from levt_jax.translation.drafts.merging import merged, replaced_noun
from levt_jax.translation.drafts.renaming import Noun, Renaming
from levt_jax.translation.locks import Lock
from levt_jax.translation.planning import Plan
from levt_jax.translation.rendering import assemble, with_terms_found


def needs_revising(draft: str, plan: Plan) -> bool:
    return bool(_lacking(draft, plan) or _forbidden_in(draft, plan))


def revised(plan: Plan, proposal: Translation) -> Translation:
    """The plan's draft, mended with the model's `proposal`. It fails if that does not give every term."""
    draft = plan.draft or ""
    text = _renamed(draft, proposal.text, plan)
    if not needs_revising(text, plan):  # None of the model's words are taken, so its doubts do not apply.
        proposal = Translation(source=plan.source, warnings=plan.warnings, passes=proposal.passes)
    elif proposal.error:
        return proposal
    else:
        text = _merged(text, proposal.text, plan)
    if needs_revising(text, plan) or _protected(text) != _protected(draft):
        return Translation(source=proposal.source, error="the draft could not be mended; revise it by hand")
    _, terms = assemble(with_terms_found([text], plan.terms), plan.terms, {})
    return dataclasses.replace(proposal, text=text, terms=terms, score=None, alternatives=())


def _occurrences(text: str, terms: Sequence[Lock]) -> list[Occurrence | None]:
    return assigned(text, [(term.lemmas or term.forms, not term.lemmas) for term in terms])


def _lacking(text: str, plan: Plan) -> list[Lock]:
    return [term for term, met in zip(plan.terms, _occurrences(text, plan.terms), strict=True) if not met]


def _forbidden_in(text: str, plan: Plan) -> list[Span]:
    """Outside its terms and protected spans. Beside terms that inflect, an old word's forms count too.

    Once its term is there, a compound with the old word means something else: `Aktenordner` for `binder`.
    """
    if not plan.forbidden:
        return []
    exact = not any(term.lemmas for term in plan.terms)
    replaced = {phrase for term in _lacking(text, plan) for phrase in term.replaces}
    allowed = [one.span for one in (*_occurrences(text, plan.terms), *find_protected(text)) if one]
    found = (
        one.span
        for phrase in plan.forbidden
        for one in occurrences(text, phrase, exact=exact)
        if phrase in replaced or is_whole(text, one.span)
    )
    return list(filter(Coverage(len(text), allowed).claim, found))


def _protected(text: str) -> list[str]:
    return sorted(text[slice(*one.span)] for one in find_protected(text))


def _renamed(draft: str, proposal: str, plan: Plan) -> str:
    """With each noun exchanged for which the rules suffice."""
    for _ in range(len(_lacking(draft, plan)) + len(_forbidden_in(draft, plan))):
        changes = next(filter(None, (one.respellings() for one in _renamings(draft, proposal, plan))), None)
        if not changes:
            break
        draft = respelt_text(draft, changes)
    return draft


def _renamings(draft: str, proposal: str, plan: Plan) -> Iterator[Renaming]:
    """A term that is missing takes the first place of its old word, and a compound only if it must."""
    lacking, unwanted = _lacking(draft, plan), _forbidden_in(draft, plan)
    proposed = dict(zip(plan.terms, _occurrences(proposal, plan.terms), strict=True))
    for term in dict.fromkeys([*lacking, *plan.terms]):
        if not term.lemmas or not term.text.istitle():
            continue
        places = sorted(
            (one.span, old)
            for old in term.replaces
            for one in occurrences(draft, old, exact=False)
            if one.span in unwanted and old.istitle() and old.isalpha()
        )
        whole = [(span, old) for span, old in places if is_whole(draft, span)]
        if len(whole) >= sum(other.forms == term.forms for other in lacking):
            places = whole
        if not places and term in lacking and (written := proposed[term]):
            places = list(filter(None, [replaced_noun(draft, proposal, written.span)]))
        new = Noun(term.text, term.gender or gender_of(term.text))
        for span, old in places:
            nouns = Noun(old, gender_of(old)), new
            yield Renaming(draft, span, *nouns, _is_plural(term, plan.source), plan.source, proposal)


def _is_plural(term: Lock, line: str) -> bool:
    if not term.span:
        return False
    english = line[slice(*term.span)].lower()
    return line.startswith("(s)", term.span[1]) or (
        english != (term.source or "").lower() and is_plural(english)
    )


def _merged(draft: str, proposal: str, plan: Plan) -> str:
    lacking = {term.forms for term in _lacking(draft, plan)}
    terms = [term for term in plan.terms if term.forms in lacking]
    wanted = [span for one in _occurrences(proposal, terms) if one for span in one if span]
    has_verb = any(looks_like_verb(term.text) for term in terms)
    return merged(draft, proposal, wanted, _forbidden_in(draft, plan), has_verb)
