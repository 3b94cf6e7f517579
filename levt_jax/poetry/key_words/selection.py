"""The words of a poem that the dictionary can translate, and which of them become terms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from levt_jax.poetry.key_words.reading import Reading, SourceWord
from levt_jax.poetry.search.briefs import Term
from levt_jax.poetry.sounds.pronunciation import Speech

_MAX_FORMS = 12


class Key(NamedTuple):
    """A key word. If `demanded`, its term goes into the search."""

    line: int
    word: SourceWord
    priority: float
    term: Term
    demanded: bool = False


def term_for(word: SourceWord, target: Speech) -> Term | None:
    """Its translations that have one content word, or failing those the last content word of the others.

    In French that is not the head, as `pomme de terre` shows, so such a word has no term.
    """
    if word.entry is None or not word.content:
        return None
    phrases = [[one for one in target.words(phrase) if one.content] for phrase in word.entry.translations]
    heads = [words[0] for words in phrases if len(words) == 1]
    if not heads and target.language != "fr":
        heads = [words[-1] for words in phrases if words]
    heads = list({head.lemma: head for head in reversed(heads[:_MAX_FORMS])}.values())[::-1]
    return (
        Term(tuple(head.text for head in heads), frozenset(head.lemma for head in heads)) if heads else None
    )


def key_words(
    poem: Sequence[Reading], priorities: Sequence[Iterable[float]], target: Speech, threshold: float
) -> list[Key]:
    """In the poem's order. The highest priorities are demanded until they reach `threshold` of the total."""
    keys = [
        Key(line, word, float(priority), term)
        for line, reading in enumerate(poem)
        for word, priority in zip(reading.words, priorities[line], strict=True)
        if (term := term_for(word, target))
    ]
    lacking = threshold * sum(key.priority for key in keys)
    for index in sorted(range(len(keys)), key=lambda index: -keys[index].priority):
        keys[index], lacking = keys[index]._replace(demanded=lacking > 0), lacking - keys[index].priority
    return keys
