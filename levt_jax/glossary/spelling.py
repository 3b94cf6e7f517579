"""Which spellings count as the same term."""

import re
import unicodedata

_WIDTH_VARIANTS = range(0xFF01, 0xFFEF)
_LATIN_LIGATURES = range(0xFB00, 0xFB07)

# Not the whole of NFKC, which would make `10²` the same as `102`.
_EQUIVALENTS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in (*_WIDTH_VARIANTS, *_LATIN_LIGATURES)},
    **dict.fromkeys(map(ord, "’‘ʼ´`"), "'"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011"), "-"),
    ord("\N{SOFT HYPHEN}"): "",
}
_WORD_INITIAL = re.compile(r"\b\w(?=[\w\u0300-\u036f])")


def normalise(text: str) -> str:
    """The text with one spelling for accents, widths, apostrophes, hyphens and spaces. Case is kept."""
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFD", text.translate(_EQUIVALENTS))
    return " ".join(text.split())


def fold(spelling: str) -> str:
    """A normalised spelling without case. Not `casefold`, under which `Maße` is `Masse`."""
    return spelling.lower().replace("ς", "σ").replace("i\N{COMBINING DOT ABOVE}", "i")


def is_case_sensitive(spelling: str) -> bool:
    """Whether it has a capital that neither a sentence's start nor a title explains: `US`, `iPhone`, `C`."""
    if spelling.islower():
        return False
    return any(map(str.isupper, _WORD_INITIAL.sub("", spelling)))


def accepts(entry: str, found: str, *, is_name: bool = False) -> bool:
    """Whether an entry's spelling stands for one that differs from it in case at most."""
    if found == entry or not (is_name or is_case_sensitive(entry)):
        return True
    return all(b.isupper() for a, b in zip(entry, found, strict=False) if a != b)
