"""chrF with a memory, on the strings that have a close match in it.

    python -m benchmarks.revise.matches DATA [--test] [--model NAME]

DATA holds debian_ende. Of each held-out catalogue, a random half is the memory, and the other is translated.
"""

import argparse
import random
from pathlib import Path

from sacrebleu import corpus_chrf

from benchmarks.revise.cases import plain_pairs
from levt_jax import MemoryMatch, TranslationMemory, Translator
from recipes.en_de.corpus import TEST, VALIDATION


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--count", type=int, help="the most strings to translate")
    args = parser.parse_args()
    names = TEST if args.test else [VALIDATION]
    pairs = list(dict(pair for name in names for pair in plain_pairs(args.data, name)).items())
    random.Random(0).shuffle(pairs)
    memory = TranslationMemory(
        MemoryMatch(*pair, 1.0, "memory", line) for line, pair in enumerate(pairs[::2])
    )
    matched = [(*pair, match.translation) for pair in pairs[1::2] if (match := memory.lookup(pair[0]))]
    sources, references, matches = zip(*matched[: args.count], strict=True)

    translator = Translator.load(args.model)
    systems = {
        "the match itself": matches,
        "no memory": [one.text for one in translator.translate(sources)],
        "with the memory": [one.text for one in translator.translate(sources, memory=memory)],
    }
    print(f"{len(matched)} of {len(pairs[1::2])} strings have a match")
    for name, texts in systems.items():
        same = sum(map(str.__eq__, texts, references))
        print(f"{name}: {corpus_chrf(texts, [references]).score:.1f} chrF; {same} are the reference itself")


if __name__ == "__main__":
    main()
