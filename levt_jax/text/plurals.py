"""CLDR's plural categories, from Babel: which ones a language has, and which numbers they serve."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable

from babel import Locale, UnknownLocaleError
from babel.plural import PluralRule

from levt_jax.errors import LineError
from levt_jax.text import languages

CATEGORIES = ("zero", "one", "two", "few", "many", "other")

_SAMPLES = (*range(200), 1_000_000)


def categories(language: str, *, ordinal: bool = False) -> tuple[str, ...]:
    """The language's categories in CLDR's order, which ends with `other`.

    Raises:
        LineError: CLDR does not know the language.
    """
    tags = _rule(language, ordinal).tags
    return tuple(category for category in CATEGORIES if category in tags or category == "other")


def category_of(number: int, language: str, *, ordinal: bool = False) -> str:
    return _rule(language, ordinal)(number)


@functools.cache
def numbers_in(category: str, language: str, *, ordinal: bool = False) -> tuple[int, ...]:
    """A category's whole numbers under 200, and a million if it is one. Some serve only fractions."""
    return tuple(number for number in _SAMPLES if category_of(number, language, ordinal=ordinal) == category)


def source_category(category: str, source: str, target: str, available: Collection[str]) -> str:
    """The source's form, among those `available`, from which a category of the target is translated.

    A singular comes from the singular, and any other form from the one that serves most of its numbers.
    """
    numbers = numbers_in(category, target)
    if len(numbers) == 1 and category in ("zero", "two") and category in available:
        return category  # Apple, Flutter and i18next let English have a `zero`.
    if category != "other" and 1 in numbers:
        numbers = (1,)
    commonest = Counter(category_of(number, source) for number in numbers).most_common(1)
    wanted = [form for form, _ in commonest] + ["other", *reversed(CATEGORIES)]
    return next((form for form in wanted if form in available), "other")


def source_ordinal(numbers: Iterable[int], source: str) -> str:
    """The source's ordinal form for some of these numbers. Suffixes do not pair up by category."""
    forms = [category_of(number, source, ordinal=True) for number in numbers]
    return forms[0] if forms and "other" not in forms else "other"


@functools.cache
def _rule(language: str, ordinal: bool) -> PluralRule:
    for code in (languages.tag(language), languages.primary(language)):
        try:
            locale = Locale.parse(code, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return locale.ordinal_form if ordinal else locale.plural_form
    raise LineError(f"the plural rules of '{language}' are not known; translate this message by hand")
