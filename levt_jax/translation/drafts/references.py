"""Words later in a text that stand for a noun, and so follow a change of its gender.

    Der Ordner fehlt. Legen Sie ihn an, oder wählen Sie einen anderen.
    Die Mappe fehlt. Legen Sie sie an, oder wählen Sie eine andere.

Such a word changes if it can mean no other noun, or if the model has changed it too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_phrases import (
    LIKE_DIESER,
    PRONOUNS,
    Case,
    NounPhrase,
    Reading,
    Respellings,
    respelt_text,
)
from levt_jax.text.source_format import Gender
from levt_jax.text.spans import Span

_WORD = regex.compile(r"(?<=(?P<opens>[.!?:] +)?)\b\p{L}+\b")
_NOUN_INSIDE = regex.compile(r"(?<=\w )\p{Lu}\w+(?= )")
_NOUN_FOLLOWS = regex.compile(r"(?: \p{Ll}+e[nrs]?)?(?: |, \p{Ll}+e[nrs]? )\W?\p{Lu}(?!ie\b)")
_WITHOUT_NOUN = regex.compile("(?:ander|neu|erst|letzt|vorhanden|bestehend|weiter|eigen)e[nrs]?")
"""The adjectives that often stand alone for a noun that has been named."""

_ONE = regex.compile(r"(k?ein)(e[nrs]?)")
_ENDS_CLAUSE = regex.compile(r"(?: (?:an|aus|ein|hinzu))?[.,!?]")
_SINGULAR_VERB = regex.compile(r" (?:\p{Ll}+te?|wird|war|wurde|kann|muss|darf|soll)\b")
"""After it, `Sie` is not the reader."""

_POSSESSIVE = regex.compile("(sein|ihr)(e[mnrs]?)?")
_OWNS = {"m": "sein", "f": "ihr", "n": "sein"}
_PERSON = regex.compile(r"(?i)\b(?:he|she|him|her|his)\b")
_PLURAL_PRONOUN = regex.compile(r"(?i)\bthe(?:y|m|ir)\b")


@dataclass(frozen=True)
class References:
    """Those to the noun at `span` of a text, which translates `english`. `proposal` is the model's."""

    text: str
    span: Span
    old: Gender
    new: Gender
    english: str
    proposal: str

    def respellings(self) -> Iterator[tuple[Span, str]]:
        has_rival = bool(_PERSON.search(self.english))
        has_rival |= self.old == "f" and bool(_PLURAL_PRONOUN.search(self.english))
        has_rival |= any(map(self._is_rival, _NOUN_INSIDE.findall(self.text, 0, self.span[0])))
        for found in _WORD.finditer(self.text, self.span[1]):
            if found[0] == "Sie" and not (found["opens"] and _SINGULAR_VERB.match(self.text, found.end())):
                continue
            word = found[0].lower() if found["opens"] else found[0]
            choices = list(self._choices(word, found))
            proposed = list(filter(self._is_proposed, choices))
            if proposed or (choices and not has_rival and word != "es"):  # `es` often stands for nothing.
                yield from (proposed or choices)[0]
            has_rival |= word.istitle() and self._is_rival(word)

    def _choices(self, word: str, found: regex.Match[str]) -> Iterator[Respellings]:
        """What the word may become, the likeliest first. Nothing, if it cannot stand for the old noun."""
        possessive, before_noun = _POSSESSIVE.fullmatch(word), _NOUN_FOLLOWS.match(self.text, found.end())
        if possessive and before_noun:
            if possessive[1] == _OWNS[self.old] != _OWNS[self.new] and "its" in self.english.lower().split():
                yield [_like(found, _OWNS[self.new] + (possessive[2] or ""))]
        elif word in PRONOUNS[self.old]:
            forms = list(zip(PRONOUNS[self.old], PRONOUNS[self.new], strict=True))
            is_object = self.text.endswith(("Sie ", "um ", "du "), 0, found.start())
            yield from ([_like(found, new)] for old, new in forms[:: -1 if is_object else 1] if old == word)
        elif (one := _ONE.fullmatch(word)) and _ENDS_CLAUSE.match(
            self.text, found.end()
        ):  # `Legen Sie einen an.`
            cases: list[Case] = ["accusative", "nominative"]
            fitting = (case for case in cases if LIKE_DIESER[Reading(case, self.old)] == one[2])
            yield from ([_like(found, one[1] + LIKE_DIESER[Reading(case, self.new)])] for case in fitting)
        elif _WITHOUT_NOUN.fullmatch(word) and not before_noun:
            phrase = NounPhrase.around(self.text, (found.end(), found.end()))
            cases = [case for case, _ in phrase.readings([self.old]) if phrase.determiner]
            for case in sorted(cases, key=phrase.likelihood, reverse=True):
                yield phrase.declined(Reading(case, self.new))

    def _is_proposed(self, changes: Respellings) -> bool:
        """Whether the model has these words more often than the text."""
        if not changes:
            return False
        words = respelt_text(self.text[: changes[-1][0][1]], changes)[changes[0][0][0] :]
        pattern = regex.compile(rf"\b{regex.escape(words)}\b")
        return len(pattern.findall(self.proposal)) > len(pattern.findall(self.text))

    def _is_rival(self, noun: str) -> bool:
        """Whether a word of the old gender could stand for it. `sie` stands for plurals too."""
        singular = lemma(noun) or noun
        is_noun = singular[0].isupper() and noun != "Sie"
        is_person = bool(lemma(singular + "in"))  # The English would then have `he` or `she`.
        return (
            is_noun
            and not is_person
            and (gender_of(singular) in (self.old, None) or (self.old == "f" and singular != noun))
        )


def _like(found: regex.Match[str], word: str) -> tuple[Span, str]:
    return found.span(), word.capitalize() if found["opens"] else word
