"""Training and decoding rates of each model family, on whichever device JAX finds.

    python -m benchmarks.accelerator [--seconds N] [--families NAME ...]

It needs no network and no data. Each model is trained briefly to copy made-up sentences, and then translates
others from text to text. On an accelerator the models have the base size of the papers; on a CPU they are
small. A rate's share is of the FLOP/s that large matrix products of the same type reach on the same devices.
"""

import argparse
import dataclasses
import itertools
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np

from benchmarks.speed.timing import matrix_rate, warm
from levt_jax import Constraint, Translation, Translator
from levt_jax.config import Config, DataConfig, ModelConfig, TrainConfig
from levt_jax.data.batching import Batches
from levt_jax.data.corpus import Corpus
from levt_jax.data.prepared import prepare
from levt_jax.data.sources import open_pairs
from levt_jax.machine import reuse_freed_memory
from levt_jax.mesh import make_mesh, row_multiple
from levt_jax.storage.bundle import Bundle, named_weights
from levt_jax.storage.checkpoint import Position
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.training.step import Stepper
from levt_jax.training.trainer import Trainer
from levt_jax.training.warm_start import random_start

FAMILIES = {
    "Levenshtein": {"draft": True},
    "Autoregressive": {"family": "autoregressive"},
    "PNAT": {"family": "pnat", "decoder_positions": "relative"},
}
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_WARM_UP_STEPS = 3


@dataclasses.dataclass(frozen=True)
class Scale:
    """The sizes of a run. `precision` is that of both training and decoding."""

    model: dict[str, int]
    vocabulary: int
    batch_tokens: int
    sentences: int
    precision: str
    lr: float


BASE = {"width": 512, "feed_forward": 2048, "heads": 8, "encoder_layers": 6, "decoder_layers": 6}
ACCELERATOR = Scale(BASE, 32_000, 16_384, 4096, "bfloat16", 0.001)
CPU = Scale({"encoder_layers": 2, "decoder_layers": 2}, 1000, 1024, 512, "float32", 0.003)


def sentences(count: int, scale: Scale, seed: int) -> list[str]:
    """Of 10 to 20 words that each become one piece, so that a single width of batch holds them all."""
    words = ["".join(word) for word in itertools.product(_SYLLABLES, repeat=3)][: scale.vocabulary // 2]
    random = np.random.default_rng(seed)
    drawn = random.integers(len(words), size=(count, 20))
    return [" ".join(words[word] for word in row[: random.integers(10, 21)]) for row in drawn]


def trained(config: Config, tokenizer: SentencePieces, corpus: Corpus) -> tuple[Bundle, dict[str, float]]:
    """The model, and the trainer's figures for all but the steps that compiled."""
    start, mesh, settings = random_start(config, tokenizer), make_mesh(), config.train
    pad, rows = tokenizer.symbols.pad, row_multiple(mesh)
    batches = Batches(corpus, tokens=settings.batch_tokens, shapes=1, pad=pad, seed=0, multiple=rows)
    stepper = Stepper(start.model, config, mesh)
    trainer = Trainer(stepper, batches, settings, stepper.initial(), Position())
    for until in (_WARM_UP_STEPS, 10**9):
        trainer.advance(until, lambda share, note: None)
        figures = trainer.report()
    bundle = dataclasses.replace(start, model=stepper.model(trainer.state))
    return bundle.with_search(split_clauses_over=64, beam=1), figures


def needed_flops(bundle: Bundle, results: Sequence[Translation]) -> int:
    """The products of one pass of the encoder over each source, and one of the decoder over its output."""
    weights, tokenizer = named_weights(bundle.model), bundle.tokenizer
    encoder, decoder = (
        sum(weight.size for name, weight in weights.items() if name.startswith(stack) and "kernel" in name)
        for stack in ("encoder", "decoder")
    )
    read = sum(len(tokenizer.encode_source(result.source)) + 2 for result in results)
    written = sum(len(tokenizer.encode_target(result.text)) + 1 for result in results)
    return 2 * (encoder * read + (decoder + bundle.model.output_table().size) * written)


def row(
    name: str, config: Config, scale: Scale, tokenizer: SentencePieces, corpus: Corpus, peak: float
) -> str:
    bundle, figures = trained(config, tokenizer, corpus)
    lines, translator = sentences(scale.sentences * jax.device_count(), scale, seed=1), Translator(bundle)
    terms = [[Constraint(source=word, target=word)] for word in (line.split()[5] for line in lines)]
    options = {"precision": scale.precision, "beam": 4 if name == "Autoregressive" else None}
    results, seconds = warm(lambda: translator.translate(lines, terms=terms, **options))
    cells = (
        f"{figures['tokens_per_second']:,}",
        f"{figures['flops_per_second'] / peak:.0%}",
        f"{len(lines) / seconds:,.0f}",
        f"{needed_flops(bundle, results) / seconds / peak:.1%}",
        f"{np.mean([result.passes for result in results]):.1f}",
        f"{np.mean([term.applied for result in results for term in result.terms]):.0%}",
    )
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=20, help="of training, for each family")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    args, started = parser.parse_args(), time.perf_counter()
    reuse_freed_memory()
    scale = CPU if jax.default_backend() == "cpu" else ACCELERATOR
    peak = jax.device_count() * matrix_rate(scale.precision)
    print(
        f"{jax.device_count()} × {jax.devices()[0].device_kind}, jax {jax.__version__}: "
        f"{peak / 1e12:.3g} TFLOP/s in {scale.precision}\n\n"
        "| Family | Training, tokens/s | Share | Decoding, sentences/s | Share | Passes | Terms |\n"
        + "|---" * 7
        + "|",
        flush=True,
    )
    train = TrainConfig(
        minutes=args.seconds / 60,
        batch_tokens=scale.batch_tokens * jax.device_count(),
        optimizer="adam",
        lr=scale.lr,
        warmup_steps=20,
        precision=scale.precision,
    )
    with tempfile.TemporaryDirectory() as scratch:
        text = sentences(50_000, scale, seed=0)
        for language in ("en", "de"):
            Path(scratch, f"train.{language}").write_text("\n".join(text) + "\n")
        config = Config(data=DataConfig(train=f"{scratch}/train", stand_in_share=0), train=train)
        tokenizer = SentencePieces.train(text, scale.vocabulary)
        corpus = prepare(
            open_pairs(config.data)[0], tokenizer, config, Path(scratch, "corpus"), lambda _: None
        )
        for name in args.families:
            own = dataclasses.replace(config, model=ModelConfig(**scale.model, **FAMILIES[name]))
            print(row(name, own, scale, tokenizer, corpus, peak), flush=True)
    print(f"\nIt took {(time.perf_counter() - started) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()
