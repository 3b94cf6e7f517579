"""The comment above an app string whose translation a check has flagged."""

import functools
import re

from levt_jax.documents.strings.entries import KeyedEntry, StringTree
from levt_jax.documents.units import REMARK, Edit, newline_of

_REACH = 2000
"""How far before an entry its line's start and an earlier remark are looked for."""

# A remark that an entry follows on its own line must stay, or the entry would go with it.
_OLD = rf"(?:\# {REMARK}[^\r\n]*+|(?:/\*|<!--) {REMARK}(?:(?!\*/|-->)[^\r\n])*+(?:\*/|-->))"
# An entry starts its line, but for the dashes of YAML's lists.
_LINE_START = re.compile(
    rf"(?:\A|(?<=[\r\n]))(?P<old>[ \t]*+{_OLD}(?:\r\n?|\n))?(?P<indent>[ \t]*+)(?:- ++)*+\Z"
)


class RemarkWriter:
    """Writes remarks in the comments of one file, if its format has any."""

    def __init__(self, tree: StringTree) -> None:
        self._tree = tree

    def edits(self, key: str, remark: str) -> list[Edit]:
        """On a line of its own, in place of any earlier remark, above the entry or else above its group."""
        text, frame = self._tree.text, self._tree.comment_frame
        if not frame:
            return []
        opening, closing = frame
        comment = (
            opening + (re.sub(r"(?<=-)(?=-)|(?<=\*)(?=/)", " ", remark) if closing else remark) + closing
        )
        entry: KeyedEntry | None = self._entries[key]
        while entry:
            start = entry.span[0]
            if line := _LINE_START.search(text, max(0, start - _REACH), start):
                span = line.start(), line.start("indent")
                return [Edit(span, line["indent"] + comment + self._newline)]
            if closing:  # Such a comment can stand within a line.
                return [Edit((start, start), comment)]
            entry = self._groups.get(entry)
        return []

    @functools.cached_property
    def _newline(self) -> str:
        return newline_of(self._tree.text)

    @functools.cached_property
    def _entries(self) -> dict[str, KeyedEntry]:
        return {key: entry for key, entry in self._tree.root.walk() if entry.value}

    @functools.cached_property
    def _groups(self) -> dict[KeyedEntry, KeyedEntry]:
        groups = [self._tree.root, *(entry for _, entry in self._tree.root.walk())]
        return {child: group for group in groups for child in group.children}
