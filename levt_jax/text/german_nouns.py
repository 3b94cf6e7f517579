"""What a model often guesses wrongly of a German noun: its gender, and its letters inside a compound."""

import functools
import json
from pathlib import Path
from typing import Any

import regex

from levt_jax.text.german_lexicon import lemma
from levt_jax.text.source_format import Gender

_TABLES = Path(__file__).parent.parent / "pretrained" / "german"
TAKES_S = ("ung", "heit", "keit", "ion", "tät", "schaft", "ling", "tum")
"""Nouns with these endings are linked to the next part of a compound by an -s."""

_ENDINGS: dict[Gender, regex.Pattern[str]] = {
    "f": regex.compile(
        "(?:(?<![sS]pr|[sS]chw)ung|[^ ]{4}schaft|[st]ion|tät|[^ ]{3}enz|atur|ogie|erei|[tnm]ik|erin)$"
    ),
    "m": regex.compile("(?:ismus|ator)$"),
    "n": regex.compile("(?:[^ ]{4}lein|ium|[^aeiouäöüsr]chen)$"),
}

SHORTEST_COMPOUND = 9
_SHORTEST_PART = 3


def gender_of(term: str) -> Gender | None:
    """A compound has that of its last part: `Merkzettel` is masculine, as `Zettel` is. None if in doubt."""
    noun = term.rpartition("-")[2]
    if " " in term or not noun.istitle():
        return None
    if noun.endswith(("heit", "keit")):
        return "f"
    cuts = range(_SHORTEST_PART, len(noun) - _SHORTEST_PART + 1)
    # Many words end as `Rad` or `Art` does, so such a short part must follow a word: `Laufrad`, not `Konrad`.
    heads = (noun[cut:].capitalize() for cut in cuts if cut < cuts[-1] or lemma(noun[:cut]))
    for head in (noun, *heads):
        if head in _genders():
            return _genders()[head]
        if len(head) < SHORTEST_COMPOUND and lemma(head) == head:
            # `Pflicht` only seems to end in `Licht`, since `Pf` is no word.
            parts = (head[cut:].capitalize() for cut in range(4, len(head) - 2) if lemma(head[:cut]))
            return next(filter(None, map(_genders().get, parts)), None) or _gender_by_ending(noun)
    return _gender_by_ending(noun)


def _gender_by_ending(noun: str) -> Gender | None:
    is_doer = noun.endswith("er") and len(noun) > 5 and lemma(verb := noun[:-1].lower() + "n") == verb
    if is_doer or (noun.endswith(("er", "ant", "ent", "ist", "at")) and lemma(noun + "in")):
        return "m"
    is_man = lemma(noun[:-1] + "in") or noun.endswith(("oge", "ose", "ege"))  # `Kunde`, `Biologe`
    if regex.search("(?i)(?<!ge.*)[^e]e$", noun) and lemma(noun + "n") == noun and not is_man:
        return "f"
    return next((gender for gender, endings in _ENDINGS.items() if endings.search(noun)), None)


def opening_form(noun: str) -> str:
    """As the first part of a compound: `Pumpen`, `Leitungs`, `Schul`, but `Anzeige`."""
    if noun.endswith(TAKES_S):
        return noun + "s"
    ending = _table("openers").get(noun, "")
    return noun[:-1] if ending == "-" else noun + ending


@functools.cache
def _genders() -> dict[str, Gender]:
    return _table("genders") | _table("common_genders")


@functools.cache
def _table(name: str) -> dict[str, Any]:
    """The file lists the nouns for each value."""
    lists = json.loads((_TABLES / f"{name}.json").read_bytes())
    return {noun: value for value, nouns in lists.items() for noun in nouns.split()}
