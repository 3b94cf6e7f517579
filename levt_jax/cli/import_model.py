"""Turn fairseq's Levenshtein Transformer, or T5 or Marian (hf), into a model folder without PyTorch."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from levt_jax.cli.display import Display
from levt_jax.errors import LevtError
from levt_jax.storage.manifest import FILE, read_manifest

if TYPE_CHECKING:
    from levt_jax.storage.bundle import Bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("toolkit", choices=["fairseq", "hf"], help="what saved the model; hf is Hugging Face transformers")
    add("checkpoint", metavar="CHECKPOINT", help="such as checkpoint_best.pt; for hf, a hub name or a folder")
    add("out", type=Path, metavar="OUT", help="the model folder to write")
    add("--source", metavar="CODE", help="the source language (default: the checkpoint's)")
    add("--target", metavar="CODE", help="the target language (default: the checkpoint's)")
    add("--source-dict", type=Path, metavar="FILE", help="default: dict.SOURCE.txt beside the checkpoint")
    add("--target-dict", type=Path, metavar="FILE", help="default: dict.TARGET.txt beside the checkpoint")
    add("--bpe-codes", type=Path, metavar="FILE", help="default: bpe.codes or the like beside the checkpoint")


def run(args: argparse.Namespace) -> int:
    from levt_jax.importers.fairseq import Overrides, import_fairseq
    from levt_jax.importers.hf import import_hf
    from levt_jax.storage.bundle import load_bundle, named_weights, save_bundle

    if not _replaceable(args.out):
        raise LevtError(f"{args.out} holds something other than a model. Name a new or an empty folder.")
    files = (args.source_dict, args.target_dict, args.bpe_codes)
    if args.toolkit == "fairseq":
        bundle = import_fairseq(Path(args.checkpoint), Overrides(args.source, args.target, *files))
    elif any(files):
        raise LevtError("--source-dict, --target-dict and --bpe-codes are for fairseq. Leave them out.")
    else:
        bundle = import_hf(args.checkpoint, args.source, args.target)
    if (args.out / FILE).exists() and not _same_model(load_bundle(args.out), bundle):
        raise LevtError(f"{args.out} holds another model, or other settings. Name a new or an empty folder.")
    save_bundle(bundle, args.out)
    size = sum(weight.size for weight in named_weights(bundle.model).values())
    languages = f"{bundle.manifest.source} to {bundle.manifest.target}"
    Display("Importing", bar=False).say(f"Wrote {args.out}: {languages}, {size:,} parameters.")
    return 0


def _same_model(old: "Bundle", new: "Bundle") -> bool:
    """Whether the new one holds all that the old one does. It may add a shortlist."""
    import numpy as np

    from levt_jax.storage.bundle import named_weights

    if old.manifest != new.manifest:
        return False
    pairs = zip(named_weights(old.model).values(), named_weights(new.model).values(), strict=True)
    same_list = old.shortlist is None or np.array_equal(old.shortlist, new.shortlist)  # type: ignore[arg-type]
    return same_list and all(np.array_equal(one[...], other[...]) for one, other in pairs)


def _replaceable(folder: Path) -> bool:
    """Whether nothing would be lost but a model."""
    from levt_jax.storage import bundle, manifest
    from levt_jax.text import hub_pieces, moses_bpe, sentencepieces

    if not folder.is_dir():
        return not folder.exists()
    entries = list(folder.iterdir())
    if not entries:
        return True
    try:
        kind = read_manifest(folder).tokenizer
    except LevtError:
        return False
    own = {"moses-bpe": moses_bpe.FILES, "sentencepiece": (sentencepieces.FILE,)}.get(kind, hub_pieces.FILES)
    names = (manifest.FILE, bundle.WEIGHTS, bundle.SHORTLIST, *own)
    return all(entry.name in names and entry.is_file() for entry in entries)
