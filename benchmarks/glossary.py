"""What a large glossary costs: loading against Python's `csv`, and matching against translating.

    python benchmarks/glossary.py dictionary.tsv.gz sentences.en --model en-de-small

Loading and matching are in CPU time. Each figure is the best of several runs, and every run loads the
glossary anew. Matching is slowest on words that it has not seen, so it is timed twice.
"""

import argparse
import csv
import gc
import gzip
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from levt_jax.glossary import Glossary


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def read_with_csv(path: Path) -> None:
    """The least that reading can cost: no row is kept."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as stream:
        for _ in csv.reader(stream, delimiter="," if ".csv" in path.suffixes else "\t"):
            pass


def measure(path: Path, lines: list[str], source: str, target: str) -> dict[str, float]:
    """One run, from the file to the matches."""
    gc.collect()  # Frees the glossary of the run before.
    reading = seconds(lambda: read_with_csv(path))
    start = time.process_time()
    glossary = Glossary.load(path).for_languages(source, target)
    gc.collect()  # Otherwise the first sentences pay for looking at what was loaded.
    loading = time.process_time() - start
    first, again = (seconds(lambda: sum(len(glossary.find(line)) for line in lines)) for _ in range(2))
    return {
        "csv": reading,
        "loading": loading,
        "matching": first,
        "matching again": again,
        "warnings": seconds(lambda: glossary.warnings),
    }


def translation_seconds(model: str, lines: list[str]) -> float:
    """Wall time once compiled. It is at most the CPU time, so the ratio does not flatter matching."""
    from levt_jax import Translator

    translator = Translator.load(model)
    translator.translate(lines)
    return seconds(lambda: translator.translate(lines), time.perf_counter)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("glossary", type=Path, help="a CSV or TSV file, gzipped or not")
    parser.add_argument("sentences", type=Path, help="one sentence a line")
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="de")
    parser.add_argument("--model", help="also compare matching with translating by this model")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    lines = args.sentences.read_text(encoding="utf-8").splitlines()
    runs = [measure(args.glossary, lines, args.source, args.target) for _ in range(args.runs)]
    best = {name: min(run[name] for run in runs) for name in runs[0]}
    print(f"csv          {best['csv']:.2f} s")
    print(f"loading      {best['loading']:.2f} s, {best['loading'] / best['csv']:.1f} times csv")
    print(f"warnings     {best['warnings']:.2f} s")
    print(f"peak memory  {peak_megabytes():.0f} MB")
    print(f"matching     {best['matching'] / len(lines) * 1e6:.0f} µs a sentence")
    print(f"  again      {best['matching again'] / len(lines) * 1e6:.0f} µs a sentence")
    if args.model:
        translating = translation_seconds(args.model, lines)
        print(f"translating  {translating / len(lines) * 1e6:.0f} µs a sentence")
        print(f"matching takes {best['matching'] / translating:.1%} of translation time")


if __name__ == "__main__":
    main()
