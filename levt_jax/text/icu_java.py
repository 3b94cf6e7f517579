"""The `choice` of Java's `MessageFormat`, which is translated by way of the ICU message that says the same.

    There {0,choice,0#are no files|1#is one file|1<are {0} files}.
    There {0, plural, =0 {are no files} =1 {is one file} other {are {0} files}}.

Java reads a choice's branch twice if it holds a brace, and each reading takes away one level of quoting.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from levt_jax.errors import LineError
from levt_jax.text.icu import MAX_NESTING, IcuMessage
from levt_jax.text.icu_syntax import IcuArgument, IcuChoice, IcuPart, Subject, has_choice, parse, quoted

_OPENING = re.compile(r"\{\s*+(\d++)\s*+,\s*+choice\s*+,")
_LIMIT = re.compile(r"\s*+(-?(?:∞|\d{1,18}+(?:\.\d{1,18}+)?))\s*+([#<≤])")
# Java would take the apostrophe of `don't` for the start of a quotation, which nobody means.
_TOKEN = re.compile(r"''|(?:(?<!\w)|(?=.[{}|#<≤]))'(?P<quotation>(?:[^']|'')*+)'|.", re.DOTALL)


def has_java_choice(text: str) -> bool:
    return bool(_OPENING.search(text))


def has_any_choice(text: str) -> bool:
    """Whether `message_with_choices` is for this text."""
    return has_choice(text) or has_java_choice(text)


def message_with_choices(text: str, source: str, target: str, *, examples: bool = True) -> IcuMessage:
    """An ICU or Java message. Raises `LineError` if it is not valid or is beyond the limits."""
    kind = JavaMessage if has_java_choice(text) and not has_choice(text) else IcuMessage
    return kind(text, source, target, examples=examples)


class JavaMessage(IcuMessage):
    """Its translation keeps the source's ranges of numbers."""

    def __init__(self, message: str, source: str, target: str, *, examples: bool = True) -> None:
        self._pattern = message
        self._choices: dict[str, tuple[str, dict[str, str]]] = {}
        """For each subject's name, the index of its argument, and the limit of each of its selectors."""
        super().__init__(_as_icu(self._parts(message, 0), None), source, target, examples=examples)

    def translated(self, translations: Sequence[str]) -> str:
        if list(translations) == self.texts:
            return self._pattern
        return self._as_java(parse(super().translated(translations)))

    def _parts(self, pattern: str, depth: int) -> list[IcuPart]:
        if depth > MAX_NESTING:
            raise LineError(f"the message has choices more than {MAX_NESTING} deep; simplify it")
        parts: list[IcuPart] = []
        for is_element, piece in _elements(pattern):
            if not is_element:
                parts.append(_unquoted(piece))
            elif opening := _OPENING.match(piece):
                parts.append(self._choice(opening[1], piece[opening.end() : -1], depth))
            else:
                parts.append(IcuArgument("", piece))
        return parts

    def _choice(self, index: str, style: str, depth: int) -> IcuChoice:
        bars = [token.start() for token in _TOKEN.finditer(style) if token[0] == "|"]
        limits, branches = [], []
        for start, end in zip([-1, *bars], [*bars, len(style)], strict=True):
            if not (limit := _LIMIT.match(style, start + 1, end)):
                raise LineError("not a valid Java message: a choice's branch must begin like `1#` or `1<`")
            text = _unquoted(style[limit.end() : end])
            limits.append(limit[1] + limit[2])
            branches.append(self._parts(text, depth + 1) if "{" in text else [text])
        exact = _exact_selectors(limits)
        selectors = [*(exact or (f"range{place}" for place in range(len(limits) - 1))), "other"]
        choice = index, dict(zip(selectors, limits, strict=True))
        # Choices share a subject only if their ranges are the same.
        name = index if exact else f"{index}_"
        while self._choices.setdefault(name, choice) != choice:
            name += "_"
        subject = Subject(name, "plural" if exact else "select")
        return IcuChoice(subject, dict(zip(selectors, branches, strict=True)))

    def _as_java(self, parts: Sequence[IcuPart]) -> str:
        pieces = []
        for part in parts:
            if isinstance(part, IcuChoice):
                index, limits = self._choices[part.subject.name]
                branches = (limit + self._branch(part.branches[key]) for key, limit in limits.items())
                pieces.append(f"{{{index},choice,{'|'.join(branches)}}}")
            else:
                pieces.append(_java_quoted(part, "{}") if isinstance(part, str) else part.syntax)
        return "".join(pieces)

    def _branch(self, parts: Sequence[IcuPart]) -> str:
        is_plain = all(isinstance(part, str) and "{" not in part for part in parts)
        text = "".join(map(str, parts)) if is_plain else self._as_java(parts)
        has_own_braces = any(isinstance(part, str) and re.search("[{}]", part) for part in parts)
        return _java_quoted(text, "|#<≤{}" if has_own_braces or not _is_balanced(text) else "|#<≤")


def _elements(pattern: str) -> Iterator[tuple[bool, str]]:
    """Text and what stands in braces, in turn, each with whether it is the latter."""
    start = depth = 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "{":
            if depth == 0:
                yield False, pattern[start : token.start()]
                start = token.start()
            depth += 1
        elif token[0] == "}" and depth:
            depth -= 1
            if depth == 0:
                yield True, pattern[start : token.end()]
                start = token.end()
    if depth:
        raise LineError("not a valid Java message: a brace is never closed; correct its syntax")
    yield False, pattern[start:]


def _exact_selectors(limits: Sequence[str]) -> list[str]:
    """Such as `=0` and `=1`, if each branch but the last is for one whole number."""
    if not all(limit[:-1].isdecimal() for limit in limits):
        return []
    firsts = [int(limit[:-1]) + limit.endswith("<") for limit in limits]
    is_counting = firsts == list(range(firsts[0], firsts[0] + len(firsts)))
    return [f"={number}" for number in firsts[:-1]] if is_counting else []


def _as_icu(parts: Sequence[IcuPart], enclosing: Subject | None) -> str:
    pieces = []
    for part in parts:
        if isinstance(part, IcuChoice):
            branches = (f" {key} {{{_as_icu(one, part.subject)}}}" for key, one in part.branches.items())
            pieces += [part.subject.opening, *branches, "}"]
        else:
            pieces += quoted(part, enclosing, doubles=True) if isinstance(part, str) else [part.syntax]
    return "".join(pieces)


def _unquoted(text: str) -> str:
    return _TOKEN.sub(lambda token: (token["quotation"] or token[0]).replace("''", "'"), text)


def _java_quoted(text: str, special: str) -> str:
    def quotation(found: re.Match[str]) -> str:
        return "''" if found[0] == "'" else "'" + found[0].replace("'", "''") + "'"

    return re.sub(rf"[{special}][{special}']*+|'", quotation, text)


def _is_balanced(text: str) -> bool:
    depths = itertools.accumulate((character == "{") - (character == "}") for character in text)
    return min(depths, default=0) >= 0 and text.count("{") == text.count("}")
