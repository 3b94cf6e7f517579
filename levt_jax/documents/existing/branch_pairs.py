"""A message with ICU's or Java's choices and its translation, as a pair for each whole sentence.

A count is read as `{name}` and never as an example number, which a finding would quote or compare.
"""

import dataclasses
import re
from collections.abc import Sequence

from levt_jax.documents.existing.entries import TextPair, TranslatedEntry
from levt_jax.documents.units import Edit
from levt_jax.errors import LineError
from levt_jax.text.icu import BranchSentence
from levt_jax.text.icu_java import has_any_choice, message_with_choices


def by_branch(entry: TranslatedEntry, source: str, target: str) -> TranslatedEntry:
    """An entry without choices comes back as it is."""
    original, translation = entry.pairs[0]
    if len(entry.pairs) > 1 or not has_any_choice(original):
        return entry
    try:
        ours = message_with_choices(original, source, target, examples=False)
    except LineError:
        return entry  # It only looks like ICU, so it is checked as it stands.
    try:
        theirs = message_with_choices(translation, target, target, examples=False)
    except LineError as error:
        return dataclasses.replace(entry, fault=str(error))
    if not ours.texts or not theirs.texts:
        return entry
    if ours.is_one_sentence and theirs.is_one_sentence:
        sources = [max(reversed(ours.sentences), key=one.likeness) for one in theirs.sentences]
    elif len(ours.sentences) == len(theirs.sentences):
        sources = ours.sentences
    else:
        return entry
    # A text that serves several branches is paired with the last, which is the most general.
    partners = {other.text: (one, other) for one, other in zip(sources, theirs.sentences, strict=True)}

    def rewrite(translations: Sequence[str], remark: str) -> list[Edit]:
        return entry.rewrite([theirs.translated(translations)], remark)

    return dataclasses.replace(
        entry,
        pairs=[TextPair(_with_count_as_in(*partners[text]), text) for text in theirs.texts],
        rewrite=rewrite,
        fault=_lost_count([partners[text] for text in theirs.texts[:-1]]),
        written=[(entry.written or [translation])[0]] * len(theirs.texts),
    )


def _with_count_as_in(source: BranchSentence, translation: BranchSentence) -> str:
    """In the branch for 1, either side may have `1 file` where the other has `# file`."""
    text = source.text
    for name, selector in translation.selectors.items():
        count, number = f"{{{name}}}", "1" if selector == "one" else selector.removeprefix("=")
        numeral = re.compile(rf"(?<![\w.,]){re.escape(number)}(?![.,]?\d)")
        if number.isdecimal() and count in translation.text and count not in text:
            text = numeral.sub(count, text, count=1)
        elif number.isdecimal() and count not in translation.text and numeral.search(translation.text):
            text = text if numeral.search(text) else text.replace(count, number)
    return text


def _lost_count(partners: Sequence[tuple[BranchSentence, BranchSentence]]) -> str | None:
    """The audit lets any form but the last leave out its count, which an `other` may not."""
    for source, translation in partners:
        for name, selector in translation.selectors.items():
            count = f"{{{name}}}"
            if selector == "other" and count in source.text and count not in translation.text:
                return f"the placeholder {count} is missing in '{translation.text}'"
    return None
