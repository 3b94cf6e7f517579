"""Code that stands among words with no delimiter: paths, flags, identifiers, file names and versions.

Prose has look-alikes for each, such as `and/or`, `-ing`, `iPhone` and `e.g.`, so each rule asks for something
that prose lacks. A rule starts only where a token starts, and its loops are possessive or bounded, which
keeps the search linear.
"""

import re
from collections.abc import Iterator

import regex

from levt_jax.text.words import UNSPACED

PLACEHOLDER = "\0"
"""Masks each character of a placeholder, which may be part of a path or a name: `/home/%s/notes`."""

_LETTER = rf"[\w--[{UNSPACED}]]"
_PART = rf"[{_LETTER}\x00]"
_START = rf"(?<![{_PART}-]|{_PART}\.)"

_EXTENSION = r"""(?i:
    txt|md|pdf|docx?|xlsx?|pptx?|od[tspg]|csv|tsv|xml|html?|json|ya?ml|ini|cfg|conf|log|bak|tmp|dat|png|jpe?g|gif
  | svg|mp[34]|wav|zip|tar|gz|exe|dll|sys|bat|iso|sh|py|js
)"""
_NAME = rf"[{_PART}*+@~-]++"
_STEP = rf"(?:\.{{0,2}}+{_NAME}(?:\.{_NAME})*+|\.\.?+(?=/))"
_RATE = r"(?:minute|hour|day|night|week|month|year|mo|yr|hr|user|seat|person|unit|piece)(?![\w/-]|\.\w)"
_PATH = rf"""
    # From the root, the home or the working folder. `5 /km`, `/month` and `and /or` are prose.
    (?<![{_PART}/.)\]*~-]) (?:~|\.\.?|(?<!\d\ )(?!/or\b|/{_RATE}))
    /(?=[\p{{L}}._\x00]) {_STEP} (?:/{_STEP})*+ /?
  | {_START}(?<![/*+@~.]) (?:
        # Words between slashes are prose, unless a dot, a closing slash or a well-known folder shows a path.
        (?=(?:{_NAME}/){{1,12}}+[{_PART}*+@~-]*+\.(?:[a-z]{{2}}|[ch]\b))(?!\d++/\d)
      | (?=\.[a-z][\w.-]{{0,40}}+/ | [a-z][\w-]{{0,40}}+\.d/)
      | (?=(?:[a-z][a-z\d_-]*+/){{1,12}}+(?![^\s"'”’«),.]))
      | (?=(?:usr|etc|bin|sbin|src|lib|var|tmp|dev|proc|refs|docs|debian|origin|application)/[a-z\x00])
      | (?=(?:text|image)/(?:plain|html|css|csv|xml|png|jpeg|gif|svg)\b | \x00++/[a-z]\w*+/[a-z])
    ) {_STEP} (?:/{_STEP})*+ /?
"""

_COMMON = (
    r"(?:a[nst]|and|b[ey]|but|i[fnst]|[dgnst]o|o[fhnr]|[hmw]e|my|the|up|you|which|that|why|try)(?![\w=-])"
)
_FLAG = rf"""
    (?<![^\s"'“‘„«»(\[|,/=]) (?:
        --(?!{_COMMON}|[A-Z][a-z]|{_LETTER}++--)(?:\[no-\])?[A-Za-z]
      | (?!(?<![^\n])-[AI]\ [a-z]|-{_COMMON}) -(?=
            [A-Za-z](?![\w'’-]) | [a-z][a-z]\b | [b-df-hj-np-tv-xzA-Z]{{2,6}}+\b | [A-Za-z][A-Za-z-]*+[\d=_]
          | [fmW][a-z]++-[a-z] | W(?:all|error|extra)\b
            # A whole word after one dash is a flag only beside a word that says so.
          | [A-Za-z][a-z-]++["'”’]?\ (?:option|flag|switch)
          | (?<=\b(?i:options?|flags?|switch|use|using|with|pass|find|java|gcc|tar|ls|ps)\ ["'“‘]?-)[A-Za-z]
        )
    )
    [A-Za-z\d_+]*+ (?:-[a-z\d][A-Za-z\d_+]*+)*+
    (?:=(?:[{_PART}/~*+-]++(?:[.,:=][{_PART}/~*+-]++)*+)?)? (?!{_LETTER})
"""

