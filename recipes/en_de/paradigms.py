"""The forms of a German word by their role, so that one word can take another's place in a sentence."""

import functools
from collections.abc import Mapping
from typing import Literal, NamedTuple

from simplemma.strategies import DefaultDictionaryFactory

from levt_jax.glossary.english import is_past
from levt_jax.glossary.inline_forms import is_plural
from levt_jax.text.german import adjective_stem, noun_forms
from levt_jax.text.german_verbs import conjugation

PARTICLES = (
    *("zusammen", "herunter", "zurück", "weiter", "hinzu", "heraus", "hervor", "bereit", "hoch", "fest"),
    *("fort", "nach", "frei", "teil", "auf", "aus", "ein", "vor", "mit", "weg", "dar", "her", "bei", "los"),
    *("an", "ab", "um", "zu"),
)
FINITE = {"infinitive", "first", "third", "past", "past plural"}
"""The roles in which a separable verb can be split. The infinitive is also the form after `Sie`."""


class Word(NamedTuple):
    """A dictionary form. Only a noun has a gender."""

    lemma: str
    kind: Literal["noun", "verb", "adjective"]
    gender: str | None = None


@functools.cache
def lexicon() -> Mapping[str, str]:
    """The dictionary form of each German word that simplemma knows."""
    return DefaultDictionaryFactory().get_dictionary("de")


def particle_of(verb: str) -> str:
    """Empty unless the verb is separable."""
    forms = conjugation(verb)
    return forms.particle if forms else ""


@functools.cache
def paradigm(word: Word) -> dict[str, str]:
    """A role whose form is in doubt is left out."""
    lemma = word.lemma
    if word.kind == "adjective":
        stem = adjective_stem(lemma)
        return {"plain": lemma} | {end: stem + end for end in ("e", "en", "er", "es", "em") if stem}
    if word.kind == "noun":
        plurals, datives, genitives = noun_forms(lemma)
        forms = {"singular": lemma} if genitives or word.gender != "m" else {}
        if genitives or word.gender == "f":
            forms["genitive"] = lemma if word.gender == "f" else genitives[0]
        return forms | ({"plural": plurals[0], "dative": (datives or plurals)[0]} if plurals else {})
    if not (verb := conjugation(lemma)):
        return {"infinitive": lemma, "zu": lemma}
    finite = zip(("third", "first", "past", "past plural"), (*verb.present[:2], *verb.past[:2]), strict=True)
    forms = {role: verb.particle + form for role, form in finite} | {"participle": verb.participles[0]}
    known = {role: form for role, form in forms.items() if form.removeprefix(verb.particle) in lexicon()}
    return {"infinitive": lemma, "zu": verb.with_zu} | known


def in_place_of(old: Word, form: str, new: Word, english: str) -> str | None:
    """The form of `new` for the role that `form` has. None if that is not known or could be either of two.

    Where one form has several roles, as `verwendet` and `Fehler` have, the `english` word may decide.
    """
    roles = {role for role, own in paradigm(old).items() if own.lower() == form.lower()}
    if old.kind == "verb":
        shown = {"participle"} if is_past(english) else {"third"} if is_plural(english) else {"infinitive"}
    else:
        shown = {"plural", "dative"} if is_plural(english) else {"singular", "genitive"}
    forms = {paradigm(new).get(role) for role in roles & shown or roles}
    return forms.pop() if len(forms) == 1 else None
