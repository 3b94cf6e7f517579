"""Fitting the edit heads, on drafts of text that the model was not trained on.

They are tiny, and a lesson costs a pass of the proofreader. Training sees each lesson once. Here all are
kept and seen many times, and new ones come from the heads so far (Ross, Gordon and Bagnell 2011).
"""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import PRNGKeyArray

from levt_jax import Settings, TermArrays, decode
from levt_jax.config import Config, DataConfig
from levt_jax.data.batching import Batches, TrainingBatch
from levt_jax.data.examples import TrainingExample
from levt_jax.data.prepared import validation_corpus
from levt_jax.edits.canvas import from_padded
from levt_jax.edits.operations import delete
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.losses.proofreading_loss import Lessons, edit_losses, lessons
from levt_jax.search.rows import take_rows
from levt_jax.storage.bundle import Bundle

_BATCHES = (4, 12, 24, 36, 36)
"""The batches of new lessons before each fit."""

_BATCH_TOKENS, _MAX_LENGTH, _ROUNDS, _STAND_INS = 640, 52, 4, 6
_EPOCHS, _ROWS, _LR, _WEIGHT_DECAY = 6, 32, 0.006, 0.05

_HEADS = nnx.Any(*map(nnx.PathContains, ("judge", "deletion_head", "insertion_head")))


def fit_heads(bundle: Bundle, examples: Sequence[TrainingExample]) -> None:
    """Changes the bundle's model."""
    model, search, kept = bundle.model, bundle.manifest.search, []
    assert isinstance(model, LevenshteinTransformer)
    drafting = Settings(blank_penalty=search.blank_penalty, ngram_weight=search.ngram_weight, draft_rounds=0)
    config = Config(data=DataConfig(max_length=_MAX_LENGTH), model=bundle.manifest.model)
    with tempfile.TemporaryDirectory() as folder:
        corpus = validation_corpus(examples, bundle.tokenizer, config, Path(folder))
        assert corpus is not None
        batches = enumerate(
            Batches(corpus, tokens=_BATCH_TOKENS, shapes=2, pad=model.symbols.pad, seed=0).starting_at(0)
        )
        for count in _BATCHES:
            for number, batch in itertools.islice(batches, count):
                kept.append(jax.device_get(_lessons(model, batch, drafting, jax.random.key(number))))
            _fit(model, jax.tree.map(_stacked, *kept))


@jax.jit
def _lessons(
    model: LevenshteinTransformer, batch: TrainingBatch, drafting: Settings, key: PRNGKeyArray
) -> Lessons:
    """The drafts are those of decoding: searched with the n-grams, and with their stand-ins placed."""
    target = from_padded(batch.target, model.symbols.pad)
    protected = delete(target, ~model.piece_traits.stand_in[batch.target])
    indices = jnp.where(jnp.arange(_STAND_INS) < protected.lengths[:, None], jnp.arange(_STAND_INS), -1)
    terms = TermArrays(tokens=jnp.maximum(protected.tokens[:, :_STAND_INS], 0), indices=indices)
    drafts = decode(model, batch.source, terms, drafting).canvas
    return lessons(model, model.read_source(batch.source), target, drafts, key, _ROUNDS)


def _stacked(*arrays: np.ndarray) -> np.ndarray:
    """The rows of all, padded to one shape."""
    shape = np.max([array.shape for array in arrays], axis=0)
    return np.concatenate(
        [np.pad(array, [(0, 0), *((0, more) for more in (shape - array.shape)[1:])]) for array in arrays]
    )


def _fit(model: LevenshteinTransformer, given: Lessons) -> None:
    graph, weights, rest = nnx.split(model, _HEADS, ...)
    steps = _EPOCHS * len(given.clues) // _ROWS
    optimizer = optax.adamw(optax.linear_schedule(_LR, 0, steps), weight_decay=_WEIGHT_DECAY)

    def loss(weights: nnx.State, rest: nnx.State, some: Lessons) -> jax.Array:
        return jnp.stack(list(edit_losses(nnx.merge(graph, weights, rest), some).values())).sum()

    @jax.jit
    def step(weights: nnx.State, rest: nnx.State, state: optax.OptState, some: Lessons) -> tuple:
        value, gradient = jax.value_and_grad(loss)(weights, rest, some)
        changes, state = optimizer.update(gradient, state, weights)
        return optax.apply_updates(weights, changes), state, value

    state, values = optimizer.init(weights), []
    for rows in np.random.default_rng(0).integers(len(given.clues), size=(steps, _ROWS)):
        weights, state, value = step(weights, rest, state, take_rows(given, rows))
        values.append(value)
    nnx.update(model, weights)
    print(f"{len(given.clues)} lessons: a loss of {np.mean(values[-steps // _EPOCHS :]):.3f}", flush=True)
