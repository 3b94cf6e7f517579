"""What the model reads of a block: stretches of words, with as few short tags in them as can be.

    <p><b>See <a href="a"><i>the guide </i></a>first.</b><sup>1</sup> Then <code>make</code>.</p>

gives `See <g1>the guide</g1> first.` and `Then <x1/>.`
"""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from levt_jax.documents.prose.figures import is_plainly_a_quantity, may_be_quantities
from levt_jax.documents.prose.tokens import ORDINAL_SUFFIX, Branch, Role, Token, forests, tokens_in
from levt_jax.documents.short_tags import ShortTags
from levt_jax.errors import LineError

_SPACES = re.compile(r"[ \t\n\r\f\v\x85\u2028\u2029]+")
_UNSEEN = re.compile(r"[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ufeff]")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]?\Z""")
_UNFINISHED = re.compile(
    r"(?i)(?:[,(>→]|\b(?:the|an?|and|or|then|of|on|to|in|under|with|click|tap|press|select|choose|open))\Z"
)
_WORD_ENDING = re.compile(r"[a-zß-öø-ÿ]*")
_TAG_OR_SPACE = re.compile(r"</?g\d+>| ")
_LOOSE_PLACE = "\0"
_LINKS = ("a", "Link", "hyperlink")
"""What HTML, Markdown and DOCX call them."""


class TextStretch:
    """One or more sentences that are translated together.

    Attributes:
        tokens: Those that the translation replaces.
        text: The words on one line, with short tags for the markup among them.
    """

    def __init__(self, branches: list[Branch]) -> None:
        self.tokens = list(tokens_in(branches))
        self._tags = ShortTags(_plain("".join(token.text for token in self.tokens)))
        self._markup: dict[str, list[Token]] = {}
        self._clinging: set[str] = set()
        self._loose: list[list[Token]] = []
        line = self._line(branches)
        bare = line.replace(_LOOSE_PLACE, "")
        self._leading, _, self._trailing = bare.partition(bare.strip())
        self._shares = [place.start() / len(line) for place in re.finditer(_LOOSE_PLACE, line)]
        self.text = _plain(bare).strip()

    def translated(self, translation: str) -> list[Token]:
        """What takes the place of `tokens`. Raises `LineError` if the translation's tags do not fit."""
        if translation == self.text:
            return self.tokens
        pieces = self._tags.pieces(self._with_loose_places(_plain(translation).strip()))
        _check_words(pieces)
        for index in range(1, len(pieces), 2):
            if pieces[index] in self._clinging:  # The model puts a space before a footnote mark.
                pieces[index - 1] = pieces[index - 1].rstrip(" ")
        pieces[0] = self._leading + pieces[0]
        pieces[-1] += self._trailing
        tokens, loose = [], iter(self._loose)
        for index, piece in enumerate(pieces):
            if index % 2:
                tokens += self._markup[piece]
                continue
            for part in filter(None, re.split(f"({_LOOSE_PLACE})", piece)):
                tokens += next(loose) if part == _LOOSE_PLACE else [Token(Role.TEXT, None, part)]
        _check_links(tokens)
        return tokens

    def _line(self, branches: list[Branch]) -> str:
        pieces = []
        for branch in _joined(branches):
            if branch.role is Role.TEXT:
                pieces.append(_UNSEEN.sub("", branch.text))
            elif branch.role is Role.LOOSE:
                self._loose.append(branch.opening)
                pieces.append(_LOOSE_PLACE + " " * _parts_words(branch.opening))
            elif branch.role is Role.OPEN:
                pieces.append(self._pair(branch))
            else:
                tag = self._tags.single("")
                self._markup[tag] = branch.opening
                if branch.role is Role.MARK and pieces and pieces[-1][-1:].strip():
                    self._clinging.add(tag)
                pieces.append(tag)
        return "".join(pieces)

    def _pair(self, pair: Branch) -> str:
        """One pair of tags for this pair and those that fill it, with white space left outside."""
        opening, closing = self._tags.pair("", "")
        before, inner, after = _peeled([pair])
        self._markup[opening] = [token for token in before if token.role is not Role.TEXT]
        self._markup[closing] = [token for token in after if token.role is not Role.TEXT]
        line = _space_in(before) + self._line(inner) + _space_in(after)
        leading, words, trailing = line.partition(line.strip())
        return leading + opening + words + closing + trailing

    def _with_loose_places(self, translation: str) -> str:
        """Each loose token goes to the gap that is about as far along as it was in the source."""
        gaps = _gaps(translation) if self._loose else []
        pieces, position = [], 0
        for share, tokens in zip(self._shares, self._loose, strict=True):
            gap = gaps[min(bisect.bisect_left(gaps, share * len(translation)), len(gaps) - 1)]
            pieces += [translation[position:gap], _LOOSE_PLACE]
            position = max(position, gap + _parts_words(tokens))
        return "".join(pieces) + translation[position:]


