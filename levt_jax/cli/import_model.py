"""Turn a Levenshtein Transformer trained with fairseq into a model folder. PyTorch is not needed."""

import argparse
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.errors import LevtError
from levt_jax.storage.manifest import read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("toolkit", choices=["fairseq"], help="what the model was trained with")
    add("checkpoint", type=Path, metavar="CHECKPOINT", help="such as checkpoint_best.pt")
    add("out", type=Path, metavar="OUT", help="the model folder to write")
    add("--source", metavar="CODE", help="the source language (default: the checkpoint's)")
    add("--target", metavar="CODE", help="the target language (default: the checkpoint's)")
    add("--source-dict", type=Path, metavar="FILE", help="default: dict.SOURCE.txt beside the checkpoint")
    add("--target-dict", type=Path, metavar="FILE", help="default: dict.TARGET.txt beside the checkpoint")
    add("--bpe-codes", type=Path, metavar="FILE", help="default: bpe.codes or the like beside the checkpoint")


def run(args: argparse.Namespace) -> int:
    from levt_jax.importers.fairseq import Overrides, import_fairseq
    from levt_jax.storage.bundle import named_weights, save_bundle

    if not _replaceable(args.out):
        raise LevtError(f"{args.out} holds something other than a model. Name a new or an empty folder.")
    overrides = Overrides(args.source, args.target, args.source_dict, args.target_dict, args.bpe_codes)
    bundle = import_fairseq(args.checkpoint, overrides)
    save_bundle(bundle, args.out)
    size = sum(weight.size for weight in named_weights(bundle.model).values())
    languages = f"{bundle.manifest.source} to {bundle.manifest.target}"
    Display("Importing", bar=False).say(f"Wrote {args.out}: {languages}, {size:,} parameters.")
    return 0


def _replaceable(folder: Path) -> bool:
    """Whether nothing would be lost but a model."""
    from levt_jax.storage import bundle, manifest
    from levt_jax.text import moses_bpe, sentencepieces

    if not folder.is_dir():
        return not folder.exists()
    entries = list(folder.iterdir())
    if not entries:
        return True
    try:
        own = moses_bpe.FILES if read_manifest(folder).tokenizer == "moses-bpe" else [sentencepieces.FILE]
    except LevtError:
        return False
    return all(entry.name in (manifest.FILE, bundle.WEIGHTS, *own) and entry.is_file() for entry in entries)
