"""Whether a translation has its source's numbers: none changed, lost or invented.

Each number gets its readings, the values that it may stand for. Numbers that share a reading cancel out.
What is left over may still be a word on the other side, as `3` is `drei`.
"""

import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from levt_jax.checks.number_words import HAN_NUMBER, KNOWN_LANGUAGES, han_value, scale_words, spelled_numbers
from levt_jax.checks.prose import Prose
from levt_jax.text.numbers import (
    DIGIT,
    FRACTIONS,
    NUMBER,
    SUPERSCRIPTS,
    decimal_value,
    notation,
    plain_digits,
)

_LONGEST_VALUE = 28
"""Decimal arithmetic rounds beyond this many digits, so longer numbers are compared as text."""

_HAN_LANGUAGES = ("ja", "zh")
_CLOCK = re.compile(r"([01]?\d|2[0-4])(?:[:.]([0-5]\d))?")
_HALF_DAY = re.compile(r"(?i)(?:\s?(?:[-–]|to|and|until)\s?[\d:.]{1,5})?\s?([ap])\.?\s?m\b")
_OCLOCK = re.compile(r"(?:\s?(?:[-–]|bis|und|à|et)\s?[\d:.]{1,5})?[\s-]?(?:Uhr|h\b|h\d|heures|時|点)")
_SHORT_SCALE = re.compile(r"(?i)[\s-]?(?:(k|thousand|tausend|tsd|mille)|(m)|(b))\b")
_DECADE = re.compile(r"['’]?s\b|-?er")
_SEVERAL = re.compile(r"\d\d?\.\d\d?\.(?:\d\d){0,2}\.?|.*[ /:].*")
_MINUS = re.compile(r"(?i)(?:minus|moins|negative|[-–−])\s$")
_POWER = re.compile(rf"(?<=\d)(?=[⁻⁺{SUPERSCRIPTS}])(?<![⁻⁺{SUPERSCRIPTS}])")


class _Number(NamedTuple):
    """A number of one side.

    Attributes:
        text: As it is written.
        readings: Decimals, or strings for what has no single value, such as a time.
        parts: The numbers that it falls into, if it may be a date or a list.
        scale: The value of a word like `million` after it, or 1.
        optional: The other side need not have it, as with the `²` of `m²`.
    """

    text: str
    readings: frozenset[Decimal | str]
    parts: tuple["_Number", ...] = ()
    scale: int = 1
    optional: bool = False


def number_fault(source: Prose, translation: Prose) -> str | None:
    """What happened to the first number that did not come through, if there is one."""
    scales = [scale_words(side.text, side.language) for side in (source, translation)]
    if not any(scales) and _as_written(source) == _as_written(translation):
        return None
    ours, theirs = _numbers(source), _numbers(translation)
    lost, added = _cancelled(ours, theirs, lambda number: [number.text])
    lost, added = _cancelled(lost, added, lambda number: number.readings)
    unscaled = lost, added
    lost, added = _cancelled(lost, added, _scaled_readings)
    # Unless a scale went into the digits, as in `2.500.000`, the words for it must agree.
    must_agree = (lost, added) == unscaled and {source.language, translation.language} <= KNOWN_LANGUAGES
    if must_agree and (fault := _scale_fault(ours, theirs, *scales)):
        return fault
    lost, added = _cancelled(_in_parts(lost), _in_parts(added), lambda number: number.readings)
    lost, added = _unexplained(lost, source, translation), _unexplained(added, translation, source)
    if lost and added:
        return f"the number {lost[0].text} became {added[0].text}"
    if lost := [number for number in lost if not _may_be_a_word(number, translation.language)]:
        return f"the number {lost[0].text} is missing"
    if added := [number for number in added if not _may_be_a_word(number, source.language)]:
        return f"the number {added[0].text} is not in the source"
    return None


