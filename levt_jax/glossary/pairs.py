"""Choosing a language pair among those that a file holds."""

from collections.abc import Sequence
from typing import NamedTuple

from levt_jax.errors import LevtError
from levt_jax.glossary.notices import quoted
from levt_jax.text import languages
from levt_jax.text.opus_mt import advice_for_pair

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
    found = languages.closest(wanted.source or "", offered), target_varieties(wanted, offered, name)
    for language, varieties in zip(wanted, found, strict=True):
        if language and not varieties:
            first = _pick(offered, wanted.source, besides=None)
            advice = _advice(Pair(first, _pick(offered, wanted.target, besides=first)))
            raise LevtError(
                f"{name} has no terms in '{language}'. Its languages are {_listed(offered)}.{advice}"
            )
    source = wanted.source or _pick(offered, _BUNDLED_MODEL.source, besides=wanted.target)
    target = wanted.target or _pick(offered, _BUNDLED_MODEL.target, besides=source)
    if not source or not target or not target_varieties(Pair(source, target), offered, name):
        raise LevtError(f"{name} needs terms in two languages. Its languages are {_listed(offered)}.")
    return Pair(source, target)


def among_pairs(offered: Sequence[Pair], wanted: Pair, name: str) -> Pair:
    """The pair to read from a file whose rows each hold for one direction."""
    fitting = distances(offered, wanted, name)
    if not fitting:
        advice = _advice(Pair(offered[0].source or wanted.source, offered[0].target)) if offered else ""
        raise LevtError(f"{name} has no rows for {wanted}. It has {_listed([*map(str, offered)])}.{advice}")
    source, target = min(fitting, key=lambda pair: (not is_usual(pair), fitting[pair]))
    return Pair(wanted.source or source, wanted.target or target)


def distances(offered: Sequence[Pair], wanted: Pair, name: str) -> dict[Pair, int]:
    """The pairs on offer that serve the wanted one, with 0 for those in the closest variety of its target."""
    from_source = [pair for pair in offered if pair.matches(Pair(wanted.source))]
    if not wanted.target:
        return dict.fromkeys(from_source, 0)
    targets = [*dict.fromkeys(pair.target for pair in from_source if pair.target)]
    varieties = target_varieties(Pair(None, wanted.target), targets, name)
    ranks = {None: 0} | {tag: rank for rank, tag in enumerate(varieties)}
    return {pair: ranks[pair.target] for pair in from_source if pair.target in ranks}


def is_usual(pair: Pair) -> bool:
    """Whether it is the pair to prefer where none is named."""
    return pair.matches(_BUNDLED_MODEL)


def target_varieties(pair: Pair, offered: Sequence[str], name: str) -> list[str]:
    """The varieties on offer to take targets from. Each serves only where those before it have no term.

    For `de-CH` these are `de-CH`, `de` and `de-DE`. For `de`, `de-CH` serves only if it is the only German.
    """
    if not pair.target:
        return []
    wanted = languages.tag(pair.target)
    language = languages.primary(wanted)
    own = languages.closest(pair.source, offered)[:1] if pair.source else []
    offered = [tag for tag in offered if tag not in own]
    matching = languages.closest(wanted, offered)
    main = [tag for tag in offered if languages.primary(tag) == language and languages.is_main_variety(tag)]
    if wanted != language:
        matching.sort(key=lambda tag: (tag != wanted, tag == language))
        # The regions of Chinese differ in script.
        return [*dict.fromkeys(matching + (main if language != "zh" else []))]
    if general := [tag for tag in matching if tag == language] + main:
        return general
    if len(matching) > 1:
        raise LevtError(
            f"{name} has terms in {_listed(matching)}. Name one of them as the target language, "
            f"such as {matching[0]}."
        )
    return matching


def source_varieties(pair: Pair, offered: Sequence[str], name: str) -> list[str]:
    """The varieties on offer to take source terms from: all, since a text may be in any."""
    targets = target_varieties(pair, offered, name)
    return [tag for tag in languages.closest(pair.source or "", offered) if tag not in targets]


def without_regions(pair: Pair) -> Pair:
    return Pair(*(language and languages.primary(language) for language in pair))


def _advice(pair: Pair) -> str:
    return f" {advice_for_pair(pair.source, pair.target)}" if pair.source and pair.target else ""


def _specificity(language: str | None) -> int:
    return languages.tag(language).count("-") if language else -1


def _pick(offered: Sequence[str], preferred: str | None, besides: str | None) -> str | None:
    taken = languages.closest(besides, offered)[:1] if besides else []
    free = [language for language in offered if language not in taken]
    return next(iter(languages.closest(preferred or "", free) or free), None)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_LISTED])) + (" and more" if names[_LISTED:] else "") or "none"
