"""Copying the entries that a translation lacks from its source, each beside its neighbour there."""

from collections.abc import Callable

from levt_jax.documents.strings.entries import KeyedEntry, StringTree
from levt_jax.documents.strings.layout import EntryLayout
from levt_jax.documents.units import Edit, edited
from levt_jax.errors import LevtError


class EntryMerge:
    """Walks a source and an existing translation together. Entries without a string are not copied.

    Attributes:
        edits: What the translation gains.
        added: The keys of the strings that it gains.
        clashes: Keys with strings that cannot be added, since the translation has another structure there.
    """

    def __init__(self, source: StringTree, kept: StringTree) -> None:
        self.edits: list[Edit] = []
        self.added: set[str] = set()
        self.clashes: list[str] = []
        self._source, self._kept = source, kept
        self._source_layout, self._kept_layout = EntryLayout(source), EntryLayout(kept)
        # Flat and nested keys are one to most programs: "menu.open" must not be shadowed by a new "menu".
        self._present = {key for key, entry in kept.root.walk() if not entry.is_blank and not entry.children}
        self._merge(source.root, kept.root, "")

    def applied(self, parse: Callable[[str, str], StringTree]) -> StringTree:
        """The translation with the edits made. It is read again, so that no odd syntax can cost a string."""
        if not self.edits:
            return self._kept
        refusal = LevtError(
            f"{self._kept.name}: the keys of {self._source.name} that it lacks, such as '{min(self.added)}', "
            "cannot be added without changing what it holds. Add them with empty values, and run again."
        )
        try:
            result = parse(edited(self._kept.text, self.edits), self._kept.name)
        except LevtError as error:
            raise refusal from error
        before, after = (_texts(tree) for tree in (self._kept, result))
        if not before <= after or not self.added <= {key for key, _ in result.root.strings()}:
            raise refusal
        return result

    def _merge(self, group: KeyedEntry, twin: KeyedEntry, path: str) -> None:
        places = {child.key: index for index, child in enumerate(twin.children)}
        neighbour = None
        for index, child in enumerate(group.children):
            key = path + child.key
            neighbour = places.get(child.key, neighbour)
            own = twin.children[places[child.key]] if child.key in places else None
            if own and own.children and child.children and _lists_agree(child, own):
                self._merge(child, own, f"{key}.")
            elif not (missing := _string_keys(child, key)) - self._present:
                continue
            elif own and not (own.is_blank or own.value or own.children):
                continue  # Something that a person chose, such as a reference to another string.
            elif missing & self._present or group.separator != twin.separator or (own and not own.is_blank):
                self.clashes.append(key)
            else:
                self.added |= missing
                self._present |= missing
                self.edits.append(
                    self._filling(child, own) if own else self._adding(group, index, twin, neighbour)
                )

    def _filling(self, entry: KeyedEntry, blank: KeyedEntry) -> Edit:
        return Edit(blank.span, self._source_layout.copied(entry.span, self._kept_layout, blank))

    def _adding(self, group: KeyedEntry, index: int, twin: KeyedEntry, neighbour: int | None) -> Edit:
        """Puts a child of `group` after the child of `twin` whose index is `neighbour`, or else first."""
        source, kept = self._source_layout, self._kept_layout
        extent, beside = source.extent(group, index), twin.children[neighbour or 0]
        text = source.copied(extent, kept, beside)
        start, end = kept.extent(twin, neighbour or 0)
        # A blank line goes where the source has one between this entry and the side that it is joined to.
        edge = index if neighbour is not None else min(index + 1, len(group.children) - 1)
        gap = kept.gap(twin, beside, blank_line=source.follows_blank_line(source.extent(group, edge)[0]))
        return Edit((start, start), text + gap) if neighbour is None else Edit((end, end), gap + text)


def _lists_agree(group: KeyedEntry, twin: KeyedEntry) -> bool:
    """Of two lists of different lengths, nobody can tell which item is the new one."""
    return group.is_list == twin.is_list and (not group.is_list or len(group.children) == len(twin.children))


def _string_keys(entry: KeyedEntry, key: str) -> set[str]:
    strings = [(key, entry.value)] if entry.value else entry.strings(f"{key}.")
    return {key for key, value in strings if value.text}


def _texts(tree: StringTree) -> set[tuple[str, str]]:
    return {(key, value.text.strip()) for key, value in tree.root.strings() if value.text}