def _as_written(side: Prose) -> list[object]:
    """The numbers' own characters, which in most translations are the source's."""
    if not DIGIT.search(side.text):
        return []
    han = HAN_NUMBER.findall(side.text) if side.language in _HAN_LANGUAGES else []
    return [*sorted(NUMBER.findall(side.text)), *han]


def _numbers(side: Prose) -> list[_Number]:
    text, numbers = side.text, []
    if side.language in _HAN_LANGUAGES:
        numbers = [
            _Number(found, frozenset([han_value(found)]), optional=not DIGIT.search(found))
            for found in HAN_NUMBER.findall(text)
            if len(found) <= _LONGEST_VALUE
        ]
        text = HAN_NUMBER.sub(" ", text)
    if DIGIT.search(text):
        text = re.sub(r"(?<=\d) ?h ?(?=[0-5]\d\b)", ":", text)  # As French writes `17h30`.
        scales = {word.start(): value for value, word in scale_words(text, side.language)}
        marks = (notation(side.tag) or "")[:1] or ".,"
        numbers += [_read(match, marks, scales) for match in NUMBER.finditer(text)]
    return numbers


def _read(match: re.Match[str], decimal_marks: str, scales: dict[int, int]) -> _Number:
    """A number with all its readings, some of which depend on the words around it."""
    text, (start, end) = match.string, match.span()
    before, after = text[max(start - 10, 0) : start], text[end : end + 20]
    digits = plain_digits(match["digits"])
    values = set(_values(digits, decimal_marks))
    readings = values or set(_values(digits, ".,"))
    readings |= {unicodedata.normalize("NFKC", _POWER.sub("^", digits)).translate({0x2044: "/", 0x2212: "-"})}
    readings.update(_times(digits, after))
    if re.fullmatch(r"(?:19|20)\d\d", digits) and (_DECADE.match(after) or re.search(r"\d[-–]$", before)):
        readings.add(Decimal(digits[2:]))
    if match["sign"] or _MINUS.search(before):
        negative = {-one if isinstance(one, Decimal) else f"-{one}" for one in readings}
        readings = negative if match["sign"] else readings | negative
    scale = scales.get(end) or scales.get(end + 1, 1)
    if short := _SHORT_SCALE.match(after):
        scale = 1000 ** (short.lastindex or 0)
    is_list = "," in digits and not values
    is_several = is_list or _SEVERAL.fullmatch(digits) or _SEVERAL.fullmatch(digits + after[:1].strip(" /:"))
    parts = tuple(_part(part) for part in re.findall(r"\d+", digits)) if is_several else ()
    optional = not (digits[-1].isdecimal() or digits[0].isdecimal() or digits in FRACTIONS)
    return _Number(match[0], frozenset(readings), parts, scale, optional)


def _values(digits: str, decimal_marks: str) -> Iterator[Decimal | str]:
    if len(digits) > _LONGEST_VALUE or re.fullmatch(r"0\d\d+", digits):  # `025` is a code, or a broken 0.25.
        return
    if digits[-1] in FRACTIONS:
        whole = decimal_value(digits[:-1].strip(), ".") or 0
        yield whole + Decimal(unicodedata.numeric(digits[-1]))
    elif fraction := re.fullmatch(r"([13])/([24])", digits):
        yield Decimal(fraction[1]) / Decimal(fraction[2])
    for mark in decimal_marks:
        if (value := decimal_value(digits, mark)) is not None:
            yield value


def _times(digits: str, after: str) -> Iterator[Decimal | str]:
    """The times of day that it may be. `5 p.m.` is 17, and 17 o'clock is a 5 that has no `a.m.`."""
    if not (clock := _CLOCK.fullmatch(digits)):
        return
    hour, minutes = int(clock[1]), int(clock[2] or 0)
    hours = [hour]
    if half := _HALF_DAY.match(after):
        hours += [hour % 12 + 12] if half[1] in "pP" else [hour % 12]
    elif hour <= 12 or ":" in digits or _OCLOCK.match(after):
        yield f"{hour % 12}:{minutes} in either half" if hour else "0:0"
    yield from (f"{one}:{minutes}" if minutes else Decimal(one) for one in hours)


