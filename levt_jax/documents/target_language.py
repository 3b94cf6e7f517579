"""The language of a document's translations, where the document does not declare it."""

import re
from collections.abc import Sequence
from pathlib import Path

from levt_jax.checks.vocabulary import is_word_of, lexicon, script_of, scripts_of
from levt_jax.errors import LevtError
from levt_jax.text import languages

_LOCALE = r"[a-z]{2}(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?(?:@\w+)?"
# After a hyphen or an underscore only a region shows a locale: `shop-fr_FR`, but not `try-it` or `user_id`.
# `my.po` is more often somebody's trial than Burmese.
_IN_STEM = re.compile(rf"(?:^(?!my$)|\.|[-_](?=[a-z]{{2}}[-_][A-Z]))({_LOCALE})$")
_AFTER_UNDERSCORE = re.compile(rf"_({_LOCALE})$")
UNDERSCORE_EXTENSIONS = (".properties", ".arb", ".ts")
"""Of the files that are named like `shop_fr_CA.properties`."""
_PLATFORM_FOLDER = re.compile(
    rf"({_LOCALE})\.lproj | values-(?:([a-z]{{2}})(?:-r([A-Z]{{2}}))?|b\+([a-z]{{2}})\+(\w+))(?:-.*)?",
    re.VERBOSE,
)
_LOCALE_FOLDERS = {"locale", "locales", "_locales", "po", "i18n", "l10n", "lang", "languages", "translations"}

_WORD = re.compile(r"[^\W\d_]{3,}|[\u3040-\ud7ff]+")
_SAMPLE_WORDS = 500
_USUAL_LANGUAGES = ("fr", "es", "it", "pt", "de")  # Each costs time to load, and more words show any other.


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
    if path.suffix.lower() in UNDERSCORE_EXTENSIONS:
        names += _AFTER_UNDERSCORE.findall(path.stem)
    if _PLATFORM_FOLDER.fullmatch(folder.name):
        return folder_language(folder.name)
    if folder.name == "LC_MESSAGES":
        names.insert(0, folder.parent.name)
    elif folder.parent.name.lower() in _LOCALE_FOLDERS:
        names.append(folder.name)
    tags = (as_tag(name) for name in names if re.fullmatch(_LOCALE, name))
    return next(filter(languages.identify, tags), None)


def folder_language(name: str) -> str | None:
    """The language in a folder's name, such as `fr`, `fr.lproj` or `values-fr-rCA`."""
    if platform := _PLATFORM_FOLDER.fullmatch(name):
        name = "-".join(filter(None, platform.groups()))
    return as_tag(name) if re.fullmatch(_LOCALE, name) and languages.identify(as_tag(name)) else None


def is_named_for(path: Path, language: str) -> bool:
    named = _shown_language(path)
    return named is not None and languages.primary(named) == languages.primary(language)


def _shown_language(path: Path) -> str | None:
    """In `de/hr.json` the folder is the language, and the file is about human resources."""
    return folder_language(path.parent.name) or named_language(path)


def check_undeclared(
    pairs: Sequence[tuple[str, str]], name: str, output: Path | None, *, source: str, target: str
) -> None:
    """Refuses a document whose translations, or else the name of whose output, show another language."""
    language = languages.primary(target)
    words = _own_words(pairs)
    share = _share(words, language)
    if share > 0.6:
        return
    named = output and _shown_language(output)
    if named and languages.primary(named) not in (language, languages.primary(source)):
        cause = f"The name of {output} says that it is for '{named}'"
    elif words and _is_foreign(words, share, language):
        cause = (
            f"{name} holds translations, with words such as '{max(words[:20], key=len)}', in another language"
        )
    else:
        return
    raise LevtError(
        f"{cause}, but the model writes '{target}'. Choose a model for that language. "
        f"If the file is meant to be '{target}', declare that as its target language."
    )


def _own_words(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """Words of the translations that are not copied from their sources, as names and code are."""
    words: dict[str, None] = {}
    for source, translation in pairs:
        if len(words) >= _SAMPLE_WORDS:
            break
        found, copied = (_WORD.findall(re.sub("[&_~]", "", text)) for text in (translation, source.lower()))
        words |= dict.fromkeys(word for word in found if word.lower() not in copied)
    return list(words)


def _share(words: Sequence[str], language: str) -> float:
    return sum(is_word_of(word, language) for word in words) / max(1, len(words))


def _is_foreign(words: Sequence[str], share: float, language: str) -> bool:
    """Judges words of which the target language has only `share`. A few may just be rare compounds."""
    if (scripts := scripts_of(language)) and sum(script_of(word[0]) in scripts for word in words) < len(
        words
    ) / 4:
        return True
    if lexicon(language) == ():
        return False
    if share < 0.25 and len(words) >= 8:
        return True
    return any(_share(words, other) >= max(0.6, share + 0.3) for other in _USUAL_LANGUAGES)
