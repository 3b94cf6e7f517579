"""What a reader finds in a document. Translations go back as edits, so every other byte stays as it was."""

import bisect
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from levt_jax.errors import LevtError
from levt_jax.text import languages
from levt_jax.text.encoding import evident_encoding, line_at
from levt_jax.text.opus_mt import advice_for_pair
from levt_jax.text.spans import Span

REMARK = "levt: check this translation: "
"""How the comment on a flagged translation begins."""


@dataclass(frozen=True)
class Edit:
    """Text to put in place of a span of the document. An empty span inserts.

    Attributes:
        closes: It goes after the other insertions at its place, like an end tag that they share.
    """

    span: Span
    text: str
    closes: bool = False


@dataclass(frozen=True)
class Unit:
    """An untranslated message, which is filled whole or not at all.

    Attributes:
        texts: What to translate: one text, or one for each plural form that differs.
        fill: From their translations, and a remark for the reviewer that may be empty, to the edits that
            record them. Raises `LineError` if they do not fit.
            An edit that several units need, such as to a header, is made once.
        key: What an app string is known by, in every language and every version of its file.
        context: What tells it from another message with the same source, as gettext's `msgctxt` does.
        comment: From a remark to the edits that put it into a comment, where `fill` leaves it out.
    """

    line: int
    texts: Sequence[str]
    fill: Callable[[Sequence[str], str], list[Edit]]
    key: str | None = None
    context: str | None = None
    comment: Callable[[str], list[Edit]] | None = None


@dataclass(frozen=True)
class Document:
    """A file's text, its untranslated units, and the way from edited text back to bytes.

    Attributes:
        pairs: The source and the translation, which may be empty, of every message.
        declares_target: Whether the file names the language of its translations.
        marks: The accelerator marks that the file declares.
        messages: Whether its texts are a program's messages, which may have accelerator marks, ICU syntax
            and wrapped sentences. Other texts go to the model as they are.
        notices: What a person should know about text that is left as it is, each with its line.
    """

    text: str
    units: Sequence[Unit]
    encode: Callable[[str], bytes]
    pairs: Sequence[tuple[str, str]] = ()
    declares_target: bool = True
    marks: str = ""
    messages: bool = True
    notices: Sequence[tuple[int, str]] = ()


def newline_of(text: str) -> str:
    """The line end that a file uses first."""
    match = re.search(r"\r\n?|\n", text)
    return match[0] if match else "\n"


def line_finder(text: str) -> Callable[[int], int]:
    """What gives the line of any offset in the text."""
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    return functools.partial(bisect.bisect, starts)


def damaged(text: str, name: str, offset: int, cause: str) -> LevtError:
    """The error for a file that cannot be read, with the line of the offset."""
    return LevtError(f"{name}, line {line_at(text, offset)}: {cause}.")


def encoded(text: str, encoding: str, original: bytes) -> bytes:
    """With the original's byte-order marks, and with references for characters that the encoding lacks."""
    mark = "\ufeff".encode(encoding) if evident_encoding(original) else b""
    marks = re.match(b"(?:%b)*+" % re.escape(mark), original)
    return (marks[0] if marks else b"") + text.encode(encoding, "xmlcharrefreplace")


def check_language(where: str, side: str, declared: str | None, language: str, other: str) -> None:
    """Refuses a document that declares another language. `de_AT` and `de@formal` count as `de`.

    `other` is the language of the document's other side, for naming a model that would do.
    """
    if not declared:
        return
    own, other = (re.split("[.@]", code)[0] for code in (declared, other))
    if languages.primary(own) != languages.primary(language):
        raise LevtError(
            f"{where}: the {side} language is '{declared}', but the model's is '{language}'. "
            "Choose a model for that language, or correct the file. "
            + (advice_for_pair(own, other) if side == "source" else advice_for_pair(other, own))
        )


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces = []
    position = 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.span, edit.closes)):
        pieces += [text[position : edit.span[0]], edit.text]
        position = edit.span[1]
    return "".join([*pieces, text[position:]])
