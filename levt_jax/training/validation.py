"""BLEU on held-out pairs, and the search settings that a model folder carries."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from levt_jax.config import SearchConfig, Start
from levt_jax.data.corpus import Corpus
from levt_jax.engines.protocol import engine_for
from levt_jax.evaluation.quality import Scorer
from levt_jax.storage.bundle import Bundle
from levt_jax.translator import Translator

_FOR_BEAM = [{"length_penalty": penalty} for penalty in (1.0, 1.4)]
_FOR_LENGTH = [{"length_quantile": quantile} for quantile in (0.0, 0.5, 0.65, 0.8)]
_FOR_TERMS = [
    *({"empty_penalty": penalty, "length_quantile": 0.0} for penalty in (0.0, 0.5, 1.0, 1.5, 2.0)),
    *({"empty_penalty": 0.0, "length_quantile": quantile} for quantile in (0.5, 0.55, 0.6, 0.65)),
]
_FOR_DRAFT = [
    {"blank_penalty": blank, "draft_empty_penalty": empty}
    for blank in (0.0, 0.5, 1.0)
    for empty in (0.0, 0.75, 1.5)
]
_FOR_NGRAMS = [
    {"draft_rounds": 0, "ngram_weight": weight, "blank_penalty": blank}
    for weight in (0.3, 0.45)
    for blank in (0.1, 0.35, 0.6)
]
_FOR_ROUNDS = [{"draft_rounds": 0}, {"draft_rounds": 1}]


def widened(search: SearchConfig, corpus: Corpus) -> SearchConfig:
    """A model handles well what it has seen: nearly all training sources are shorter than this."""
    (longest,) = corpus.source_length_quantiles([0.999]) - 2
    return dataclasses.replace(search, split_clauses_over=max(search.split_clauses_over, int(longest)))


def bleu(bundle: Bundle, pairs: Sequence[tuple[str, str]], start: Start | None = None) -> float:
    sources, references = zip(*pairs, strict=True)
    outputs = [result.text for result in Translator(bundle).translate(sources, start=start)]
    return Scorer(references).bleu(outputs)


def tuned(bundle: Bundle, pairs: Sequence[tuple[str, str]]) -> tuple[Bundle, float]:
    """The bundle with whichever remedies for short outputs score best, and its default score."""
    model, capabilities = bundle.manifest.model, engine_for(bundle).capabilities
    if "beam" in capabilities.options:
        return _best(bundle, _FOR_BEAM, pairs, None)
    if not capabilities.edits:
        return _best(bundle, _FOR_LENGTH, pairs, None)
    if model.ngrams:
        # Bare terms are its last resort, and take ten times as long, so they get fewer pairs.
        bundle, _ = _best(bundle, _FOR_TERMS, pairs[::10], "terms")
        bundle, _ = _best(bundle, _FOR_NGRAMS, pairs, "draft")
        return _best(bundle, _FOR_ROUNDS, pairs, "draft")
    bundle, score = _best(bundle, _FOR_TERMS, pairs, "terms")
    return _best(bundle, _FOR_DRAFT, pairs, "draft") if model.draft else (bundle, score)


def _best(
    bundle: Bundle, changes: list[dict[str, Any]], pairs: Sequence[tuple[str, str]], start: Start | None
) -> tuple[Bundle, float]:
    candidates = (bundle.with_search(**change) for change in changes)
    return max(((one, bleu(one, pairs, start)) for one in candidates), key=lambda pair: pair[1])
