"""General text for a model to go on practising while it adapts, so that it forgets less.

The package holds only English. The start model writes the translations, so they show its own ways with
prose, terms, placeholders and formality, whichever model it is and whatever its target language.
"""

import dataclasses
import itertools
import random
import re
import typing
from collections.abc import Sequence
from pathlib import Path

from levt_jax.config import Formality
from levt_jax.data.examples import TrainingExample
from levt_jax.requests import Constraint, Request, Translation
from levt_jax.storage.manifest import Manifest
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.languages import primary
from levt_jax.text.source_format import InlineTerm
from levt_jax.text.words import whole_word_spans
from levt_jax.translation.options import Options
from levt_jax.translator import Translator

_TEXT = Path(__file__).with_name("general.tsv")
_YOU = re.compile(r"\b[Yy]our?\b")
_CHECKED = 5
"""One line in so many is never trained on. It shows how far the adapted model has moved."""

_LEAST_SHARE = 1 / 6
"""General examples for each of the user's own, once the text has been used up and must be repeated."""


def general_examples(
    translator: Translator, manifest: Manifest, variety: str
) -> tuple[list[TrainingExample], list[TrainingExample]]:
    """Those to rehearse, and those to check with. There are none unless the source language is English."""
    if primary(manifest.source) != "en":
        return [], []
    lines = [line.split("\t") for line in _TEXT.read_text("utf-8").splitlines() if not line.startswith("#")]
    style = manifest.model.inline_terms
    reads_terms = style == "annotate" and primary(manifest.target) == "de"
    rehearsed: list[TrainingExample] = []
    checks: list[TrainingExample] = []
    for number, (line, *entries) in enumerate(lines):
        terms = tuple(_term(line, entry) for entry in entries) if reads_terms else ()
        # Without a hint, the user's own pairs decide between `Sie` and `du`.
        hints = typing.get_args(Formality) if style == "annotate" and _YOU.search(line) else (None,)
        chosen = checks if number % _CHECKED == 0 and not terms else rehearsed
        chosen += [TrainingExample(line, "", terms, hint) for hint in hints]
    results = iter(translations(translator, rehearsed + checks, variety))
    return (
        [one._replace(target=result.text) for one in rehearsed if _is_sound(result := next(results))],
        [one._replace(target=result.text) for one in checks if (result := next(results)).text],
    )


def translations(
    translator: Translator, examples: Sequence[TrainingExample], variety: str
) -> list[Translation]:
    """Into a language such as `de-CH`, with each example's formality, and its terms as dictionary forms."""
    results: dict[int, Translation] = {}
    for hint in dict.fromkeys(example.formality for example in examples):
        own = {index: _request(one) for index, one in enumerate(examples) if one.formality == hint}
        inflect = any(request.terms for request in own.values()) or None
        options = Options.of({"inflect": inflect, "formality": hint}, protect=True)
        pending = translator.submit(list(own.values()), dataclasses.replace(options, target=variety))
        results |= zip(own, pending.result(), strict=True)
    return [results[index] for index in range(len(examples))]


def to_mix_in(general: Sequence[TrainingExample], own: int) -> list[TrainingExample]:
    """For so many examples of the user's. They never outnumber those."""
    count = max(min(own, len(general)), round(own * _LEAST_SHARE))
    return list(itertools.islice(itertools.cycle(random.Random(0).sample(general, len(general))), count))


def _request(example: TrainingExample) -> Request:
    terms = (
        Constraint(source=span and example.source[slice(*span)], target=term.targets)
        for span, term in example.terms
    )
    return Request(example.source, tuple(terms))


def _term(line: str, entry: str) -> tuple[tuple[int, int], InlineTerm]:
    source, _, target = entry.partition("=")
    return next(whole_word_spans(line, source)), InlineTerm((target,), exact=False, gender=gender_of(target))


def _is_sound(result: Translation) -> bool:
    return bool(result.text) and not result.flags and all(term.applied for term in result.terms)