_ABBREVIATION = r"""(?:
    (?:\p{L}\.){1,5}\p{L}\.(?!\w)(?<!a\.b\.c\.|x\.y\.z\.)
  | (?i:e\.g|i\.e|[ap]\.m|a\.k\.a|w\.r\.t|etc\.\w++|vs\.\w++)\b
)"""
_DOTTED = rf"""
    {_START}(?!{_ABBREVIATION}) (?:
        {_PART}++(?:[-.]{_PART}++){{0,12}}\.{_EXTENSION}(?!{_LETTER})
      | (?=[\d-]*+[\p{{L}}_]) {_LETTER}++(?:-{_LETTER}++)*+
        \.(?=[a-z_]|[A-Z]\w++(?:\.[A-Za-z]{{2}}|\(\))){_LETTER}++
    ) (?:(?:-[a-z\d]++)*+\.(?=[a-z_\d]|[A-Z]\w)[A-Za-z\d_]++)*+
  | (?<![^\s"'“‘„«»(\[,;]) (?:\*\.[A-Za-z\d*]|\.[a-z]|\.{_EXTENSION}\b) [A-Za-z\d_]*+ (?:[-.][a-z\d_]++)*+
"""
_IDENTIFIER = rf"""
    (?<!{_PART}) (?:
        # One underscore in front, or in a capitalised word, marks a menu's accelerator key: `Pre_ferences`.
        (?!\p{{Lu}}\p{{Ll}}*+_\p{{Ll}}++\b|_[\p{{L}}\d\x00]++_?(?!{_PART})) (?=[\d_\x00]*+[A-Za-z])
        (?=_*+[A-Za-z\d\x00]++_++[A-Za-z\d\x00]|__\w) {_PART}++
      | (?!(?:mac|tv|watch|iPad)OS|openSUSE) [a-z]{{2,}}+\d*+[A-Z] [A-Za-z\d]*+ (?!{_LETTER})
      | (?:[A-Z][a-z]++){{3,}}+ (?!{_LETTER})
      | [A-Za-z_]{_LETTER}*+ (?:::~?[A-Za-z_]{_LETTER}*+)++
      | [A-Za-z_][A-Za-z\d_]*+ (?=\(\)) | [a-z][a-z\d-]*+ (?=\([1-8][a-z]{{0,3}}\))
      | 0[xX][\dA-Fa-f\x00]++(?!{_LETTER}) | U\+[\dA-F]{{4,6}}\b
      | \#(?=[a-fA-F]*+\d|[fF]{{6}})[\dA-Fa-f]{{6}}\b
    )
"""
_CALL = r"(?:\((?:[1-8][a-z]{0,3})?\))?"
# Three numbers with dots are no version if they are a date, or thousands as German writes them.
_VERSION = rf"""
    {_START} (?:
        [vV]\d++(?:\.(?:\d++|x\b))++ | \d++(?:\.\d++)*+\.x\b | (?<=\b[Vv]ersion\ )\d++(?:\.\d++)++
      | (?![0-3]?\d\.[01]?\d\.(?:19|20)\d\d\b | \d{{1,3}}(?:\.\d{{3}}){{2}}(?!\.?\d)
        | \d{{1,3}}(?:\.\d{{3}})*\.000)
        \d++(?:\.\d++){{2,}}+
    ) (?:[-+~.]?(?:alpha|beta|rc|dev|pre|post)(?:\.?\d++)?\b | [a-z]\d*+\b)? (?!,\d)
"""

_CODE_WORD = regex.compile(
    rf"""
        (?P<path>{_PATH}) | (?P<flag>{_FLAG}) | (?P<dotted>(?:{_DOTTED}){_CALL}) | (?P<version>{_VERSION})
      | (?P<identifier>{_IDENTIFIER}{_CALL})
    """,
    regex.V1 | regex.VERBOSE,
)
# Something that every code word holds. Most lines have none, and this is far cheaper to look for.
_HINT = re.compile(r"[_/#]|\.[\w*]|-(?<![\w-]-)[-A-Za-z]|\([)\d]|::|[A-Z](?<=[a-z\d].)|0[xX]|U\+")


def find_code_words(text: str) -> Iterator[regex.Match]:
    """Each match's `lastgroup` says what it is."""
    end = 0
    # The rules are slow, so they see only the tokens with a hint, and the word after each.
    while hint := _HINT.search(text, end):
        start = max(text.rfind(" ", end, hint.start()) + 1, end)
        end = _space_after(text, hint.end())
        for match in _CODE_WORD.finditer(text, start, _space_after(text, end + 1)):
            if match.start() >= end:
                break
            yield match


def _space_after(text: str, start: int) -> int:
    place = text.find(" ", start)
    return len(text) if place < 0 else place
