"""The forms of a German word by their role, so that one word can take another's place in a sentence."""

import functools
from collections.abc import Mapping
from typing import Literal, NamedTuple

import regex
from simplemma.strategies import DefaultDictionaryFactory

from levt_jax.text.german import adjective_stem, noun_forms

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
    for particle in PARTICLES:
        base = verb.removeprefix(particle)
        if base != verb and f"{particle}zu{base}" in lexicon():
            return particle
    return ""


@functools.cache
def paradigm(word: Word) -> dict[str, str]:
    """A role whose form is in doubt is left out. So a strong verb has little more than its infinitive."""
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
    particle = particle_of(lemma)
    base = lemma.removeprefix(particle)
    stem = base.removesuffix("n").removesuffix("e")
    joined = stem + "e" if regex.search("[dt]$|([^aeiouäöühlmnr]|ch)[mn]$", stem) else stem
    forms = {"infinitive": lemma, "zu": f"{particle}zu{base}" if particle else lemma}
    if lexicon().get(f"{joined}te") == base:
        participle = f"ge{joined}t" if f"ge{joined}t" in lexicon() else f"{joined}t"
        weak = {
            "first": f"{stem}e",
            "third": f"{joined}t",
            "past": f"{joined}te",
            "past plural": f"{joined}ten",
        }
        forms |= {role: particle + form for role, form in (weak | {"participle": participle}).items()}
    return forms


def in_place_of(old: Word, form: str, new: Word) -> str | None:
    """The form of `new` for the role that `form` has. None if that is not known or could be either of two."""
    forms = {paradigm(new).get(role) for role, own in paradigm(old).items() if own.lower() == form.lower()}
    return forms.pop() if len(forms) == 1 else None


def opening_form(noun: Word) -> str:
    """As the first part of a compound: `Pumpen`, `Leitungs`."""
    if regex.search("(?:ung|heit|keit|ion|tät|schaft|ling|tum)$", noun.lemma):
        return noun.lemma + "s"
    return noun.lemma + "n" if noun.lemma.endswith("e") and noun.gender == "f" else noun.lemma
