"""What can be said of a revision without a judge, and the baseline of search and replace."""

import re

from rapidfuzz.distance import Indel

from benchmarks.revise.cases import Case
from levt_jax.text.term_forms import occurrences

_WORD = re.compile(r"\w+(?:-\w+)*")
_BEFORE_NOUN = re.compile(
    r"(?i:d(?:e[mnrs]|ie|as)|(?:k|m|d|s|irgend)?ein|ihr|unser|[aiz]u?m|zur|[ai]ns|beim|vom|in|an|zu|bei|von)"
    r"|[a-zäöü]\w+e[mnrs]?"
)
_FIRST_ADJECTIVE = re.compile(r"\w+e[mnrs]?")
_PRONOUN = re.compile(
    r"d(?:e[mnr]|ie|as|essen|eren)|[Ee][rs]|sie|ih[mnr]|(?:[Dd]ies|welch|ein|sein|ihr)e?[mnrs]?"
)


def search_and_replace(case: Case) -> str:
    """As in an editor: every `Ordner` becomes `Verzeichnis`, and every `ordner` becomes `verzeichnis`."""
    old, new = case.change.old, case.change.new
    return case.draft.replace(old, new).replace(old.lower(), new.lower())


def has_the_term(case: Case, revised: str) -> bool:
    """Whether the new word came in, and the old one went."""
    new, old = (occurrences(revised, word, exact=False) for word in (case.change.new, case.change.old))
    return bool(new) and not old


def words_kept(case: Case, revised: str) -> tuple[int, int]:
    """How many of the words that needed no change are still there, in order, and how many there were.

    Left out are the words that hold the old term. If the gender changes, so are the articles, prepositions
    and adjectives directly before them, and any pronoun or article after the first.
    """
    words = list(_WORD.finditer(case.draft))
    holders = [
        index
        for index, word in enumerate(words)
        if any(start < word.end() and word.start() < end for start, end in case.places)
    ]
    may_change = set(holders)
    if case.change.changes_gender:
        for index in holders:
            while index and (_BEFORE_NOUN if index > 1 else _FIRST_ADJECTIVE).fullmatch(words[index - 1][0]):
                may_change.add(index := index - 1)
            if index == 1 and _BEFORE_NOUN.fullmatch(words[0][0]):
                may_change.add(0)
        may_change |= {
            index for index in range(holders[0], len(words)) if _PRONOUN.fullmatch(words[index][0])
        }
    fixed = [word[0] for index, word in enumerate(words) if index not in may_change]
    lost = sum(step.tag == "delete" for step in Indel.editops(fixed, _WORD.findall(revised)))
    return len(fixed) - lost, len(fixed)
