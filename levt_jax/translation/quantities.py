"""Quantities and symbols that are never left to a model: it may turn `5 mcg` into `5 mg`, or `<` into `→`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from levt_jax.text.languages import primary
from levt_jax.text.numbers import localised
from levt_jax.text.protected import Protected

_NUMBER = r"\d++(?:[.,]\d++){0,8}+"
_UNIT = (
    r"(?:mcg|[mµμnk]?g|[mµμcd]?[lL]|[mcknµμ]m[²³]?|m[²³]|IU|m?mol|[mk]?V|mAh?|Ah|[kM]?Wh?|[kMG]?Hz|[kKMGT]i?B"
    r"|ms|dB|m?bar|[hkM]?Pa|psi|Nm|°\ ?[CF]|px|dpi|rpm)"
)
_QUANTITY = regex.compile(
    rf"(?<![\w.,])(?:(?<![^\s(])[-−+±])?{_NUMBER}(?:[-–]{_NUMBER})?\p{{Zs}}?{_UNIT}(?:/\p{{L}}{{1,3}})?(?![\w/'’])"
)
_SYMBOL = regex.compile(r"(?V1)[[\p{Sm}\p{So}\p{No}µ]--[+=|°]]")
_ORDINAL = regex.compile(r"(?:st|nd|rd|th)\b")
_NUMBERS = regex.compile(_NUMBER)
_AMBIGUOUS = regex.compile(r"(?<![\w.,])\d{1,3}(?:(?:,\d{3}){1,8}+(?:\.\d++)?|\.\d{3})(?![.,]?\d)")


def is_rare_symbol(character: str) -> bool:
    """Whether a model has seen it too seldom to tell it from others, even if its vocabulary has it."""
    return bool(_SYMBOL.match(character))


def quantities(line: str) -> Iterator[Protected]:
    """Each number or range with the symbol of a unit."""
    return (Protected(found.span(), "value", movable=True) for found in _QUANTITY.finditer(line))


def ordinal_endings(line: str, found: Sequence[Protected], target: str) -> Iterator[Protected]:
    """The `th` of `{n}th`, which German writes as a full stop. A model would copy or mangle it."""
    for one in found if primary(target) == "de" else ():
        if one.kind == "value" and (ending := _ORDINAL.match(line, one.span[1])):
            yield Protected(ending.span(), "value", movable=True)


def with_local_quantities(text: str, members: tuple[str, ...], source: str, target: str) -> str:
    """A lock's text with the numbers of its quantities in the target's notation: `(0,25 mg)`, `{n}.`."""
    if len(members) > 1 and _ORDINAL.fullmatch(members[-1]):
        return ".".join(text.rsplit(members[-1], 1))
    if not any(map(_QUANTITY.fullmatch, members)):
        return text

    def local(quantity: regex.Match) -> str:
        return _NUMBERS.sub(lambda number: localised(number[0], source, target), quantity[0])

    return _QUANTITY.sub(local, text)


def local_numbers(line: str, source: str, target: str) -> dict[str, str]:
    """For the line's numbers that would be misread, how a model may write each, and how it must be written.

    Copied as it is, `1,500` would be one and a half in German. A spelling that two numbers share is left out.
    """
    has_words = any(map(str.isalpha, line))  # A cell of figures is copied, so no model respells any.
    if not (ambiguous := set((_AMBIGUOUS if has_words else _NUMBERS).findall(line))):
        return {}
    meanings = defaultdict(set)
    for number in _NUMBERS.findall(line):
        for spelling in (number, localised(number, source, primary(target))):
            meanings[spelling].add(number)
    return {
        spelling: localised(number, source, target)
        for spelling, (number, *others) in meanings.items()
        if number in ambiguous and not others
    }


def with_local_numbers(spellings: dict[str, str], text: str) -> str:
    return _NUMBERS.sub(lambda number: spellings.get(number[0], number[0]), text) if spellings else text
