"""The steps that make `en-de-general`, beside distilling and training. See configs/en_de_general.yaml."""

import argparse
from pathlib import Path

from levt_jax.data.jsonl_file import JsonlFile
from levt_jax.storage.bundle import load_bundle, save_bundle
from recipes.en_de_general import english, examples, heads, packing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("english", "examples", "heads", "pack"))
    parser.add_argument("data", type=Path, help="the folder of corpora that the card of en-de lists")
    parser.add_argument("work", type=Path, help="where the steps keep their results")
    parser.add_argument("--stage", type=int, default=1, help="of training; each draws its own examples")
    parser.add_argument(
        "--parts", type=int, nargs="+", help="examples, heads: by default, all that are distilled"
    )
    parser.add_argument("--prose", type=int, nargs="+", default=[], help="examples: also these parts' prose")
    args = parser.parse_args()
    if args.step == "english":
        english.write_parts(args.data, args.work)
    elif args.step == "examples":
        pairs = examples.distilled(args.work, args.parts) + examples.prose(args.data, args.work, args.prose)
        examples.write_examples(args.data, pairs, args.work / f"train-{args.stage}.jsonl", args.stage)
    elif args.step == "heads":
        bundle, held_out = load_bundle(args.work / f"stage{args.stage}/model"), args.work / "held-out.jsonl"
        examples.write_examples(
            args.data, examples.distilled(args.work, args.parts), held_out, args.stage + 1
        )
        heads.fit_heads(bundle, list(JsonlFile(held_out, "en", "de")))
        save_bundle(bundle, args.work / "fitted")
    else:
        packing.pack(args.data, args.work, args.work / "fitted")


main()
