"""ICU MessageFormat: reading a message with pyicumessageformat, and quoting the text that goes into one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pyicumessageformat import Parser

from levt_jax.errors import LineError

_CHOICE = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|selectordinal|select)\s*+,")
# `{name}` is quoted whole, so that it is still an argument in a dialect without quoting, such as Flutter's.
_SPECIAL = re.compile(r"(?:\{\w++\}|[{}])(?:\{\w++\}|[{}'])*+|'")
_SPECIAL_IN_PLURAL = re.compile(r"(?:\{\w++\}|[{}#])(?:\{\w++\}|[{}#'])*+|'")


@dataclass(frozen=True)
class Subject:
    """What a choice depends on: an argument, read as a `plural`, a `selectordinal` or a `select`."""

    name: str
    kind: str
    offset: int = 0

    @property
    def is_numeric(self) -> bool:
        return self.kind != "select"

    @property
    def opening(self) -> str:
        """A choice's syntax up to its first branch."""
        offset = f" offset:{self.offset}" if self.offset else ""
        return f"{{{self.name}, {self.kind},{offset}"


@dataclass(frozen=True)
class IcuArgument:
    """A value that the program fills in: `{name}`, `{day, date, short}` or `#`.

    Attributes:
        counts: For `#`, whose number it is.
        examples: If a choice depends on it, numbers that it can be in its branch, the best to show first.
        is_fixed: It can be no other number than its one example.
    """

    name: str
    syntax: str
    counts: Subject | None = None
    examples: tuple[int, ...] = ()
    is_fixed: bool = False

    def written_in(self, enclosing: Subject | None) -> str:
        """Its syntax in a branch of `enclosing`. `#` means its own number only directly in its own choice."""
        if self.counts is None or self.counts == enclosing:
            return self.syntax
        return f"{self.counts.opening} other {{#}}}}" if self.counts.offset else f"{{{self.name}, number}}"


@dataclass(frozen=True)
class IcuChoice:
    subject: Subject
    branches: Mapping[str, Sequence["IcuPart"]]


IcuPart = str | IcuArgument | IcuChoice
"""A piece of a message. Text is without its quoting, and tags are text."""


def has_choice(text: str) -> bool:
    """Whether the text looks like a message with a `plural`, a `selectordinal` or a `select`."""
    return bool(_CHOICE.search(text))


def parse(message: str) -> list[IcuPart]:
    tokens: list[dict[str, str]] = []
    try:
        nodes = Parser({"include_indices": True, "require_other": False}).parse(message, tokens)
    except (SyntaxError, ValueError) as error:
        raise LineError(f"not a valid ICU message: {error}; correct its syntax") from error
    parts = [_part(node, message, None) for node in nodes]
    selectors = sum(token["type"] == "selector" for token in tokens)
    if selectors != sum(len(choice.branches) for choice in choices_in(parts)):
        raise LineError("not a valid ICU message: a choice has the same selector twice; remove one")
    return parts


def choices_in(parts: Sequence[IcuPart]) -> Iterator[IcuChoice]:
    """The choices at any depth, each before those that it holds."""
    for part in parts:
        if isinstance(part, IcuChoice):
            yield part
            for branch in part.branches.values():
                yield from choices_in(branch)


def quoted(text: str, enclosing: Subject | None, *, doubles: bool) -> list[str]:
    """What to write for each character of a text, so that ICU reads it as text.

    An apostrophe stays single where it can, unless `doubles` is set: Angular and Flutter would show two.
    """
    written = list(text)
    special = _SPECIAL_IN_PLURAL if enclosing and enclosing.is_numeric else _SPECIAL
    for match in special.finditer(text):
        start, end = match.span()
        following = text[end : end + 1]
        if match[0] != "'":
            written[start:end] = [character.replace("'", "''") for character in match[0]]
            written[start] = "'" + written[start]
            written[end - 1] += "'"
        elif doubles or not following or following in "'{}#|" or text[start - 1 : start] == "'":
            written[start] = "''"
        elif following == "<" and text[start - 1 : start].isalpha():
            written[start] = "’"  # FormatJS would take `l'<b>` for a quoted tag.
    return written


def _part(node: Any, message: str, enclosing: Subject | None) -> IcuPart:
    if isinstance(node, str):
        return node
    if node.get("type") == "choice":
        raise LineError("ICU's old 'choice' format is not supported; write it as a plural")
    if "options" not in node:
        syntax = message[node["start"] : node["end"]]
        return IcuArgument(node["name"], syntax, enclosing if node.get("hash") else None)
    subject = Subject(node["name"], node["type"], node.get("offset", 0))
    branches = {
        selector: [_part(inner, message, subject) for inner in branch]
        for selector, branch in node["options"].items()
    }
    return IcuChoice(subject, branches)
