"""Fine-tune a model on your own translations, and show held-out scores. The same command resumes."""

import argparse
import math
from typing import TYPE_CHECKING

from levt_jax.cli.display import Display
from levt_jax.cli.train import TERMINATED, explaining_out_of_memory, private_workdir
from levt_jax.config import Config, built_in_recipes, load_config
from levt_jax.errors import LevtError
from levt_jax.files import replacing_file
from levt_jax.importers.named import inherited_keys, model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.storage.manifest import DEFAULT_MODEL, read_manifest

if TYPE_CHECKING:
    from pathlib import Path

    from levt_jax.adapting.preparation import Preparation, PreparedPairs
    from levt_jax.storage.bundle import Bundle

_OUT_OF_MEMORY = "A device ran out of memory. Use `levt train adapt` with a smaller 'train.batch_tokens'."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files", nargs="+", metavar="FILE", help="TMX, PO, XLIFF, JSONL or parallel files, or folders of them"
    )
    add("--output", required=True, metavar="DIR", help="a new folder, which --model then takes")
    add(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME|DIR",
        help=f"to start from; by default {DEFAULT_MODEL}",
    )
    add("--minutes", type=float, default=10, metavar="N", help="the most to train for; by default 10")
    add("--source", metavar="CODE", help="the source language, for a model that knows several")
    add("--target", metavar="CODE", help="the target language, or a region such as de-CH")


def run(args: argparse.Namespace) -> int:
    from levt_jax.adapting.preparation import Preparation
    from levt_jax.adapting.report import Adaptation
    from levt_jax.data.corpus_files import CorpusFiles
    from levt_jax.data.sources import open_pairs

    if not 0.001 <= args.minutes < math.inf:
        raise LevtError(f"--minutes must be at least 0.001, not {args.minutes:g}.")
    start = model_folder(args.model, args.source, args.target)
    manifest = read_manifest(start)
    files = CorpusFiles(args.files, manifest.source, manifest.target, args.target)
    reuse_freed_memory()
    with private_workdir(args.output, [*args.files, *files.files], start) as workdir:
        preparation, display = Preparation(workdir, files, start), Display("Adapting")
        record = preparation.stored() or preparation.write(display.say)
        for line in preparation.summary(record):
            display.say(line)

        from levt_jax.adapting.choice import blended, compare
        from levt_jax.importers.named import open_model
        from levt_jax.training.loop import train

        report = preparation.folder / "report.json"

        def choose(first: "Bundle", trained: "Bundle") -> "Bundle":
            display.say("Choosing the weights.")
            texts = preparation.held_out(), preparation.before(), preparation.general()
            adaptation = compare(first, trained, *texts, files.variety, display.show)
            with replacing_file(report) as stream:
                stream.write(adaptation.text().encode())
            workdir.store(report)
            share = adaptation.chosen.share
            return blended(first, trained, share) if share else open_model(start)

        config = _config(start, args.minutes, preparation, record)
        with workdir.claimed(config), display, explaining_out_of_memory(_OUT_OF_MEMORY):
            if not train(config, *open_pairs(config.data), workdir, display, choose=choose):
                return TERMINATED
        try:
            adaptation = Adaptation.parse(report.read_bytes())
        except (OSError, ValueError, KeyError, TypeError):
            model = workdir.place(workdir.model)
            raise LevtError(f"The report is missing or damaged. To score again, move {model} away.") from None
    print(adaptation.summary(), end="")
    return 0 if adaptation.chosen.share else 1


def _config(start: "Path", minutes: float, preparation: "Preparation", record: "PreparedPairs") -> Config:
    import jax

    keys = [
        f"train.start_from={start.resolve()}",
        f"data.train={preparation.train.resolve()}",
        f"train.minutes={minutes}",
        f"train.batch_tokens={record.batch_tokens}",
    ]
    if jax.default_backend() != "cpu":
        keys += ["train.log_every=100", "train.checkpoint_every=1000"]
    return load_config(built_in_recipes()["adapt"], keys, inherited_keys)
