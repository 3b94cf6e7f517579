"""The imported reference model on the golden sentences, from raw text to raw text."""

import functools
import json
import statistics
import sys
from pathlib import Path

from sacrebleu import corpus_bleu

from benchmarks.speed.timing import Row, interleaved, matrix_products
from levt_jax import Translator
from levt_jax.documents.lines import read_lines
from levt_jax.machine import reuse_freed_memory

FLOOR = 165e6
"""The operations that the reference's own passes need for one of these sentences, without padding."""

_NARROW = ("bfloat16", "int8")


def golden_input(golden: Path) -> tuple[list[str], list]:
    with (golden / "input.raw.tsv").open("rb") as stream:
        requests = list(read_lines(stream, "tsv"))
    return [request.text for request in requests], [request.terms for request in requests]


def measure(model: Path, golden: Path) -> list[Row]:
    translate = functools.partial(Translator.load(model).translate, order="given")
    lines, terms = golden_input(golden)
    products, operations = matrix_products()
    tasks = {
        "hard": functools.partial(translate, lines, terms=terms),
        "none": functools.partial(translate, lines),
        **{name: functools.partial(translate, lines, terms=terms, precision=name) for name in _NARROW},
    }
    times = interleaved({**tasks, "products": products}, repeats=7)
    rate = operations / times["products"]
    floor = FLOOR / rate
    singles = [
        functools.partial(translate, [line], terms=[own]) for line, own in zip(lines, terms, strict=True)
    ]
    latency = statistics.median(interleaved(dict(enumerate(singles)), repeats=3).values())
    results, references = (
        {name: task() for name, task in tasks.items()},
        (golden / "ref.raw.de").read_text("utf-8"),
    )
    passes = {name: statistics.mean(one.passes for one in own) for name, own in results.items()}
    bleu = {
        name: corpus_bleu([one.text for one in own], [references.splitlines()]).score
        for name, own in results.items()
    }
    return [
        (
            "The Levenshtein loop with hard terms: share of its arithmetic floor",
            f"{floor * len(lines) / times['hard']:.0%}",
            f"{len(lines) / times['hard']:.0f}/s at {rate / 1e9:.0f} GFLOP/s; "
            f"one sentence {latency * 1e3:.1f} ms",
        ),
        (
            "Its speed with terms over without",
            f"{times['none'] / times['hard']:.2f}",
            f"{passes['hard']:.1f} passes a sentence against {passes['none']:.1f}",
        ),
        *(
            (
                f"Its speed in {name} over float32",
                f"{times['hard'] / times[name]:.2f}",
                f"{bleu[name]:.1f} BLEU against {bleu['hard']:.1f}",
            )
            for name in _NARROW
        ),
    ]


if __name__ == "__main__":
    reuse_freed_memory()
    print(json.dumps(measure(*map(Path, sys.argv[1:]))))
