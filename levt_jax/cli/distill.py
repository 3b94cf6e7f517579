"""Have a teacher rewrite a corpus's target side. After an interruption, the same command resumes."""

import argparse
import functools
import typing

from levt_jax.cli.display import Display
from levt_jax.cli.outputs import as_private_as
from levt_jax.config import Precision
from levt_jax.importers.named import model_folder
from levt_jax.schema import build
from levt_jax.storage.manifest import read_manifest
from levt_jax.training.distill import Distillation, Translate
from levt_jax.translation.options import SearchOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a prefix: for an English teacher, INPUT.en or INPUT.en.gz is read")
    add("output", metavar="OUTPUT", help="a prefix for both sides, to train on with data.train=OUTPUT")
    add("--model", required=True, metavar="NAME|DIR", help="the teacher")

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

    from levt_jax.translator import Translator

    translate: Translate = functools.partial(Translator.load(folder).translate, **options)
    translate([])  # An option that this teacher lacks is refused before any file is made.
    with as_private_as([distillation.source]), Display("Distilling") as display:
        for step, progress in enumerate(distillation.run(translate, display.say)):
            if step == 0 and progress.lines:
                display.say(f"{progress.lines} of {distillation.lines} lines are already done.")
            display.show(progress.lines / distillation.lines, f"{progress.lines} lines")
    if progress.failed:
        display.say(
            f"{progress.failed} of {progress.lines} lines failed. Training skips their empty targets."
        )
    return int(progress.failed > 0)
