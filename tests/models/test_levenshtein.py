import jax
import jax.numpy as jnp
import numpy as np
import pytest

from levt_jax.models.numerics import Dropout, project
from tests import toy


@jax.jit
def logits(model, source, tokens, lengths):
    deletion, insertion, word = model.read(model.read_source(source), tokens, lengths)
    return model.deletion_logits(deletion), model.insertion_logits(insertion)[:, :-1], model.word_logits(word)


@pytest.mark.parametrize(
    "changes", [{}, {"encoder_positions": "relative", "decoder_positions": "sinusoidal"}]
)
def test_padding_and_neighbours_change_nothing(changes):
    model = toy.random_bundle(0, **changes).model
    pad = model.symbols.pad
    alone = logits(model, np.array([[1, 280, 2]]), np.array([[1, -1, 290, 2]]), np.array([4]))
    source = np.array([[1, 280, 2, pad, pad], [1, 300, 301, 302, 2]])
    among = logits(model, source, np.array([[1, -1, 290, 2, -2, -2], [1, 9, 9, 9, 9, 2]]), np.array([4, 6]))
    for one, other in zip(alone, among, strict=True):
        np.testing.assert_allclose(one[0], other[0, : one.shape[1]], atol=1e-5)


@pytest.mark.parametrize(("dtype", "tolerance"), [(jnp.float32, 1e-4), (jnp.bfloat16, 0.15)])
@pytest.mark.parametrize("outputs", [3, 7])
def test_the_products_own_gradient_is_the_true_one(dtype, tolerance, outputs):
    random = np.random.default_rng(0)
    x, weights = (jnp.asarray(random.normal(size=shape), jnp.float32) for shape in ((2, 4, 5), (outputs, 5)))
    ours = jax.jit(jax.grad(lambda x, w: jnp.sin(project(x, w.astype(dtype))).sum(), (0, 1)))(x, weights)
    theirs = jax.jit(jax.grad(lambda x, w: jnp.sin(x @ w.T).sum(), (0, 1)))(x, weights)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=tolerance), ours, theirs)


def test_dropout_keeps_the_mean_and_draws_independent_masks():
    dropout = Dropout(0.25, jax.random.key(0))
    first, second = (np.asarray(dropout(jnp.ones(40_000))) for _ in range(2))
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.02
