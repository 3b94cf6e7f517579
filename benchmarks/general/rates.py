"""The speed of the models that ship, on whichever device JAX finds, in batches and one sentence a call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.speed.timing import warm
from levt_jax import Constraint, Translator
from levt_jax.evaluation.quality import Scorer

HEADER = "| System | BLEU | Passes | Sentences a second | One sentence |\n|---|---|---|---|---|"

_EVERY = 20
"""One sentence in so many is timed alone."""


def systems(general: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """By label, a model and its options."""
    quick = {"precision": "bfloat16"}
    return {
        "`en-de`": ("en-de", {}),
        "`en-de`, bfloat16": ("en-de", quick),
        "`en-de`, bfloat16, checking drafts": ("en-de", quick | {"draft_model": general}),
        "`en-de-general`": (general, {}),
        "`en-de-general`, bfloat16": (general, quick),
        "Its draft alone, bfloat16": (general, quick | {"max_rounds": 0}),
    }


def cells(
    model: str,
    options: dict[str, Any],
    sentences: Sequence[tuple[str, Sequence[Constraint]]],
    references: Sequence[str],
) -> str:
    """A row of the table, warm and from text to text."""
    translator, few = Translator.load(model), sentences[::_EVERY]
    lines, terms = zip(*sentences, strict=True)
    results, together = warm(lambda: translator.translate(lines, terms=terms, **options))
    _, alone = warm(lambda: [translator.translate([line], terms=[own], **options) for line, own in few])
    bleu, passes = Scorer(references).bleu([one.text for one in results]), [one.passes for one in results]
    speeds = f"{len(lines) / together:,.0f} | {1000 * alone / len(few):.0f} ms"
    return f"{bleu:.1f} | {np.mean(passes):.1f} | {speeds}"
