"""Mending a person's translation, the draft, so that it meets its terms.

A term's old word, which the glossary or `old_words` names, is exchanged by the rules of `renaming` and
`conjugating`. The model translates the line too, reading the draft and the terms. That settles what the rules
leave open, and `merging` takes its words for the terms that they do not cover.
"""

import dataclasses
from collections.abc import Iterator, Sequence

from levt_jax.glossary.inline_forms import is_plural
from levt_jax.requests import Translation
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_phrases import Respellings, respelt_text
from levt_jax.text.german_verbs import looks_like_verb
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Coverage, Span
from levt_jax.text.term_forms import Occurrence, assigned, occurrences
from levt_jax.text.words import is_whole
from levt_jax.translation.drafts.conjugating import adjective_respellings, verb_respellings
from levt_jax.translation.drafts.merging import merged
from levt_jax.translation.drafts.old_words import word_class
from levt_jax.translation.drafts.renaming import Noun, Renaming
from levt_jax.translation.locks import Lock
from levt_jax.translation.planning import Plan
from levt_jax.translation.rendering import assemble, with_terms_found


def needs_revising(draft: str, plan: Plan) -> bool:
    return bool(lacking_terms(draft, plan) or _forbidden_in(draft, plan))


def revised(plan: Plan, proposal: Translation) -> Translation:
    """The plan's draft, mended with the model's `proposal`. It fails if a term would be wholly missing."""
    draft = plan.draft or ""
    text = _renamed(draft, proposal.text, plan)
    if not _is_unfinished(text, plan):  # None of the model's words are taken, so its doubts do not apply.
        proposal = Translation(source=plan.source, warnings=plan.warnings, passes=proposal.passes)
    elif proposal.error:
        return proposal
    else:
        unknown = [term for term in lacking_terms(text, plan) if not term.replaces]
        if (text := _merged(text, proposal.text, plan, is_guess=bool(unknown))) == draft and unknown:
            name = unknown[0].source or unknown[0].text
            error = f"it is not clear which word stands for '{name}'; list it in the glossary as deprecated"
            return Translation(source=proposal.source, error=error)
        guesses = (f"the model guessed which words '{term.text}' replaces" for term in unknown)
        proposal = dataclasses.replace(proposal, flags=(*proposal.flags, *guesses))
    if _is_unfinished(text, plan) or _protected(text) != _protected(draft):
        return Translation(source=proposal.source, error="the draft could not be mended; revise it by hand")
    _, terms = assemble(with_terms_found([text], plan.terms), plan.terms, {})
    fewer = (f"'{term.target}' is there fewer times than in the source" for term in terms if not term.applied)
    flags = tuple(dict.fromkeys([*proposal.flags, *fewer]))
    return dataclasses.replace(proposal, text=text, terms=terms, flags=flags, score=None, alternatives=())


def _is_unfinished(text: str, plan: Plan) -> bool:
    """A translator may use a pronoun for a word that the source repeats. No further use is invented."""
    lacking = lacking_terms(text, plan)
    present = {term.forms for term in plan.terms if term not in lacking}
    return any(term.forms not in present for term in lacking) or bool(_forbidden_in(text, plan))


def _occurrences(text: str, terms: Sequence[Lock]) -> list[Occurrence | None]:
    return assigned(text, [(term.lemmas or term.forms, not term.lemmas) for term in terms])


def lacking_terms(text: str, plan: Plan) -> list[Lock]:
    return [term for term, met in zip(plan.terms, _occurrences(text, plan.terms), strict=True) if not met]


def _forbidden_in(text: str, plan: Plan) -> list[Span]:
    """Outside its terms and protected spans. Beside terms that inflect, an old word's forms count too.

    Once its term is there, a compound with the old word means something else: `Aktenordner` for `binder`.
    """
    if not plan.forbidden:
        return []
    exact = not any(term.lemmas for term in plan.terms)
    replaced = {phrase for term in lacking_terms(text, plan) for phrase in term.replaces}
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
    """With each word exchanged for which the rules suffice."""
    for _ in range(len(lacking_terms(draft, plan)) + len(_forbidden_in(draft, plan))):
        if not (changes := next(filter(None, _exchanges(draft, proposal, plan)), None)):
            break
        draft = respelt_text(draft, changes)
    return draft


def _exchanges(draft: str, proposal: str, plan: Plan) -> Iterator[Respellings | None]:
    """A term that is missing takes the first place of its old word, and a compound only if it must."""
    lacking, unwanted = lacking_terms(draft, plan), _forbidden_in(draft, plan)
    for term in (term for term in dict.fromkeys([*lacking, *plan.terms]) if term.lemmas):
        new, kind = term.text, word_class(term.text)
        olds = [old for old in term.replaces if kind and word_class(old) == kind]
        found = ((one, old) for old in olds for one in occurrences(draft, old, exact=False))
        places = sorted((pair for pair in found if pair[0].span in unwanted), key=lambda pair: pair[0].span)
        whole = [(place, old) for place, old in places if is_whole(draft, place.span)]
        uses = sum(other.forms == term.forms for other in lacking)
        for place, old in whole if len(whole) >= uses else places:
            if kind != "noun":
                yield (verb_respellings if kind == "verb" else adjective_respellings)(draft, place, old, new)
                continue
            nouns = Noun(old, gender_of(old)), Noun(new, term.gender or gender_of(new))
            plural = has_plural_source(term, plan.source)
            yield Renaming(draft, place.span, *nouns, plural, plan.source, proposal).respellings()


def has_plural_source(term: Lock, line: str) -> bool:
    if not term.span:
        return False
    english = line[slice(*term.span)].lower()
    return line.startswith("(s)", term.span[1]) or (
        english != (term.source or "").lower() and is_plural(english)
    )


def _merged(draft: str, proposal: str, plan: Plan, is_guess: bool) -> str:
    lacking = {term.forms for term in lacking_terms(draft, plan)}
    terms = [term for term in plan.terms if term.forms in lacking]
    wanted = [span for one in _occurrences(proposal, terms) if one for span in one if span]
    has_verb = any(looks_like_verb(term.text) for term in terms)
    return merged(draft, proposal, wanted, _forbidden_in(draft, plan), has_verb=has_verb, is_guess=is_guess)
