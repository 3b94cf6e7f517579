"""What the search for a line minimises. Its score is the model's cost plus these penalties, all in nats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.poetry.grammar.checker import Grammar
from levt_jax.poetry.key_words.selection import KeyTerm
from levt_jax.poetry.sounds.forms import Metre
from levt_jax.poetry.sounds.pronunciation import Word, stress_of

_FUNCTION_SHARE = 0.3

_LOOKAHEAD = 4
"""In aligning a line with its draft, how many of the draft's next words a content word may match."""


@dataclass(frozen=True)
class Penalties:
    """The size of each penalty in a line's score, chosen on validation poems. A term has its own price.

    Attributes:
        lost_word, added_word: For each content word fewer, or more, than the unconstrained draft has. A lost
            function word costs a share of that.
        negation: For denying where the draft does not, or the reverse.
        fault: For each fault of grammar, in a language whose grammar is checked.
        clash: For each syllable against the stress pattern, unless the caller demanded that pattern.
        syllable_gap: For each syllable by which an unfinished line looks set to miss its count.
        related_weight, unrelated_weight: Multiply the model's cost of a new last word. It is related if a
            draft has it or it translates a key word, so synonyms are cheap and random words are not.
        rearranging: For changing the order of a draft's phrases, or leaving some out.
        rereading_weight: Multiplies the model's extra cost of the whole line then, as it favours the draft.
        unknown_word: For each word that no lexicon has, such as one that is copied from the source.
        function_word_end: For ending on a function word, unless it is the one that ends the draft.
        appended_word: For a last word that comes after the model would have stopped.
        tolerance: A demand that adds no more than this to a line's score is never given up.
    """

    lost_word: float = 4.0
    added_word: float = 4.0
    negation: float = 40.0
    fault: float = 20.0
    clash: float = 1.5
    syllable_gap: float = 3.5
    related_weight: float = 0.8
    unrelated_weight: float = 1.2
    rearranging: float = 1.5
    rereading_weight: float = 0.2
    unknown_word: float = 2.0
    function_word_end: float = 12.0
    appended_word: float = 25.0
    tolerance: float = 5.0


@dataclass(frozen=True)
class LineObjective:
    """The penalties on candidate translations of one line, for their metre, length and terms.

    Attributes:
        draft: The line's translation without constraints, which shows how much there is to say.
        related: The translations of all its key words. `terms` are those that it must keep.
        excused: So many faults of grammar cost nothing.
    """

    draft: Sequence[Word]
    metre: Metre
    terms: Sequence[KeyTerm]
    related: Sequence[KeyTerm]
    penalties: Penalties
    grammar: Grammar | None = None
    excused: int = 0

    @property
    def draft_falls_short(self) -> bool:
        """Whether the draft breaks the metre or lacks a term."""
        return bool(self.metre_penalty(stress_of(self.draft)) or self.missing(self.draft))

    def penalty(self, text: str, words: Sequence[Word]) -> float:
        """The sum of all penalties on a finished line. Infinite if its syllable count is wrong."""
        loose = words and self.draft and not words[-1].content and words[-1].bare != self.draft[-1].bare
        form = self.metre_penalty(stress_of(words)) + (self.penalties.function_word_end if loose else 0)
        return form + self.length_penalty(words) + self.word_penalty(words) + self.grammar_penalty(text)

    def word_penalty(self, words: Sequence[Word]) -> float:
        """The penalty for missing terms, unknown words, and a negation that is lost or added."""
        unknown = sum(not word.known for word in words)
        reverses = any(word.negates for word in words) != any(word.negates for word in self.draft)
        prices = sum(term.price for term in self.missing(words))
        return prices + self.penalties.unknown_word * unknown + self.penalties.negation * reverses

    def grammar_penalty(self, text: str, *, finished: bool = True) -> float:
        faults = len(self.grammar.faults(text, finished=finished)) if self.grammar else 0
        return self.penalties.fault * max(0, faults - self.excused)

    def metre_penalty(self, stress: str) -> float:
        if self.metre.syllables not in (None, len(stress)):
            return math.inf
        return self.penalties.clash * self.metre.clashes(stress)

    def length_penalty(self, words: Sequence[Word], to_come: int = 0) -> float:
        """The penalty for saying less or more than the draft, once `to_come` content words are added."""
        room = sum(word.content for word in self.draft) - sum(word.content for word in words) - to_come
        lost = room + _FUNCTION_SHARE * (len(self.draft) - len(words) - to_come - room)
        return self.penalties.lost_word * max(0, lost) + self.penalties.added_word * max(0, -room)

    def is_complete(self, words: Sequence[Word]) -> bool:
        """Whether the words say as much as the draft and end as it does, so that no other should follow."""
        ours, drafts = ([word.lemma for word in line if word.content] for line in (words, self.draft))
        return bool(drafts) and len(ours) >= len(drafts) and ours[-1] == drafts[-1]

    def missing(self, words: Sequence[Word]) -> list[KeyTerm]:
        """The terms that these words do not keep."""
        return [term for term in self.terms if not term.kept_by(words)]

    def metre_estimate(self, words: Sequence[Word]) -> float:
        """The likely metre penalty of an unfinished line, whose last word may yet grow."""
        whole = words if words and words[-1].known else words[:-1]
        stress = stress_of(whole)
        clashes = self.penalties.clash * self.metre.clashes(stress)
        if self.metre.syllables is None:
            return clashes
        if len(stress_of(words[:-1])) > self.metre.syllables:
            return math.inf
        expected = len(stress_of([*whole, *self._rest_of_draft(whole)]))
        return clashes + self.penalties.syllable_gap * abs(expected - self.metre.syllables)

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
