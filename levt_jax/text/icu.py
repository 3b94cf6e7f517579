"""An ICU message with `plural`, `selectordinal` or `select` as whole sentences, and their way back.

Done. We found {n, plural, one {# boat} other {# boats}}.
Done.      We found 1 boat.      We found 32 boats.
Fertig. {n, plural, one {Wir haben # Boot gefunden.} other {Wir haben # Boote gefunden.}}
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from levt_jax.errors import LineError
from levt_jax.text.icu_branches import branches
from levt_jax.text.icu_syntax import IcuArgument, IcuChoice, IcuPart, Subject, parse, quoted
from levt_jax.text.protected import find_protected
from levt_jax.text.sentences import sentence_spans
from levt_jax.text.spans import Span

MAX_BRANCHES = 500
MAX_NESTING = 20
MAX_CHARACTERS = 200_000
"""Limits of a message once the text around its choices is in their branches."""

_TAG = re.compile(r"</?\w[^<>]*+>")
_FINAL_STOP = re.compile(r"[.!?…。！？]\s*+\Z")


class WrittenMessage(NamedTuple):
    """A translated message.

    Attributes:
        places: For each use of a translation, its index, and where each of its positions lies in `text`.
    """

    text: str
    places: list[tuple[int, list[int]]]


class BranchSentence(NamedTuple):
    """A text to translate, and for each argument of the choices around it, the selector of its branch."""

    text: str
    selectors: Mapping[str, str]

    def likeness(self, source: "BranchSentence") -> int:
        """How well the branches of `source`, in another language, stand for its own."""
        pairs = ((own, source.selectors.get(name, "other")) for name, own in self.selectors.items())
        return sum(
            3 if own == other else 2 if {own, other} == {"one", "=1"} else other == "other"
            for own, other in pairs
        )


class IcuMessage:
    """A message with choices. Raises `LineError` if it is not valid or is beyond the limits.

    Args:
        examples: Show a choice's number as an example, and not as `{name}`.

    Attributes:
        sentences: Each use of one of the `texts`, in order.
        texts: What to translate: distinct texts without choices, quoting or white space at their ends.
        is_one_sentence: Whether the program shows just one of them at a time.
    """

    def __init__(self, message: str, source: str, target: str, *, examples: bool = True) -> None:
        self._message, self._source, self._target = message, source, target
        self._examples = examples
        self.sentences: list[BranchSentence] = []
        self._branches = self._characters = 0
        self.is_one_sentence = True
        self._pieces = list(self._expanded(parse(message), ()))
        self.texts = list(dict.fromkeys(sentence.text for sentence in self.sentences))

    def translated(self, translations: Sequence[str]) -> str:
        """The message with these translations of its `texts`. If none differs, the message as it was."""
        return self._message if list(translations) == self.texts else self.written(translations).text

    def written(self, translations: Sequence[str]) -> WrittenMessage:
        """Raises `LineError` if a translation loses or repeats an argument or a tag."""
        indices = {text: index for index, text in enumerate(self.texts)}
        doubles = "''" in self._message
        output: list[str] = []
        length, places = 0, []
        for piece in self._pieces:
            if isinstance(piece, str):
                cells = [piece]
            elif piece.has_words:
                index = indices[piece.text]
                cells = piece.written(translations[index], doubles)
                places.append((index, list(itertools.accumulate(map(len, cells), initial=length))[1:]))
            else:
                cells = piece.written(piece.text, doubles)
            output += cells
            length += sum(map(len, cells))
        return WrittenMessage("".join(output), places)

    def _expanded(
        self, parts: Sequence[IcuPart], within: tuple[tuple[Subject, str], ...]
    ) -> Iterator["str | _Wording"]:
        """Syntax and wordings, in the order in which they are written."""
        worded = 0
        for stretch in _stretches(parts, self._source):
            choice = next((part for part in stretch if isinstance(part, IcuChoice)), None)
            if choice is None:
                wording = _Wording(stretch, within[-1][0] if within else None, self._examples)
                if wording.has_words:
                    selectors = {subject.name: selector for subject, selector in within}
                    self.sentences.append(BranchSentence(wording.text, selectors))
                self._characters += len(wording.text)
                worded += wording.has_words
                yield wording
                continue
            worded += 1
            yield choice.subject.opening
            for selector, sentence in branches(stretch, choice.subject, self._source, self._target):
                self._branches += 1
                self._check_size(len(within))
                yield f" {selector} {{"
                yield from self._expanded(sentence, (*within, (choice.subject, selector)))
                yield "}"
            yield "}"
        self.is_one_sentence &= worded <= 1

    def _check_size(self, nesting: int) -> None:
        if self._branches > MAX_BRANCHES or nesting >= MAX_NESTING or self._characters > MAX_CHARACTERS:
            raise LineError(
                f"as whole sentences, the ICU message has over {MAX_BRANCHES} branches, {MAX_NESTING} levels "
                f"or {MAX_CHARACTERS:,} characters; divide it into shorter sentences"
            )


class _Wording:
    """Text and arguments, as the model reads them: each argument is a plain `{name}`.

    The number that a choice depends on is an example instead. A model takes `{n} errors` for a compound
    like `HTTP errors`, and only from `32 errors` or `34th` can it tell which form the target needs.
    """

    def __init__(self, parts: Sequence[IcuPart], enclosing: Subject | None, examples: bool) -> None:
        self._enclosing, self._examples = enclosing, examples
        self._arguments: dict[str, IcuArgument] = {}
        self._literal = "".join(part for part in parts if isinstance(part, str))
        shown = "".join(
            self._stand_in(part, before, after) if isinstance(part, IcuArgument) else str(part)
            for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False)
        )
        self.text = shown.strip()
        self._leading = shown[: len(shown) - len(shown.lstrip())]
        self._trailing = shown[len(self._leading) + len(self.text) :]
        self.has_words = any(map(str.isalpha, _TAG.sub("", self._literal)))
        self._stand_ins = re.compile(f"({'|'.join(map(_pattern, self._arguments)) or '(?!)'})")

    def written(self, translation: str, doubles: bool) -> list[str]:
        """In ICU's syntax: first the leading white space, and then what each character becomes."""
        if self._kept(translation) != self._kept(self.text):
            raise LineError(
                "a branch's translation loses or repeats an argument or a tag; translate it by hand"
            )
        cells = [self._leading]
        for index, piece in enumerate(self._stand_ins.split(translation + self._trailing)):
            if index % 2:
                cells += [self._arguments[piece].written_in(self._enclosing), *[""] * (len(piece) - 1)]
            else:
                cells += quoted(piece, self._enclosing, doubles=doubles)
        return cells

    def _stand_in(self, argument: IcuArgument, before: IcuPart, after: IcuPart) -> str:
        name = re.sub(r"\W", "_", argument.name)
        is_apart = (
            isinstance(before, str)
            and isinstance(after, str)
            and not re.search(r"\d", before[-1:] + after[:1])
        )
        numerals = map(str, argument.examples if is_apart and self._examples else ())
        names = (f"{{{name}{'_' * count}}}" for count in itertools.count())
        free = (
            shown
            for shown in itertools.chain(numerals, names)
            if not re.search(_pattern(shown), self._literal)
            and self._arguments.setdefault(shown, argument) == argument
        )
        return next(free)

    def _kept(self, text: str) -> Counter[str]:
        """What a translation must hold. An example that is the only possible number may become a word."""
        shown = self._stand_ins.findall(text)
        required = [one for one in shown if not (one.isdigit() and self._arguments[one].is_fixed)]
        return Counter(required + _TAG.findall(text))