def _part(digits: str) -> _Number:
    """One field of a date, a time or a list. A year may lack its century, and `:00` may be left out."""
    centuries = ("", "19", "20") if len(digits) == 2 else ("",)
    readings = {Decimal(century + digits) for century in centuries}
    return _Number(digits, frozenset(readings), optional=digits == "00")


def _scaled_readings(number: _Number) -> list[Decimal]:
    return [reading * number.scale for reading in number.readings if isinstance(reading, Decimal)]


def _in_parts(numbers: list[_Number]) -> list[_Number]:
    return [part._replace(text=number.text) for number in numbers for part in number.parts or [number]]


def _cancelled(
    ours: list[_Number], theirs: list[_Number], keys: Callable[[_Number], Iterable[Hashable]]
) -> tuple[list[_Number], list[_Number]]:
    """Both lists without the pairs that share a key."""
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for place, number in enumerate(theirs):
        for key in keys(number):
            places[key].append(place)
    unpaired, left = dict(enumerate(theirs)), []
    for number in ours:
        # Values go first and in a fixed order, so that no result depends on the order of a set.
        queues = [places[key] for key in sorted(keys(number), key=lambda key: (isinstance(key, str), key))]
        candidates = (queue.popleft() for queue in queues for _ in range(len(queue)))
        if not any(unpaired.pop(place, None) for place in candidates):
            left.append(number)
    return left, list(unpaired.values())


def _scale_fault(
    ours: list[_Number],
    theirs: list[_Number],
    our_words: list[tuple[int, re.Match[str]]],
    their_words: list[tuple[int, re.Match[str]]],
) -> str | None:
    """A word like `million` that became another, or that was lost or added after a number."""
    our_scales = {value for value, _ in our_words} | {number.scale for number in ours}
    their_scales = {value for value, _ in their_words} | {number.scale for number in theirs}
    lost = {value: word[0] for value, word in our_words if value not in their_scales}
    added = {value: word[0] for value, word in their_words if value not in our_scales}
    if lost and added:
        return f"'{lost[min(lost)]}' became '{added[min(added)]}', which is another number"
    for number in ours:
        if number.scale in lost:
            return f"the '{lost[number.scale]}' after {number.text} is missing"
    for number in theirs:
        if number.scale in added:
            return f"the '{added[number.scale]}' after {number.text} is not in the source"
    return None


def _unexplained(numbers: list[_Number], side: Prose, other: Prose) -> list[_Number]:
    """Those of a side's numbers that the other has neither as a word nor inside a protected span."""
    numbers = [number for number in numbers if not number.optional]
    if not numbers:
        return []
    spelled = spelled_numbers(other.text, other.language)
    spare: Counter[Decimal | str] = Counter(spelled - spelled_numbers(side.text, side.language))
    for common in (Decimal(0), Decimal(1)):  # `no` and `a` are too common to be paired off.
        spare[common] = spelled[common]
    for number in _numbers(other._replace(text=" ; ".join(other.own_spans))):
        spare.update(number.readings.union(*(part.readings for part in number.parts)))
    left = []
    for number in numbers:
        found = [reading for reading in (*number.readings, *_scaled_readings(number)) if spare[reading] > 0]
        spare.subtract(set(found))
        if not found:
            left.append(number)
    return left


def _may_be_a_word(number: _Number, language: str) -> bool:
    """Whether it is short or round enough to be spelled out, in a language whose words are not known."""
    digits = re.sub(r"\D", "", number.text).strip("0")
    is_whole = all(reading % 1 == 0 for reading in number.readings if isinstance(reading, Decimal))
    return language not in KNOWN_LANGUAGES and len(digits) <= 2 and is_whole
