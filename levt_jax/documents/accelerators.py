"""Accelerator keys: the mark before the letter that opens a menu item, as in `&File` or `Pre_ferences`.

A model would drop the mark or fail to read the word, so it is taken out and put back afterwards. The same
characters occur in `R&D`, `max_size` and `~5 minutes`, and some uses can only be told apart by whether the
rest of the document has accelerators.
"""

import enum
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from levt_jax.checks.vocabulary import is_word_of
from levt_jax.documents.units import Edit
from levt_jax.errors import LineError
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Span, inside

_USUAL_MARKS = "&_~"
"""Those of Windows and Qt, of GTK, and of LibreOffice."""

_LEAST_SHARE = 0.005
"""Of a document's messages, how many must have an evident accelerator. A compiler's `_Bool` stays below."""

_LONGEST_LABEL = 120
_TAG = re.compile(r"</?\w[^<>]*+>")
_ENTITY = re.compile(r"&(?:#?\w++;|(?:amp|lt|gt|nbsp|quot)\b)")
_LONE_AMPERSAND = re.compile(r"(?<!&)&(?!&|#?\w++;)")
# What stands before or after a word in a variable, an option, a path, a file's name or a call.
_CODE_BEFORE = re.compile(r"(?:[$%@#\\=]|(?<![\w)])(?:--?|/)(?:[\w-]++/?)*+|\w\.|::|->)\Z")
_CODE_AFTER = re.compile(r"\.[a-z]|\(\)|::|=\S|[$\\]")
_KEY = regex.compile(r"[\p{Lu}\p{Ll}]")
_LABEL_END = re.compile(r"(?:[\s.…:：?？]|</\w+>){0,20}\Z")


class _Likelihood(enum.IntEnum):
    """How far a marked word by itself looks like an accelerator."""

    NONE = 0
    POSSIBLE = 1
    EVIDENT = 2


@dataclass(frozen=True)
class Accelerators:
    """The marks that one document uses, and the two letters of its source language."""

    marks: str
    language: str

    @classmethod
    def used_in(cls, messages: Sequence[str], language: str, declared: str = "") -> "Accelerators":
        """The marks that a document declares, and those that its source texts show.

        A declaration rules no mark out: editors write their default into every header, and LibreOffice
        uses two marks in one file.
        """
        counts = Counter(
            message[position]
            for message in messages
            for position, likelihood in _candidates(message, _USUAL_MARKS, language)
            if likelihood == _Likelihood.EVIDENT
        )
        shown = [mark for mark, count in counts.items() if count >= _LEAST_SHARE * len(messages)]
        return cls("".join(sorted({*declared, *shown})), language)

    def removal(self, line: str) -> list[Edit]:
        """The edit that takes out a line's mark. A label has one, so several are something else."""
        found = [position for position, _ in _candidates(line, self.marks, self.language)]
        return [Edit((found[0], found[0] + 1), "")] if len(found) == 1 else []

    def insertion(self, line: str, translation: str) -> list[Edit]:
        """The edits that give the translation of a line, made without its mark, a mark of its own."""
        edits = [_marking(translation, *line[edit.span[0] :][:2]) for edit in self.removal(line)]
        ampersands = len(_LONE_AMPERSAND.findall(line)) - sum("&" in edit.text for edit in edits)
        if "&" in self.marks and (edits or "&&" in line) and not ampersands:
            # The toolkit would take an `&` that the model wrote for a second mark.
            taken = _protected(translation)
            lone = (match.end() for match in _LONE_AMPERSAND.finditer(translation))
            edits += [Edit((end - 1, end), "&&") for end in lone if not inside(end, taken)]
        return edits


def _candidates(line: str, marks: str, language: str) -> Iterator[tuple[int, _Likelihood]]:
    """Where marks stand that may be accelerators."""
    if not any(mark in line for mark in marks) or len(_TAG.sub("", line)) > _LONGEST_LABEL:
        return
    mark = f"[{re.escape(marks)}]"
    for match in re.finditer(rf"(?<!\w)(?<!{mark})([^\W_]*+)({mark})([^\W_]++)(?!_|\2)", line):
        position = match.start(2)
        if _is_code(line, match):
            continue
        if likelihood := _likelihood(match[1], match[2], match[3], line, language):
            # Judged without the mark, since with it `Pre_ferences` is protected as an identifier.
            unmarked = line[:position] + line[position + 1 :]
            if not inside(position, _protected(unmarked)):
                yield position, likelihood


