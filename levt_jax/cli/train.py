"""Train a model from a recipe, or resume the run in the work folder."""

import argparse
import contextlib
import re
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from levt_jax.cli.display import Display
from levt_jax.cli.outputs import Inputs, as_private_as
from levt_jax.cli.signals import unwinding_on_signals
from levt_jax.config import load_config
from levt_jax.errors import LevtError
from levt_jax.importers.named import inherited_keys, model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.object_storage import is_in_bucket

if TYPE_CHECKING:
    from levt_jax.training.workdir import Workdir

TERMINATED = 128 + signal.SIGTERM
_OUT_OF_MEMORY = (
    "A device ran out of memory. Halve 'train.batch_tokens' and double 'train.accumulation', or set "
    "train.remat=true or mesh.shard_weights=true, and run again."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", type=Path, metavar="CONFIG", help="a YAML recipe, or a built-in one such as fine_tune"
    )
    parser.add_argument(
        "--workdir", required=True, metavar="DIR", help="where the run is kept; may be gs://..."
    )
    parser.add_argument(
        "overrides",
        nargs="*",
        default=[],
        metavar="key=value",
        help="changes to the recipe, such as data.train=PREFIX data.valid=PREFIX train.minutes=10",
    )
    parser.add_argument(
        "--coordinator",
        metavar="HOST:PORT|auto",
        help="join a job of several processes: the address of process 0, or auto on Slurm and TPUs",
    )
    parser.add_argument(
        "--process",
        type=int,
        nargs=2,
        metavar=("INDEX", "COUNT"),
        help="with an address: which process this is, from 0, and of how many",
    )
    parser.add_argument(
        "--profile", type=int, metavar="STEP", help="trace up to ten steps from STEP into DIR/tensorboard"
    )


def run(args: argparse.Namespace) -> int:
    from levt_jax.data.sources import open_pairs

    config = load_config(args.config, args.overrides, inherited_keys)
    _check_job(args.coordinator, args.process)
    if not (config.train.steps or config.train.minutes or config.train.epochs):
        raise LevtError(f"{args.config} sets no end. Give train.steps=N, train.epochs=N or train.minutes=N.")
    pairs, valid = open_pairs(config.data)
    reuse_freed_memory()
    with contextlib.ExitStack() as stack:
        start = config.train.start_from and model_folder(config.train.start_from)
        workdir = stack.enter_context(private_workdir(args.workdir, [config.data.train, *pairs.files], start))
        leader = True
        if args.coordinator:
            from levt_jax.training.hosts import is_leader, joined

            stack.enter_context(joined(args.coordinator, args.process))
            leader = is_leader()
        if leader:
            stack.enter_context(workdir.claimed(config))
        display = stack.enter_context(Display("Training", bar=leader))
        from levt_jax.training.loop import train

        if valid is None:
            display.say(
                "warning: without data.valid there is no validation BLEU, and the search is not tuned."
            )
        with explaining_out_of_memory(_OUT_OF_MEMORY):
            return 0 if train(config, pairs, valid, workdir, display, args.profile) else TERMINATED


@contextlib.contextmanager
def private_workdir(name: str, corpus: Inputs, start: str | Path | None) -> Iterator["Workdir"]:
    """What is written inside the block is as private as the corpus, and as the `start` model's folder."""
    from levt_jax.training.bucket_workdir import open_workdir

    model = [start, *Path(start).iterdir()] if start else []
    # A bucket's run has a temporary copy here, which a signal must not leave behind.
    tidy = unwinding_on_signals() if is_in_bucket(name) else contextlib.nullcontext()
    with as_private_as([*corpus, *model]), tidy, open_workdir(name) as workdir:
        yield workdir


@contextlib.contextmanager
def explaining_out_of_memory(message: str) -> Iterator[None]:
    from levt_jax.mesh import is_out_of_memory

    try:
        yield
    except (RuntimeError, ValueError) as error:
        if is_out_of_memory(error):
            raise LevtError(message) from None
        raise


def _check_job(coordinator: str | None, process: list[int] | None) -> None:
    if (coordinator in (None, "auto")) != (process is None):
        raise LevtError(
            "Give --coordinator HOST:PORT with --process INDEX COUNT, or --coordinator auto alone."
        )
    if coordinator is None or process is None:
        return
    address = re.fullmatch(r"\S+:([0-9]{1,5})", coordinator)
    if not address or not 0 < int(address[1]) < 65536:
        raise LevtError(f"--coordinator must be HOST:PORT or auto, not '{coordinator}'.")
    if not 0 <= process[0] < process[1]:
        raise LevtError("--process takes an INDEX from 0 to COUNT - 1, and then COUNT.")
