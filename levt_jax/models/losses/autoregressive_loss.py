"""An autoregressive model's loss: each token of the target, given those before it."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int, PRNGKeyArray

from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.losses.cross_entropy import Losses, cross_entropy
from levt_jax.models.numerics import Dropout


def autoregressive_losses(
    model: AutoregressiveTransformer,
    batch: TrainingBatch,
    key: PRNGKeyArray,
    dropout: Dropout,
    config: TrainConfig,
) -> Losses:
    """A model with a shortlist chooses among that and the batch's own pieces, much as it does in decoding."""
    source, target = map(jnp.asarray, batch)
    states, labels = model.read(model.read_source(source, dropout), target[:, :-1], dropout), target[:, 1:]
    counted = labels != model.symbols.pad
    if model.shortlist is None:
        logits = model.word_logits(states)
    else:
        pieces = candidates(model.shortlist, source, labels, len(model.output_table()))
        logits, labels = model.logits_of(states, pieces), jnp.searchsorted(pieces, labels)
    return {"word": cross_entropy(logits, labels, counted, config.label_smoothing)}


def candidates(
    shortlist: Int[Array, " listed"],
    source: Int[Array, "batch source"],
    labels: Int[Array, "batch target"],
    vocabulary: int,
) -> Int[Array, " candidates"]:
    """Sorted: all labels, the shortlist, and those pieces of the sources that there is room for."""
    need = jnp.zeros(vocabulary).at[source % vocabulary].set(1).at[shortlist].set(2).at[labels].set(3)
    room = max(len(shortlist) + labels.size // 4, labels.size)
    return jnp.sort(jax.lax.top_k(need, min(room, vocabulary))[1])
