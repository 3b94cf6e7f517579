"""What a glossary says about a term: its status, its grammar, and whether it is translated at all.

A table says so in columns and a termbase in elements. Both name them alike, so one vocabulary serves.
"""

import enum
import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeVar

from levt_jax.glossary.entries import PartOfSpeech, TermGender
from levt_jax.glossary.notices import quoted

MarkField = Literal[
    "status", "forbidden", "preferred", "keep", "translatable", "gender", "pos", "flags", "note"
]

_Meaning = TypeVar("_Meaning")
_REMEMBERED = 1 << 12
_LONGEST_MARK = 200
_NOT_LETTER = re.compile(r"[\W_]+")
_CLAUSES = re.compile(r"[,;.!|()\n]| [-\N{EN DASH}] ")
_LIST = re.compile(r"[,;|\n]| / ")
# TBX writes `preferredTerm-admn-sts`.
_ENDINGS = ("termadmnsts", "terms", "term", "words", "begriffe", "benennung")
_TERM_ENDING = re.compile(f"(?<=.)({'|'.join(_ENDINGS)})$")


class TermStatus(enum.IntEnum):
    """In the order in which targets are offered. A term without a status counts as approved."""

    PREFERRED = 0
    APPROVED = 1
    ADMITTED = 2
    DEPRECATED = 3


class TermMarks(NamedTuple):
    """What one or more fields say.

    Attributes:
        keep: The term is not to be translated.
        banned: Translations that the field lists as wrong.
        fault: Why a field cannot be understood. It matters only if the term is used.
    """

    status: TermStatus = TermStatus.APPROVED
    keep: bool = False
    gender: TermGender | None = None
    part_of_speech: PartOfSpeech | None = None
    banned: tuple[str, ...] = ()
    fault: str | None = None


UNMARKED = TermMarks()
KEPT = TermMarks(keep=True)


def _by_word(words: dict[_Meaning, str]) -> dict[str, _Meaning]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split()}


# All of these are written as `compact` gives them.
_KEEP = (
    "dnt donottranslate donttranslate nottranslated notranslate notranslation nontranslatable untranslatable "
    "nottranslatable nottobetranslated nevertranslate leaveuntranslated keepuntranslated keepasis leaveasis "
    "keepinenglish leaveinenglish keepenglish donotlocalize donotlocalise sameassource nichtübersetzen "
    "nichtuebersetzen nichtzuübersetzen nichtübersetzbar wirdnichtübersetzt nepastraduire notraducir"
)
_BANNED = (
    "deprecated forbidden prohibited banned blacklisted blocklisted blocked disallowed notallowed avoid "
    "donotuse dontuse notrecommended rejected obsolete superseded nonterm verboten abgelehnt gesperrt "
    "nichtverwenden unzulässig nichtzulässig nichterlaubt nichtempfohlen vermeiden interdit prohibido"
)
_FIELDS: dict[str, MarkField] = _by_word(
    {
        "status": "status termstatus usagestatus administrativestatus normativeauthorization approvalstatus "
        "benennungsstatus verwendungsstatus statut estado",
        "forbidden": f"{_BANNED} isforbidden verbotene",
        "preferred": "preferred ispreferred bevorzugt",
        "keep": _KEEP,
        "translatable": "translatable translate translationneeded übersetzen übersetzbar",
        "gender": "gender grammaticalgender genus geschlecht artikel article genre género",
        "pos": "pos partofspeech wordclass wordtype wortart",
        "flags": "flag flags weblateflags terminfo",
        "note": "note notes comment comments remark remarks instruction instructions usage usagenote tags "
        "type termtype category kommentar anmerkung bemerkung hinweis notiz verwendung",
    }
)
_STATUSES: dict[str, TermStatus] = _by_word(
    {
        TermStatus.PREFERRED: "preferred standardized standardised recommended mandatory required bevorzugt "
        "vorzugs empfohlen verbindlich préféré preferido",
        TermStatus.APPROVED: "approved accepted active valid validated verified confirmed reviewed checked "
        "final finalized finalised done complete completed translated published released current ok yes true "
        "use inuse standard official legal regulated none notset unspecified updated existing freigegeben "
        "genehmigt geprüft bestätigt gültig aktiv aktuell fertig ja approuvé validé aprobado",
        TermStatus.ADMITTED: "admitted allowed permitted acceptable alternative synonym variant new draft "
        "proposed suggested candidate provisional pending open review inreview underreview needsreview "
        "toreview pendingreview inprogress unprocessed provisionallyprocessed erlaubt zulässig zugelassen "
        "neu entwurf vorschlag vorgeschlagen offen inprüfung inarbeit admis admitido",
        TermStatus.DEPRECATED: f"{_BANNED} outdated retired withdrawn wrong incorrect veraltet falsch "
        "obsolet déconseillé obsolète obsoleto",
    }
)
_GENDERS: dict[str, TermGender] = _by_word(
    {
        "m": "m masc masculine mask maskulin maskulinum männlich masculin masculino der",
        "f": "f w fem feminine feminin femininum weiblich féminin femenino die",
        "n": "n nt neut neutr neuter neutral neutrum sächlich das",
    }
)
_PARTS_OF_SPEECH: dict[str, PartOfSpeech] = _by_word(
    {
        "noun": "n noun commonnoun nounphrase subst substantiv nomen hauptwort nom sustantivo",
        "verb": "v vb vt vi verb verbphrase verbe verbo",
        "adjective": "adj adjective adjektiv adjectif adjetivo",
        "adverb": "adv adverb adverbe adverbio",
        "name": "name propernoun propername propn eigenname productname brandname brand trademark",
    }
)
_ANSWERS = _by_word({True: "yes y true 1 x ✓ ✔ ja j wahr oui sí", False: "no n false 0 - nein falsch non"})
KEEP_WORDS = frozenset(_KEEP.split())
_BANNING = frozenset(_BANNED.split())


