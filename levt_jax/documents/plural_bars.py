"""Plural forms that are joined by bars, as Symfony and vue-i18n write them: `one boat | {n} boats`."""

import re
from collections.abc import Iterator

# A bar inside braces or a tag joins no forms.
_BAR = re.compile(r"(?<!\|)\|(?!\|)(?![^{}<>]{0,200}+[}>])")


def barred_forms(text: str) -> list[str]:
    """The parts of a text that are translated one by one. Blank ones are left out."""
    return [part for part in _parts(text) if part.strip()]


def with_barred_forms(text: str, translations: Iterator[str]) -> str:
    """The text with the next of `translations` in place of each of its forms."""
    return "|".join(next(translations) if part.strip() else part for part in _parts(text))


def _parts(text: str) -> list[str]:
    """What lies between the bars, unless those may be inside a table, code, markup or a placeholder."""
    parts = _BAR.split(text)
    if re.search("[\n`]|<[gx]", text) or any(part.count("{") != part.count("}") for part in parts):
        return [text]
    return parts
