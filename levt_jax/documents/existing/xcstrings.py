"""The existing translations of one language in an Xcode string catalogue."""

import re
from collections.abc import Mapping, Sequence

from levt_jax.documents.existing.entries import (
    LanguageChoice,
    OtherLanguage,
    TextPair,
    TranslatedEntry,
    TranslatedFile,
)
from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue
from levt_jax.documents.strings.json import parse_values
from levt_jax.documents.strings.syntax import decoded_unicode
from levt_jax.documents.units import Edit
from levt_jax.errors import LevtError
from levt_jax.text import languages

_VALUE, _STATE = "stringUnit.value", "stringUnit.state"
_VARIATION = re.compile(r"(?<=variations\.plural\.)\w+|(?<=variations\.device\.)\w+")


def read_entries(data: bytes, name: str, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """An entry for each key that has the language, with a pair for each of its variations."""
    text, encode = decoded_unicode(data, name)
    tree = StringTree(text, name, parse_values(text, name))
    parts = _members(tree.root)
    if not ("strings" in parts and "sourceLanguage" in parts and (declared := parts["sourceLanguage"].value)):
        raise LevtError(f"{name} is not a string catalogue: it needs a sourceLanguage and strings.")
    localizations = {
        key.key: _members(members["localizations"])
        for key in parts["strings"].children
        if "localizations" in (members := _members(key))
    }
    offered = sorted({language for own in localizations.values() for language in own} - {declared.text})
    chosen = languages.closest(target.wanted, offered)[:1] if target.wanted else offered
    if offered and len(chosen) != 1:
        raise OtherLanguage(
            f"{name} has translations into {', '.join(offered)}. Give one of them as --target."
        )
    language = chosen[0] if chosen else None
    entries = [
        entry
        for key, own in localizations.items()
        if language in own and (entry := _entry(tree, key, own.get(declared.text), own[language]))
    ]
    return TranslatedFile(
        name,
        text,
        entries,
        encode,
        source.given(declared.text, name),
        target.given(language, name),
        notes=False,
        untranslated=len(parts["strings"].children) - len(entries),
    )


def _members(group: KeyedEntry) -> dict[str, KeyedEntry]:
    return {child.key: child for child in group.children}


def _entry(
    tree: StringTree, key: str, source: KeyedEntry | None, target: KeyedEntry
) -> TranslatedEntry | None:
    ours, theirs = dict(source.strings()) if source else {}, dict(target.strings())
    values = {path: value for path, value in theirs.items() if path.endswith(_VALUE) and value.text}
    # Only a plural's last form must show its number, and that is `other`.
    paths = sorted(values, key=lambda path: ("substitutions." in path, ".plural.other." in path))
    states = {path: theirs.get(path.removesuffix(_VALUE) + _STATE) for path in paths}
    paths = [path for path in paths if not (state := states[path]) or state.text != "new"]

    def rewrite(translations: Sequence[str], remark: str) -> list[Edit]:
        edits = []
        for path, new in zip(paths, translations, strict=True):
            if new != values[path].text:
                edits.append(Edit(values[path].span, values[path].write(new)))
                if state := states[path]:
                    edits.append(Edit(state.span, state.write("needs_review")))
        return edits

    pairs = [TextPair(_source_at(path, ours) or key, values[path].text) for path in paths]
    approved = all(state.text == "translated" for state in states.values() if state)
    return TranslatedEntry(tree.line(target.span[0]), pairs, rewrite, approved=approved) if pairs else None


def _source_at(path: str, sources: Mapping[str, StringValue]) -> str | None:
    """A variation that the source lacks translates its `other`, or else its one text."""
    found = sources.get(path) or sources.get(_VARIATION.sub("other", path)) or sources.get(_VALUE)
    return found.text if found else None
