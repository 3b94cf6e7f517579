"""YAML, with or without a key for the locale around all others, as Rails has.

It is read as PyYAML's events, which have positions. No alias is expanded and no tag is obeyed.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import yaml

from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue, check_size
from levt_jax.documents.strings.json import quoted
from levt_jax.documents.strings.syntax import StringSyntax, within_locale
from levt_jax.documents.units import damaged, newline_of
from levt_jax.errors import LevtError
from levt_jax.text.spans import Span

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER = yaml.resolver.Resolver()
_STRING_TAG, _NULL_TAG = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"
# YAML 1.1 reads these as switches. Whoever capitalises them has a reader of YAML 1.2, and means the words.
_WORDS = {"Yes", "No", "On", "Off"}

_WHITE_SPACE = " \t\r\n"
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*+")
_PROPERTIES = re.compile(r"(?:[&!]\S*+\s++(?:#.*+\s++)*+)*+")
_PLAIN = re.compile(r"(?![yYnN]\Z)[^\W\d_](?:[^:# ]|:(?=[^ ])|(?<! )#| (?=.))*+")
_BLOCK_HEAD = re.compile(r"([|>])[-+]?(?:[ \t][^\r\n]*+)?[\r\n]++( *+)(?=\S)")


def parse(text: str, name: str, expected: Sequence[str] = ()) -> StringTree:
    builder = _TreeBuilder(text, name)
    for event in _events(text, name):
        builder.add(event)
    root = builder.top.children[0] if builder.top.children else builder.top
    if root.value:
        raise LevtError(f"{name} holds a single value, not keys with their texts.")
    root.key, root.span = "", (0, len(text))
    return within_locale(StringTree(text, name, root, _COMMENT, ("# ", "")), expected, _plain_or_quoted)


def _events(text: str, name: str) -> Iterator[yaml.Event]:
    if unprintable := yaml.reader.Reader.NON_PRINTABLE.search(text):
        cause = f"not valid YAML: it holds U+{ord(unprintable[0]):04X}. Remove that character"
        raise damaged(text, name, unprintable.start(), cause)
    try:
        yield from yaml.parse(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        raise damaged(text, name, offset, f"not valid YAML: {error.problem}. Repair it") from None


@dataclass
class _OpenGroup:
    """A mapping or sequence that has begun, with the key that awaits its value."""

    entry: KeyedEntry
    anchor: str | None = None
    values_before: int = 0
    key: tuple[str, Span] | None = None


class _TreeBuilder:
    """Counts the values as a program would that expands the aliases."""

    def __init__(self, text: str, name: str) -> None:
        self.top = KeyedEntry("", (0, 0), is_list=True)
        self._text, self._name, self._newline = text, name, newline_of(text)
        self._opened = [_OpenGroup(self.top)]
        self._anchor_sizes: dict[str | None, int] = {}
        self._values = 0

    def add(self, event: yaml.Event) -> None:
        assert event.start_mark and event.end_mark
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent):
            self._close(end)
        if not isinstance(event, yaml.NodeEvent):
            return
        group = self._opened[-1]
        if group.entry is self.top and self.top.children:
            if start == end and isinstance(event, yaml.ScalarEvent):
                return  # Nothing follows a last `---`.
            raise self._damaged(start, "a second YAML document begins. Give each a file of its own")
        self._count(event, start)
        if group.key is None and not group.entry.is_list:
            if isinstance(event, yaml.CollectionStartEvent):
                raise self._damaged(start, "a key is itself a list or a mapping. Give it a name")
            group.key = (getattr(event, "value", f"*{event.anchor}"), (start, end))
            return
        key, key_span = group.key or (str(len(group.entry.children)), (start, start))
        entry = KeyedEntry(key, (key_span[0], end), key_span)
        group.key = None
        group.entry.children.append(entry)
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(entry, event, (start, end), in_flow=bool(group.entry.separator))
        elif isinstance(event, yaml.CollectionStartEvent):
            entry.is_list = isinstance(event, yaml.SequenceStartEvent)
            entry.separator = "," if event.flow_style else ""
            self._opened.append(_OpenGroup(entry, event.anchor, self._values - 1))

    def _count(self, event: yaml.NodeEvent, start: int) -> None:
        if not isinstance(event, yaml.AliasEvent):
            self._anchor_sizes[event.anchor] = 1
        elif event.anchor not in self._anchor_sizes:
            raise self._damaged(start, f"not valid YAML: there is no anchor &{event.anchor}. Repair it")
        self._values += self._anchor_sizes[event.anchor]
        check_size(self._text, self._name, start, entries=self._values // 2, depth=len(self._opened) - 1)

    def _close(self, end: int) -> None:
        group = self._opened.pop()
        entry = group.entry
        self._anchor_sizes[group.anchor] = self._values - group.values_before
        # A block ends only where the next thing begins, after any comments on that.
        entry.span = (entry.span[0], end if entry.separator else entry.children[-1].span[1])
        entry.is_empty = not entry.children and not group.anchor

    def _scalar(self, entry: KeyedEntry, event: yaml.ScalarEvent, span: Span, *, in_flow: bool) -> None:
        written = self._text[slice(*span)]
        properties = _PROPERTIES.match(written)
        written = written[properties.end() :] if properties else written
        start = span[1] - len(written)
        words = written.rstrip(_WHITE_SPACE)
        if event.style in ("|", ">"):
            # It ends with its last word's line, unless a `+` makes the blank lines after that part of it.
            line_end = r"(?:\r\n?|\n) *\Z" if "+" in written[:3] else r"[\r\n](?s:.*)"
            written = words + re.sub(line_end, "", written[len(words) :])
        entry.span = (entry.span[0], start + len(written))
        tag = _tag(event)
        entry.is_empty = tag == _NULL_TAG and not event.anchor
        if tag == _STRING_TAG:
            write = functools.partial(_written, written, event.value, in_flow, self._newline)
            entry.value = StringValue((start, start + len(words)), event.value, write)

    def _damaged(self, offset: int, cause: str) -> LevtError:
        return damaged(self._text, self._name, offset, cause)


def _tag(event: yaml.ScalarEvent) -> str | None:
    if event.tag not in (None, "!"):
        return event.tag
    if event.style or event.value in _WORDS:
        return _STRING_TAG
    return None if event.value.startswith(":") else _plain_tag(event.value)  # `:day` is a symbol of Ruby.


def _plain_tag(value: str) -> str:
    return _RESOLVER.resolve(yaml.ScalarNode, value, (True, False))


def _written(old: str, old_text: str, in_flow: bool, newline: str, text: str) -> str:
    """A scalar in the style of the `old` one if that can hold the text, and else in double quotes."""
    if old.startswith(("|", ">")):
        return _block(old, old_text, text, newline) or quoted(text)
    if old.startswith("'") and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    if old.startswith(("'", '"')) or (in_flow and re.search(r"[\[\]{},:?]", text)):
        return quoted(text)
    return _plain_or_quoted(text)


def _plain_or_quoted(text: str) -> str:
    is_plain = text.isprintable() and _PLAIN.fullmatch(text) and _plain_tag(text) == _STRING_TAG
    return text if is_plain else quoted(text)


def _block(old: str, old_text: str, text: str, newline: str) -> str | None:
    """The white space after the last word stays in the file, and so must be the same in both texts."""
    head, body = _BLOCK_HEAD.match(old), text.strip(_WHITE_SPACE)
    if not head or not head[2] or text != old_text.replace(old_text.strip(_WHITE_SPACE), body, 1):
        return None
    if not body.replace("\n", "").isprintable() or (head[1] == ">" and "\n " in body):
        return None
    if head[1] == ">":  # There a single line break is read as a space.
        body = re.sub(r"\n+", lambda breaks: breaks[0] + "\n", body)
    first, *rest = body.split("\n")
    return newline.join([head[0] + first, *(line and head[2] + line for line in rest)])


SYNTAX = StringSyntax(parse)
read = SYNTAX.read
