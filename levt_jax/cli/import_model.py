"""Turn fairseq's Levenshtein Transformer, or T5 or Marian (hf), into a model folder without PyTorch."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from levt_jax.cli.display import Display
from levt_jax.errors import LevtError
from levt_jax.storage.manifest import FILE

if TYPE_CHECKING:
    from levt_jax.storage.bundle import Bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("toolkit", choices=["fairseq", "hf"], help="what saved the model; hf is Hugging Face transformers")
    add("checkpoint", metavar="CHECKPOINT", help="such as checkpoint_best.pt; for hf, a hub name or a folder")
    add("out", type=Path, metavar="OUT", help="the model folder to write")
    add("--source", metavar="CODE", help="the source language (default: the checkpoint's)")
    add("--target", metavar="CODE", help="the target language (default: the checkpoint's)")
    add("--prompt", metavar="TEXT", help="for hf: what a T5 reads before every source (default: its task's)")
    add("--source-dict", type=Path, metavar="FILE", help="default: dict.SOURCE.txt beside the checkpoint")
    add("--target-dict", type=Path, metavar="FILE", help="default: dict.TARGET.txt beside the checkpoint")
    add("--bpe-codes", type=Path, metavar="FILE", help="default: bpe.codes or the like beside the checkpoint")


def run(args: argparse.Namespace) -> int:
    from levt_jax.importers.fairseq import Overrides, import_fairseq
    from levt_jax.importers.hf import import_hf
    from levt_jax.storage.bundle import named_weights, save_bundle

    files = (args.source_dict, args.target_dict, args.bpe_codes)
    if args.toolkit == "hf" and any(files):
        raise LevtError("--source-dict, --target-dict and --bpe-codes are for fairseq. Leave them out.")
    if args.toolkit == "fairseq" and args.prompt is not None:
        raise LevtError("--prompt is for hf. Leave it out.")
    old = _model_in(args.out)
    if args.toolkit == "fairseq":
        bundle = import_fairseq(Path(args.checkpoint), Overrides(args.source, args.target, *files))
    else:
        bundle = import_hf(args.checkpoint.removeprefix("hf:"), args.source, args.target, args.prompt)
    if old and not _same_model(old, bundle):
        raise LevtError(f"{args.out} holds another model, or other settings. Name a new or an empty folder.")
    save_bundle(bundle, args.out)
    size = sum(weight.size for weight in named_weights(bundle.model).values())
    languages = f"{bundle.manifest.source} to {bundle.manifest.target}"
    if args.toolkit == "hf":
        prompt = "".join(map(bundle.tokenizer.piece, bundle.tokenizer.source_prefix)).replace("▁", " ")
        languages += f" with the prompt {prompt.strip()!r}" if prompt else " with no prompt"
    Display("Importing", bar=False).say(f"Wrote {args.out}: {languages}, {size:,} parameters.")
    return 0


def _same_model(old: "Bundle", new: "Bundle") -> bool:
    """Whether the new one holds all that the old one does. It may add a shortlist."""
    import numpy as np

    from levt_jax.storage.bundle import named_weights

    if old.manifest != new.manifest or old.tokenizer.files() != new.tokenizer.files():
        return False
    pairs = zip(named_weights(old.model).values(), named_weights(new.model).values(), strict=True)
    same_list = old.shortlist is None or np.array_equal(old.shortlist, new.shortlist)  # type: ignore[arg-type]
    return same_list and all(np.array_equal(one[...], other[...]) for one, other in pairs)


def _model_in(folder: Path) -> "Bundle | None":
    """None for a new or an empty folder. A damaged model may be someone's only copy, so it is refused."""
    from levt_jax.storage import bundle
    from levt_jax.text import hub_pieces, moses_bpe, sentencepieces

    entries = list(folder.iterdir()) if folder.is_dir() else [folder] if folder.exists() else []
    if not entries:
        return None
    ours = (FILE, bundle.WEIGHTS, bundle.SHORTLIST, sentencepieces.FILE, *hub_pieces.FILES, *moses_bpe.FILES)
    if not (folder.is_dir() and all(entry.name in ours and entry.is_file() for entry in entries)):
        raise LevtError(f"{folder} holds something other than a model. Name a new or an empty folder.")
    try:
        return bundle.load_bundle(folder)
    except LevtError:
        raise LevtError(
            f"{folder} holds a model that is damaged, or that this levt-jax cannot read. "
            "Delete that folder and run this again, or name a new one."
        ) from None