def stretches(tokens: Sequence[Token], *, figures: bool = False) -> list[TextStretch]:
    """All that there is to translate in a block, in order. With `figures`, also what may be quantities."""
    parts = (part for forest in forests(tokens) for part in _divided(forest, figures))
    return list(map(TextStretch, parts))


def spliced(tokens: Sequence[Token], own: Sequence[TextStretch], translations: Sequence[str]) -> list[Token]:
    """A block's tokens once its stretches are translated."""
    indexes = {token: index for index, token in enumerate(tokens)}
    result: list[Token] = []
    position = 0
    for stretch, translation in zip(own, translations, strict=True):
        result += [*tokens[position : indexes[stretch.tokens[0]]], *stretch.translated(translation)]
        position = indexes[stretch.tokens[-1]] + 1
    return [*result, *tokens[position:]]


def _divided(branches: list[Branch], figures: bool) -> Iterator[list[Branch]]:
    """The parts that can be translated apart, without the markup around each."""
    if not any(branch.has_letters for branch in branches):
        if figures and _may_be_quantities(branches):
            yield _peeled(branches)[1]
        return
    _, branches, _ = _peeled(branches)
    cuts = _cuts(branches) or _cuts_at_emoji(branches)
    if not cuts:
        yield branches
        return
    starts = [0, *(end for _, end in cuts)]
    ends = [*(start for start, _ in cuts), len(branches)]
    for start, end in zip(starts, ends, strict=True):
        yield from _divided(branches[start:end], figures)


def _may_be_quantities(branches: list[Branch]) -> bool:
    """In a link or beside code, `3.11` is a section or a version."""
    text = "".join(branch.text for branch in branches).strip()
    return may_be_quantities(text) and (
        is_plainly_a_quantity(text)
        or not any(token.role is Role.VALUE or token.name in _LINKS for token in tokens_in(branches))
    )


def _cuts_at_emoji(branches: list[Branch]) -> list[tuple[int, int]]:
    """An emoji code before a capital parts two sentences, unless it shows a button: `Click :gear: Setup`."""
    cuts = []
    worded = [index for index, branch in enumerate(branches) if branch.has_letters]
    for first, second in itertools.pairwise(worded):
        codes = [index for index in range(first + 1, second) if branches[index].opening[0].name == "emoji"]
        is_capital = codes and branches[second].text.lstrip()[0].isupper()
        if is_capital and not _UNFINISHED.search(branches[first].text.rstrip()[-20:]):
            cuts.append((codes[0], codes[0] + 1))
    return cuts


def _cuts(branches: list[Branch]) -> list[tuple[int, int]]:
    """Ranges of branches that stand between sentences: footnote marks, and what separates a menu's items."""
    worded = [index for index, branch in enumerate(branches) if branch.has_letters]
    gaps = [(first + 1, second) for first, second in itertools.pairwise(worded)]
    if all(branches[index].role is Role.OPEN for index in worded):
        return [(start, end) for start, end in gaps if not branches[end].text.lstrip()[0].islower()]
    cuts = []
    for start, end in [*gaps, (worded[-1] + 1, len(branches))]:
        stop = next((index for index in range(start, end) if branches[index].role is Role.TEXT), end)
        following = "".join(branch.text for branch in branches[stop : stop + 3])
        starts_sentence = not following or (following[0].isspace() and not following.lstrip()[:1].islower())
        if start < stop and starts_sentence and _SENTENCE_END.search(branches[start - 1].text[-2:]):
            cuts.append((start, stop))
    return cuts


