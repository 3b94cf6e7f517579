"""The losses of whichever family a model belongs to."""

from collections.abc import Callable

import jax
from jaxtyping import PRNGKeyArray

from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.models.families import Model
from levt_jax.models.losses.autoregressive_loss import autoregressive_losses
from levt_jax.models.losses.cross_entropy import Losses
from levt_jax.models.losses.levenshtein_loss import levenshtein_losses
from levt_jax.models.losses.pnat_loss import pnat_losses
from levt_jax.models.numerics import Dropout

_LOSSES: dict[str, Callable[..., Losses]] = {
    "levenshtein": levenshtein_losses,
    "autoregressive": autoregressive_losses,
    "pnat": pnat_losses,
}


def losses(model: Model, batch: TrainingBatch, key: PRNGKeyArray, config: TrainConfig) -> Losses:
    """Their sum is what training minimises."""
    dropout_key, key = jax.random.split(key)
    return _LOSSES[model.config.family](model, batch, key, Dropout(config.dropout, dropout_key), config)
