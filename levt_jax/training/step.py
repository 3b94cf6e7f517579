"""One update. The gradient is compiled for each batch shape, and the optimiser once for all of them."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from levt_jax.config import TrainConfig
from levt_jax.data.batching import Batch
from levt_jax.models.families import Model
from levt_jax.models.transformer import with_precision
from levt_jax.training.losses import Losses, losses
from levt_jax.training.optimizer import make_optimizer


class TrainState(NamedTuple):
    weights: nnx.State
    optimizer: optax.OptState


@functools.partial(jax.jit, static_argnums=(0, 1))
def gradients(
    graph: nnx.GraphDef,
    config: TrainConfig,
    weights: nnx.State,
    fixed: nnx.State,
    batch: Batch,
    key: PRNGKeyArray,
    step: ArrayLike,
) -> tuple[nnx.State, Losses]:
    """Roll-in, oracle, losses and their gradient, all on the device."""

    def total(weights: nnx.State) -> tuple[Float[Array, ""], Losses]:
        model = nnx.merge(graph, with_precision(weights, config.precision, embeddings=False), fixed)
        parts = losses(model, batch, jax.random.fold_in(key, step), config)
        return jnp.stack(list(parts.values())).sum(), parts

    return jax.grad(total, has_aux=True)(weights)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
def update(config: TrainConfig, state: TrainState, gradient: nnx.State, lr: ArrayLike) -> TrainState:
    changes, optimizer = make_optimizer(config).update(gradient, state.optimizer, state.weights)
    return TrainState(jax.tree.map(lambda w, change: w + lr * change, state.weights, changes), optimizer)


class Stepper:
    """Trains one model. It compiles ahead of a step, so that a run's minutes count training alone."""

    def __init__(self, model: Model, config: TrainConfig, seed: int) -> None:
        self._graph, state = nnx.split(jax.device_put(model))
        weights = nnx.filter_state(state, nnx.Param)
        self._fixed = nnx.filter_state(state, nnx.Not(nnx.Param))
        self._config, self._key = config, jax.random.key(seed)
        self.initial = TrainState(weights, jax.jit(make_optimizer(config).init)(weights))
        self._update = update.lower(config, self.initial, weights, 0.0).compile()
        self._gradients: dict[Any, jax.stages.Compiled] = {}

    def prepare(self, state: TrainState, batch: Batch) -> None:
        if _shapes(batch) not in self._gradients:
            arguments = (state.weights, self._fixed, batch, self._key, 0)
            self._gradients[_shapes(batch)] = gradients.lower(self._graph, self._config, *arguments).compile()

    def __call__(self, state: TrainState, batch: Batch, step: int, lr: float) -> tuple[TrainState, Losses]:
        """Consumes `state`. The batch must have been prepared."""
        gradient, parts = self._gradients[_shapes(batch)](state.weights, self._fixed, batch, self._key, step)
        return self._update(state, gradient, lr), parts

    def model(self, state: TrainState) -> Model:
        return nnx.merge(self._graph, state.weights, self._fixed)


def _shapes(batch: Batch) -> Any:
    return tuple(jnp.shape(array) for array in batch)
