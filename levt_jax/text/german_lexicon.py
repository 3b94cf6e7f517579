"""simplemma's list of German words. It is read when first asked, since that takes about a second."""

import functools
from collections.abc import Mapping


@functools.lru_cache(maxsize=1 << 16)
def lemma(word: str) -> str | None:
    """The dictionary form of a known word. A word that belongs to several has just one of them."""
    return _packed().get(word) if word.isprintable() else None  # A lone surrogate cannot be encoded.


@functools.cache
def _packed() -> Mapping[str, str]:
    """A fifth of the memory of a table, for look-ups that are slower but mostly cached."""
    from simplemma.strategies import LOW_MEMORY_DICTIONARY_FACTORY

    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary("de")  # The checks use the same one.
