"""Numbers that are written as words: `twenty-five`, `fünfundzwanzig`, `三十五`, `March`, `Milliarden`."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

_COUNTED = [*range(20), *range(20, 101, 10), 1000]
# One entry for each of `_COUNTED`: the cardinal, then the ordinal and other words for that number.
_WORDS = {
    "en": "zero|nil|null|none|no|midnight one|first|once|single|an|a two|second|twice|double|both|dual "
    "three|third|triple four|fourth|quad five|fifth six|sixth seven|seventh eight|eighth nine|ninth "
    "ten|tenth|decade eleven|eleventh twelve|twelfth|noon|midday thirteen fourteen|fortnight fifteen "
    "sixteen seventeen eighteen nineteen twenty|twentie thirty|thirtie forty|fortie fifty|fiftie "
    "sixty|sixtie seventy|seventie eighty|eightie ninety|ninetie hundred thousand",
    "de": r"null|kein|mitternacht ein(?=und|hundert|tausend|mal|zel|zig|fach|"
    r"\w+ig|s\b|[\s-]\S|e[mnrs]?\b)|erst "
    "zwei|zwo|beide|doppel drei|dritt vier fünf sechs sieben|siebt acht neun zehn|jahrzehnt elf zwölf|mittag "
    "dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig|dreissig vierzig fünfzig "
    "sechzig siebzig achtzig neunzig hundert tausend",
    "fr": "zéro|nulle|nul|aucune|aucun|minuit une|un|premier|première|unique|seule|seul "
    "deux|seconde|second|double "
    "trois|tiers|triple quatre|quatr cinq|cinqu six sept huit neuf|neuv dix|diz onze|onz douze|douz|midi "
    "treize|treiz quatorze|quatorz quinze|quinz seize|seiz dix-sept dix-huit dix-neuf vingt trente|trent "
    "quarante|quarant cinquante|cinquant soixante|soixant septante quatre-vingt|huitante nonante cent mille",
}
_OTHER_WORDS = {
    "en": {"and a half|half": "0.5", "quarter": "0.25", "dozen": "12"},
    "de": {"einhalb|halb|hälfte": "0.5", "anderthalb": "1.5", "viertel": "0.25", "dutzend": "12"},
    "fr": {"demie|demi|moitié": "0.5", "quart": "0.25"},
}
# What may follow such a word, and what may stand between two that make one number.
_ENDINGS = {"en": r"(?:ths?|s|fold)?\b", "de": "", "fr": r"(?:s|ièmes?|aines?)?\b"}
_JOINERS = {"en": "[- ]| and ", "de": "|und", "fr": "[- ]|[- ]et[- ]"}
_MONTHS = {
    "en": "Jan(?:uary)? Feb(?:ruary)? Mar(?:ch)? Apr(?:il)? May June? July? Aug(?:ust)? Sep(?:t|tember)? "
    "Oct(?:ober)? Nov(?:ember)? Dec(?:ember)?",
    "de": "Januar|Jänner Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
_ROMAN = re.compile(r"\b(?!I\b)(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})e?\b")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]

# A million, a thousand million and a million million. `Billion` is not the same everywhere.
_SCALES = {
    "en": (r"million|\bmln\b", r"billion|(?<![a-z])bn\b", r"trillion|(?<![a-z])tn\b"),
    "de": (r"million|(?<![a-z])mi(?:o|ll)\b", r"milliard|(?<![a-z])(?:mrd|mia|bn)\b", r"billion|\bbio\."),
    "fr": ("million", r"milliard|(?<![a-z])(?:mds?|bn)\b", "billion"),
}
_SCALE_WORDS = {
    language: re.compile("(?i)(" + ")|(".join(words) + ")") for language, words in _SCALES.items()
}
_SHORT_SCALE_HINT = re.compile(r"[\d\ufffc][\s-]?[MmBbTt]")

_HAN = dict(zip("〇一二三四五六七八九零两兩", [*range(10), 0, 2, 2], strict=True))
_HAN_MULTIPLIERS = {
    "十": 10,
    "百": 100,
    "千": 1000,
    "万": 10**4,
    "萬": 10**4,
    "億": 10**8,
    "亿": 10**8,
    "兆": 10**12,
}
HAN_NUMBER = re.compile(
    rf"(?:(?:(?<![\d.,])\d[\d.,]*+|[{''.join(_HAN)}])? ?[{''.join(_HAN_MULTIPLIERS)}]|[{''.join(_HAN)}])++"
    r"(?:(?<=[万萬億亿千])\d++)?"
)

KNOWN_LANGUAGES = frozenset(_WORDS)
"""The languages in which a number cannot hide in a word that is unknown here."""


def spelled_numbers(text: str, language: str) -> Counter[Decimal]:
    """The values of the text's number words, month names and Roman numerals."""
    values = Counter(
        Decimal(10 * len(tens) + _ROMAN_UNITS.index(units)) for tens, units in _ROMAN.findall(text)
    )
    if language not in _WORDS:
        return values
    for number, month in enumerate(_MONTHS[language].split(), 1):
        values[Decimal(number)] += len(re.findall(rf"\b(?:{month})\b", text))
    pattern, worth = _vocabulary(language)
    text, end = text.lower(), 0
    runs: list[list[Decimal]] = []
    for match in pattern.finditer(text):
        value = worth[(match.lastindex or 0) - 1]
        gap = text[end : match.start()]
        if runs and re.fullmatch(_JOINERS[language], gap) and _continues(runs[-1][-1], value, gap):
            runs[-1].append(value)
        elif text[match.start() - 1 : match.start()].isalpha():
            continue
        else:
            runs.append([value])
        end = match.end()
    return values + Counter(_total(run, 100) for run in runs)


