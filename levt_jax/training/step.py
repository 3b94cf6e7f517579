"""One update on a mesh. The gradient is compiled for each batch shape, and the optimiser once for all."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax.sharding import Mesh
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from levt_jax.config import Config, TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.mesh import gather, keep_whole, replicated, scatter, split_matrix
from levt_jax.models.families import Model
from levt_jax.models.losses.cross_entropy import Losses
from levt_jax.models.losses.families import losses
from levt_jax.models.precision import for_training, quickest_precision
from levt_jax.models.transformer import Trait
from levt_jax.training.flops import matmul_flops
from levt_jax.training.optimizer import make_optimizer


class TrainState(NamedTuple):
    weights: nnx.State
    optimizer: optax.OptState


class StepTotals(NamedTuple):
    """What one batch showed. It is counted on the devices, since a process holds only its own rows."""

    losses: Losses
    tokens: Int[Array, ""]
    padding_share: Float[Array, ""]


def gradients(
    graph: nnx.GraphDef,
    config: TrainConfig,
    weights: nnx.State,
    fixed: nnx.State,
    batch: TrainingBatch,
    key: PRNGKeyArray,
    index: ArrayLike,
) -> tuple[nnx.State, StepTotals]:
    """Roll-in, oracle, losses and their gradient for the run's batch number `index`, all on the device."""

    def total(weights: nnx.State) -> tuple[Float[Array, ""], StepTotals]:
        # Left to choose, the compiler might split the activations as the weights are, and not by rows.
        cast = for_training(nnx.merge_state(weights, fixed), config.precision)
        model = nnx.merge(graph, keep_whole(cast))
        model.set_attributes(remat=config.remat, rounds_to_int8=config.precision == "int8")
        parts = losses(model, batch, jax.random.fold_in(key, index), config)
        source, target = (jnp.asarray(side) == model.symbols.pad for side in batch)
        tally = StepTotals(parts, jnp.sum(~target[:, 1:]), jnp.hstack([source, target]).mean())
        return jnp.stack(list(parts.values())).sum(), tally

    return jax.grad(total, has_aux=True)(weights)


def update(config: TrainConfig, state: TrainState, gradient: nnx.State, lr: ArrayLike) -> TrainState:
    """`gradient` is the sum over the step's batches."""
    mean = optax.tree.scale(1 / config.accumulation, gradient)
    changes, optimizer = make_optimizer(config).update(mean, state.optimizer, state.weights)
    return TrainState(jax.tree.map(lambda w, change: w + lr * change, state.weights, changes), optimizer)


@functools.partial(jax.jit, donate_argnums=0)
def _add(total: nnx.State, gradient: nnx.State) -> nnx.State:
    return optax.tree.add(total, gradient)


@jax.jit
def is_finite(state: TrainState) -> Bool[Array, ""]:
    return jnp.stack([jnp.isfinite(array).all() for array in jax.tree.leaves(state)]).all()


class Stepper:
    """Trains one model. It compiles ahead of a step, so that a run's minutes count training alone."""

    def __init__(self, model: Model, config: Config, mesh: Mesh, shortlist: np.ndarray | None = None) -> None:
        precision = config.train.precision or quickest_precision(config.model.width)
        self.mesh, self._config = mesh, dataclasses.replace(config.train, precision=precision)
        if shortlist is not None:
            model = nnx.clone(model)
            model.listed = Trait(shortlist)
        self._graph, state = nnx.split(model)
        trained = _trained(config.train)
        self._first_weights = nnx.filter_state(state, trained)
        self._fixed = scatter(nnx.filter_state(state, nnx.Not(trained)), replicated(mesh))
        self._key = jax.jit(jax.random.key, out_shardings=replicated(mesh))(config.seed)
        self.parameters = optax.tree.size(nnx.filter_state(state, nnx.Param))

        def placed(array: jax.ShapeDtypeStruct) -> jax.ShapeDtypeStruct:
            sharding = split_matrix(mesh, array.shape) if config.mesh.shard_weights else replicated(mesh)
            return array.update(sharding=sharding)

        self._abstract = jax.tree.map(placed, jax.eval_shape(self._start, self._first_weights))
        self._shardings = jax.tree.map(lambda array: array.sharding, self._abstract)
        self._gradients: dict[Any, tuple[jax.stages.Compiled, int]] = {}
        self._update: jax.stages.Compiled | None = None

    def initial(self) -> TrainState:
        start = jax.jit(self._start, out_shardings=self._shardings)
        return start(scatter(self._first_weights, self._shardings.weights))

    def trace_gradients(self, batch: TrainingBatch) -> jax.stages.Traced:
        results = (self._shardings.weights, replicated(self.mesh))
        jitted = jax.jit(gradients, static_argnums=(0, 1), out_shardings=results)
        with jax.set_mesh(self.mesh):
            weights = self._abstract.weights
            return jitted.trace(self._graph, self._config, weights, self._fixed, batch, self._key, 0)

    def trace_update(self) -> jax.stages.Traced:
        jitted = jax.jit(update, static_argnums=0, donate_argnums=1, out_shardings=self._shardings)
        return jitted.trace(self._config, self._abstract, self._abstract.weights, 0.0)

    def prepare(self, batch: TrainingBatch) -> int:
        """Compiles what this batch needs, if it is the first of its shape. Returns its gradient's FLOPs."""
        if self._update is None:
            self._update = self.trace_update().lower().compile()
        if _shapes(batch) not in self._gradients:
            traced = self.trace_gradients(batch)
            self._gradients[_shapes(batch)] = traced.lower().compile(), matmul_flops(traced.jaxpr.jaxpr)
        return self._gradients[_shapes(batch)][1]

    def __call__(
        self, state: TrainState, batches: Sequence[TrainingBatch], step: int, lr: float
    ) -> tuple[TrainState, list[StepTotals]]:
        """Queues a step on the devices, and consumes `state`. The batches must have been prepared."""
        assert self._update is not None
        total, tallies = None, []
        for index, batch in enumerate(batches, step * len(batches)):
            program, _ = self._gradients[_shapes(batch)]
            gradient, tally = program(state.weights, self._fixed, batch, self._key, index)
            total = gradient if total is None else _add(total, gradient)
            tallies.append(tally)
        return self._update(state, total, lr), tallies

    def model(self, state: TrainState) -> Model:
        """A copy on this process's first device. Every process must call it."""
        return nnx.merge(self._graph, *jax.device_put(gather(self.mesh, (state.weights, self._fixed))))

    def _start(self, weights: nnx.State) -> TrainState:
        return TrainState(weights, make_optimizer(self._config).init(weights))


def _trained(config: TrainConfig) -> nnx.filterlib.Filter:
    def is_free(path: nnx.filterlib.PathParts, _: Any) -> bool:
        return ("embeddings" if str(path[0]).endswith("embedding") else path[0]) not in config.freeze

    return nnx.All(nnx.Param, is_free)


def _shapes(batch: TrainingBatch) -> Any:
    return tuple(jnp.shape(array) for array in batch)