def _peeled(branches: list[Branch]) -> tuple[list[Token], list[Branch], list[Token]]:
    """The words, between the tokens that stand before them, after them or around them all."""
    before: list[Token] = []
    after: list[Token] = []
    while True:
        words = [
            index
            for index, branch in enumerate(branches)
            if not branch.is_space and branch.role not in (Role.MARK, Role.LOOSE)
        ]
        before += tokens_in(branches[: words[0]])
        after[:0] = tokens_in(branches[words[-1] + 1 :])
        branches = branches[words[0] : words[-1] + 1]
        if len(branches) > 1 or branches[0].role is not Role.OPEN:
            return before, branches, after
        before += branches[0].opening
        after[:0] = branches[0].closing
        branches = branches[0].children


def _joined(branches: list[Branch]) -> list[Branch]:
    """Markup shares the tag of markup that it touches, and a pair takes in the rest of its last word."""
    joined: list[Branch] = []
    for branch in branches:
        last = joined[-1] if joined else Branch(Role.BREAK, [])
        if last.role in (Role.VALUE, Role.MARK) and branch.role in (Role.VALUE, Role.MARK):
            last.opening += branch.opening
            last.role = last.role if branch.role is Role.MARK else Role.VALUE
        elif last.role is Role.OPEN and branch.role is Role.MARK:
            last.closing += branch.opening
        elif last.role is Role.MARK and branch.role is Role.OPEN:
            branch.opening[:0] = last.opening
            joined[-1] = branch
        elif last.role is Role.OPEN and branch.role is Role.TEXT and _ends_inside_word(last, branch):
            joined.append(_without_word_ending(branch, last))
        else:
            joined.append(branch)
    return joined


def _ends_inside_word(pair: Branch, following: Branch) -> bool:
    last = pair.text[-1]
    return last.isalpha() or (last.isdigit() and bool(ORDINAL_SUFFIX.match(following.text)))


def _without_word_ending(text: Branch, pair: Branch) -> Branch:
    """Turns `<b>H</b>ello you` into `<b>Hello</b> you`, since half a word has no translation."""
    rest = _WORD_ENDING.sub("", text.text, count=1)
    if ending := text.text.removesuffix(rest):
        while pair.children[-1].role is Role.OPEN:
            pair = pair.children[-1]
        pair.children.append(Branch(Role.TEXT, [Token(Role.TEXT, None, ending)]))
    return Branch(Role.TEXT, [Token(Role.TEXT, None, rest)])


def _check_words(pieces: Sequence[str]) -> None:
    """`pieces` are text and tags in turn."""
    if not any(map(str.isalnum, "".join(pieces[::2]))):
        raise LineError("the translation has no words; translate it by hand")
    for opening, words, closing in zip(pieces[1::2], pieces[2::2], pieces[3::2], strict=False):
        if closing == opening.replace("<", "</") and not words.strip(f" {_LOOSE_PLACE}"):
            raise LineError("the translation leaves a link or emphasis empty; translate it by hand")


def _check_links(tokens: Iterable[Token]) -> None:
    halves = [token.role for token in tokens if token.name in _LINKS]
    if (Role.OPEN, Role.OPEN) in itertools.pairwise(halves):
        raise LineError("the translation puts one link inside another; translate it by hand")


def _gaps(translation: str) -> list[int]:
    """Where its spaces are: those outside all pairs if there are any. A single word has one after it."""
    spaces: dict[bool, list[int]] = {True: [], False: []}
    depth = 0
    for found in _TAG_OR_SPACE.finditer(translation):
        if found[0] == " ":
            spaces[depth == 0].append(found.start())
        else:
            depth += -1 if "/" in found[0] else 1
    return spaces[True] or spaces[False] or [len(translation)]


def _parts_words(tokens: Iterable[Token]) -> bool:
    return any(token.role in (Role.TEXT, Role.NEWLINE) for token in tokens)


def _space_in(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens if token.role is Role.TEXT and token.text.isspace())


def _plain(text: str) -> str:
    """On one line, and without control characters and soft hyphens."""
    return _SPACES.sub(" ", _UNSEEN.sub("", text))
