"""Models prepared for decoding, and their products, against plain arithmetic."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.models import int8
from levt_jax.models.numerics import project
from levt_jax.models.precision import for_decoding
from tests import toy

OUTPUTS, INPUTS = 256, 128
rows = st.sampled_from([1, 2, 5, 16, 40])
"""Each takes another way through the products."""


def drawn(count, seed):
    random = np.random.default_rng(seed)
    x = random.standard_normal((count, INPUTS), np.float32) * np.float32(
        10.0 ** random.integers(-3, 4, (count, 1))
    )
    weights = random.standard_normal((OUTPUTS, INPUTS), np.float32)
    x[0] *= seed % 2
    weights[0] = 0
    return x, weights


@given(rows, st.integers(0, 99))
def test_a_float_product_is_the_same_with_the_weights_on_either_side(count, seed):
    x, weights = drawn(count, seed)
    assert (
        np.abs(jax.jit(project)(x, weights) - x @ weights.T) <= 1e-4 * np.abs(x).max(axis=1, keepdims=True)
    ).all()


@given(rows, st.integers(0, 99))
def test_an_int8_product_is_close_and_each_row_is_exactly_as_it_would_be_alone(count, seed):
    x, weights = drawn(count, seed)
    found = np.asarray(jax.jit(int8.project)(x, int8.quantize(weights)))
    assert (np.abs(found - x @ weights.T) <= 0.4 * np.abs(x).max(axis=1, keepdims=True)).all()
    np.testing.assert_array_equal(found[-1:], jax.jit(int8.project)(x[-1:], int8.quantize(weights)))


@pytest.mark.parametrize("count", [5, 40])
def test_an_int8_product_is_the_same_whatever_the_processors_instructions(count, monkeypatch):
    (x, weights), found = drawn(count, 1), []
    for sets in ({"avx512_vnni"}, {"avx2"}):
        monkeypatch.setattr(int8, "instruction_sets", sets.copy)
        found.append(jax.jit(lambda *both: int8.project(*both))(x, int8.quantize(weights)))
    np.testing.assert_array_equal(*found)


@given(st.integers(0, 99))
def test_int8_attention_is_close_and_the_same_for_one_query_as_for_many(seed):
    queries, keys, values = np.random.default_rng(seed).standard_normal((3, 2, 12, 16), np.float32)

    def bytes_and_scales(x):
        whole, scales = int8.rounded(x)
        return whole.astype("int8"), scales

    found = [
        int8.softmax_average(int8.similarities(own, *bytes_and_scales(keys)), *bytes_and_scales(values))
        for own in (queries, queries[:, :1])
    ]
    np.testing.assert_allclose(found[0], jax.nn.softmax(queries @ keys.mT) @ values, atol=0.1)
    np.testing.assert_array_equal(found[0][:, :1], found[1])


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.05), ("int8", 0.05)])
def test_a_prepared_model_computes_what_the_stored_one_does(precision, tolerance):
    model = toy.random_bundle(0, family="autoregressive", bias=True, output_bias=True, gated=True).model
    random, shortlist = np.random.default_rng(0), np.array([9, 3, 200])
    model = jax.tree.map(
        lambda a: (
            a + 0.1 * random.standard_normal(a.shape, a.dtype) if a.ndim == 1 and a.dtype == "float32" else a
        ),
        model,
    )
    tokens = random.integers(8, 300, (2, 5))

    @jax.jit
    def logits(own):
        states = own.read(own.read_source(tokens), tokens)
        return own.word_logits(states), own.listed_logits(states)

    (expected, _), (found, listed) = logits(model), logits(for_decoding(model, precision, shortlist))
    np.testing.assert_allclose(found, expected, atol=tolerance)
    np.testing.assert_allclose(listed, expected[..., shortlist], atol=tolerance)
    np.testing.assert_array_equal(logits(model)[0], expected)
