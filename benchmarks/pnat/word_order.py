"""Whether learning positions pays where word order differs: English to Japanese, on the Tanaka corpus.

Each student takes the same steps over the same teacher's translations, and that teacher rescores them all.
TANAKA_FOLDER is odashi/small_parallel_enja on GitHub. BLEU counts its own words.
"""

import argparse
from pathlib import Path

from sacrebleu import BLEU

from benchmarks.pnat.positions import PERMUTATION, analyse
from benchmarks.pnat.runs import distilled, print_table, trained
from levt_jax import Translator
from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.machine import reuse_freed_memory

_TEACHER = ("model.family=autoregressive", "train.steps=1500")
_STUDENTS = {
    "none": ("model.position_predictor=none",),
    "default": ("train.move_cost=0.07", "train.predicted_order_share=0"),
    "moving": (),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="TANAKA_FOLDER")
    parser.add_argument("runs", type=Path, metavar="RUNS_FOLDER")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    args = parser.parse_args()
    reuse_freed_memory()

    train, valid = args.data / "train", args.data / "dev"
    teacher = trained(args.runs / "teacher", "tanaka_pnat", train, valid, *_TEACHER)
    corpus = distilled(args.runs / "corpus" / "train", "ja", train, teacher, "--beam", 1)
    pairs = list(ParallelFiles.find(str(args.data / args.split), "en", "ja"))
    sources, references = zip(*pairs, strict=True)
    metric = BLEU(tokenize="none", force=True, references=[references])

    def bleu(run: Path, **options: object) -> str:
        texts = [one.text for one in Translator.load(run).translate(sources, **options)]
        return f"{metric.corpus_score(texts, None).score:.1f}"

    def row(name: str, seed: int) -> list[object]:
        run = trained(
            args.runs / f"{name}-{seed}", "tanaka_pnat", corpus, valid, *_STUDENTS[name], f"seed={seed}"
        )
        return [name, seed, bleu(run), bleu(run, rescorer=teacher), analyse(run, pairs).get(PERMUTATION, "")]

    rows = [row(name, seed) for name in _STUDENTS for seed in args.seeds]
    print_table(["Student", "Seed", "BLEU", "Rescored", PERMUTATION], rows)
    print(f"The teacher, greedy: {bleu(teacher, beam=1)}")


if __name__ == "__main__":
    main()
