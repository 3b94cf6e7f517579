"""Choosing a language pair among those that a file holds."""

from collections.abc import Sequence
from typing import NamedTuple

from levt_jax.errors import LevtError
from levt_jax.glossary.notices import quoted
from levt_jax.text import languages

_LISTED = 20


class Pair(NamedTuple):
    """The source and target languages. None means not stated."""

    source: str | None = None
    target: str | None = None

    def __str__(self) -> str:
        return f"{self.source or 'any language'} to {self.target or 'any language'}"

    def matches(self, other: "Pair") -> bool:
        return all(not a or not b or languages.matches(a, b) for a, b in zip(self, other, strict=True))

    def narrowed_by(self, other: "Pair") -> "Pair":
        """Of two matching pairs, the more specific on each side."""
        return Pair(*(max(a, b, key=_specificity) for a, b in zip(self, other, strict=True)))


_BUNDLED_MODEL = Pair("en", "de")
"""Preferred where a file offers a choice and nobody has made one."""


def among_languages(offered: Sequence[str], wanted: Pair, name: str) -> Pair:
    """The pair to read from a file that serves any two of its languages, in either direction."""
    for language in filter(None, wanted):
        if not languages.closest(language, offered):
            raise LevtError(f"{name} has no terms in '{language}'. Its languages are {_listed(offered)}.")
    source = wanted.source or _pick(offered, _BUNDLED_MODEL.source, besides=wanted.target)
    target = wanted.target or _pick(offered, _BUNDLED_MODEL.target, besides=source)
    if not source or not target or _own(source, offered) == _own(target, offered):
        raise LevtError(f"{name} needs terms in two languages. Its languages are {_listed(offered)}.")
    return Pair(source, target)


def among_pairs(offered: Sequence[Pair], wanted: Pair, name: str) -> Pair:
    """The pair to read from a file whose rows each hold for one direction."""
    fitting = [pair for pair in offered if pair.matches(wanted)]
    if not fitting:
        raise LevtError(f"{name} has no rows for {wanted}. It has {_listed([*map(str, offered)])}.")
    source, target = min(fitting, key=lambda pair: not pair.matches(_BUNDLED_MODEL))
    return Pair(wanted.source or source, wanted.target or target)


def _specificity(language: str | None) -> int:
    return languages.tag(language).count("-") if language else -1


def _own(language: str, offered: Sequence[str]) -> str:
    return languages.closest(language, offered)[0]


def _pick(offered: Sequence[str], preferred: str | None, besides: str | None) -> str | None:
    free = [language for language in offered if not besides or language != _own(besides, offered)]
    return next(iter(languages.closest(preferred or "", free) or free), None)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_LISTED])) + (" and more" if names[_LISTED:] else "") or "none"
