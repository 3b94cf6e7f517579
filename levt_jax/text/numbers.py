"""Numbers written in digits: where they are, what they are worth, and how another language writes them."""

import functools
import re
import unicodedata
from decimal import Decimal

from levt_jax.text import languages
from levt_jax.text.spans import Span, merged
from levt_jax.text.words import is_word_character

FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

# A dash is a sign only where it cannot join a range or a compound, as in `5 -10` and `COVID-19`.
NUMBER = re.compile(
    rf"""
    (?P<sign> (?<![^\s(\[=:;<>~"„“«»'])(?<![\d%]\ )[-–] | (?<!\d)− )?
    (?P<digits>
        (?: \d{{1,3}}(?:[\ \u00a0\u2009\u202f]\d{{3}}(?!\d))++ | \d++ | (?<![^\s(=])\.\d++ )
        (?: [.,:/⁄'’٫٬．]\d++ )*+
        (?: [\ \u00a0]?[{FRACTIONS}] | [⁻⁺]?[{SUPERSCRIPTS}]++ | \^[-−+]?\d++ | [eE][-−+]?\d++(?!\w) )?
      | [{FRACTIONS}] | ⁻?[{SUPERSCRIPTS}₀-₉]++
    )
    """,
    re.VERBOSE,
)
DIGIT = re.compile(rf"[\d{FRACTIONS}{SUPERSCRIPTS}₀-₉]")

# The decimal mark and the separator of thousands. A language whose regions disagree is listed by region.
_NOTATIONS = {
    language: marks
    for marks, group in {
        ".,": "en he hi ja ko ms sw ta th tl zh es-mx es-us",
        ",.": "ca da de el hr id is it nl pt ro sl sr tr vi es-es es-ar",
        ",\u00a0": "be bg cs et fi fr hu kk lt lv nb nn pl ru sk sv uk",
        ".’": "de-ch de-li it-ch",
    }.items()
    for language in group.split()
}
_PLAIN = str.maketrans("\u00a0\u2009\u202f'’٬٫．⁄−", "      ../-")
_DECIMALS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[ {other}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}


def number_spans(text: str) -> list[Span]:
    """Every number, whole and with its sign. One that ends a name takes the name in: `MP3`, `H₂O`, `m²`."""
    spans: list[Span] = []
    for match in NUMBER.finditer(text) if DIGIT.search(text) else ():
        (start, end), taken = match.span(), spans[-1][1] if spans else 0
        if end <= taken:
            continue
        while start > taken and is_word_character(text[start - 1]):
            start -= 1
        while start < match.start() and end < len(text) and is_word_character(text[end]):
            end += 1
        spans.append((start, end))
    return merged(spans)


@functools.lru_cache(maxsize=256)
def notation(language: str) -> str | None:
    """The language's decimal mark and its separator of thousands, if they are known."""
    return _NOTATIONS.get(languages.tag(language)) or _NOTATIONS.get(languages.primary(language))


def plain_digits(number: str) -> str:
    """The number in ASCII digits, with a space for each separator that can only be one of thousands."""
    return "".join(str(unicodedata.decimal(character, character)) for character in number.translate(_PLAIN))


def decimal_value(number: str, decimal_mark: str) -> Decimal | None:
    """What the `plain_digits` are worth, or None if they are no number where that is the decimal mark."""
    match = _DECIMALS[decimal_mark].fullmatch(number)
    if not match or not number:
        return None
    return Decimal(re.sub(r"\D", "", match[1]) + (f".{match[2]}" if match[2] else ""))


def localised(number: str, source_language: str, target_language: str) -> str:
    """A quantity in the target's notation: `1,100.5` becomes `1.100,5` in German.

    Whatever is not plainly a quantity in the source's notation stays as it is: `2.6.32`, `10:30`, `1,2`.
    Only its sentence tells the version or section `3.11` from a quantity, so the caller must.
    """
    source, target = notation(source_language), notation(target_language)
    match = re.fullmatch(r"[-–−]?(?!0\d)(\d[\d.,'’ \u00a0\u2009\u202f]*)", number)
    if not (source and target and match) or decimal_value(plain_digits(match[1]), source[0]) is None:
        return number
    marks = {
        source[0]: target[0],
        "," if source[0] == "." else ".": target[1],
        "'": target[1],
        "’": target[1],
    }
    return number.translate(str.maketrans(marks))
