"""PNAT's losses, and the heuristic search that says which slot should write which word."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.edits.slots import MAX_LENGTH_OFFSET, SlotOrder, arranged, greedy_matching, within
from levt_jax.models.layers import States
from levt_jax.models.losses.cross_entropy import Losses, cross_entropy
from levt_jax.models.numerics import Dropout
from levt_jax.models.pnat import PnatTransformer

_POSITION_WEIGHT, _LENGTH_WEIGHT, _MATCH_WEIGHT = 0.3, 0.1, 0.5

_MATCH_SHARPNESS = 10.0
_RIVAL_ROWS = 4


def searched_order(
    model: PnatTransformer,
    slots: States,
    words: Int[Array, "batch slots"],
    lengths: Int[Array, " batch"],
    move_cost: float,
) -> SlotOrder:
    """Gives each word of a known translation the slot that is most like its embedding, greedily.

    `move_cost` is in cosine similarity, for each place that a slot moves. It decides while that is noise.
    """
    similarity = _unit(model.output_table()[words]) @ _unit(slots).mT
    places = jnp.arange(words.shape[1])
    scores = jax.lax.stop_gradient(similarity) - move_cost * jnp.abs(places - places[:, None])
    return greedy_matching(scores, lengths)


def pnat_losses(
    model: PnatTransformer, batch: TrainingBatch, key: PRNGKeyArray, dropout: Dropout, config: TrainConfig
) -> Losses:
    """Each with its weight. Without a position predictor, slot i writes word i."""
    source, target = map(jnp.asarray, batch)
    memory = model.read_source(source, dropout)
    words, lengths = target[:, 1:-1], (target != model.symbols.pad).sum(axis=1) - 2
    offsets = (lengths + 2 - memory.visible.sum(axis=1)).clip(-MAX_LENGTH_OFFSET, MAX_LENGTH_OFFSET)
    length_loss = cross_entropy(model.length_logits(memory), offsets + MAX_LENGTH_OFFSET, lengths > 0)
    losses = {"length": _LENGTH_WEIGHT * length_loss}

    real, slots = within(lengths, words.shape[1]), model.slots(memory, lengths, words.shape[1], dropout)
    if model.predictor is None:
        order = model.order(slots, lengths)
    else:
        order = searched_order(model, slots, words, lengths, config.move_cost)
        likelihoods = model.predictor.log_probabilities(slots, lengths, order)
        losses["position"] = _POSITION_WEIGHT * -likelihoods.mean(where=real)
    losses["match"] = _MATCH_WEIGHT * _match_loss(
        arranged(slots, order), model.output_table()[words], lengths
    )
    if config.predicted_order_share:  # Decoding has only the predicted order, with its mistakes.
        frozen, inputs = jax.lax.stop_gradient((model, slots))
        predicts = jax.random.bernoulli(key, config.predicted_order_share, (len(order), 1))
        order = jnp.where(predicts, frozen.order(inputs, lengths), order)
    logits = model.word_logits(model.read(memory, slots, lengths, order, dropout))
    return {**losses, "word": cross_entropy(logits, words, real, config.label_smoothing)}


def _match_loss(slots: States, embeddings: States, lengths: Int[Array, " batch"]) -> Float[Array, ""]:
    """Teaches the search's similarity: a slot must tell its word from the others of a few sentences."""
    real = within(lengths, slots.shape[1])

    def with_rivals(array: Array) -> Array:
        return jnp.concatenate([jnp.roll(array, shift, axis=0) for shift in range(_RIVAL_ROWS)], axis=1)

    logits = _MATCH_SHARPNESS * _unit(slots) @ with_rivals(_unit(embeddings)).mT
    own = jnp.broadcast_to(jnp.arange(real.shape[1]), real.shape)
    return cross_entropy(jnp.where(with_rivals(real)[:, None], logits, -1e4), own, real)


def _unit(x: States) -> States:
    return x * jax.lax.rsqrt(jnp.square(x).sum(axis=-1, keepdims=True) + 1e-9)
