"""What one line should be, as prices in nats that are added to the model's own cost of writing it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from levt_jax.poetry.sounds.forms import Metre
from levt_jax.poetry.sounds.pronunciation import Word, stress_of

_FUNCTION_SHARE = 0.3

_LOOKAHEAD = 4
"""A word is matched with one of so many next words of the draft."""


@dataclass(frozen=True)
class Prices:
    """Chosen on validation poems.

    Attributes:
        lost_word, added_word: For each content word fewer, or more, than the draft has. A lost function word
            costs a share of that.
        lost_term: For each term that the line lacks. The model gives up a term that would cost it more.
        clash: For each syllable against the stress pattern, unless the caller demanded that.
        misfit: While a line is unfinished, for each syllable by which it looks set to miss its count.
        familiar, stranger: The model's cost of a new last word counts so many times. It is a stranger unless
            a draft or the dictionary connects it with the line. Synonyms are cheap, and random words are not.
        inversion: For changing the order of the line's phrases.
        disorder: The share that is paid of what the model charges for that. It loves the source's order.
        unknown_word: For each that no lexicon has, such as one that is copied from the source.
        loose_end: For ending on a function word, unless it is the one that ends the draft.
        tacked_on: For a last word after the model would have stopped.
        bearable: A demand that costs no more is never given up.
    """

    lost_word: float = 7.0
    added_word: float = 8.0
    lost_term: float = 30.0
    clash: float = 1.5
    misfit: float = 3.5
    familiar: float = 1.6
    stranger: float = 3.0
    inversion: float = 1.0
    disorder: float = 0.3
    unknown_word: float = 3.0
    loose_end: float = 12.0
    tacked_on: float = 25.0
    bearable: float = 8.0


class Term(NamedTuple):
    """A key word's translations, and their dictionary forms, any of which keeps it."""

    forms: tuple[str, ...]
    lemmas: frozenset[str]

    def kept_by(self, words: Sequence[Word]) -> Word | None:
        return next((word for word in words if word.lemma in self.lemmas), None)


@dataclass(frozen=True)
class Brief:
    """One line's.

    Attributes:
        draft: Its translation without constraints, which shows how much there is to say.
        related: The translations of all its key words, demanded or not.
    """

    draft: Sequence[Word]
    metre: Metre
    terms: Sequence[Term]
    related: Sequence[Term]
    prices: Prices

    @property
    def demands_more(self) -> bool:
        """Than the draft gives."""
        return bool(self.of_metre(stress_of(self.draft)) or self.missing(self.draft))

    def price(self, words: Sequence[Word]) -> float:
        """Of a finished line."""
        loose = words and self.draft and not words[-1].content and words[-1].bare != self.draft[-1].bare
        form = self.of_metre(stress_of(words)) + self.prices.loose_end * bool(loose)
        return form + self.of_length(words) + self.of_words(words)

    def of_words(self, words: Sequence[Word]) -> float:
        unknown = sum(not word.known for word in words)
        return self.prices.lost_term * len(self.missing(words)) + self.prices.unknown_word * unknown

    def of_metre(self, stress: str) -> float:
        if self.metre.syllables not in (None, len(stress)):
            return math.inf
        return self.prices.clash * self.metre.clashes(stress)

    def of_length(self, words: Sequence[Word], to_come: int = 0) -> float:
        """If so many content words are still to come."""
        room = sum(word.content for word in self.draft) - sum(word.content for word in words) - to_come
        lost = room + _FUNCTION_SHARE * (len(self.draft) - len(words) - to_come - room)
        return self.prices.lost_word * max(0, lost) + self.prices.added_word * max(0, -room)

    def is_complete(self, words: Sequence[Word]) -> bool:
        """Whether the words say as much as the draft and end as it does: another would be tacked on."""
        ours, drafts = ([word.lemma for word in line if word.content] for line in (words, self.draft))
        return bool(drafts) and len(ours) >= len(drafts) and ours[-1] == drafts[-1]

    def missing(self, words: Sequence[Word]) -> list[Term]:
        lemmas = {word.lemma for word in words}
        return [term for term in self.terms if term.lemmas.isdisjoint(lemmas)]

    def outlook(self, words: Sequence[Word]) -> float:
        """What the metre is likely to cost an unfinished line, whose last word may yet grow."""
        whole = words if words and words[-1].known else words[:-1]
        stress = stress_of(whole)
        clashes = self.prices.clash * self.metre.clashes(stress)
        if self.metre.syllables is None:
            return clashes
        if len(stress_of(words[:-1])) > self.metre.syllables:
            return math.inf
        expected = len(stress_of([*whole, *self._rest_of_draft(whole)]))
        return clashes + self.prices.misfit * abs(expected - self.metre.syllables)

    def _rest_of_draft(self, words: Sequence[Word]) -> Sequence[Word]:
        """A word that the draft lacks is taken to replace its next one, if that is of the same kind."""
        lemmas, place = [word.lemma for word in self.draft], 0
        for word in words:
            ahead = lemmas[place : place + (_LOOKAHEAD if word.content else 2)]
            if word.lemma in ahead:
                place += ahead.index(word.lemma) + 1
            elif ahead and self.draft[place].content == word.content:
                place += 1
        return self.draft[place:]
