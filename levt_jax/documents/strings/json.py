"""JSON: flat or nested, and the dialects of i18next, Flutter (ARB), Chrome and FormatJS."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path

from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue, check_size
from levt_jax.documents.strings.escapes import escaped
from levt_jax.documents.strings.syntax import StringSyntax, within_locale
from levt_jax.documents.units import damaged
from levt_jax.errors import LevtError

# The standard library judges the syntax but gives no positions. These tokens are enough for text it accepts.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|[^\s\[\]{},:"]++', re.DOTALL)
_MESSAGE_KEYS = {"message", "defaultMessage"}


def parse(text: str, name: str, expected: Sequence[str] = ()) -> StringTree:
    """Without the strings that are notes for translators or settings."""
    root = parse_values(text, name)
    tree = StringTree(text, name, root)
    for entry in root.children:
        if entry.key == "@@locale" and entry.value:
            declared = dataclasses.replace(entry.value, write=lambda tag: quoted(tag.replace("-", "_")))
            tree = dataclasses.replace(tree, locale=declared)
        if entry.key.startswith(("@@", "$schema")) or (entry.key.startswith("@") and not entry.value):
            _freeze(entry)
    if _has_notes(root, name):
        for entry in root.children:
            for part in entry.children:
                if part.key not in _MESSAGE_KEYS:
                    _freeze(part)
    return within_locale(tree, expected, quoted)


def parse_values(text: str, name: str) -> KeyedEntry:
    """Any JSON object or array, with every string as a value."""
    try:
        json.loads(text, parse_int=bool, parse_float=bool, object_pairs_hook=bool)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at').lower()}. Repair it"
        raise damaged(text, name, error.pos, cause) from None
    except RecursionError:
        pass  # The limit on nesting follows, and names the line.
    top = KeyedEntry("", (0, len(text)), is_list=True)
    opened, key = [top], None
    for count, token in enumerate(_TOKEN.finditer(text)):
        group = opened[-1]
        if token[0] in ("]", "}"):
            group.span, group.is_empty = (group.span[0], token.end()), not group.children
            opened.pop()
        elif key is None and not group.is_list:
            key = token
        else:
            check_size(text, name, token.start(), entries=count // 2, depth=len(opened) - 1)
            group.children.append(entry := _entry(key, token, len(group.children)))
            key = None
            if token[0] in ("[", "{"):
                opened.append(entry)
    (root,) = top.children
    root.key = ""
    if not root.separator:
        raise LevtError(f"{name} holds a single value, not keys with their texts.")
    return root


def quoted(text: str) -> str:
    content = escaped(text, '"')
    return f'"{content}"'


def _entry(key: re.Match[str] | None, token: re.Match[str], index: int) -> KeyedEntry:
    entry = KeyedEntry(str(index), token.span(), is_empty=token[0] == "null", is_list=token[0] == "[")
    if key:
        entry.key, entry.key_span, entry.span = _string(key[0]), key.span(), (key.start(), token.end())
    if token[0].startswith('"'):
        entry.value = StringValue(token.span(), _string(token[0]), quoted)
    if token[0] in ("[", "{"):
        entry.separator = ","
    return entry


def _string(token: str) -> str:
    return json.loads(token) if "\\" in token else token[1:-1]


def _has_notes(root: KeyedEntry, name: str) -> bool:
    """Whether each key has a message, and beside it only notes, as in a browser extension.

    A `description` may as well be shown below its `message`, so those two alone do not tell.
    """
    shapes = [
        {part.key for part in entry.children} for entry in root.children if entry.children or entry.value
    ]
    if not all(keys & _MESSAGE_KEYS for keys in shapes):
        return False
    is_extension = "_locales" in Path(name).absolute().parts or any("placeholders" in keys for keys in shapes)
    return is_extension or all("defaultMessage" in keys for keys in shapes)


def _freeze(entry: KeyedEntry) -> None:
    entry.value, entry.children, entry.is_empty = None, [], False


SYNTAX = StringSyntax(parse)
read = SYNTAX.read
