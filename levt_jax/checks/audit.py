"""All the checks of one translation, in one call."""

from typing import Literal, NamedTuple

from levt_jax.checks.language import other_language, unquoted, untranslated
from levt_jax.checks.numbers import number_fault
from levt_jax.checks.prose import prose_of
from levt_jax.checks.shape import length_fault, repetition
from levt_jax.checks.vocabulary import NAMES

FindingKind = Literal[
    "number",
    "untranslated",
    "repetition",
    "length",
    "language",
    "placeholder",
    "tag",
    "term",
    "forbidden",
    "consistency",
]
"""`findings` gives the first five. The others are for translations that were not made here."""


class Finding(NamedTuple):
    """A likely fault. Its `message` is a short clause for the user, such as "the number 37 is missing"."""

    kind: FindingKind
    message: str


def findings(source: str, translation: str, source_language: str, target_language: str) -> list[Finding]:
    """What is likely wrong with the translation of a sentence or an entry: at most one finding of each kind.

    Protected spans are ignored on both sides. A check that knows too little of a language stays silent.
    """
    ours, theirs = (
        prose_of(source, source_language, translation),
        prose_of(translation, target_language, source),
    )
    left = untranslated(ours, theirs)
    wrong_language = None
    if language := other_language(ours):
        wrong_language = f"the source seems to be in {language}"
    elif (
        not left
        and ours.words != theirs.words
        and other_language(theirs)
        and (language := other_language(unquoted(theirs)))
    ):
        if language == NAMES.get(ours.language):
            left = f"the translation is still in {language}"
        else:
            wrong_language = f"the translation seems to be in {language}"
    messages: dict[FindingKind, str | None] = {
        "language": wrong_language,
        "number": number_fault(ours, theirs),
        "untranslated": left,
        "repetition": repetition(ours, theirs),
        "length": length_fault(ours, theirs),
    }
    return [Finding(kind, message) for kind, message in messages.items() if message]
