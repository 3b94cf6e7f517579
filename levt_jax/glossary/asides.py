"""What people type beside a term in its own cell: `Ventil (n)`, `das Ventil`, `Acme (DNT)`, `Auto / Wagen`.

The term on the other side shows what is meant. `Länge (m)` has no gender if it stands for `length (m)`.
"""

import re

from levt_jax.glossary.marks import (
    KEEP_WORDS,
    KEPT,
    UNMARKED,
    TermMarks,
    combined,
    compact,
    read_marks,
    says_keep,
)

_ARTICLE = "der|die|das"
_GENDER = rf"(?:[mfn]|nt|masc|mask|fem|neutr?|{_ARTICLE})\.?"
_NOUN = r"[A-ZÄÖÜ][\w-]*"
_BRACKETED = re.compile(r"(.*?\S)(?: +[(\[]| *\{)([^()\[\]{}]+)[)\]}]")
_GENDER_AFTER = re.compile(rf"((?:[a-zäöüß]+ )*{_NOUN}), ?({_GENDER})")
_ARTICLE_BEFORE = re.compile(rf"((?i:{_ARTICLE})) ((?:[a-zäöüß]+e )*)({_NOUN})(?:, ?-\w{{0,3}})?")
_OWN_ARTICLE = re.compile(r"(?i)\b(?:the|this|that|of|les?|la|el|los|las|il|het)\b|^(?:an? |l['’])")
_ENGLISH_PLURAL = re.compile(r"(?i)(?:[^sui]s|children|people)$")
_STRONG_ENDINGS = {"m": "r", "n": "s"}
_SEPARATORS = (" / ", ";", "|")
_LONGEST_ALTERNATIVE = 4
_UNTRANSLATED = re.compile(r"(?i:n/a|tbd|todo)|nan|NaN|NULL|[-?\N{EN DASH}\N{EM DASH}]+")
_FORMULA_ERROR = re.compile(r"#(?:N/[AD]|NV|[A-ZÄÖÜ¡¿/0]{3,12}[!?]|#{3,})|Err:\d{3}")
_HINT = re.compile(r"[(\[{,;|/#?:]|(?i:\A\s*d(?:er|ie|as) )")
_NO_TERMS = KEEP_WORDS | {"tbd", "todo", "nan", "null"}


def is_bare(source: str, target: str) -> bool:
    """A quick test that nearly every row passes: neither cell holds anything but its term."""
    letters = target.replace(" ", "")
    # A space in the fourth place may follow an article.
    if letters.isalpha() and source.replace(" ", "").isalpha() and source[3:4] != " " != target[3:4]:
        return letters.lower() not in _NO_TERMS and target[0] != " "
    if not source or _HINT.search(source) or _HINT.search(target):
        return False
    return not (_UNTRANSLATED.match(target.strip()) or says_keep(target))


def is_formula_error(cell: str) -> bool:
    """Whether it is what a spreadsheet shows for a formula that failed, such as `#N/A`."""
    return bool(_FORMULA_ERROR.fullmatch(cell))


def alternatives(cell: str, source: str) -> list[str]:
    """The targets in a cell: several in `Auto / Wagen`, and none in `TBD`."""
    if _UNTRANSLATED.fullmatch(cell):
        initials = "".join(word[0] for word in source.lower().split())
        is_meant = compact(cell) in (compact(source), initials)
        return [cell] if is_meant else []
    for separator in _SEPARATORS:
        if separator in cell and separator.strip() not in source and "&" not in cell:
            parts = [part.strip() for part in cell.split(separator)]
            short = all(0 < len(text.split()) <= _LONGEST_ALTERNATIVE for text in (source, *parts))
            # `Ein- / Ausgabe` is one term.
            if short and not any(part.startswith("-") or part.endswith("-") for part in parts):
                return parts
    return [cell]


def read_source(cell: str, target: str, language: str | None) -> tuple[str, TermMarks]:
    """A source term without a gender or `(DNT)`. A label such as `(v)` stays, for matching to read."""
    term, marks = _without_bracket(cell, target, genders=language == "de" or cell.endswith("}"))
    if marks.keep:
        return term, KEPT
    if marks.part_of_speech != "noun" and not cell.endswith("}"):
        term = cell
    if language in (None, "de"):
        term, _ = _without_article(term, target)
    return term, UNMARKED if term == cell else TermMarks(part_of_speech=marks.part_of_speech)


def read_target(cell: str, source: str, language: str | None) -> tuple[str, TermMarks]:
    """A target without its annotation, and what that says. It is empty if the cell only says to keep."""
    if says_keep(cell) and not re.search(r"(?i)transl|locali|^dnt$|\bas is\b", source):
        return "", KEPT
    term, marks = _without_bracket(cell, source, genders=language != "en")
    if language in (None, "de"):
        term, more = _without_article(term, source)
        marks = combined([marks, more])
    return term, marks


def _without_bracket(cell: str, other: str, *, genders: bool) -> tuple[str, TermMarks]:
    if not (match := _BRACKETED.fullmatch(cell)):
        return cell, UNMARKED
    term, note = match.groups()
    if says_keep(note):
        return term, KEPT
    if not cell.endswith("}") and other.endswith((f"({note})", f"[{note}]", "(s)")):
        return cell, UNMARKED
    if note in ("pl", "pl."):
        return term, UNMARKED
    if genders and re.fullmatch(_GENDER, note):
        # After `Schraube`, `(n)` may as well be the ending of the plural.
        is_ending = cell.endswith("e (n)") and not term.startswith("Ge")
        return term, UNMARKED if is_ending else _gendered(note, term, other)
    marks = read_marks("pos", note)
    if note.islower() and marks.part_of_speech not in (None, "name") and not cell.endswith("}"):
        return term, marks
    marks = read_marks("note", note)
    return (cell, UNMARKED) if marks is UNMARKED or "(" in other or not genders else (term, marks)


def _without_article(cell: str, other: str) -> tuple[str, TermMarks]:
    if (match := _GENDER_AFTER.fullmatch(cell)) and "," not in other:
        return match[1], _gendered(match[2], match[1], other)
    match = _ARTICLE_BEFORE.fullmatch(cell)
    if not match or _OWN_ARTICLE.search(other) or cell.lower() == other.lower():
        return cell, UNMARKED
    article, adjectives, noun = match.groups()
    if not article.islower() and not other.islower():  # A name: `Der Spiegel`.
        return cell, UNMARKED
    marks = _gendered(article, noun, other)
    # Without its article, `das rote Haus` is `rotes Haus`.
    return adjectives.replace(" ", _STRONG_ENDINGS.get(marks.gender or "", "") + " ") + noun, marks


def _gendered(mark: str, noun: str, other: str) -> TermMarks:
    """`die` also stands before every plural, whose gender it does not tell."""
    is_plural = mark.lower() == "die" and (noun.endswith("en") or _ENGLISH_PLURAL.search(other))
    return TermMarks(gender=None if is_plural else read_marks("gender", mark).gender, part_of_speech="noun")
