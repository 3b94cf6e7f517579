"""Adding entries to a group and taking them out, in the manner of the entries around them."""

import re
from collections.abc import Collection, Iterator

from levt_jax.documents.strings.entries import KeyedEntry, StringTree
from levt_jax.documents.units import Edit, newline_of
from levt_jax.text.spans import Span

_LONGEST_INDENT = 1000
_LINE_END = re.compile(r"\r\n?|\n")
_NEXT_LINE = re.compile(r"[ \t]*+(?:\r\n?|\n)[ \t]*+")
_SPACES = re.compile(r"[ \t]*+")
_REST_IS_BLANK = re.compile(r"[ \t]*+(?:[\r\n]|\Z)")


class EntryLayout:
    """How one file sets out its entries."""

    def __init__(self, tree: StringTree) -> None:
        self._text, self._comment = tree.text, tree.comment
        self.newline = newline_of(tree.text)

    def extent(self, group: KeyedEntry, index: int) -> Span:
        """The span of a child with its comments: those directly above it, and one that ends its line."""
        start, end = group.children[index].span
        if not self._comment or group.separator or group.is_list:
            return start, end
        floor = group.children[index - 1].span[1] if index else group.span[0]
        for comment in reversed(list(self._comment.finditer(self._text, floor, start))):
            if (
                not _NEXT_LINE.fullmatch(self._text, comment.end(), start)
                or self._lead(comment.start()).strip()
            ):
                break
            start = comment.start()
        spaces = _SPACES.match(self._text, end)
        trailing = spaces and self._comment.match(self._text, spaces.end())
        if trailing and _REST_IS_BLANK.match(self._text, trailing.end()):
            end = trailing.end()
        return start, end

    def gap(self, group: KeyedEntry, entry: KeyedEntry, *, blank_line: bool = False) -> str:
        """What goes between a child and a new neighbour."""
        if group.separator and self._lead(entry.span[0]).strip():
            return group.separator + " "
        return group.separator + self.newline * (1 + blank_line) + self.indent(entry.span[0])

    def indent(self, offset: int) -> str:
        """White space that reaches the offset's column, as it must after the dash of a YAML list."""
        lead = self._lead(offset)
        return " " * len(lead) if lead.strip() else lead

    def follows_blank_line(self, offset: int) -> bool:
        before = self._before(offset)
        return len(_LINE_END.findall(before, len(before.rstrip()))) > 1

    def copied(self, span: Span, into: "EntryLayout", beside: KeyedEntry) -> str:
        """A part of this file, with the line ends of another and the indentation of an entry there."""
        own, wanted = self.indent(span[0]), into.indent(beside.span[0])
        first, *rest = _LINE_END.split(self._text[slice(*span)])
        moved = [wanted + line.removeprefix(own) if line and line.startswith(own) else line for line in rest]
        return into.newline.join([first, *moved])

    def removals(self, group: KeyedEntry, unwanted: Collection[KeyedEntry]) -> Iterator[Edit]:
        """The edits that take children out, with their separators. At least one child must stay."""
        has_kept = False
        for index, child in enumerate(group.children):
            if child not in unwanted:
                has_kept = True
            elif has_kept:
                yield Edit((self.extent(group, index - 1)[1], self.extent(group, index)[1]), "")
            else:
                yield Edit((child.span[0], self.extent(group, index + 1)[0]), "")

    def _before(self, offset: int) -> str:
        return self._text[max(0, offset - _LONGEST_INDENT) : offset]

    def _lead(self, offset: int) -> str:
        """What stands before the offset on its line."""
        before = self._before(offset)
        return before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
