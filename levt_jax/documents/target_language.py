"""The language of a document's translations, where the document does not declare it."""

import re
from pathlib import Path

from levt_jax.text import languages

_LOCALE = r"[a-z]{2}(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?(?:@\w+)?"
# After a hyphen or an underscore only a region shows a locale: `shop-fr_FR`, but not `try-it` or `user_id`.
# `my.po` is more often somebody's trial than Burmese.
_IN_STEM = re.compile(rf"(?:^(?!my$)|\.|[-_](?=[a-z]{{2}}[-_][A-Z]))({_LOCALE})$")
_LOCALE_FOLDERS = {"locale", "locales", "po", "i18n", "l10n", "lang", "languages", "translations"}


def as_tag(locale: str) -> str:
    """A locale as a language tag: `de-CH` for `de_CH.UTF-8`, and `de` for `de@formal`."""
    language, *rest = languages.tag(re.split("[.@]", locale)[0]).split("-")
    return "-".join([language, *(part.title() if len(part) == 4 else part.upper() for part in rest)])


def named_language(path: Path) -> str | None:
    """The language in a name such as `fr.po`, `shop.fr.xlf` or `fr/LC_MESSAGES/shop.po`."""
    if path.suffix.lower() == ".pot":
        return None
    folder = path.absolute().parent
    names = _IN_STEM.findall(path.stem)
    if folder.name == "LC_MESSAGES":
        names.insert(0, folder.parent.name)
    elif folder.parent.name.lower() in _LOCALE_FOLDERS:
        names.append(folder.name)
    tags = (as_tag(name) for name in names if re.fullmatch(_LOCALE, name))
    return next(filter(languages.identify, tags), None)
