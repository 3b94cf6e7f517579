"""Giving a source file the plural forms that the target language needs, still in the source's words.

    "boat_one": "{{count}} boat",           "boat_one": "{{count}} boat",
    "boat_other": "{{count}} boats"   ->    "boat_few": "{{count}} boats",
                                            "boat_many": "{{count}} boats",
                                            "boat_other": "{{count}} boats"

Each form is then an entry like any other.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from levt_jax.documents.strings.entries import KeyedEntry, StringTree
from levt_jax.documents.strings.layout import EntryLayout
from levt_jax.documents.units import Edit
from levt_jax.errors import LevtError, LineError
from levt_jax.text.plurals import CATEGORIES, categories, numbers_in, source_category, source_ordinal

# i18next adds the category to the key. Rails, Android and Xcode have a group whose keys are the categories.
_FORM_KEY = re.compile(rf"(.+_|)({'|'.join(CATEGORIES)})", re.DOTALL)
_ORDINAL = "_ordinal_"
_PLACEHOLDER = re.compile(r"[%{]|<x\d")


def plural_edits(tree: StringTree, source: str, target: str) -> list[Edit]:
    layout, edits = EntryLayout(tree), []
    for group in [tree.root, *(entry for _, entry in tree.root.walk() if entry.children)]:
        unwanted: set[KeyedEntry] = set()
        try:
            for forms in _plurals(group, source):
                texts = {category: form.value.text for category, form in forms.items() if form.value}
                if forms["other"].key.endswith(f"{_ORDINAL}other"):
                    origins = _ordinal_origins(texts, source, target)
                else:
                    origins = form_origins(texts, source, target, keeps_zero=not group.is_plural)
                if origins != {category: category for category in forms}:
                    written = [_renamed(tree, forms[old], old, new) for new, old in origins.items()]
                    edits.append(Edit(forms["other"].span, layout.gap(group, forms["other"]).join(written)))
                    unwanted |= {form for category, form in forms.items() if category != "other"}
        except LineError as error:
            raise LevtError(f"{tree.where(group.span[0])}: {error}.") from None
        edits += layout.removals(group, unwanted)
    return edits


def form_origins(texts: Mapping[str, str], source: str, target: str, *, keeps_zero: bool) -> dict[str, str]:
    """For each form that the target needs, the one of the source's `texts` from which it is translated.

    With `keeps_zero` the format has a `zero` for the number 0 in any language.
    """
    origins = {"zero": "zero"} if keeps_zero and "zero" in texts else {}
    counts = _PLACEHOLDER.search(texts["other"])
    for category in categories(target):
        origin = source_category(category, source, target, texts)
        # Russian's `one` also serves 21, so it cannot be "A boat".
        if counts and len(numbers_in(category, target)) > 2 and not _PLACEHOLDER.search(texts[origin]):
            origin = "other"
        origins[category] = origin
    return origins


def _ordinal_origins(texts: Mapping[str, str], source: str, target: str) -> dict[str, str]:
    """As `form_origins`, for i18next's `place_ordinal_one`."""
    origins = {}
    for category in categories(target, ordinal=True):
        origin = source_ordinal(numbers_in(category, target, ordinal=True), source)
        origins[category] = origin if origin in texts else "other"
    return origins


def _plurals(group: KeyedEntry, source: str) -> Iterator[dict[str, KeyedEntry]]:
    """The sets of plural forms among a group's children, each by category."""
    stems: dict[str, dict[str, KeyedEntry]] = defaultdict(dict)
    for child in group.children:
        if (child.value or group.is_plural) and (key := _FORM_KEY.fullmatch(child.key)):
            stems[key[1]][key[2]] = child
    for stem, forms in stems.items():
        if "other" not in forms or not all(form.value for form in forms.values()):
            continue
        if group.is_plural or _is_plural(stem, forms, group, source):
            yield forms


def _is_plural(stem: str, forms: Mapping[str, KeyedEntry], group: KeyedEntry, source: str) -> bool:
    """Where only the keys show it. `gender_other` is no plural, nor are `step_one` and `step_two`."""
    if stem.endswith(_ORDINAL):
        return True
    if not stem and len(forms) < len(group.children):
        return False
    other = forms["other"].value
    if other and re.search(r"\{\s*count\b", other.text):
        return True
    return len(forms) > 1 and forms.keys() - {"zero"} == set(categories(source))


def _renamed(tree: StringTree, form: KeyedEntry, old: str, new: str) -> str:
    """A form's text in the file, as that of another category."""
    before, _, after = tree.text[form.span[0] : form.key_span[1]].rpartition(old)
    return before + new + after + tree.text[form.key_span[1] : form.span[1]]
