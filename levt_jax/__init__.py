"""Machine translation with guaranteed terminology.

The names in `__all__` are the whole public interface. They are imported on first use, so that what needs
no model does not wait for JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from levt_jax.errors import LevtError
    from levt_jax.glossary import Glossary
    from levt_jax.memory import TranslationMemory
    from levt_jax.poetry.poet import Poet
    from levt_jax.poetry.verse import Verse
    from levt_jax.requests import Alternative, Constraint, MemoryMatch, TermResult, Translation
    from levt_jax.search.decoding import decode
    from levt_jax.search.edit.refine import Decoded
    from levt_jax.search.edit.settings import Settings
    from levt_jax.search.terms import TermArrays
    from levt_jax.translator import Translator

__version__ = "0.1.0"
__all__ = [
    "Alternative",
    "Constraint",
    "Decoded",
    "Glossary",
    "LevtError",
    "MemoryMatch",
    "Poet",
    "Settings",
    "TermArrays",
    "TermResult",
    "Translation",
    "TranslationMemory",
    "Translator",
    "Verse",
    "decode",
]

_MODULES = {
    **dict.fromkeys(("Alternative", "Constraint", "MemoryMatch", "TermResult", "Translation"), "requests"),
    "Decoded": "search.edit.refine",
    "Glossary": "glossary",
    "LevtError": "errors",
    "Poet": "poetry.poet",
    "Settings": "search.edit.settings",
    "TermArrays": "search.terms",
    "TranslationMemory": "memory",
    "Translator": "translator",
    "Verse": "poetry.verse",
    "decode": "search.decoding",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'levt_jax' has no attribute '{name}'")
    return getattr(importlib.import_module(f"levt_jax.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
