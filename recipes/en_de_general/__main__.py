"""The steps that make `en-de-general`, beside distilling and training. See configs/en_de_general.yaml."""

import argparse
from pathlib import Path

from recipes.en_de_general import english, examples, packing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("english", "examples", "pack"))
    parser.add_argument("data", type=Path, help="the folder of corpora that the card of en-de lists")
    parser.add_argument("work", type=Path, help="where the steps keep their results")
    parser.add_argument("--stage", type=int, default=1, help="of training; each draws its own examples")
    parser.add_argument("--parts", type=int, nargs="+", help="examples: by default, all that are distilled")
    args = parser.parse_args()
    if args.step == "english":
        english.write_parts(args.data, args.work)
    elif args.step == "examples":
        pairs = examples.distilled(args.work, args.parts)
        examples.write_examples(args.data, pairs, args.work / f"train-{args.stage}.jsonl", args.stage)
    else:
        packing.pack(args.data, args.work, args.work / f"stage{args.stage}")


main()
