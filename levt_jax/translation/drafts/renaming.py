"""Putting one German noun in place of another, by the rules of grammar, so that no other word is touched.

    Öffnen Sie den neuen Unterordner, der leer ist.    Ordner -> Verzeichnis
    Öffnen Sie das neue Unterverzeichnis, das leer ist.

Where the grammar allows several results, as `das Bild` may become `der Plan` or `den Plan`, the words around
the noun and the model's translation decide.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from levt_jax.text.german import inflected_forms, noun_forms
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_nouns import gender_of, opening_form
from levt_jax.text.german_phrases import Declension, NounPhrase, Reading, Respellings, respelt_text
from levt_jax.text.source_format import Gender
from levt_jax.text.spans import Span
from levt_jax.text.words import is_whole
from levt_jax.translation.drafts.references import References

_WORD_BEFORE = regex.compile(
    r"""(?r)(?:(?:[»„"][^»„"]{1,60}[«“"]|<\w+>[^<>]{1,60}</\w+>|%\w+|\{\w+\})-[\w&-]*|[\w&-]*)\Z"""
)
"""The earlier parts of a compound, of which the first may be quoted: `die »Nr.«-Spalte`."""

_LETTERS_BEFORE = regex.compile(r"(?r)\p{L}+\Z")
_OPTIONAL_PLURAL = regex.compile(r"\(-?(?:e?n|er?|s|se)\)")
_GOES_ON = regex.compile(r"\p{L}|(?:[“”\"«»]|</\w+>)*-(?:\w|[,/]| und| oder)")


class Noun(NamedTuple):
    """A dictionary form, with its gender if that is known."""

    lemma: str
    gender: Gender | None


@dataclass(frozen=True)
class Renaming:
    """One place in a text where `new` is to stand for `old`.

    Attributes:
        span: The old noun, or its part of a compound.
        is_plural: Whether the English is. `Ordner` alone does not show its number.
        english, proposal: The source, and the model's translation of it with the new noun.
    """

    text: str
    span: Span
    old: Noun
    new: Noun
    is_plural: bool
    english: str
    proposal: str

    def respellings(self) -> Respellings | None:
        """None if the rules do not cover this place."""
        start, end = self.span
        if "-" in self.new.lemma and not is_whole(self.text, self.span):
            return None
        if _GOES_ON.match(self.text, end):
            return [self._noun(opening_form(self.new.lemma))]
        if ending := _OPTIONAL_PLURAL.match(self.text, end):
            plural = next(iter(_forms(self.new.lemma, Reading("nominative", "plural"), True)), "")
            rest = plural.removeprefix(self.new.lemma)
            both = f"/{plural}" if rest == plural else rest and f"({rest})"
            return [self._noun(self.new.lemma), (ending.span(), both if plural else "")]
        word = _WORD_BEFORE.search(self.text, 0, start)
        phrase = NounPhrase.around(self.text, (word.start() if word else start, end))
        if not (choices := list(self._choices(phrase))):
            return None
        (_, old), new, changes = max(choices, key=lambda choice: self._merit(phrase, choice[0], choice[2]))
        if old != "plural" and new != "plural" and old != new and (self.new.gender or not phrase.is_bare):
            references = References(self.text, self.span, old, new, self.english, self.proposal)
            changes += [*phrase.with_relative_pronoun(old, new), *references.respellings()]
        elif old == "plural" and self.old.gender and self.new.gender:
            changes += phrase.with_one_of_them(self.old.gender, self.new.gender)
        return changes

    def corrections(self) -> Respellings:
        """For a text that already has the new noun: what makes it and its article agree, if they do not."""
        start, end = self.span
        word = _WORD_BEFORE.search(self.text, 0, start)
        phrase = NounPhrase.around(self.text, (word.start() if word else start, end))
        if (
            not self.new.gender
            or not phrase.is_delimited
            or _GOES_ON.match(self.text, end)
            or any(self._choices(phrase))
        ):
            return []
        readings = phrase.readings(["plural" if self.is_plural else self.new.gender])
        if reading := max(readings, key=lambda one: phrase.likelihood(one.case), default=None):
            return [self._noun(form) for form in _forms(self.new.lemma, reading, False)[:1]]
        mistaken = replace(self, old=self.old._replace(gender=None))
        choices = [
            choice
            for choice in mistaken._choices(phrase)
            if choice[0].gender != "plural" and not self.is_plural
        ]
        return max(choices, key=lambda choice: phrase.likelihood(choice[0].case))[2] if choices else []

    def _choices(self, phrase: NounPhrase) -> Iterator[tuple[Reading, Declension, Respellings]]:
        """Each way to read the old phrase, with the gender and the words of a new one in the same case.

        If the new noun's gender is not known, it is the one that the model gave it.
        """
        written = self.text[slice(*self.span)]
        written = written if "-" in written else written.capitalize()
        genders: list[Declension] = [self.old.gender] if self.old.gender else ["m", "f", "n"]
        readings = phrase.readings([*genders, "plural"])
        readings = [one for one in readings if written in _forms(self.old.lemma, one, phrase.is_bare)]
        for reading in [one for one in readings if (one.gender == "plural") == self.is_plural] or readings:
            for gender in [reading.gender] if reading.gender == "plural" else self._new_genders:
                wanted = Reading(reading.case, gender)
                for form in _forms(self.new.lemma, wanted, phrase.is_bare)[:1]:
                    changes = [*phrase.declined(wanted), self._noun(form)]
                    is_known = self.new.gender or gender == "plural" or phrase.is_bare
                    if is_known or self._is_proposed(phrase, changes):
                        yield reading, gender, changes

    @property
    def _new_genders(self) -> list[Declension]:
        return [self.new.gender] if self.new.gender else ["m", "n", "f"]

    def _merit(self, phrase: NounPhrase, reading: Reading, changes: Respellings) -> float:
        return phrase.likelihood(reading.case) + self._is_proposed(phrase, changes)

    def _is_proposed(self, phrase: NounPhrase, changes: Respellings) -> bool:
        """Whether the model wrote the phrase like this."""
        start = min(word[0] for word in (*phrase.spans, changes[0][0]))
        words = respelt_text(self.text[: self.span[1]], changes)[start:]
        return regex.search(rf"(?i)\b{regex.escape(words)}\b", self.proposal) is not None

    def _noun(self, form: str) -> tuple[Span, str]:
        """With the old one's capitals. For `Periode`, `Zeitperiode` becomes just `Zeitraum`."""
        start, end = self.span
        lead = _LETTERS_BEFORE.search(self.text, 0, start)
        if lead and form.startswith(lead[0]):
            start = lead.start()
        written = self.text[start:end]
        case = str.upper if written.isupper() else str if written[0].isupper() else str.lower
        return (start, end), case(form)


def _forms(noun: str, reading: Reading, is_bare: bool) -> tuple[str, ...]:
    """The likeliest first. With no article, `Kunde` is often left as it is."""
    forms = noun_forms(noun)
    if reading.gender == "plural":
        usual = [form for form in inflected_forms(noun) if form in forms.plurals]
        if reading.case != "dative":
            return (*usual, *forms.plurals)
        return tuple(form if form.endswith(("n", "s")) else form + "n" for form in (*usual, *forms.plurals))
    if reading.gender == "f" or reading.case == "nominative":
        return (noun,)
    weak = tuple(form for form in forms.plurals if form in (noun + "n", noun + "en"))
    is_man = reading.gender == "m" and (gender_of(noun) or lemma(noun.removesuffix("e") + "in"))
    if weak and is_man and (noun.endswith("e") or not forms.genitives):
        oblique = (noun + "ns", *weak) if reading.case == "genitive" and noun.endswith("ame") else weak
        return (noun, *oblique) if is_bare else oblique
    if reading.case == "genitive" and not is_bare:
        return (*forms.genitives, *((noun,) if noun.endswith("s") else (noun + "s", noun + "es")))
    return (noun,)
