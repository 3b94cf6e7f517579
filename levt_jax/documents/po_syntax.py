"""The syntax of gettext's PO files, read so that each entry knows where its parts stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from levt_jax.errors import LevtError
from levt_jax.text.encoding import line_at
from levt_jax.text.spans import Span

MAX_ENTRIES = 100_000
MAX_PLURAL_FORMS = 10

# Gettext passes over a backslash and the line end after it, wherever they stand.
_CONTINUATION = re.compile(r"\\\r?\n")
_SPACE = rf"(?:\s|{_CONTINUATION.pattern})*+"
_STRING = re.compile(
    rf'"((?:[^"\\\r\n]++|{_CONTINUATION.pattern}|\\(?:{_CONTINUATION.pattern})*+[^\r\n])*+)"'
)
_TOKEN = re.compile(
    rf"""(?P<comment>\#(?:\\\n|[^\r\n])*+)
       | (?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr(?:{_SPACE}\[{_SPACE}\d++{_SPACE}\])?)
         (?P<strings>(?:{_SPACE}{_STRING.pattern})++)
       | (?!{_CONTINUATION.pattern})(?P<other>\S[^\r\n]{{0,40}})""",
    re.VERBOSE | re.ASCII,
)
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-3]?[0-7]{1,2}|\\x[0-9a-fA-F]{1,2})++)|\\(?P<letter>.)")
_CHARACTERS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in _CHARACTERS.items()})

_KDE_CREDITS = {("NAME OF TRANSLATORS", "Your names"), ("EMAIL OF TRANSLATORS", "Your emails")}
_CREDITS = {
    "translator-credits",
    "translator_credits",
    *(f"_: {role}\n{text}" for role, text in _KDE_CREDITS),
}

_MAY_FOLLOW: dict[str | None, tuple[str, ...]] = {
    None: ("msgctxt", "msgid"),
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[0]",),
    **{f"msgstr[{index}]": (f"msgstr[{index + 1}]",) for index in range(MAX_PLURAL_FORMS - 1)},
}


@dataclass
class PoEntry:
    """One message.

    Attributes:
        domain: The name in the last `domain` line before it, as written.
        line: The line of its first keyword.
        start: Where its first comment or keyword stands.
        strings: The unescaped text of each keyword.
        flags_at: Where its first flag stands, if it has a line of flags.
        comments_end: Where a line of flags belongs: after the comments, before any previous `msgid`.
        spans: Where each `msgstr` stands, with its keyword.
    """

    domain: str = '"messages"'
    line: int = 0
    start: int | None = None
    strings: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    flags_at: int | None = None
    comments_end: int | None = None
    spans: dict[str, Span] = field(default_factory=dict)

    @property
    def is_header(self) -> bool:
        return self.strings.keys() == {"msgid", "msgstr"} and not self.strings["msgid"]

    @property
    def is_credits(self) -> bool:
        """Whether its translation is to name the translators, as GNOME's and KDE's programs expect."""
        message = self.strings["msgid"]
        return message in _CREDITS or (self.strings.get("msgctxt"), message) in _KDE_CREDITS

    @property
    def key(self) -> tuple[str, str | None, str]:
        """What gettext finds it by."""
        return self.domain, self.strings.get("msgctxt"), self.strings["msgid"]

    @property
    def span(self) -> Span:
        return self.start or 0, self.translation_span[1]

    @property
    def translation_span(self) -> Span:
        """From its first `msgstr` to the end of its last."""
        spans = list(self.spans.values())
        return spans[0][0], spans[-1][1]

    @property
    def translations(self) -> list[str]:
        return [text for keyword, text in self.strings.items() if keyword.startswith("msgstr")]


def parse(text: str, name: str, encoding: str) -> list[PoEntry]:
    """The entries, without the obsolete ones. `encoding` is that of bytes written as escapes."""
    entries: list[PoEntry] = []
    entry = PoEntry()
    for line, token in _tokens(text):
        where = f"{name}, line {line}"
        if token["other"]:
            raise LevtError(f"{where}: cannot read '{token[0]}' as PO. Check its keyword and its quotes.")
        if entry.spans and not token[0].startswith("msgstr"):
            entries.append(entry)
            entry = PoEntry(entry.domain)
        if token["keyword"] == "domain" and not entry.strings:
            entry = PoEntry(token["strings"].strip())
            continue
        entry.start = token.start() if entry.start is None else entry.start
        if token["keyword"]:
            if len(entries) == MAX_ENTRIES:
                raise LevtError(f"{where}: more than {MAX_ENTRIES:,} entries. Split the file.")
            _add_string(entry, token, where, encoding)
            entry.line = entry.line or line
        elif entry.strings:
            raise LevtError(f"{where}: a comment stands inside an entry. Move it above the entry.")
        elif token[0].startswith("#~"):
            entry = PoEntry(entry.domain)  # The comments so far were the obsolete entry's.
        else:
            _add_comment(entry, token)
    if entry.strings and not entry.translations:
        raise LevtError(f"{name}, line {entry.line}: the entry has no msgstr. Is the file cut short?")
    return [*entries, entry] if entry.strings else entries


def format_string(keyword: str, text: str, newline: str) -> str:
    """A keyword and its text as gettext lays them out: a line of the file for each line of the text."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    lines = lines if len(lines) == 1 else ["", *lines]
    return f"{keyword} " + newline.join(f'"{line.translate(_ESCAPES)}"' for line in lines)


def _tokens(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    line, position = 1, 0
    for token in _TOKEN.finditer(text):
        passed = text[position : token.start()]
        line, position = line + line_at(passed, len(passed)) - 1, token.start()
        yield line, token


def _add_comment(entry: PoEntry, token: re.Match[str]) -> None:
    if token[0].startswith("#,"):  # Of several such lines, gettext heeds the last.
        entry.flags = _CONTINUATION.sub("", token[0][2:]).replace(",", " ").split()
        entry.flags_at = token.start() + 2
    elif token[0].startswith("#|") and entry.comments_end is None:
        entry.comments_end = token.start()


def _add_string(entry: PoEntry, token: re.Match[str], where: str, encoding: str) -> None:
    keyword = re.sub(r"[\s\\]|(?<!\d)0+(?=\d)", "", token["keyword"])
    expected = _MAY_FOLLOW.get(next(reversed(entry.strings), None), ("msgid",))
    if keyword not in expected:
        raise LevtError(f"{where}: found {keyword} where {' or '.join(expected)} belongs. Repair the entry.")
    if entry.comments_end is None:
        entry.comments_end = token.start()
    if keyword.startswith("msgstr"):
        entry.spans[keyword] = token.span()
    try:
        strings = _STRING.findall(_CONTINUATION.sub("", token["strings"]))
        entry.strings[keyword] = "".join(_unescape(string, encoding) for string in strings)
    except (KeyError, ValueError) as error:
        raise LevtError(f"{where}: {keyword} has an invalid escape. Write a backslash as \\\\.") from error


def _unescape(string: str, encoding: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape["letter"]:
            return _CHARACTERS[escape["letter"]]
        codes = escape["bytes"].split("\\")[1:]
        return bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes).decode(encoding)

    return _ESCAPE.sub(character, string)
