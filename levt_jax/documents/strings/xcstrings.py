"""Xcode's string catalogues, which hold all languages in one JSON file.

A key's translation is a copy of its source's localization, with the target's plural forms, translated texts
and the state `needs_review`.
"""

import copy
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from levt_jax.documents.short_tags import ShortTags
from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue
from levt_jax.documents.strings.escapes import with_literal_percents
from levt_jax.documents.strings.json import parse_values
from levt_jax.documents.strings.layout import EntryLayout
from levt_jax.documents.strings.merging import EntryMerge
from levt_jax.documents.strings.plural_forms import form_origins
from levt_jax.documents.strings.settings import is_text
from levt_jax.documents.strings.syntax import decoded_unicode
from levt_jax.documents.units import Document, Edit, Unit, check_language, edited
from levt_jax.errors import LevtError

_Json = dict[str, Any]


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The keys that have no translation into `target`."""
    text, encode = decoded_unicode(data, name)
    tree = _tree(text, name)
    catalogue = json.loads(text)
    language, layout = catalogue["sourceLanguage"], EntryLayout(tree)
    check_language(name, "source", language, source, target)
    units = []
    for entry in _child(tree.root, "strings").children:
        try:
            if localization := _to_translate(catalogue["strings"][entry.key], entry.key, language, target):
                own = _for_target(localization, source, target)
                units.append(_unit(tree, layout, entry, own, target))
        except (AttributeError, KeyError, TypeError) as error:
            where = tree.where(entry.span[0])
            raise LevtError(f"{where}: the entry is not as Xcode writes one. Repair it.") from error
    return Document(text, [unit for unit in units if unit.texts], encode)


def declared_locale(data: bytes, name: str) -> None:
    """A catalogue has no one target language."""


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """The catalogue `kept`, with the keys and translations of the catalogue `data` that it lacks."""
    text, encode = decoded_unicode(kept, kept_name)
    old, new = _tree(text, kept_name), _tree(decoded_unicode(data, name)[0], name)
    own, language = dict(old.root.strings()), json.loads(new.text)["sourceLanguage"]
    for key, value in new.root.strings():
        if (
            f".localizations.{language}." in key
            and key.endswith(".value")
            and own.get(key, value).text != value.text
        ):
            raise LevtError(
                f"{new.where(value.span[0])}: the text is another in {kept_name}. "
                f"A catalogue holds all languages, so fill it in place with --output {name}."
            )
    for entry in _child(new.root, "strings").children:
        if entry.is_empty:  # Its key is its text.
            entry.value = StringValue(entry.span, entry.key, str)
    return encode(edited(text, EntryMerge(new, old).edits))


def _tree(text: str, name: str) -> StringTree:
    root = parse_values(text, name)
    parts = {entry.key: entry for entry in root.children}
    language, strings = parts.get("sourceLanguage"), parts.get("strings")
    if not (language and language.value and strings and strings.separator and not strings.is_list):
        raise LevtError(f"{name} is not a string catalogue: it needs a sourceLanguage and strings.")
    return StringTree(text, name, root)


def _child(group: KeyedEntry, key: str) -> KeyedEntry:
    return {child.key: child for child in group.children}[key]


def _to_translate(entry: _Json, key: str, language: str, target: str) -> _Json | None:
    """The source's localization, unless the key is to be left or somebody has begun its translation."""
    localizations = entry.get("localizations", {})
    if entry.get("shouldTranslate") is False or entry.get("extractionState") == "stale":
        return None
    original = localizations.get(language) or {"stringUnit": {"state": "new", "value": key}}
    copies = {text for unit in _string_units(original) for text in _texts(unit)}
    for unit in _string_units(localizations.get(target, {})):
        texts = set(_texts(unit)) - {""}
        if texts and not (unit.get("state") == "new" and texts <= copies):
            return None
    return original


def _string_units(node: _Json) -> Iterator[_Json]:
    """Those of a localization and of all its variations and substitutions."""
    for key, child in node.items():
        if key in ("stringUnit", "stringSet"):
            yield child
        elif isinstance(child, dict):
            yield from _string_units(child)


def _texts(unit: _Json) -> list[str]:
    return unit["values"] if "values" in unit else [unit.get("value", "")]


def _for_target(node: _Json, source: str, target: str) -> _Json:
    """A copy in which each plural has the target's forms."""
    result: _Json = {}
    for key, child in node.items():
        if key == "plural" and "other" in child:
            texts = {
                category: form.get("stringUnit", {}).get("value", "") for category, form in child.items()
            }
            origins = form_origins(texts, source, target, keeps_zero=True)
            result[key] = {category: copy.deepcopy(child[origins[category]]) for category in sorted(origins)}
        else:
            result[key] = _for_target(child, source, target) if isinstance(child, dict) else child
    return result


def _unit(tree: StringTree, layout: EntryLayout, entry: KeyedEntry, localization: _Json, target: str) -> Unit:
    units = list(_string_units(localization))
    sources = [_texts(unit) for unit in units]
    hidden = {text: _hidden(text) for text in itertools.chain(*sources) if is_text(text)}

    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        written = {
            text: with_literal_percents(tags.restore(translation, str), text)
            for (text, (_, tags)), translation in zip(hidden.items(), translations, strict=True)
        }
        for unit, texts in zip(units, sources, strict=True):
            values = [written.get(text, text) for text in texts]
            unit |= {"state": "needs_review"} | (
                {"values": values} if "values" in unit else {"value": values[0]}
            )
        return [_setting(layout, entry, ["localizations", target], localization)]

    return Unit(tree.line(entry.span[0]), [text for text, _ in hidden.values()], fill, entry.key)


def _hidden(text: str) -> tuple[str, ShortTags]:
    """`%arg` is the number in a substitution. It would be taken for the placeholder `%a`."""
    tags = ShortTags(text)
    return re.sub(r"%arg", lambda argument: tags.single(argument[0]), text), tags


def _setting(layout: EntryLayout, group: KeyedEntry, path: Sequence[str], value: _Json) -> Edit:
    """The edit that puts a value at a path below `group`, in the alphabetical order that Xcode keeps."""
    key, *rest = path
    own = next((child for child in group.children if child.key == key), None)
    if own and rest and own.children:
        return _setting(layout, own, rest, value)
    for inner in reversed(rest):
        value = {inner: value}
    if not group.children:
        return Edit(group.span, _member(layout, group.key, {key: value}, group))
    if own:
        return Edit(own.span, _member(layout, key, value, own))
    later = next((child for child in group.children if child.key > key), None)
    beside = later or group.children[-1]
    member, gap = _member(layout, key, value, beside), layout.gap(group, beside)
    return Edit((later.span[0],) * 2, member + gap) if later else Edit((beside.span[1],) * 2, gap + member)


def _member(layout: EntryLayout, key: str, value: _Json, beside: KeyedEntry) -> str:
    """A key and its value as Xcode writes them, indented like the entry `beside`."""
    lines = json.dumps({key: value}, ensure_ascii=False, indent=2, separators=(",", " : ")).split("\n")[1:-1]
    member = (layout.newline + layout.indent(beside.span[0])).join(line[2:] for line in lines)
    return member.encode("utf-8", "backslashreplace").decode()