def _is_code(line: str, word: re.Match[str]) -> bool:
    before, after = line[: word.start()], line[word.end() :]
    return bool(
        _ENTITY.match(line, word.start(2))
        or _CODE_BEFORE.search(before)
        or _CODE_AFTER.match(after)
        or (word[2] != "&" and re.search(rf"\w{re.escape(word[2])}(?!\w)", after))  # Markdown's _two words_
        or (word[0].islower() and before.endswith(tuple("'\"`‘“")) and after.startswith(tuple("'\"`’”")))
    )


def _likelihood(left: str, mark: str, right: str, line: str, language: str) -> _Likelihood:
    """Judges a word, given as its parts before and after the mark."""
    word = left + right
    if not left:
        if mark == "~" and (word[0].isdigit() or (len(word) == 1 and word.islower())):
            return _Likelihood.NONE  # About 5, or Lisp's placeholder ~a.
        is_label = _TAG.sub("", line)[:1].isupper() and not re.search(r"[^.]\.\Z", line)
        is_plain = (
            word.istitle() or word == "OK" or (word.islower() and is_label and is_word_of(word, language))
        )
        return _Likelihood.EVIDENT if is_plain else _Likelihood.POSSIBLE
    if word.isdigit():  # 1_6:1, but 1_000.
        return _Likelihood.POSSIBLE if len(word) == 2 and mark == "_" else _Likelihood.NONE
    is_known = is_word_of(word, language)
    if word.isupper():
        if mark == "&":  # R&D and AT&T, but UR&L.
            is_key = word == "OK" or (is_known and len(word) > 2 and word != "ATT")
        else:  # LC_ALL, but R_GB.
            is_key = len(word) <= 3 or (is_known and min(len(left), len(right)) == 1)
        return _Likelihood.POSSIBLE if is_key else _Likelihood.NONE
    is_two_words = all(len(part) > 1 and is_word_of(part, language) for part in (left, right))
    if is_known and not is_two_words:
        return _Likelihood.EVIDENT if len(word) > 3 or left.istitle() else _Likelihood.POSSIBLE
    if is_known:  # Re_set, but file_name.
        if not left.islower() or mark != "_":
            return _Likelihood.EVIDENT
        is_short = min(len(left), len(right)) == 2 and right != "id"
        return _Likelihood.POSSIBLE if is_short else _Likelihood.NONE
    if mark == "_" and left.istitle() and right.islower():  # Color_map
        return _Likelihood.POSSIBLE
    if is_two_words or not right[0].islower() or (mark == "_" and left.islower() and len(left) > 1):
        return _Likelihood.NONE  # Drag&drop, M&Ms, ai_flags.
    return _Likelihood.POSSIBLE


def _marking(text: str, mark: str, key: str) -> Edit:
    """Marks the source's key if the text has it, at a word's start if possible, and else a first letter."""
    taken = _protected(text)
    free = [
        position
        for position, character in enumerate(text)
        if (_KEY.match(character) or character == key)
        and not any(start <= position < end for start, end in taken)
        and text[position - 1 : position] not in (mark, "%", "\\")
        and not _ENTITY.match(mark + text[position:])
    ]
    if not free:  # As Chinese and Japanese programs do it.
        end = min(match.start() for match in _LABEL_END.finditer(text))
        return Edit((end, end), f"({mark}{key.upper()})")

    def merit(position: int) -> tuple[bool, ...]:
        character, in_label = text[position], "\t" not in text[:position] and "\\t" not in text[:position]
        return (
            in_label,
            character.lower() == key.lower(),
            character.isascii(),
            not text[:position][-1:].isalnum(),
        )

    best = max(free, key=merit)
    return Edit((best, best), mark)


def _protected(text: str) -> list[Span]:
    """The spans that a mark would break. A name such as `GnuCash` can take one."""
    try:
        return [one.span for one in find_protected(text) if not text[slice(*one.span)].isalpha()]
    except LineError:  # The translator reports it.
        return [(0, len(text))]
