"""Units whose texts have ICU's `plural`, `selectordinal` or `select`, or Java's `choice`, in any format."""

import dataclasses
import itertools
from collections.abc import Sequence

from levt_jax.documents.units import Edit, Unit
from levt_jax.errors import LineError
from levt_jax.text.icu_java import has_any_choice, message_with_choices


def expanded(unit: Unit, source: str, target: str) -> Unit:
    """The unit with whole sentences in place of each text that has a choice. Others come back as they are.

    If such a text is not valid or is too large, filling the unit fails with the reason.
    """
    if not any(map(has_any_choice, unit.texts)):
        return unit
    try:
        messages = [
            message_with_choices(text, source, target) if has_any_choice(text) else None
            for text in unit.texts
        ]
    except LineError as error:
        return _failing(unit, str(error))
    groups = [
        message.texts if message else [text] for message, text in zip(messages, unit.texts, strict=True)
    ]

    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        waiting, whole = iter(translations), []
        for message, group in zip(messages, groups, strict=True):
            own = list(itertools.islice(waiting, len(group)))
            whole.append(message.translated(own) if message else own[0])
        return unit.fill(whole, remark)

    return dataclasses.replace(unit, texts=[text for group in groups for text in group], fill=fill)


def _failing(unit: Unit, reason: str) -> Unit:
    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        raise LineError(reason)

    return dataclasses.replace(unit, fill=fill)
