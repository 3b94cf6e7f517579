"""Sentences that a message wraps over several lines: joined for the model, and wrapped again afterwards.

    -p, --parents   make parent folders     ->    -p, --parents   make parent folders as needed
                    as needed                     -q, --quiet     say nothing
    -q, --quiet     say nothing

A break at a sentence's end always stays. The model reads one sentence at a time, so nothing is lost by it.
"""

import bisect
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.checks.vocabulary import is_word_of
from levt_jax.documents.units import Edit
from levt_jax.text.spans import Span, inside, merged

_TERMINAL_WIDTH = 80
_PROSE_WIDTH = 45
"""A line of this length was probably ended for lack of room, whatever its last word."""

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BULLET = re.compile(r"(?:[-*+•·–—▪>#]|\(?(?:\d\d?|[a-z])\)|\d\d?\.|\[\w?\])\s")
_OPTION = re.compile(r"\[?--?[^\W\d]")
_LABEL = re.compile(r"[^\s:]++(?: [^\s:]++){0,2} ?:(?:\s|\Z)|[^\s=]++ = |\S++ - ")
_COLUMN_GAP = re.compile(r"\t|(?<![.?!;,\s])(?<![.?!][)\"'])  ++|   ++")
_USAGE = re.compile(r"(?i:usage|or):|\$ ")
_BLOCK_TAG = r"</?(?:p|br|hr|div|li|[uod]l|d[dt]|t[rdh]|table|h\d|pre|html|body|qt|para|item|nl)\b[^<>]*+>"
_OPEN_END = re.compile(r"(?:[\w,;%]|\b(?:e\.g|i\.e|vs)\.|\s[-–—&]|\w-|'\W')(?:[)\]}\"'’”»`]|</?\w+/?>)*+\Z")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-\d$.l]*+\w?|\$?\{[^{}]*+\}|\$\(?\w+|<[^<>]*+>|\w+://\S+")
_FIRST_WORD = re.compile(r"(?:[(\"'‘“&_~]|<\w+>)*+([^\W\d_]*+)")
# English words after which a sentence cannot end. Not `in` or `on`: `Zoom in`.
_NEEDS_MORE = re.compile(
    r"\S\s+\S+\s+(?:the|an?|of|and|or|but|to|for|with|from|by|as|at|into|than|that|if|is|are|be|its|your)\Z"
)
_GOES_ON = re.compile(r"(?:of|and|or|to|for|with|from|as|in|into|than|that|which) ")


@dataclass(frozen=True)
class _Row:
    """A line of a message that is not blank, without the white space at its ends."""

    span: Span
    text: str
    indent: int

    @property
    def width(self) -> int:
        return self.indent + len(self.text)


@dataclass(frozen=True)
class Paragraph:
    """Lines of a message that are one line to the model.

    Attributes:
        joins: The edits that make them one.
        width: The columns that the longest takes.
        indents: The columns at which the first and the last start.
        separator: The line break, with the indentation of a continuing line.
        values: Each placeholder that has a line to itself, with the breaks before and after it.
    """

    joins: tuple[Edit, ...]
    width: int
    indents: tuple[int, int]
    separator: str
    values: tuple[tuple[str, str, str], ...]

    def breaks(self, text: str, keep: Sequence[Span]) -> list[Edit]:
        """The edits that wrap a translation likewise, but never inside a span of `keep`.

        It gets as many lines as the source if they need be only a little wider, and otherwise more.
        """
        if not self.joins:
            return []
        keep, indent = merged(keep), len(text) - len(text.lstrip())
        head = max([indent, *(gap.end() for gap in _COLUMN_GAP.finditer(text, indent))])
        spaces = re.compile(r" ++(?=\S)(?![-–—] )").finditer(text, head)
        gaps = [gap.span() for gap in spaces if not inside(gap.start(), keep)]
        fixed: dict[Span, str] = {}
        for value, before, after in self.values:
            fixed |= {gap: before for gap in gaps if text.startswith(value, gap[1])}
            fixed |= {gap: after for gap in gaps if text.endswith(value, 0, gap[0])}

        def chosen(width: int) -> list[Span]:
            breaks, shift = [], self.indents[0] - indent
            for gap, (word_end, _) in zip(gaps, [*gaps[1:], (len(text), 0)], strict=False):
                if gap in fixed or word_end + shift > width:
                    breaks.append(gap)
                    shift = self.indents[1] - gap[1]
            return breaks

        def narrowest(most_breaks: int) -> int:
            return bisect.bisect_left(range(widest), True, key=lambda one: len(chosen(one)) <= most_breaks)

        widest = self.width + max(8, self.width // 5)
        widest = min(widest, _TERMINAL_WIDTH) if self.width <= _TERMINAL_WIDTH else widest
        width = narrowest(len(self.joins))
        if fixed:
            width = max(widest, _PROSE_WIDTH)
        elif len(chosen(self.width)) in (len(self.joins), len(chosen(width))):
            width = self.width
        return [Edit(gap, fixed.get(gap, self.separator)) for gap in chosen(width)]


def paragraphs(text: str, language: str, indent: int = 0) -> list[Paragraph]:
    """One for each line that is not blank once the wrapped ones are joined. `indent` precedes the text."""
    blocks: list[list[_Row]] = []
    for match in _LINE.finditer(text):
        space = text[blocks[-1][-1].span[1] : match.start()] if blocks else " " * indent
        if space.count("\n") != 1:
            blocks.append([])
        blocks[-1].append(_Row(match.span(), match[0], len(space.rpartition("\n")[2].expandtabs())))
    groups: list[list[_Row]] = []
    for block in blocks:
        groups.append([block[0]])
        for index, row in enumerate(block[1:], 1):
            nearby = block[max(0, index - 2) : index + 2]
            has_value = _is_value(block, index) or _is_value(block, index - 1)
            if has_value or _continues(groups[-1], row, nearby, language):
                groups[-1].append(row)
            else:
                groups.append([row])
    return [_paragraph(text, rows, language) for rows in groups]


def _paragraph(text: str, rows: Sequence[_Row], language: str) -> Paragraph:
    joins = tuple(_join(above, below, language) for above, below in itertools.pairwise(rows))
    separator = text[rows[-2].span[1] : rows[-1].span[0]] if joins else ""
    values = tuple(
        (row.text, text[rows[index - 1].span[1] : row.span[0]], text[row.span[1] : rows[index + 1].span[0]])
        for index, row in enumerate(rows)
        if _is_value(rows, index)
    )
    width = max(row.width for row in rows)
    return Paragraph(joins, width, (rows[0].indent, rows[-1].indent), separator, values)


def _is_value(rows: Sequence[_Row], index: int) -> bool:
    """Whether a line holds only a placeholder, in the middle of a sentence: `The file`, `%s`, `is gone.`"""
    if not 0 < index < len(rows) - 1 or not _PLACEHOLDER.fullmatch(
        rows[index].text.strip("'\"‘’“”").rstrip("$)")
    ):
        return False
    above, below = rows[index - 1].text, rows[index + 1].text
    return above[-1].isalpha() and below[0].islower() and not (_stands_alone(below) or _LABEL.match(below))


def _join(above: _Row, below: _Row, language: str) -> Edit:
    start, end = above.span[1], below.span[0]
    if not re.search(r"\w-\Z", above.text) or re.match(r"(?:and|or)\b", below.text):
        return Edit((start, end), " ")
    word = re.split(r"\W", above.text)[-2] + re.split(r"\W", below.text)[0]
    return Edit((start - 1 if is_word_of(word, language) else start, end), "")


def _continues(rows: Sequence[_Row], row: _Row, nearby: Sequence[_Row], language: str) -> bool:
    """Whether a line goes on with the sentence that the lines before it leave open."""
    first, last = rows[0], rows[-1]
    if not _is_open(last.text) or _USAGE.match(first.text) or _stands_alone(row.text):
        return False
    needs_more = bool(_NEEDS_MORE.search(last.text[-80:]))
    if len(rows) > 1:
        if row.indent < last.indent or row.indent > last.indent + 2:
            return False
    elif _COLUMN_GAP.search(first.text) or (_BULLET.match(first.text) and not needs_more):
        if row.indent <= first.indent:
            return False
    elif _OPTION.match(first.text) and not re.search(r" [a-z]+ [a-z]+", first.text):
        return False  # Its description starts on the next line.
    elif row.indent > first.indent + (2 if first.indent >= 8 else 1) and not (
        _BULLET.match(first.text) or _LABEL.match(first.text)
    ):
        return False  # An example or a command.
    hangs = row.indent > first.indent + 1
    is_full = last.width + 1 + len(row.text.split()[0]) > 0.7 * max(one.width for one in nearby)
    is_long = last.width >= _PROSE_WIDTH
    word = _FIRST_WORD.findall(row.text)[0]
    if _OPTION.match(row.text) or _LABEL.match(row.text):
        return needs_more or (is_long and is_full and word.islower() and not _LABEL.match(first.text))
    if needs_more or (last.text[-1].isalpha() and _GOES_ON.match(row.text)):
        return True
    if word.islower():
        is_sentence = first.text[0].isupper() or row.text.endswith((".", "?", "!"))
        is_list = " " not in last.text and len(nearby) > 2
        return is_long or (is_full and not is_list and (is_sentence or hangs or last.text.endswith(",")))
    # A capital starts a new line, unless the word is a name or follows a comma.
    is_new = word.istitle() and is_word_of(word, language) and not last.text.endswith(",")
    is_long = is_long or (last.width >= 30 and not word.istitle())
    return is_long and is_full and not is_new and (hangs or bool(re.search(r"(?:,|\s[a-z]+)\Z", last.text)))


def _is_open(line: str) -> bool:
    end = line[-80:]
    return bool(_OPEN_END.search(end)) and not re.search(rf"{_BLOCK_TAG}\Z", end) and _has_words(line)


def _stands_alone(line: str) -> bool:
    """Whether a line starts a list's item, a table's row or a block, or only shows a value."""
    starts = _BULLET.match(line) or _COLUMN_GAP.search(line) or re.match(_BLOCK_TAG, line)
    return bool(starts) or not (_has_words(line) or line.endswith((".", "?")))


def _has_words(line: str) -> bool:
    return any(map(str.isalpha, _PLACEHOLDER.sub("", line)))
