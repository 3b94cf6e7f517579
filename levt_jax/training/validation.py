"""BLEU on held-out pairs, and the search settings that a model folder carries."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from levt_jax.config import SearchConfig
from levt_jax.data.corpus import Corpus
from levt_jax.evaluation.quality import Scorer
from levt_jax.storage.bundle import Bundle
from levt_jax.translator import Translator

_CANDIDATES = {
    "levenshtein": [
        *({"empty_penalty": penalty} for penalty in (0.0, 0.5, 1.0, 1.5, 2.0)),
        *({"length_quantile": quantile} for quantile in (0.5, 0.55, 0.6, 0.65)),
    ],
    "autoregressive": [{"length_penalty": penalty} for penalty in (1.0, 1.4)],
}


def splitting_lengths(corpus: Corpus) -> SearchConfig:
    """A model handles well what it has seen: most training sources are shorter than these."""
    usual, rare = np.quantile(corpus.source.lengths - 2, [0.75, 0.999])
    return SearchConfig(split_sentences_over=max(1, int(usual)), split_clauses_over=max(32, int(rare)))


def bleu(bundle: Bundle, pairs: Sequence[tuple[str, str]]) -> float:
    sources, references = zip(*pairs, strict=True)
    outputs = [result.text for result in Translator(bundle).translate(sources)]
    return Scorer(references).bleu(outputs)


def tuned(bundle: Bundle, pairs: Sequence[tuple[str, str]]) -> tuple[Bundle, float]:
    """The bundle with whichever remedy for short outputs scores best, and that score."""

    def with_search(changes: dict) -> Bundle:
        search = dataclasses.replace(bundle.manifest.search, **changes)
        return dataclasses.replace(bundle, manifest=dataclasses.replace(bundle.manifest, search=search))

    candidates = map(with_search, _CANDIDATES[bundle.manifest.model.family])
    return max(((candidate, bleu(candidate, pairs)) for candidate in candidates), key=lambda pair: pair[1])
