"""From paragraphs and catalogue entries to pairs of single sentences that say the same, in one typography."""

from collections import Counter
from collections.abc import Iterator

import regex

from levt_jax.errors import LineError
from levt_jax.text.protected import find_protected
from levt_jax.text.sentences import sentence_spans
from recipes.en_de.paradigms import lexicon

_ACCELERATOR = regex.compile(r"(?<!\S)[_&~](?=\p{L})|(?<=\p{L})[_&~](?=\p{Ll}(?!\w*;))")
_MANUAL_STYLE = regex.compile(r"\b([BI])<([^<>]*)>")
_LEFT_OVER = regex.compile(r"\\|\b[BIECW]<|%[<>]|%q|\S {2,}\S|\t|^\s*-|[|;=].*[|;=]|Register:|%[A-Z]{3}|\$\(")
_QUOTED = regex.compile(r'(?<![\w=])[»"“„](?=\S)([^»«"“”„<>]*)(?<=\S)[«"”“](?!\w)')
_ENDING = regex.compile(r"\s*(?:\.\.\.|[.:!?…])?$")
_WORD = regex.compile(r"\p{L}+")
_ENGLISH = regex.compile(r"\b(?:the|and|of|is|to|with|you|for|this|not|are)\b")


def sentence_pairs(english: str, german: str, *, catalogue: bool = False) -> Iterator[tuple[str, str]]:
    """A paragraph gives nothing unless both sides have equally many sentences."""
    if catalogue and len(_ACCELERATOR.findall(english)) == 1:
        english, german = (_ACCELERATOR.sub("", side, count=1) for side in (english, german))
    sides = []
    for text, language in ((english, "en"), (german, "de")):
        text = _without_manual_markup(regex.sub(r"\s*\n\s*", " ", text).replace("\xad", ""))
        sides.append([text[slice(*span)] for span in sentence_spans(text, language)])
    if len(sides[0]) == len(sides[1]):
        for source, target in zip(*sides, strict=True):
            if _say_the_same(source, target := _typeset(source, target)):
                yield source, target


def has_invented_word(english: str, german: str) -> bool:
    """Whether a machine translation has a word that is neither German nor the source's: `Schwiegerungen`."""
    known = english.lower()
    return not all(
        word.lower().removesuffix("s") in known or _is_german(word) for word in _WORD.findall(german)
    )


def with_capital_umlauts(german: str) -> str:
    """t5-small has no `Ä` or `Ö`, and writes `nderung`."""

    def mended(word: regex.Match) -> str:
        options = () if _is_german(word[0]) else (letter + word[0] for letter in "ÄÖ")
        return next(filter(_is_german, options), word[0])

    return regex.sub(
        r"\b(?:nder|ff|rzt|rger|gypt|sterr|mter|ko|l|hnlich|ra|u[ßs]er|thiop|quival)\p{Ll}*", mended, german
    )


def _is_german(word: str) -> bool:
    """A known word, or a compound of two."""

    def known(part: str) -> bool:
        return part.lower() in lexicon() or part.capitalize() in lexicon()

    def opens(start: str) -> bool:
        return any(map(known, (start, start.removesuffix("s"), start + "e", start + "en")))

    cuts = range(3, len(word) - 3)
    return word in lexicon() or known(word) or any(known(word[cut:]) and opens(word[:cut]) for cut in cuts)


def _without_manual_markup(text: str) -> str:
    """po4a's `B<ls>` becomes `<b>ls</b>`, so that manual pages teach tags."""
    text = text.replace("\\&", "").replace("\\-", "-").replace("\\ ", " ")
    return _MANUAL_STYLE.sub(lambda found: f"<{found[1].lower()}>{found[2]}</{found[1].lower()}>", text)


def _typeset(source: str, target: str) -> str:
    """With German quotation marks, and the source's closing mark and first capital."""
    target = _QUOTED.sub(r"„\1“", target)
    ending, own = (_ENDING.search(side) for side in (source, target))
    if "?" not in ending[0] + own[0] and not regex.search(r"\b(?:usw|etc|Nr|[A-Za-z])\.$", target):
        target = target[: own.start()] + ending[0].lstrip()
    starts_alike = source.lower().startswith(target.lower().partition(" ")[0])
    return target[:1].upper() + target[1:] if source[:1].isupper() and not starts_alike else target


def _say_the_same(source: str, target: str) -> bool:
    if _LEFT_OVER.search(source) or _LEFT_OVER.search(target) or not _WORD.search(source):
        return False
    if not 0.8 * len(source) - 9 <= len(target) <= 1.55 * len(source) + 13:
        return False
    if len(_ENGLISH.findall(target)) > len(target) / 60:
        return False
    if any(source.count(mark) != target.count(mark) for mark in "()?…[]"):
        return False
    try:
        return _exact_parts(source) == _exact_parts(target)
    except LineError:
        return False


def _exact_parts(text: str) -> Counter[str]:
    spans = [text[slice(*one.span)] for one in find_protected(text)]
    digits = regex.findall(r"\d", text)
    return Counter(spans + digits)
