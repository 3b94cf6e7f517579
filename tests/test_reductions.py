"""The quick maxima, against sorting."""

import jax
import numpy as np
import pytest

from levt_jax.reductions import top_indices


@pytest.mark.parametrize("size", [5, 1024, 1100])
def test_top_indices_is_top_k(size):
    values = np.random.default_rng(0).standard_normal((50, size), np.float32)
    values[0, -3:] = values[1, 2:5] = [7, 8, 9]
    found = jax.jit(jax.vmap(lambda row: top_indices(row, 4)))(values)
    np.testing.assert_array_equal(found, np.argsort(-values)[:, :4])