def scale_words(text: str, language: str) -> list[tuple[int, re.Match[str]]]:
    """The words for a million and more, each with its value."""
    if language not in _SCALE_WORDS or not ("illi" in text.lower() or _SHORT_SCALE_HINT.search(text)):
        return []
    matches = _SCALE_WORDS[language].finditer(text)
    return [(1000 ** (1 + (match.lastindex or 0)), match) for match in matches]


def han_value(number: str) -> Decimal:
    """The value of a `HAN_NUMBER`, such as `三十五`, `二〇二四` or `1億2000万`."""
    if all(character in _HAN for character in number):
        return Decimal("".join(str(_HAN[character]) for character in number))
    parts = re.findall(r"\d+(?:\.\d+)?|[^\d. ]", number.replace(",", ""))
    return _total((Decimal(_HAN_MULTIPLIERS.get(part, _HAN.get(part, part))) for part in parts), 10)


@functools.cache
def _vocabulary(language: str) -> tuple[re.Pattern[str], list[Decimal]]:
    """A pattern with a group for each word, and the groups' values."""
    entries = [*zip(_WORDS[language].split(), _COUNTED, strict=True), *_OTHER_WORDS[language].items()]
    words = [(word, value) for entry, value in entries for word in re.split(r"\|(?![^(]*\))", entry)]
    words.sort(key=lambda item: -len(item[0].partition("(")[0]))
    pattern = "|".join(f"({word})" for word, _ in words)
    return re.compile(f"(?:{pattern}){_ENDINGS[language]}"), [Decimal(value) for _, value in words]


def _continues(last: Decimal, value: Decimal, gap: str) -> bool:
    """Whether two words make one number, as `twenty five` does and `two and three` does not."""
    if gap == " and ":
        return last >= 100
    return " " not in gap or not 1 <= value < 100 or (last >= 20 and value < last)


def _total(parts: Iterable[Decimal], least_multiplier: int) -> Decimal:
    """Adds the parts up. A power of ten multiplies the smaller ones before it: 2, 100, 5, 1000 is 205,000."""
    terms: list[Decimal] = []
    for part in parts:
        factor = Decimal(0)
        if part >= least_multiplier and part.normalize().as_tuple().digits == (1,):
            while terms and terms[-1] < part:
                factor += terms.pop()
        terms.append(part * (factor or 1))
    return sum(terms, Decimal(0))