def _pattern(stand_in: str) -> str:
    """A number counts only whole, and not as part of a short tag such as `<g1>`."""
    return rf"(?<!\d)(?<![</][gx]){stand_in}(?!\d)" if stand_in.isdigit() else re.escape(stand_in)


def _stretches(parts: Sequence[IcuPart], language: str) -> Iterator[list[IcuPart]]:
    """The parts, cut before and after each sentence that holds a choice, but never inside a pair of tags."""
    if not any(isinstance(part, IcuChoice) for part in parts):
        yield _with_texts_joined(parts)
        return
    outlines = list(map(_outline, parts))
    outline = "".join(outlines)
    # Each character of the outline, or else the part whose outline starts there.
    cells: list[IcuPart] = []
    for part, own in zip(parts, outlines, strict=True):
        cells += part if isinstance(part, str) else [part, *[""] * (len(own) - 1)]
    cuts = [0]
    for start, end in sentence_spans(outline, language, _tagged_spans(outline)):
        if any(isinstance(cell, IcuChoice) for cell in cells[start:end]):
            cuts += [start, end]
    for start, end in itertools.pairwise([*cuts, len(outline)]):
        if start < end:
            yield _with_texts_joined(cell for cell in cells[start:end] if cell)


def _with_texts_joined(parts: Iterable[IcuPart]) -> list[IcuPart]:
    joined: list[IcuPart] = []
    for is_text, group in itertools.groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        joined += ["".join(map(str, run))] if is_text else run
    return joined


def _outline(part: IcuPart) -> str:
    """The part as prose, for finding sentences. A choice ends one if all its branches do."""
    if isinstance(part, str):
        return part
    ends = isinstance(part, IcuChoice) and all(
        branch and _FINAL_STOP.search(_outline(branch[-1])) for branch in part.branches.values()
    )
    return "Something." if ends else "Something"


def _tagged_spans(text: str) -> Iterator[Span]:
    """The protected spans, and the stretch from each opening tag to its closing one."""
    opened = []
    for protected in find_protected(text):
        if protected.kind == "open":
            opened.append(protected.span[0])
        yield (opened.pop(), protected.span[1]) if protected.kind == "close" else protected.span