def compact(text: str) -> str:
    """A name or value as its letters and digits in lower case, so that `Part of Speech` is `partOfSpeech`."""
    return _NOT_LETTER.sub("", unicodedata.normalize("NFKC", text).lower())


def _stem(text: str) -> str:
    word = compact(text)
    return _TERM_ENDING.sub("", word, count=1) if word.endswith(_ENDINGS) and word != "nonterm" else word


@functools.lru_cache(_REMEMBERED)
def field_named(name: str) -> MarkField | None:
    """The field that a column or an element of this name holds, if it is one that bears on translating."""
    return _FIELDS.get(_stem(name.removeprefix("x-")))


def field_holding(values: Iterable[str]) -> MarkField | None:
    """The field of a column without a name, if all its values are typical of one."""
    words = {*map(_stem, values)} - {""}
    known: dict[MarkField, Iterable[str]] = {
        "gender": _GENDERS,
        "pos": _PARTS_OF_SPEECH,
        "status": (*_STATUSES, *KEEP_WORDS),
    }
    return next((field for field, typical in known.items() if words and words.issubset(typical)), None)


def answer(value: str) -> bool | None:
    """What a yes or a no says, however it is written. None for anything else."""
    return _ANSWERS.get(value.strip().lower())


def says_keep(text: str) -> bool:
    """Whether the whole text is an instruction such as `do not translate`."""
    return compact(text) in KEEP_WORDS


@functools.lru_cache(_REMEMBERED)
def read_marks(field: MarkField, value: str) -> TermMarks:
    """What one value of a field says."""
    value = value.strip()
    if not value:
        return UNMARKED
    if field == "gender":
        return TermMarks(gender=_GENDERS.get(compact(value)))
    if field == "pos":
        return TermMarks(part_of_speech=_PARTS_OF_SPEECH.get(compact(value)))
    if field == "note":
        return _note(value) if len(value) <= _LONGEST_MARK else UNMARKED
    if field == "flags":
        return _flags(value)
    if field == "status":
        return _status(value)
    said = True if field_named(value) == field else answer(value)
    if field == "forbidden":
        if said is None:
            return TermMarks(banned=tuple(filter(None, map(str.strip, _LIST.split(value)))))
        return TermMarks(TermStatus.DEPRECATED) if said else UNMARKED
    if field == "preferred":
        return TermMarks(TermStatus.PREFERRED) if said else UNMARKED
    if said is None and not says_keep(value):
        return TermMarks(fault=f"{quoted(value)} does not say whether to translate. Write yes or no.")
    return KEPT if said in (None, field == "keep") else UNMARKED


def combined(marks: Iterable[TermMarks]) -> TermMarks:
    """All that several fields say. A ban outweighs any other status; otherwise the earlier field counts."""
    return functools.reduce(_both, marks, UNMARKED)


def _both(first: TermMarks, second: TermMarks) -> TermMarks:
    if first is UNMARKED or second is UNMARKED:
        return second if first is UNMARKED else first
    overrules = first.status is TermStatus.APPROVED or second.status is TermStatus.DEPRECATED
    return TermMarks(
        second.status if overrules else first.status,
        first.keep or second.keep,
        first.gender or second.gender,
        first.part_of_speech or second.part_of_speech,
        first.banned + second.banned,
        first.fault or second.fault,
    )


def _status(value: str) -> TermMarks:
    """An unknown status may be a ban, so it is not taken for an approval."""
    words = _clauses(value)
    if "keep" in words or words & KEEP_WORDS:
        return KEPT
    known = [TermMarks(_STATUSES[word]) for word in words if word in _STATUSES]
    if known or not words:
        return combined(sorted(known))
    return (
        _flags(value)
        if "readonly" in words
        else TermMarks(
            fault=f"the status {quoted(value)} is not known. "
            "Write preferred, admitted, deprecated or 'do not translate', or leave it empty."
        )
    )


def _flags(value: str) -> TermMarks:
    words = _clauses(value)
    if "readonly" in words or words & KEEP_WORDS:  # Weblate calls an untranslatable term read-only.
        return KEPT
    return TermMarks(TermStatus.DEPRECATED) if words & _BANNING else UNMARKED


def _note(value: str) -> TermMarks:
    """Only plain words count: `Do not translate as Karre` keeps nothing, and `Avoid (Karre)` bans nothing."""
    if _stem(value) in _BANNING:
        return TermMarks(TermStatus.DEPRECATED)
    return KEPT if says_keep(_CLAUSES.split(value.rstrip(".!) "))[-1]) else UNMARKED


def _clauses(text: str) -> set[str]:
    return {*map(_stem, _CLAUSES.split(text))} - {""}
