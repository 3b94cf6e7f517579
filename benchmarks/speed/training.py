"""Training steps of configs/multi30k.yaml, in the order and with the padding that a run has."""

import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import jax
import numpy as np

from benchmarks.speed.timing import Row, matrix_products, seconds
from levt_jax.config import load_config
from levt_jax.data.batching import Batches
from levt_jax.data.prepared import prepare
from levt_jax.data.sources import open_pairs
from levt_jax.machine import reuse_freed_memory
from levt_jax.mesh import by_rows, make_mesh, row_multiple
from levt_jax.models.families import make_model
from levt_jax.storage.compiled import use_compilation_cache
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.training.optimizer import learning_rate
from levt_jax.training.step import Stepper

WARM_UP, STEPS = 20, 60


def measure(prefix: str) -> list[Row]:
    config = load_config(Path(__file__).parents[2] / "configs/multi30k.yaml", [f"data.train={prefix}"])
    (pairs, _), train, mesh = open_pairs(config.data), config.train, make_mesh(1)
    tokenizer = SentencePieces.train(itertools.chain.from_iterable(pairs), config.data.vocab_size)
    with tempfile.TemporaryDirectory() as folder:  # Mapped files outlive their names.
        corpus = prepare(pairs, tokenizer, config, Path(folder), say=lambda _: None)
    pad, rows = tokenizer.symbols.pad, row_multiple(mesh)
    batches = Batches(
        corpus, tokens=train.batch_tokens, shapes=train.shapes, pad=pad, seed=config.seed, multiple=rows
    )
    stepper = Stepper(make_model(config.model, tokenizer, config.seed), config, mesh)
    products, operations = matrix_products()
    state, tokens, taken, rates = stepper.initial(), 0, 0.0, []
    for step, batch in enumerate(itertools.islice(batches.starting_at(0), WARM_UP + STEPS)):
        placed = jax.device_put(batch, by_rows(mesh))
        stepper.prepare(placed)
        started = time.perf_counter()
        state, _ = jax.block_until_ready(stepper(state, [placed], step, learning_rate(train, step, 0)))
        if step < WARM_UP:
            continue
        taken += time.perf_counter() - started
        tokens += int(np.sum(batch.target != pad)) - len(batch.target)  # The begin symbol is not counted.
        if step % 4 == 0:
            rates.append(operations / seconds(products))
    per_rate = tokens / taken / (statistics.median(rates) / 1e9)
    return [("Training: target tokens a second per GFLOP/s", f"{per_rate:.1f}", f"{tokens / taken:.0f}/s")]


if __name__ == "__main__":
    reuse_freed_memory()
    use_compilation_cache()
    print(json.dumps(measure(sys.argv[1])))
