"""A corpus as a Ray Data job: a block for each shard, and an actor for each device."""

import logging
import pickle
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Any

from levt_jax.cluster.worker import NamedModel, ShardWorker
from levt_jax.errors import LevtError
from levt_jax.requests import Request, Translation
from levt_jax.translation.options import Options

_ATTEMPTS = 3
"""In a row that finish no shard. One that uses up a worker's memory would do so every time."""

_AT_ONCE = 2
"""A worker's shards. One is tokenised while the other is on the device."""


class CorpusJob:
    """Use it inside `connected`. Shards wait in Ray's object store, which spills to disk."""

    def __init__(self, model: NamedModel, options: Options) -> None:
        others = {key: NamedModel.of(name) for key, name in options.other_models.items()}
        self._setup = (model, others, options)
        self._blocks: dict[str, Any] = {}

    def add(self, key: str, requests: Sequence[Request]) -> None:
        import pyarrow
        import ray

        self._blocks[key] = ray.put(pyarrow.table({"key": [key], "content": [pickle.dumps(requests)]}))

    def results(self, warn: Callable[[str], None]) -> Generator[tuple[str, list[Translation]], None, None]:
        """Each shard as soon as it is done, so in no fixed order.

        When a worker dies, a new job takes the remaining shards to the nodes that remain. Ray could restart
        the worker itself, but its shards would then wait for ever if its node is gone.
        """
        from ray.exceptions import RayError, RayTaskError

        failures = 0
        while self._blocks:
            try:
                for key, translations in self._attempt():
                    del self._blocks[key]
                    failures = 0
                    yield key, translations
            except RayError as error:
                if isinstance(error, RayTaskError) or (failures := failures + 1) == _ATTEMPTS:
                    cause = str(error).strip().replace("\n", "\n  ")
                    raise LevtError(f"The Ray job failed.\n  {cause}") from None
                warn(f"warning: a worker was lost. Going on with {len(self._blocks)} unfinished shards.")

    def _attempt(self) -> Iterator[tuple[str, list[Translation]]]:
        import ray
        import ray.data

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # There is no other way yet.
        count, needs = workers_for([node["Resources"] for node in ray.nodes() if node["Alive"]])
        pool = ray.data.ActorPoolStrategy(
            size=min(count, len(self._blocks)),
            max_tasks_in_flight_per_actor=_AT_ONCE,
            max_concurrent_calls_per_actor=_AT_ONCE,
            enable_true_multi_threading=True,
        )
        shards = ray.data.from_arrow_refs(list(self._blocks.values())).map_batches(
            ShardWorker, fn_constructor_args=self._setup, compute=pool, max_restarts=0, **needs
        )
        for batch in shards.iter_batches(batch_size=None, prefetch_batches=0):
            for key, content in zip(batch["key"], batch["content"], strict=True):
                if isinstance(result := pickle.loads(content), LevtError):
                    raise result
                yield key, result


def workers_for(nodes: Sequence[Mapping[str, float]]) -> tuple[int, dict[str, Any]]:
    """From each node's resources, the number of workers and what each asks Ray for.

    A node's processor is one device, as a `Translator` uses all its cores. Ray gives every worker the same,
    so a node that is twice the size of the smallest gets two.
    """
    for kind, needs in (("GPU", {"num_gpus": 1}), ("TPU", {"resources": {"TPU": 1}})):
        if devices := int(sum(node.get(kind, 0) for node in nodes)):
            return devices, {"num_cpus": 0, **needs}
    if not (cores := [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]):
        raise LevtError("No node of this Ray cluster offers a CPU, GPU or TPU. Start its workers first.")
    return sum(count // min(cores) for count in cores), {"num_cpus": min(cores)}
