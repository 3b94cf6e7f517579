"""A model in the form that `jax.jit` takes quickest."""

import functools
from typing import Any

import jax
from flax import nnx

from levt_jax.config import Precision
from levt_jax.models.transformer import with_precision


class Structure:
    """A model without its arrays, to be a static argument. Hashing and flattening an NNX graph at every call
    would take longer than decoding one sentence, so equal structures are one object, hashed by identity."""

    def __init__(self, graph: nnx.GraphDef, tree: jax.tree_util.PyTreeDef) -> None:
        self._graph, self._tree = graph, tree

    def merge(self, arrays: list[jax.Array]) -> Any:
        return nnx.merge(self._graph, jax.tree.unflatten(self._tree, arrays))


_structure = functools.lru_cache(maxsize=32)(Structure)


class JitModel:
    def __init__(self, model: nnx.Module) -> None:
        graph, self._state = nnx.split(model)
        self.structure = _structure(graph, jax.tree.structure(self._state))
        self._arrays: dict[Precision, list[jax.Array]] = {}

    def arrays(self, precision: Precision) -> list[jax.Array]:
        if precision not in self._arrays:
            self._arrays[precision] = jax.tree.leaves(with_precision(self._state, precision, embeddings=True))
        return self._arrays[precision]
