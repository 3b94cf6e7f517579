"""Running a function of a model as a compiled program, on every local device."""

import collections
import gc
import hashlib
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import jax
import numpy as np
from flax import nnx
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from levt_jax.config import Precision
from levt_jax.engines.batches import Batch
from levt_jax.machine import is_short_of_mappings
from levt_jax.models.precision import for_decoding
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.compiled import stored_program

T = TypeVar("T")

_MOST_DROPPED = 8


class _Programs:
    """The process's compiled programs. Weights are arguments, so models of one structure share theirs.

    Those unused for longest are dropped when there is no room for another. They come back from disk.
    """

    def __init__(self) -> None:
        self.loaded = 0
        self._kept: collections.OrderedDict[Hashable, jax.stages.Compiled] = collections.OrderedDict()
        self._being_made: dict[Hashable, threading.Lock] = collections.defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], jax.stages.Compiled]) -> jax.stages.Compiled:
        with self._being_made[key]:
            with self._lock:
                if key in self._kept:
                    self._kept.move_to_end(key)
                    return self._kept[key]
            self._make_room()
            program = make()
            with self._lock:
                self._kept[key] = program
                self.loaded += 1
            return program

    def _make_room(self) -> None:
        """Drops only a few at a time, since the mappings may be some other library's."""
        for _ in range(_MOST_DROPPED):
            if not self._kept or not is_short_of_mappings():
                return
            with self._lock:
                self._kept.pop(next(iter(self._kept), None), None)
            gc.collect()


_programs = _Programs()


def programs_loaded() -> int:
    """How often this process has compiled one or read one from disk."""
    return _programs.loaded


class _Prepared:
    """A model in one precision, taken apart once. Flattening it at each call would outlast a short sentence.

    Attributes:
        structure: A digest of all but the weights' values.
    """

    def __init__(self, bundles: Sequence[Bundle], precision: Precision) -> None:
        models = tuple(for_decoding(bundle.model, precision, bundle.shortlist) for bundle in bundles)
        self._graph, state = nnx.split(models if len(models) > 1 else models[0])
        self.precision = precision
        weights, self._tree = jax.tree.flatten(state)
        self._weights: dict[Mesh | None, list[jax.Array]] = {None: jax.device_put(weights)}
        self.structure = hashlib.sha256(repr((self._graph, _types(weights))).encode()).hexdigest()

    def merge(self, weights: list[jax.Array]) -> Any:
        return nnx.merge(self._graph, jax.tree.unflatten(self._tree, weights))

    def weights(self, mesh: Mesh | None) -> list[jax.Array]:
        if mesh is not None and mesh not in self._weights:
            self._weights[mesh] = jax.device_put(self._weights[None], NamedSharding(mesh, PartitionSpec()))
        return self._weights[mesh]


class JitModel:
    """A bundle's model, for functions of the form `function(model, *arrays, settings, sizes)`.

    `arrays` and `settings` are data, so only their shapes cause a compilation. `sizes` is static, and its
    `repr` must say all about it. A precision of None stands for the folder's own. With `others`, `model`
    is a tuple of all their models.
    """

    def __init__(self, bundle: Bundle, *others: Bundle) -> None:
        self._bundle, self._others, self._lock = bundle, others, threading.Lock()
        self._prepared: dict[Precision, _Prepared] = {}

    def arrays(self, batch: Batch) -> tuple[np.ndarray, TermArrays]:
        """With as many more empty rows as the devices need to share them equally."""
        devices = min(batch.rows, jax.local_device_count())
        rows = -(-batch.rows // devices) * devices
        return batch._replace(rows=rows).arrays(self._bundle.tokenizer.symbols.pad)

    def by_rows(
        self,
        search: Callable[..., T],
        arrays: tuple,
        settings: Any,
        sizes: Hashable,
        precision: Precision | None,
    ) -> T:
        """For rows that the devices can share equally. Each runs a loop of its own over those it is dealt."""
        rows = len(arrays[0])
        if (devices := min(rows, jax.local_device_count())) == 1:
            return jax.device_get(self._call(search, (*arrays, settings), (sizes,), precision, None))
        mesh, dealt = (
            Mesh(jax.local_devices()[:devices], ("rows",)),
            np.arange(rows).reshape(-1, devices).T.ravel(),
        )
        arrays = jax.tree.map(lambda array: array[dealt], arrays)
        results = self._call(search, (*arrays, settings), (sizes,), precision, mesh)
        return jax.tree.map(lambda array: np.asarray(array)[dealt.argsort()], results)

    def apply(
        self,
        function: Callable[..., T],
        *arguments: Any,
        static: tuple = (),
        precision: Precision | None = None,
    ) -> T:
        """`function(model, *arguments, *static)` on one device. The result stays there."""
        return self._call(function, arguments, static, precision, None)

    def _call(
        self,
        function: Callable[..., T],
        arguments: tuple,
        static: tuple,
        precision: Precision | None,
        mesh: Mesh | None,
    ) -> T:
        model, (leaves, tree) = self._in(precision), jax.tree.flatten(arguments)
        name = f"{function.__module__}.{function.__qualname__}"
        key = (name, model.structure, static, tree, _types(leaves), mesh and mesh.size, jax.enable_x64.value)

        def run(weights: list[jax.Array], *arguments: Any) -> T:
            return function(model.merge(weights), *arguments, *static)

        arguments = (model.weights(mesh), *arguments)

        def make() -> jax.stages.Compiled:
            devices, program = jax.local_devices()[: mesh.size if mesh else 1], run
            if mesh is not None:
                whole, split = PartitionSpec(), PartitionSpec("rows")
                specs = (whole, *[split] * (len(arguments) - 2), whole)
                program = jax.shard_map(run, mesh=mesh, in_specs=specs, out_specs=split, check_vma=False)
            return stored_program(repr(key), devices, program, arguments, _compiler_options(model.precision))

        return _programs.get(key, make)(*arguments)

    def _in(self, precision: Precision | None) -> _Prepared:
        precision = precision or self._bundle.manifest.search.precision
        with self._lock:
            if precision not in self._prepared:
                self._prepared[precision] = _Prepared((self._bundle, *self._others), precision)
            return self._prepared[precision]


def _types(leaves: list[Any]) -> tuple:
    return tuple((leaf.shape, leaf.dtype) if hasattr(leaf, "dtype") else type(leaf) for leaf in leaves)


def _compiler_options(precision: Precision) -> dict[str, Any]:
    if jax.default_backend() != "cpu":
        return {}
    # This pass cuts each long sum into several kernels. Each takes time to compile, and none is vectorised.
    options: dict[str, Any] = {"xla_disable_hlo_passes": "tree_reduction_rewriter"}
    if precision == "int8":
        # The library of kernels has an `exp` of its own, which XLA would use for large batches only.
        options["xla_cpu_experimental_ynn_fusion_type"] = "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"
        options["xla_cpu_prefer_vector_width"] = 512
    return options
