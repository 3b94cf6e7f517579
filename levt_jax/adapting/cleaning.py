"""Which of a user's pairs are fit to learn from, as far as their text alone shows."""

import zlib
from collections.abc import Iterable, Iterator, Sequence

import regex

from levt_jax.checks.audit import findings
from levt_jax.checks.placeholders import markup_findings
from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.text.sentences import sentence_spans
from levt_jax.text.span_groups import groups_in

MISALIGNED = "misaligned"

_FAULTS = {
    "untranslated": "untranslated",
    "language": "in another language",
    **dict.fromkeys(("number", "length", "placeholder", "tag"), MISALIGNED),
}
"""What a check's finding says about a pair that people made."""

_MOST_HELD_OUT = 300


def checked(units: Iterable[CorpusUnit], source: str, target: str) -> Iterator[CorpusUnit]:
    """Each unit, with a `fault` if it has one. Of equal pairs the first is kept."""
    seen: set[TrainingExample] = set()
    for unit in units:
        example = unit.example
        if unit.fault:
            yield unit
        elif not (example.source and example.target):
            yield unit._replace(fault="empty")
        elif example in seen:
            yield unit._replace(fault="duplicate")
        else:
            seen.add(example)
            found = [
                *findings(example.source, example.target, source, target),
                *markup_findings(example.source, example.target, may_omit_count=True),
            ]
            yield unit._replace(fault=next((_FAULTS[one.kind] for one in found if one.kind in _FAULTS), None))


def source_key(example: TrainingExample) -> int:
    """Equal for `Save` and `save...`, so that one is not held out while the other is trained on."""
    return zlib.crc32(regex.sub(r"\W", "", example.source.casefold()).encode())


def split(examples: Sequence[TrainingExample]) -> tuple[list[TrainingExample], list[TrainingExample]]:
    """Those to train on, and those to hold out: an eighth, or of few pairs up to a quarter."""
    keys = list(map(source_key, examples))
    distinct = sorted(set(keys))
    count = min(_MOST_HELD_OUT, max(len(distinct) // 8, min(len(distinct) // 4, 60)))
    held = set(distinct[:count])
    # One pair stands for each source, so that no source weighs more in the score.
    held_out = {key: example for key, example in zip(keys, examples, strict=True) if key in held}
    rest = [example for key, example in zip(keys, examples, strict=True) if key not in held]
    return rest, list(held_out.values())


def unseen_sentences(
    examples: Iterable[TrainingExample], held_out: Iterable[TrainingExample], source: str, target: str
) -> list[TrainingExample]:
    """The examples by sentence, without those that also stand in a held-out pair."""
    held = {
        source_key(TrainingExample(text, "")) for one in held_out for text in _sentences(one.source, source)
    }
    parts = (part for example in examples for part in by_sentence(example, source, target))
    return [part for part in parts if source_key(part) not in held]


def by_sentence(example: TrainingExample, source: str, target: str) -> list[TrainingExample]:
    """A model translates one sentence at a time, so a pair is cut if both sides have equally many."""
    ours, theirs = _sentences(example.source, source), _sentences(example.target, target)
    if example.terms or example.draft or len(ours) != len(theirs):
        return [example]
    parts = [example._replace(source=one, target=other) for one, other in zip(ours, theirs, strict=True)]
    if len(parts) > 1 and any(not _correspond(part, source, target) for part in parts):
        return [example]
    return parts


def _correspond(part: TrainingExample, source: str, target: str) -> bool:
    found = findings(part.source, part.target, source, target) + markup_findings(part.source, part.target)
    return not any(_FAULTS.get(one.kind) == MISALIGNED for one in found)


def _sentences(text: str, language: str) -> list[str]:
    return [
        line[slice(*span)]
        for line in filter(str.strip, text.splitlines())
        for span in sentence_spans(line, language, [group.span for group in groups_in(line)])
    ]
