"""The language of a document's translations, where the document does not declare it."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from babel.core import get_global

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


def with_region(language: str) -> str:
    """Its tag with a region, as Word's dictionaries and Open Graph need it: `de-DE` for `de`."""
    tag = as_tag(language)
    likely = get_global("likely_subtags").get(tag)
    return f"{tag}-{likely.rpartition('_')[2]}" if likely and "-" not in tag else tag


def named_language(path: Path) -> str | None:
    """The language in a name such as `fr.po`, `shop.fr.xlf` or `fr/LC_MESSAGES/shop.po`."""
    if path.suffix.lower() == ".pot":
        return None
    folder = path.absolute().parent
    if _PLATFORM_FOLDER.fullmatch(folder.name):
        return folder_language(folder.name)
    if folder.name == "LC_MESSAGES":
        return folder_language(folder.parent.name) or _file_language(path)
    is_locale_folder = folder.parent.name.lower() in _LOCALE_FOLDERS
    return _file_language(path) or (folder_language(folder.name) if is_locale_folder else None)


def _file_language(path: Path) -> str | None:
    names = _IN_STEM.findall(path.stem)
    if path.suffix.lower() in UNDERSCORE_EXTENSIONS:
        names += _AFTER_UNDERSCORE.findall(path.stem)
    return next(filter(languages.identify, map(as_tag, names)), None)


def folder_language(name: str) -> str | None:
    """The language in a folder's name, such as `fr`, `fr.lproj` or `values-fr-rCA`."""
    if platform := _PLATFORM_FOLDER.fullmatch(name):
        name = "-".join(filter(None, platform.groups()))
    return as_tag(name) if re.fullmatch(_LOCALE, name) and languages.identify(as_tag(name)) else None


def output_languages(output: Path, original: Path) -> list[str]:
    """The languages that a translation's path shows and its original's does not, the surest first.

    So `hr/leave.md` may become `hr/leave.de.md` or `de/hr/leave.md`, where `hr` is no language.
    """
    added = [part for part in output.stem.split(".")[1:] if part not in original.stem.split(".")]
    added += re.findall(rf"\A{re.escape(original.stem)}[-_]({_LOCALE})\Z", output.stem)
    folders = itertools.zip_longest(output.parents, original.parents, fillvalue=Path())
    folder = next((own for own, other in folders if own.name not in (other.name, "LC_MESSAGES")), None)
    if folder and not original.absolute().is_relative_to(folder.absolute()):
        added.append(folder.name)
    own = _file_language(output) if output.name != original.name else None
    return list(filter(None, [*map(folder_language, added), own]))


def check_output(
    pairs: Sequence[tuple[str, str]],
    output: Path,
    original: Path,
    judge_name: bool,
    *,
    source: str,
    target: str,
) -> None:
    """Refuses a monolingual output whose translations, or else whose name, show another language."""
    shown = output_languages(output, original)
    if languages.primary(target) in map(languages.primary, shown):
        return
    named = shown[0] if shown and judge_name else None
    if cause := _other_language(pairs, str(output), output, named, source, target):
        raise LevtError(
            f"{cause}, but the model writes '{target}'. Choose a model for that language, or another output."
        )


def check_undeclared(
    pairs: Sequence[tuple[str, str]], name: str, output: Path | None, *, source: str, target: str
) -> None:
    """Refuses a bilingual file whose translations, or else whose output's name, show another language."""
    # In `de/hr.po` the folder is the language, and the file is about human resources.
    named = (folder_language(output.parent.name) or named_language(output)) if output else None
    if cause := _other_language(pairs, name, output, named, source, target):
        raise LevtError(
            f"{cause}, but the model writes '{target}'. Choose a model for that language. "
            f"If the file is meant to be '{target}', declare that as its target language."
        )


def _other_language(
    pairs: Sequence[tuple[str, str]],
    name: str,
    output: Path | None,
    named: str | None,
    source: str,
    target: str,
) -> str | None:
    """What shows that a file is not in the target language. `named` is what the name of `output` shows."""
    language = languages.primary(target)
    words = _own_words(pairs)
    share = _share(words, language)
    if share > 0.6:
        return None
    if named and languages.primary(named) not in (language, languages.primary(source)):
        return f"The name of {output} says that it is for '{named}'"
    if words and _is_foreign(words, share, language):
        return (
            f"{name} holds translations, with words such as '{max(words[:20], key=len)}', in another language"
        )
    return None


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
