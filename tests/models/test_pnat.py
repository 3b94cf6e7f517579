import itertools
import math

import jax
import numpy as np
import optax
import pytest
from flax import nnx
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.config import ModelConfig, TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.models.families import make_model
from levt_jax.models.layers import Attention, Initializer
from levt_jax.models.losses.families import losses
from levt_jax.models.position_predictors import ParallelPredictor, Pointer
from tests import toy

CONFIG = ModelConfig(**toy.SMALL)
KINDS = [Pointer, ParallelPredictor]

predict = jax.jit(lambda predictor, *arrays: predictor(*arrays))
log_probabilities = jax.jit(lambda predictor, *arrays: predictor.log_probabilities(*arrays))


def noise(seed, *shape):
    return np.random.default_rng(seed).standard_normal((*shape, CONFIG.width), np.float32)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(
    seed=st.integers(0, 99),
    scale=st.sampled_from([0, 1, 30, 1e12, math.inf, math.nan]),
    lengths=st.lists(st.integers(0, 7), min_size=3, max_size=3),
)
def test_every_predicted_order_is_a_permutation(kind, seed, scale, lengths):
    orders = predict(kind(CONFIG, Initializer(seed)), noise(seed, 3, 7) * scale, np.array(lengths))
    for order, length in zip(orders.tolist(), lengths, strict=True):
        assert sorted(order[:length]) + order[length:] == list(range(7))


def test_the_pointer_follows_the_distribution_that_it_is_trained_on():
    pointer, slots = Pointer(CONFIG, Initializer(0)), 3 * noise(0, 3, 7)
    orders = np.array([[*order, 4, 5, 6] for order in itertools.permutations(range(4))])
    for own, found in zip(slots, predict(pointer, slots, np.full(3, 4)), strict=True):
        steps = np.asarray(log_probabilities(pointer, np.tile(own, (24, 1, 1)), np.full(24, 4), orders))[
            :, :4
        ]
        assert np.exp(steps.sum(axis=1)).sum() == pytest.approx(1, abs=1e-4)
        assert found.tolist() == orders[max(range(24), key=lambda row: steps[row].round(4).tolist())].tolist()


def test_relative_positions_add_a_clipped_embedding_to_each_key():
    attention, x = Attention(ModelConfig(width=16, heads=1), Initializer(0), reach=2), noise(0, 7)
    query, key, value, output = (
        getattr(attention, name).kernel.get_value().T for name in ("query", "key", "value", "output")
    )
    table = attention.offsets.get_value()
    scores = [
        [x[i] @ query @ (x[j] @ key + table[np.clip(j - i, -2, 2) + 2]) for j in range(7)] for i in range(7)
    ]
    weights = np.exp(np.array(scores) / 4)
    expected = weights / weights.sum(axis=1, keepdims=True) @ x @ value @ output
    found = jax.jit(lambda own, x: own(x, own.context(x), 0))(attention, x[None])
    np.testing.assert_allclose(found[0], expected, atol=1e-5)


def swapped_blocks(draw, rows):
    """`a b | c d e` becomes `c d e | a b`, in eight different pieces."""
    pieces = draw.permuted(np.tile(np.arange(301, 321), (rows, 1)), axis=1)[:, :8]
    marker = draw.integers(1, 7, rows)
    pieces[np.arange(rows), marker] = 300
    orders = np.array([[*range(at + 1, 8), at, *range(at)] for at in marker])
    sides = (pieces, np.take_along_axis(pieces, orders, axis=1))
    return TrainingBatch(*(np.pad(side, ((0, 0), (1, 1)), constant_values=(1, 2)) for side in sides)), orders


def test_on_predicted_orders_the_word_loss_does_not_depend_on_the_search():
    model = make_model(ModelConfig(family="pnat", **toy.SMALL), toy.tokenizer(), seed=0)
    batch, _ = swapped_blocks(np.random.default_rng(0), 8)

    def word_loss(cost, share):
        config = TrainConfig(move_cost=cost, predicted_order_share=float(share), dropout=0)
        return float(jax.jit(lambda model: losses(model, batch, jax.random.key(0), config)["word"])(model))

    assert word_loss(0, 1) == pytest.approx(word_loss(9, 1), rel=1e-6)
    assert word_loss(0, 1) != pytest.approx(word_loss(0, 0), rel=1e-4)


def test_without_a_cost_for_moving_it_learns_where_each_slot_goes():
    sizes = toy.SMALL | {"width": 32, "feed_forward": 64}
    model = make_model(ModelConfig(family="pnat", **sizes), toy.tokenizer(), seed=0)
    graph, weights, rest = nnx.split(model, nnx.Param, ...)
    config, optimizer = TrainConfig(move_cost=0, dropout=0), optax.adam(optax.linear_schedule(0.01, 0, 500))

    @jax.jit
    def step(weights, state, batch):
        def total(weights):
            return sum(losses(nnx.merge(graph, weights, rest), batch, jax.random.key(0), config).values())

        changes, state = optimizer.update(jax.grad(total)(weights), state)
        return optax.apply_updates(weights, changes), state

    @jax.jit
    def predicted(model, source, lengths):
        return model.order(model.slots(model.read_source(source), lengths, 8), lengths)

    draw, state = np.random.default_rng(0), optimizer.init(weights)
    for _ in range(500):
        weights, state = step(weights, state, swapped_blocks(draw, 32)[0])
    batch, orders = swapped_blocks(draw, 200)
    found = predicted(nnx.merge(graph, weights, rest), batch.source, np.full(200, 8))
    assert np.mean(found == orders) >= 0.98
