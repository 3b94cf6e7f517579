"""Correcting the model where a noun from the glossary does not agree with its article: `die Kennzeichen ist`.

A small model often writes the article of the word that it would have chosen itself.
"""

import dataclasses

from levt_jax.requests import Translation
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_phrases import respelt_text
from levt_jax.translation.drafts.old_words import word_class
from levt_jax.translation.drafts.renaming import Noun, Renaming
from levt_jax.translation.drafts.revising import has_plural_source, needs_revising
from levt_jax.translation.planning import Plan
from levt_jax.translation.rendering import assemble, with_terms_found


def with_agreement(plan: Plan, translation: Translation) -> Translation:
    """Only for a term with one target, whose gender is known. A phrase that is right in any way stays."""
    text = translation.text
    placed = [
        (result.span, term) for term, result in zip(plan.terms, translation.terms, strict=True) if result.span
    ]
    for span, term in sorted(placed, key=lambda pair: pair[0], reverse=True):
        if len(term.lemmas) == 1 and word_class(term.text) == "noun" and not text[slice(*span)].isupper():
            noun = Noun(term.text, term.gender or gender_of(term.text))
            plural = has_plural_source(term, plan.source)
            text = respelt_text(text, Renaming(text, span, noun, noun, plural, plan.source, "").corrections())
    if text == translation.text or needs_revising(text, plan):
        return translation
    known = zip(plan.terms, translation.terms, strict=True)
    confidence = {term: result.confidence for term, result in known if result.confidence is not None}
    _, terms = assemble(with_terms_found([text], plan.terms), plan.terms, confidence)
    return dataclasses.replace(translation, text=text, terms=terms)
