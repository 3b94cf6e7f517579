"""Telling the strings that people read from the settings that are stored among them."""

import re

from levt_jax.text import languages

_LETTER = re.compile(r"[^\W\d_]")
_SETTING = re.compile(
    r"""true | false | ltr | rtl | \#[\dA-Fa-f]{3,8} | @(?:\.\w++)?:\S++     # vue-i18n's link
      | (?=.*(?:MM|yy|YY|dd|mm|M[-/.][dDyY]|[dDyY][-/]M|[dy]\.\ ?M))        # dd/MM/yyyy, but not M.D.
        (?!M\.D\.?\Z) (?:([yYMdDEhHmsaAzZ])\1*+(?![A-Za-z])[-/.,:\ ]*+)++
      | (?:fa[bsrl]?\ |glyphicon\ )?(?:fa-|mdi[-:]|glyphicon-)[a-z\d\ -]++  # Icon fonts
    """,
    re.VERBOSE,
)
_LOCALE = re.compile(
    r"[a-z]{2}(?:[-_][A-Z][a-z]{3}(?=[-_])|[-_](?:Han[st]|Latn|Cyrl))?(?:[-_][A-Z]{2}|-419)?"
)
_LAST_WORD = re.compile(r"(?:[A-Z]?[a-z]++|[A-Z]++)\Z")
_NAME = re.compile(r"[a-z\d]++(?:[-_:][a-z\d]++)*+")
_NAMING_KEYS = {"icon", "id", "slug", "route", "variant"}
_LOCALE_KEYS = {"locale", "lang"}


def is_text(string: str, key: str = "") -> bool:
    """Numbers, colours, switches, date patterns, locales and the names of icons are not.

    `arrow-left` could be words, so it is a name only under a key such as `icon` or `backIcon`.
    """
    string = string.strip()
    if not _LETTER.search(string) or _SETTING.fullmatch(string):
        return False
    if not string[0].islower():
        return True
    last = _LAST_WORD.search(key[-40:])
    word = last[0].lower() if last else ""
    if _LOCALE.fullmatch(string) and (len(string) > 2 or word in _LOCALE_KEYS):
        return not languages.identify(string)
    if word in _NAMING_KEYS and _NAME.fullmatch(string):
        return string.isalpha() and (word != "icon" or string in ("icon", "icons", "symbol"))
    return True
