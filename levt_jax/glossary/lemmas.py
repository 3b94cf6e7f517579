"""Dictionary forms of words, so that `dogs` finds the entry `dog`."""

import unicodedata
from collections.abc import Callable

from levt_jax.errors import LevtError
from levt_jax.text import languages


def lemmatiser(language: str | None) -> Callable[[str], str]:
    """A function from a word of this language to its lemma."""
    try:
        import simplemma
    except ImportError as error:
        raise LevtError("Matching lemmas needs simplemma: pip install 'levt-jax[lemmas]'.") from error
    if language is None:
        raise LevtError("Matching lemmas needs the glossary's source language. Name it.")
    code = languages.primary(language)
    try:
        simplemma.lemmatize("word", lang=code)
    except ValueError as error:
        raise LevtError(f"There are no lemmas for the language '{language}'. Match without them.") from error

    def lemma_of(word: str) -> str:
        return (
            simplemma.lemmatize(unicodedata.normalize("NFC", word), lang=code) if word[0].isalpha() else word
        )

    return lemma_of
