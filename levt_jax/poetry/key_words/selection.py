"""The words of a poem that the dictionary can translate, and which of them become terms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from levt_jax.poetry.key_words.source_lines import SourceLine, SourceWord
from levt_jax.poetry.sounds.forms import Genre
from levt_jax.poetry.sounds.pronunciation import Speech, Word

_MAX_FORMS, _SHORTEST_PART = 12, 4


class KeyTerm(NamedTuple):
    """A key word's translations and their lemmas. A line keeps the key word if it has any of the lemmas.

    Attributes:
        price: What losing it adds to a line's score, in nats.
        compounds: A longer word that begins or ends with a lemma keeps it too, as `Winternacht` does `Nacht`.
    """

    forms: tuple[str, ...]
    lemmas: frozenset[str]
    price: float = 0.0
    compounds: bool = False

    def kept_by(self, words: Sequence[Word]) -> Word | None:
        """The first of these words that is a form of one of the translations."""
        parts = (
            tuple(lemma for lemma in self.lemmas if len(lemma) >= _SHORTEST_PART) if self.compounds else ()
        )
        keeping = (
            word
            for word in words
            if word.lemma in self.lemmas or word.lemma.startswith(parts) or word.lemma.endswith(parts)
        )
        return next(keeping, None)


class RankedWord(NamedTuple):
    """A key word of the source, with its line and priority. If `demanded`, the search must keep its term."""

    line: int
    word: SourceWord
    priority: float
    term: KeyTerm
    demanded: bool = False


def term_for(word: SourceWord, target: Speech) -> KeyTerm | None:
    """A word's translations with one content word, or failing those the last content word of the others.

    In French that is not the head, as `pomme de terre` shows, so such a word has no term.
    """
    if word.entry is None or not word.content:
        return None
    phrases = [[one for one in target.words(phrase) if one.content] for phrase in word.entry.translations]
    heads = [words[0] for words in phrases if len(words) == 1]
    if not heads and target.language != "fr":
        heads = [words[-1] for words in phrases if words]
    heads = list({head.lemma: head for head in reversed(heads[:_MAX_FORMS])}.values())[::-1]
    forms, lemmas = tuple(head.text for head in heads), frozenset(head.lemma for head in heads)
    return KeyTerm(forms, lemmas, compounds=target.language == "de") if heads else None


def key_words(
    poem: Sequence[SourceLine], priorities: Sequence[Iterable[float]], target: Speech, genre: Genre
) -> list[RankedWord]:
    """A poem's key words, in order. The highest priorities are demanded, up to the genre's share."""
    keys = [
        RankedWord(number, word, float(priority), term._replace(price=genre.price * float(priority)))
        for number, line in enumerate(poem)
        for word, priority in zip(line.words, priorities[number], strict=True)
        if (term := term_for(word, target))
    ]
    lacking = genre.semantic * sum(key.priority for key in keys)
    for index in sorted(range(len(keys)), key=lambda index: -keys[index].priority):
        keys[index], lacking = keys[index]._replace(demanded=lacking > 0), lacking - keys[index].priority
    return keys
