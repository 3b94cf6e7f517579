"""A file of app strings as a tree of keys, in which each entry knows its place in the file's text."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from levt_jax.documents.units import damaged, line_finder
from levt_jax.errors import LevtError
from levt_jax.text.safe_xml import MAX_DEPTH, MAX_NODES
from levt_jax.text.spans import Span

MAX_KEY_CHARACTERS = 100_000_000
"""Of all of a file's keys, each counted with those of its groups: a long one is repeated for every member."""


@dataclass(frozen=True)
class StringValue:
    """A string in a file.

    Attributes:
        text: What a user of the program would read, with short tags for any markup.
        write: From another such text to what takes the place of `span`. It may raise `LineError`.
    """

    span: Span
    text: str
    write: Callable[[str], str]


@dataclass(eq=False)
class KeyedEntry:
    """A key with a string, with a group of further entries, or with something else, such as a number.

    Attributes:
        key: Its name within its group. The items of a list are numbered.
        span: The key and its value, without a separator or comments.
        key_span: Where the key is written, or a tag that holds it.
        separator: What stands between its children besides white space, such as JSON's comma.
        is_empty: Whether it is null or a group without members, and so only keeps a place.
        is_plural: Whether the format itself says that its children are plural forms.
    """

    key: str
    span: Span
    key_span: Span = (0, 0)
    value: StringValue | None = None
    children: list["KeyedEntry"] = field(default_factory=list)
    separator: str = ""
    is_list: bool = False
    is_empty: bool = False
    is_plural: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether it awaits a translation, as the `""` does that extraction tools write for a new key."""
        return self.is_empty or (self.value is not None and not self.value.text)

    def walk(self, path: str = "") -> Iterator[tuple[str, "KeyedEntry"]]:
        """All entries below it in the file's order, each with a path such as `menu.file.open`."""
        for child in self.children:
            yield path + child.key, child
            if child.children:
                yield from child.walk(f"{path}{child.key}.")

    def strings(self, path: str = "") -> Iterator[tuple[str, StringValue]]:
        """The strings below it, by their paths."""
        return ((key, entry.value) for key, entry in self.walk(path) if entry.value)


@dataclass(frozen=True)
class StringTree:
    """A parsed file.

    Attributes:
        comment: Matches one comment, where it is searched for between entries.
        comment_frame: What opens a comment, and what closes it unless the line's end does.
        locale: The language that the file declares, and how to declare another.
    """

    text: str
    name: str
    root: KeyedEntry
    comment: re.Pattern[str] | None = None
    comment_frame: tuple[str, str] | None = None
    locale: StringValue | None = None

    def __post_init__(self) -> None:
        characters = 0
        for key, entry in self.root.walk():
            characters += len(key)
            if characters > MAX_KEY_CHARACTERS:
                raise LevtError(f"{self.where(entry.span[0])}: the keys are too long. Shorten them.")

    def line(self, offset: int) -> int:
        return self._line_of(offset)

    def where(self, offset: int) -> str:
        return f"{self.name}, line {self.line(offset)}"

    @functools.cached_property
    def _line_of(self) -> Callable[[int], int]:
        return line_finder(self.text)


def check_size(text: str, name: str, offset: int, *, entries: int, depth: int = 0) -> None:
    """Parsers call it as they go, so that a file beyond the limits is refused before it fills the memory."""
    if depth > MAX_DEPTH:
        raise damaged(text, name, offset, f"values are nested more than {MAX_DEPTH} deep")
    if entries > MAX_NODES:
        raise damaged(text, name, offset, f"more than {MAX_NODES:,} values. Split the file")
