"""Taking only the needed words from the model's translation into a draft.

Two kinds of change are taken: those that bring in a missing term or remove a forbidden phrase, and the
endings and articles that agree with them. Wherever else the model prefers its own words, the draft's stay.

    draft     Er ersetzt das Kugellager.        replace -> austauschen
    model     Er tauscht das Lager aus.
    result    Er tauscht das Kugellager aus.
"""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from levt_jax.text.german import ADJECTIVE_ENDINGS, declined_stem
from levt_jax.text.german_phrases import undeclined
from levt_jax.text.german_verbs import PARTICLES
from levt_jax.text.spans import Span

_TOKEN = regex.compile(r"\s*+(\w+(?:-\w+)*|\S)")
"""A word or a sign, with the white space before it."""

_REACH = 6
"""The most words before a noun that agree with it."""


class _Word(NamedTuple):
    """`spaced` has the white space before it. `stem` is the same for words that differ only in agreement."""

    text: str
    spaced: str
    span: Span
    stem: str


class _Change(NamedTuple):
    """A stretch of the draft and the model's words for it, which may be the same."""

    old: Sequence[_Word]
    new: Sequence[_Word]

    @property
    def only_agrees(self) -> bool:
        """Whether the two differ in nothing but endings and the definite article."""
        old, new = ([word.stem for word in side if word.stem != "d"] for side in self)
        return old == new


def merged(
    draft: str,
    proposal: str,
    wanted: Sequence[Span],
    unwanted: Sequence[Span],
    *,
    has_verb: bool,
    is_guess: bool,
) -> str:
    """The draft with the needed changes, or else as it is, if those would lose or add other words.

    Args:
        wanted, unwanted: The missing terms in the proposal, and the forbidden phrases in the draft.
        is_guess: The old words are not known. The model must then have kept all the rest of the draft.
    """

    def is_needed(change: _Change) -> bool:
        if _touches(change.new, wanted) or _touches(change.old, unwanted):
            return _texts(change.old) != _texts(change.new)
        return has_verb and {*_texts(change.old), *_texts(change.new)} <= PARTICLES

    changes = list(_changes(_words(draft), _words(proposal)))
    needed = [index for index, change in enumerate(changes) if is_needed(change)]
    taken = {*needed, *(other for index in needed for other in _agreeing(changes, index))}
    strays = (one for index, one in enumerate(changes) if index not in taken and not one.only_agrees)
    lost = [
        word
        for index in needed
        for word in changes[index].old
        if word.stem.istitle()
        and not _touches([word], unwanted)
        and word.text not in _texts(changes[index].new)
    ]
    only_adds = any(not changes[index].old and _touches(changes[index].new, wanted) for index in needed)
    if only_adds or ((any(strays) or len(lost) > len(wanted)) if is_guess else lost):
        return draft
    written = (_rewritten(one) if index in taken else _spaced(one.old) for index, one in enumerate(changes))
    return "".join(written) + draft[len(draft.rstrip()) :]


def _words(text: str) -> list[_Word]:
    return [_Word(found[1], found[0], found.span(1), _stem(found[1])) for found in _TOKEN.finditer(text)]


def _stem(word: str) -> str:
    return undeclined(word) or declined_stem(word.lower()) or word


def _changes(old: list[_Word], new: list[_Word]) -> Iterator[_Change]:
    """Words with the same stem are paired one by one. What lies between such pairs is one change."""
    matcher = difflib.SequenceMatcher(None, [word.stem for word in old], [word.stem for word in new], False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        own, theirs = old[start:end], new[new_start:new_end]
        if kind == "equal":
            yield from (_Change([one], [other]) for one, other in zip(own, theirs, strict=True))
        else:
            yield from _divided(own, theirs)


def _divided(old: list[_Word], new: list[_Word]) -> Iterator[_Change]:
    """Parts a term from the model's other changes beside it, where it is plain which word replaces which."""
    (old, old_tail), (new, new_tail) = _without_tail(old), _without_tail(new)
    if [word.text[0].isupper() for word in old] == [word.text[0].isupper() for word in new]:
        yield from (_Change([one], [other]) for one, other in zip(old, new, strict=True))
    else:
        yield _Change(old, new)
    if old_tail or new_tail:
        yield _Change(old_tail, new_tail)


def _without_tail(words: list[_Word]) -> tuple[list[_Word], list[_Word]]:
    """The particles and signs at the end belong to the clause, not to the word before them."""
    end = len(words)
    while end and (words[end - 1].text in PARTICLES or not words[end - 1].text[0].isalnum()):
        end -= 1
    return words[:end], words[end:]


def _agreeing(changes: Sequence[_Change], term: int) -> Iterator[int]:
    """The articles and adjectives before a term, a relative pronoun after it, and later pronouns."""
    for index in reversed(range(max(0, term - _REACH), term)):
        change = changes[index]
        if change.only_agrees or _ends_differently(change):
            yield index
        if any(word.text in ",.:;" or word.stem.istitle() for word in change.old):
            break
    after_comma = term + 2 < len(changes) and _texts(changes[term + 1].old) == [","]
    for index, change in enumerate(changes[term + 1 :], term + 1):
        is_relative = after_comma and index <= term + 4
        is_pronoun = any(word.stem in ("er", "dies") for word in change.old)
        if change.only_agrees and (is_relative or is_pronoun):
            yield index


def _ends_differently(change: _Change) -> bool:
    """Whether it has another adjective with another ending. To keep the draft's would break the agreement."""
    if not change.old or not change.new:
        return False
    old, new = change.old[-1], change.new[-1]
    ending = next((one for one in ADJECTIVE_ENDINGS if old.text.lower() == old.stem + one), None)
    return ending is not None and not new.text.endswith(ending)


def _rewritten(change: _Change) -> str:
    """The model's words, after the draft's own white space."""
    new, old = _spaced(change.new), _spaced(change.old)
    return old[: len(old) - len(old.lstrip())] + new.lstrip() if old and new else new


def _touches(words: Sequence[_Word], spans: Sequence[Span]) -> bool:
    return any(word.span[0] < end and start < word.span[1] for word in words for start, end in spans)


def _texts(words: Sequence[_Word]) -> list[str]:
    return [word.text for word in words]


def _spaced(words: Sequence[_Word]) -> str:
    return "".join(word.spaced for word in words)
