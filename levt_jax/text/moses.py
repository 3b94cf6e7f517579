"""Moses tokenisation, as sacremoses does it.

sacremoses is slow to import and to run, so plain text takes a short cut that gives the same result.
"""

import functools
import importlib.util
import re
from collections.abc import Collection
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.text.languages import primary

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЁА-яё"
_WORD = rf"[{_LETTER}0-9]++(?:(?<![0-9])'[{_LETTER}]++)?"
_PLAIN_TEXT = re.compile(rf"({_WORD}(?:(?:,? |-){_WORD})*+)([.?!]?)")
_PLAIN_WORDS = re.compile(rf"[{_LETTER}0-9\0 ,.?!-]*")
_SPACE_BEFORE_MARK = re.compile(r" (?=[,.?!]+ )")
_APOSTROPHES = {"en": " '", "fr": "' ", "it": "' "}


def require_sacremoses() -> None:
    if importlib.util.find_spec("sacremoses") is None:
        raise LevtError("Models from fairseq need sacremoses: pip install 'levt-jax[fairseq]'.")


def abbreviations(language: str) -> list[str]:
    """The words that keep a following full stop."""
    require_sacremoses()
    import sacremoses

    return sorted(sacremoses.MosesTokenizer(primary(language)).NONBREAKING_PREFIXES)


class Moses:
    """The rules of one language. Given its `abbreviations`, plain text never loads sacremoses."""

    def __init__(self, language: str, abbreviations: Collection[str]) -> None:
        require_sacremoses()
        self._language = primary(language)
        self._abbreviations = frozenset(abbreviations)
        self._apostrophe = _APOSTROPHES.get(self._language, " ' ")

    def tokenize(self, text: str) -> list[str]:
        """Normalises punctuation, then splits: `A dog's T-shirt.` gives `A dog &apos;s T @-@ shirt .`"""
        plain = _PLAIN_TEXT.fullmatch(text.strip(" "))
        if plain and "DOTMULTI" not in text:  # Moses reads that as its own mark for an ellipsis.
            body, stop = plain.groups()
            spaced = body.replace(",", " ,").replace("-", " @-@ ").replace("'", self._apostrophe)
            if stop != "." or spaced.rpartition(" ")[2] not in self._abbreviations:
                return f"{spaced} {stop}".replace("'", "&apos;").split()
        normal = self._normalizer.normalize(text)
        return self._tokenizer.tokenize(normal, aggressive_dash_splits=True, escape=True)

    def detokenize(self, words: list[str]) -> str:
        """Joins hyphens, undoes escapes, and closes up the spaces around punctuation."""
        text = f" {' '.join(words)} ".replace(" @-@ ", "-")
        own_spacing = self._language == "cs" or (self._language == "fr" and ("?" in text or "!" in text))
        if _PLAIN_WORDS.fullmatch(text) and not own_spacing:
            return _SPACE_BEFORE_MARK.sub("", text).strip()
        return self._detokenizer.detokenize(words)

    @functools.cached_property
    def _normalizer(self) -> Any:
        return importlib.import_module("sacremoses").MosesPunctNormalizer(self._language)

    @functools.cached_property
    def _tokenizer(self) -> Any:
        return importlib.import_module("sacremoses").MosesTokenizer(self._language)

    @functools.cached_property
    def _detokenizer(self) -> Any:
        return importlib.import_module("sacremoses").MosesDetokenizer(self._language)
