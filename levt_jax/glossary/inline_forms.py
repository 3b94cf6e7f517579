"""How a dictionary form is shown to a model that reads terms, given the English words that it translates.

A small model conjugates and declines a rare word badly, but copies well. So it is also shown the form that
the English suggests, and is left to decide whether the sentence needs that one.

    valves      Ventil        ->  Ventile, as a plural
    replaces    austauschen   ->  austauschen, likely `tauscht aus`
    pump seal   Pumpe         ->  Pumpe, likely `Pumpen`
"""

import dataclasses

import regex

from levt_jax.glossary.context import FUNCTION_WORDS
from levt_jax.glossary.english import NOUN, english_lemmas, is_gerund, is_past
from levt_jax.text.german import adjective_stem, inflected_forms, noun_forms
from levt_jax.text.german_nouns import opening_form
from levt_jax.text.german_verbs import conjugation
from levt_jax.text.source_format import InlineTerm
from levt_jax.text.spans import Span

_NEXT_WORD = regex.compile(r" (\p{L}+)")


def in_context(term: InlineTerm, line: str, span: Span, entry: str | None = None) -> InlineTerm:
    """The term with a German target, for the words at `span`.

    Args:
        entry: The source as its glossary lists it. If that is `scissors`, the word is no plural.
    """
    written, (target, *others) = line[slice(*span)].lower(), term.targets
    if term.exact or not written.split():
        return term
    if target.islower():
        return dataclasses.replace(term, likely=_verb_form(written.split()[0], target))
    if written != (entry or "").lower() and is_plural(written):
        if plural := _plural(target):
            plurals = (plural, *(_plural(other) or other for other in others))
            return dataclasses.replace(term, targets=plurals, gender="plural")
    elif (following := _NEXT_WORD.match(line, span[1])) and _may_be_noun(following[1].lower()):
        opener = opening_form(target)
        return dataclasses.replace(term, likely=None if opener == target else opener)
    return term


def is_plural(phrase: str) -> bool:
    """Whether English words in lower case look like a noun's plural, as `points of sale` do."""
    head = phrase.partition(" of ")[0].rpartition(" ")[2]
    return not head.endswith(("us", "is")) and any(lemma.parts >= NOUN for lemma in english_lemmas(head))


def _may_be_noun(word: str) -> bool:
    return word not in FUNCTION_WORDS and not is_past(word)


def _plural(noun: str) -> str | None:
    plurals = noun_forms(noun.rpartition(" ")[2]).plurals
    return next((form for form in inflected_forms(noun) if form.rpartition(" ")[2] in plurals), None)


def _verb_form(english: str, target: str) -> str | None:
    verb = conjugation(target)
    if not verb or adjective_stem(target) or is_gerund(english):
        return None
    if is_past(english):
        return verb.participles[0]
    finite = verb.present[0] if is_plural(english) else verb.infinitive  # The third person has an -s too.
    form = f"{finite} {verb.particle}".strip()
    return None if form == target else form
