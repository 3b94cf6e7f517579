"""A block's text and markup as a flat list of tokens, and the tree that their pairs form."""

import enum
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from levt_jax.text.spans import Span

MAX_NESTED_PAIRS = 50
"""A pair inside more than this many others divides the text, as a block does."""

ORDINAL_SUFFIX = re.compile(r"(?i:st|nd|rd|th)\b")
"""English ones are often raised. They are read as plain text, since a translation has nothing to raise."""


class Role(enum.Enum):
    """What a token means for the sentence around it."""

    TEXT = enum.auto()
    OPEN = enum.auto()  # Starts a link, emphasis or the like.
    CLOSE = enum.auto()
    VALUE = enum.auto()  # Stands for a word, as code does.
    MARK = enum.auto()  # Belongs to the words beside it, as a footnote's number does.
    LOOSE = enum.auto()  # May stand in any gap between words, as a comment may. The model never sees it.
    NEWLINE = enum.auto()  # A visible line break, which may or may not end a sentence.
    BREAK = enum.auto()  # No sentence goes on across it, and it never moves.


@dataclass(frozen=True, eq=False, slots=True)
class Token:
    """A piece of text or markup.

    Attributes:
        span: Where it is written in the file. Text that a translation brings has none.
        text: The characters that a reader sees, without escapes.
        name: The kind of markup. An `OPEN` pairs with the next `CLOSE` of its name.
    """

    role: Role
    span: Span | None
    text: str = ""
    name: str = ""


@dataclass(slots=True)
class Branch:
    """One token, several that move as one, or (with the role `OPEN`) a pair of such around other branches."""

    role: Role
    opening: list[Token]
    children: list["Branch"] = field(default_factory=list)
    closing: list[Token] = field(default_factory=list)

    @property
    def text(self) -> str:
        """What is left to translate in it."""
        if self.role is Role.TEXT:
            return "".join(token.text for token in self.opening)
        return "".join(child.text for child in self.children)

    @property
    def has_letters(self) -> bool:
        if self.role is Role.TEXT:
            return any(map(str.isalpha, self.text))
        return any(child.has_letters for child in self.children)

    @property
    def is_space(self) -> bool:
        return self.role is Role.TEXT and not self.text.strip()


def tokens_in(branches: Iterable[Branch]) -> Iterator[Token]:
    for branch in branches:
        yield from branch.opening
        yield from tokens_in(branch.children)
        yield from branch.closing


def forests(tokens: Sequence[Token]) -> Iterator[list[Branch]]:
    """The branches between one break and the next. Half a pair is a break too."""
    levels: list[list[Branch]] = [[]]
    for token, role in zip(tokens, _settled_roles(tokens), strict=True):
        if role is Role.BREAK:
            yield levels.pop()
            levels.append([])
        elif role is Role.OPEN:
            levels[-1].append(Branch(role, [token]))
            levels.append(levels[-1][-1].children)
        elif role is Role.CLOSE:
            levels.pop()
            levels[-1][-1].closing.append(token)
            *before, pair = levels[-1][-2:]
            is_suffix = before and _is_raised_suffix(pair, *before)
            levels[-1][-1] = (
                Branch(Role.TEXT, list(tokens_in([pair]))) if is_suffix else _whole_if_wordless(pair)
            )
        else:
            levels[-1].append(Branch(role, [token]))
    yield levels.pop()


def _settled_roles(tokens: Sequence[Token]) -> list[Role]:
    """The tokens' roles, with only those pairs that nest and hold no break, and without `NEWLINE`."""
    roles: list[Role] = [
        Role.BREAK if token.role in (Role.OPEN, Role.CLOSE) else token.role for token in tokens
    ]
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.role is Role.NEWLINE:
            roles[index] = Role.LOOSE if _is_inside_sentence(tokens, index) else Role.BREAK
        if token.role is Role.OPEN and len(opened) < MAX_NESTED_PAIRS:
            opened.append(index)
        elif token.role is Role.CLOSE and opened and tokens[opened[-1]].name == token.name:
            roles[opened.pop()], roles[index] = Role.OPEN, Role.CLOSE
        elif roles[index] is Role.BREAK:
            opened.clear()
    return roles


def _is_inside_sentence(tokens: Sequence[Token], index: int) -> bool:
    """Whether a line break only shapes a sentence, as in a headline, and ends no item or thought."""
    before = "".join(token.text for token in tokens[max(0, index - 1) : index]).split()
    after = "".join(token.text for token in tokens[index + 1 : index + 3]).lstrip()
    return len(before) >= 3 and before[-1][-1] not in ".!?:;" and after[:1].islower()


def _is_raised_suffix(pair: Branch, before: Branch) -> bool:
    """As in `1<sup>st</sup>`, `n<sup>th</sup>` and `{{ rank }}<sup>th</sup>`."""
    if pair.opening[0].name != "sup" or not ORDINAL_SUFFIX.fullmatch(pair.text.strip()):
        return False
    is_number = before.role is Role.VALUE or re.search(r"(?:\d|\b[nN])\Z", before.text[-2:])
    inner = tokens_in(pair.children)
    return bool(is_number) and all(token.role in (Role.TEXT, Role.OPEN, Role.CLOSE) for token in inner)


def _whole_if_wordless(pair: Branch) -> Branch:
    """A pair without words, such as a link around code or an image, moves as one."""
    if any(map(str.isalnum, pair.text)):
        return pair
    if pair.text.strip() or any(child.role is Role.VALUE for child in pair.children):
        role = Role.VALUE
    elif pair.children and all(child.is_space or child.role is Role.LOOSE for child in pair.children):
        role = Role.LOOSE
    else:
        role = Role.MARK
    return Branch(role, list(tokens_in([pair])))
