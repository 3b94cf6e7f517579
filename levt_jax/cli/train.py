"""Train a model from a recipe, or resume the run in the work folder."""

import argparse
from pathlib import Path

from levt_jax.allocator import reuse_freed_memory
from levt_jax.cli.display import Display
from levt_jax.config import load_config
from levt_jax.errors import LevtError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", type=Path, metavar="CONFIG", help="a YAML recipe, such as configs/tiny.yaml"
    )
    parser.add_argument("--workdir", type=Path, required=True, metavar="DIR", help="where the run is kept")
    parser.add_argument(
        "overrides",
        nargs="*",
        default=[],
        metavar="key=value",
        help="changes to the recipe, such as data.train=PREFIX data.valid=PREFIX train.minutes=10",
    )


def run(args: argparse.Namespace) -> int:
    from levt_jax.data.corpus import ParallelFiles
    from levt_jax.training.workdir import Workdir

    config = load_config(args.config, args.overrides)
    data = config.data
    if data.train is None:
        raise LevtError(
            f"Give data.train=PREFIX, for the files PREFIX.{data.source} and PREFIX.{data.target}."
        )
    if config.train.steps is None and config.train.minutes is None:
        raise LevtError(f"{args.config} sets no end. Give train.steps=N or train.minutes=N.")
    files = ParallelFiles.find(data.train, data.source, data.target)
    valid = ParallelFiles.find(data.valid, data.source, data.target) if data.valid else None
    workdir = Workdir(args.workdir)
    with workdir.claimed(config), Display("Training") as display:
        reuse_freed_memory()
        from levt_jax.training.loop import train

        if valid is None:
            display.say(
                "warning: without data.valid there is no validation BLEU, and the search is not tuned."
            )
        train(config, files, valid, workdir, display)
    return 0
