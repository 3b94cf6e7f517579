"""`--ray`, for `levt translate` and `levt distill`: shards end in any order, and come back in their own."""

import contextlib
from collections.abc import Callable, Generator, Iterable

from levt_jax.cli.display import Display
from levt_jax.cli.journal import Journal
from levt_jax.cli.shard_journal import shard_key
from levt_jax.cluster.connection import LOCAL, connected
from levt_jax.cluster.job import CorpusJob
from levt_jax.requests import Request, Translation

SHARD_LINES = 2048


def add_ray_argument(add: Callable[..., object]) -> None:
    add(
        "--ray",
        nargs="?",
        const=LOCAL,
        metavar="ADDRESS",
        help="spread a corpus over a Ray cluster; by default, one that is started on this machine",
    )


def translated_on_ray(
    shards: Iterable[list[Request]], job: CorpusJob, address: str, journal: Journal, display: Display
) -> Generator[list[Translation], None, None]:
    """Reads all `shards`, and then yields the translations of each. Close it to leave the cluster.

    A shard goes into the journal the moment it is done, even while earlier ones are not.
    """
    with journal.by_shards() as finished, connected(address):
        keys = []
        for shard in shards:
            keys.append(key := shard_key(shard))
            if key not in finished:
                job.add(key, shard)
            display.show(None, f"{len(keys)} shards read")
        if earlier := sum(key in finished for key in keys):
            display.say(f"Going on after the {earlier} of {len(keys)} shards that an earlier run finished.")
        with contextlib.closing(job.results(display.say)) as results:
            for number, key in enumerate(keys, 1):
                while key not in finished:
                    finished.keep(*next(results))
                display.show(number / len(keys), f"{number} of {len(keys)} shards")
                yield finished.recall(key)
