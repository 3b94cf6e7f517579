"""Have a teacher rewrite a corpus's target side. After an interruption, the same command resumes."""

import argparse
import contextlib
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.cli.journal import resumable
from levt_jax.cli.on_ray import add_ray_argument, translated_on_ray
from levt_jax.cli.outputs import as_private_as
from levt_jax.cli.signals import unwinding_on_signals
from levt_jax.cluster.connection import check_address
from levt_jax.cluster.job import CorpusJob
from levt_jax.cluster.worker import NamedModel
from levt_jax.config import Precision
from levt_jax.importers.named import model_folder
from levt_jax.requests import Request, Translation
from levt_jax.schema import build
from levt_jax.storage.manifest import read_manifest
from levt_jax.training.distill import Distillation, Translate
from levt_jax.translation.options import Options, SearchOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a prefix: for an English teacher, INPUT.en or INPUT.en.gz is read")
    add("output", metavar="OUTPUT", help="a prefix for both sides, to train on with data.train=OUTPUT")
    add("--model", required=True, metavar="NAME|DIR", help="the teacher")
    add_ray_argument(add)

    add = parser.add_argument_group("search", "The model folder carries tuned defaults.").add_argument
    add("--beam", type=int, metavar="N", help="the beam of an autoregressive model")
    add("--batch-size", type=int, metavar="N", help="sentences in one call of the loop")
    add("--precision", choices=typing.get_args(Precision), help="of the matrix products")


def run(args: argparse.Namespace) -> int:
    options: dict[str, typing.Any] = {
        "beam": args.beam,
        "batch_size": args.batch_size,
        "precision": args.precision,
    }
    build(SearchOptions, options)
    folder = model_folder(args.model)
    options["precision"] = args.precision or read_manifest(folder).search.precision
    distillation = Distillation(args.input, args.output, folder, options)

    with contextlib.ExitStack() as stack:
        display = stack.enter_context(Display("Distilling"))
        if args.ray:
            translate = _on_ray(args, options, distillation.target, display, stack)
        else:
            translate = _here(folder, options)
        stack.enter_context(as_private_as([distillation.source]))
        for step, progress in enumerate(distillation.run(translate, display.say)):
            if step == 0 and progress.lines:
                display.say(f"{progress.lines} of {distillation.lines} lines are already done.")
            display.show(progress.lines / distillation.lines, f"{progress.lines} lines")
    if progress.failed:
        display.say(
            f"{progress.failed} of {progress.lines} lines failed. Training skips their empty targets."
        )
    return int(progress.failed > 0)


def _here(folder: Path, options: dict[str, typing.Any]) -> Translate:
    from levt_jax.translator import Translator

    teacher = Translator.load(folder)
    teacher.translate([], **options)  # An option that it lacks is refused before any file is made.
    return lambda chunks: (teacher.translate(chunk, **options) for chunk in chunks)


def _on_ray(
    args: argparse.Namespace,
    options: dict[str, typing.Any],
    target: Path,
    display: Display,
    stack: contextlib.ExitStack,
) -> Translate:
    """A chunk is a shard. Those that end before their turn wait in a journal, until `stack` closes."""
    check_address(args.ray)
    teacher = NamedModel.of(args.model)
    stack.enter_context(unwinding_on_signals())

    def translate(chunks: Iterable[list[str]]) -> Iterator[list[Translation]]:
        journal = stack.enter_context(resumable(target, {**options, "teacher": teacher.digest}, None, []))
        job, shards = CorpusJob(teacher, Options.of(options, True)), ([*map(Request, one)] for one in chunks)
        results = translated_on_ray(shards, job, args.ray, journal, display)
        return stack.enter_context(contextlib.closing(results))

    return translate
