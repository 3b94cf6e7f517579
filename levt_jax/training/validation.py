"""Loss and BLEU on held-out pairs, and the search settings that a model folder carries."""

import dataclasses
import functools
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, ArrayLike, Float

from levt_jax.config import Config, SearchConfig, Start, TrainConfig
from levt_jax.data.batching import Batches, TrainingBatch
from levt_jax.data.corpus import Corpus
from levt_jax.data.examples import TrainingExample
from levt_jax.data.prepared import validation_corpus
from levt_jax.engines.protocol import engine_for
from levt_jax.evaluation.quality import Scorer
from levt_jax.models.families import Model
from levt_jax.models.losses.families import losses
from levt_jax.storage.bundle import Bundle
from levt_jax.text.tokenizer import Tokenizer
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

_LOSS_TOKENS, _LOSS_SHAPES = 512, 2
_PLAIN_LOSS = TrainConfig(dropout=0, label_smoothing=0)


class Validator:
    """Scores a run's models.

    The loss is the training loss for each target token, without dropout or label smoothing. Its batches and
    random draws depend on neither the seed nor the training's batches, so that runs compare.
    """

    def __init__(self, examples: Sequence[TrainingExample], tokenizer: Tokenizer, config: Config) -> None:
        self._pairs = [(example.source, example.target) for example in examples]
        self._pad, self._batches = tokenizer.symbols.pad, []
        with tempfile.TemporaryDirectory() as folder:
            if corpus := validation_corpus(examples, tokenizer, config, Path(folder)):
                shapes = 1 if len(corpus) < 200 else _LOSS_SHAPES
                batches = Batches(corpus, tokens=_LOSS_TOKENS, shapes=shapes, pad=self._pad, seed=0)
                self._batches = list(itertools.islice(batches.starting_at(0), batches.per_epoch))

    def figures(self, bundle: Bundle, *, with_bleu: bool = True) -> dict[str, float]:
        """By their names in `metrics.jsonl`. There is no loss if every pair is too long."""
        figures = {"valid_loss": self._mean_loss(bundle.model)} if self._batches else {}
        return figures | ({"valid_bleu": round(bleu(bundle, self._pairs), 2)} if with_bleu else {})

    def tuned(self, bundle: Bundle) -> tuple[Bundle, dict[str, float]]:
        """The bundle with its best search settings, and its figures."""
        bundle, score = tuned(bundle, self._pairs)
        return bundle, self.figures(bundle, with_bleu=False) | {"valid_bleu": round(score, 2)}

    def _mean_loss(self, model: Model) -> float:
        graph, state = nnx.split(model)
        means = [_loss(graph, state, batch, index) for index, batch in enumerate(self._batches)]
        tokens = [np.sum(np.asarray(batch.target)[:, 1:] != self._pad) for batch in self._batches]
        return float(np.average(jax.device_get(means), weights=tokens))


@functools.partial(jax.jit, static_argnums=0)
def _loss(graph: nnx.GraphDef, state: nnx.State, batch: TrainingBatch, index: ArrayLike) -> Float[Array, ""]:
    parts = losses(nnx.merge(graph, state), batch, jax.random.key(index), _PLAIN_LOSS)
    return jnp.stack(list(parts.values())).sum()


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
    if model.proofreader_layers:
        # Its rounds take long and gain little from tuning, but heads that have hardly been trained do harm.
        rounds = bundle.manifest.search.draft_rounds or SearchConfig.untrained(model).draft_rounds
        return _best(bundle, [{"draft_rounds": rounds}, {"draft_rounds": 0}], pairs, "draft")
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
