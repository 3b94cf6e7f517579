"""An autoregressive model's loss: each token of the target, given those before it."""

import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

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
    source, target = map(jnp.asarray, batch)
    states, labels = model.read(model.read_source(source, dropout), target[:, :-1], dropout), target[:, 1:]
    logits = model.word_logits(states)
    return {"word": cross_entropy(logits, labels, labels != model.symbols.pad, config.label_smoothing)}
