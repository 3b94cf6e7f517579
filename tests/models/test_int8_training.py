import jax
import jax.numpy as jnp
import numpy as np
import pytest

from levt_jax.models import int8, int8_training
from levt_jax.models.losses.autoregressive_loss import candidates


@pytest.fixture(params=[True, False], ids=["own instructions", "portable"])
def either_product(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(int8, "has_byte_instructions", lambda: False)


@pytest.mark.parametrize("axis", [0, 1])
def test_the_product_of_bytes_is_exact(either_product, axis):
    a, b = np.random.default_rng(0).integers(-127, 128, (2, 40, 40), np.int8)
    expected = a.astype(int) @ (b.T if axis else b).astype(int)
    np.testing.assert_array_equal(jax.jit(lambda a, b: int8.byte_product(a, b, axis))(a, b), expected)


@pytest.mark.parametrize("outputs", [16, 96])
def test_the_result_and_both_gradients_are_close_to_float32s(either_product, outputs):
    random = np.random.default_rng(0)
    x, weights, slope = (
        random.standard_normal(shape, np.float32) for shape in ((3, 20, 32), (outputs, 32), (3, 20, outputs))
    )
    x *= random.uniform(0.5, 2, (3, 20, 1)).astype(np.float32)
    weights *= random.uniform(0.5, 2, (outputs, 1)).astype(np.float32)

    def all_three(product):
        y, backward = jax.vjp(product, x, weights)
        return y, *backward(slope)

    for ours, exact in zip(all_three(int8_training.project), all_three(lambda x, w: x @ w.T), strict=True):
        assert np.linalg.norm(ours - exact) < 0.03 * np.linalg.norm(exact)


def test_gradients_under_half_a_step_are_kept_on_average():
    slope = jnp.full((8, 2000), 1e-3).at[:, 0].set(-1)
    _, backward = jax.vjp(int8_training.project, jnp.ones((8, 4)), jnp.ones((2000, 4)))
    np.testing.assert_allclose(backward(slope)[0], slope.sum(axis=1, keepdims=True) * np.ones(4), rtol=0.05)


def test_a_batchs_candidates_hold_its_labels_and_the_shortlist_before_its_sources():
    labels, shortlist = jnp.array([[90, 91, 3, 3, 3, 3, 3, 3]]), jnp.arange(10)
    assert candidates(shortlist, jnp.array([[50, 151]]), labels, 100).tolist() == [*range(10), 90, 91]
    assert candidates(shortlist, jnp.array([[3, 151]]), labels.at[0, 0].set(3), 100).tolist() == [
        *range(10),
        51,
        91,
    ]
