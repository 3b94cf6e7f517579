"""What the scheduler and `Translator` ask of an engine, and the one place that picks one."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from levt_jax.engines.batches import Batch, Sizes
from levt_jax.machine import usable_cores
from levt_jax.storage.bundle import Bundle
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Output


class Engine(Protocol):
    """One model with its search. Several threads may use it at once."""

    capabilities: Capabilities
    sizes: Sizes

    def settings(self, options: Options) -> object:
        """Checks options that its capabilities allow, and returns what its search needs for them."""

    def decode(self, batch: Batch, options: Options) -> list[Output]:
        """An output for each segment. None depends on the others, or on the batch's shape."""

    def warm_up(self, options: Options, longest: int) -> None:
        """Makes ready the programs for these options, for every batch of sources of up to so many pieces."""
        shapes = self.sizes.empty_batches(longest, options.batch_size)
        batches = [batch._replace(constrained=forcing) for batch in shapes for forcing in (False, True)]
        with ThreadPoolExecutor(min(4, usable_cores())) as compilers:
            list(compilers.map(lambda batch: self.decode(batch, options), batches))


def engine_for(bundle: Bundle) -> Engine:
    """Imports only the engine that the model needs."""
    match bundle.manifest.model.family:
        case "levenshtein":
            from levt_jax.engines.edit import EditEngine

            return EditEngine(bundle)
        case "autoregressive":
            from levt_jax.engines.beam import BeamEngine

            return BeamEngine(bundle)
        case "pnat":
            from levt_jax.engines.pnat.engine import PnatEngine

            return PnatEngine(bundle)
