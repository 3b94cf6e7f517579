"""Backslash escapes and percent signs, which formats of app strings treat much alike."""

import re
from collections.abc import Mapping

_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}
_ESCAPE = re.compile(r"\\(?:[uU]([\dA-Fa-f]{4})|(.))", re.DOTALL)
_DIRECTIVE = r"%(?:\d++\$)?[-+#0,]*+\d*+(?:\.\d++)?(?:#@\w++@|(?:hh?|ll?|[qzt])?[@A-Za-z])"
_PERCENT = re.compile(rf"%%|({_DIRECTIVE})|%")


def unescaped(text: str) -> str:
    r"""With `\n`, `\u00e4` and their like as the characters that they stand for."""

    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _CONTROLS.get(escape[2], escape[2])

    if "\\" not in text:
        return text
    # An emoji is written as two escapes, one for each half of its surrogate pair.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def escaped(text: str, quotes: str = "", *, marker: str = "u") -> str:
    """With a backslash before each backslash and each of `quotes`, and invisible characters spelled out."""
    table: Mapping[str, str] = {"\n": r"\n", "\t": r"\t", **{one: "\\" + one for one in "\\" + quotes}}
    return "".join(table.get(one) or (one if _is_visible(one) else numbered(one, marker)) for one in text)


def numbered(character: str, marker: str = "u") -> str:
    r"""The character as one or two escapes such as `\u00e4`."""
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\{marker}{unit}" for unit in units)


def _is_visible(character: str) -> bool:
    return character.isprintable() or character > "\uffff"


def with_literal_percents(translation: str, source: str) -> str:
    """If the source is a format string, each percent sign that the model added is doubled.

    `%d percent` may become `%d % mehr`, where `% m` would crash the program.
    """
    if "%" not in translation:
        return translation
    found = list(_PERCENT.finditer(source))
    directives = {percent[1] for percent in found if percent[1]}
    if not directives or any(percent[0] == "%" for percent in found):
        return translation

    def literal(percent: re.Match[str]) -> str:
        return percent[0] if percent[0] == "%%" or percent[0] in directives else "%" + percent[0]

    return _PERCENT.sub(literal, translation)
