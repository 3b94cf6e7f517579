"""Peak memory on a tenth of a corpus and on all of it. Needs Linux.

    python benchmarks/corpus_memory.py train configs/tiny.yaml data.train=PREFIX train.steps=3
    python benchmarks/corpus_memory.py input configs/wmt14_en_de.yaml data.train=PREFIX

`train` is a whole `levt train`. `input` is its part without JAX: reading, learning the vocabulary, aligning,
tokenising and an epoch of batches. Mapped pages are not counted.

Memory grows with the number of distinct words, up to the 400,000 that are counted, and not with the number of
pairs. Tokenising holds 4,096 pairs at a time. Aligning holds a chunk of 50,000 short pairs, or about 10,000
of news, and aligns each chunk alone. Pairs are sorted by length on disk, and each epoch's permutation is
computed batch by batch, from tables as long as the square root of the corpus.
"""

import itertools
import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from levt_jax.cli import main
from levt_jax.config import load_config
from levt_jax.data.batching import Batches
from levt_jax.data.prepared import prepare
from levt_jax.data.sources import open_pairs
from levt_jax.text.sentencepieces import SentencePieces

Work = Callable[[str, list[str], str], None]


def whole_run(recipe: str, overrides: list[str], folder: str) -> None:
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"  # Or one run might compile and the other not.
    sys.exit(main(["train", recipe, "--workdir", folder, *overrides]))


def input_alone(recipe: str, overrides: list[str], folder: str) -> None:
    config, clock = load_config(Path(recipe), overrides), [time.process_time()]

    def lap(stage: str) -> None:
        clock.append(time.process_time())
        print(f"  {stage}: {clock[-1] - clock[-2]:.1f} CPU seconds", flush=True)

    pairs, _ = open_pairs(config.data)
    lap("checking")
    tokenizer = SentencePieces.train(itertools.chain.from_iterable(pairs), config.data.vocab_size)
    lap("vocabulary")
    for stage in ("tokenising and aligning", "reopening"):
        corpus = prepare(pairs, tokenizer, config, Path(folder), lambda _: None)
        lap(stage)
    pad, train = tokenizer.symbols.pad, config.train
    batches = Batches(corpus, tokens=train.batch_tokens, shapes=train.shapes, pad=pad, seed=config.seed)
    lap("choosing shapes")
    epoch = itertools.islice(batches.starting_at(0), batches.per_epoch)
    padding = sum((batch.target == pad).mean() for batch in epoch) / batches.per_epoch
    lap(f"{batches.per_epoch} batches with {padding:.0%} padding")
    print(f"  on disk: {sum(path.stat().st_size for path in Path(folder).iterdir()) / 2**20:.0f} MiB")


def peak_mebibytes(work: Work, recipe: str, overrides: list[str]) -> float:
    """Of anonymous pages. The kernel keeps no such peak, so it is sampled."""
    with tempfile.TemporaryDirectory() as folder:
        process = multiprocessing.get_context("spawn").Process(target=work, args=(recipe, overrides, folder))
        process.start()
        peak = 0
        while process.is_alive():
            if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = max(peak, int(found[1]))
            time.sleep(0.01)
    if process.exitcode:
        sys.exit(process.exitcode)
    return peak / 1024


if __name__ == "__main__":
    part, recipe, *overrides = sys.argv[1:]
    work = {"train": whole_run, "input": input_alone}[part]
    total, peaks = len(open_pairs(load_config(Path(recipe), overrides).data)[0]), []
    for size in (total // 10, total):
        peaks.append(peak_mebibytes(work, recipe, [*overrides, f"data.max_pairs={size}"]))
        print(f"{size} pairs: {peaks[-1]:.0f} MiB", flush=True)
    print(f"Growth: {peaks[1] / peaks[0] - 1:+.1%}")
