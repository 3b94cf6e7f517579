"""Dictionary forms of words, so that `dogs` finds the entry `dog`."""

import unicodedata
from collections.abc import Callable

from levt_jax.glossary.english import ANY_PART, Lemma, english_lemmas

Lemmatiser = Callable[[str], list[Lemma]]


def lemmatiser(language: str | None) -> Lemmatiser | None:
    """A function from a word to the lemmas that it may have. None if the language has none.

    Args:
        language: A code without a region.
    """
    if language is None:
        return None
    if language == "en":
        # simplemma gives a word one lemma and no part of speech, and lacks `plugins` and `labelled`.
        return english_lemmas
    import simplemma

    try:
        simplemma.lemmatize("word", lang=language)
    except ValueError:
        return None

    def lemmas_of(word: str) -> list[Lemma]:
        if not word[0].isalpha():
            return []
        return [Lemma(simplemma.lemmatize(unicodedata.normalize("NFC", word), lang=language), ANY_PART)]

    return lemmas_of
