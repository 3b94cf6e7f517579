"""The loop at the paper's size: 6 + 6 layers of width 512, and 32,768 pieces.

Untrained weights would edit at random and never stop. So the large model runs every product while the small
reference model, run beside it, makes the decisions. The small one adds about a thirtieth to the work.
"""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx

from benchmarks.speed.decoding import golden_input
from benchmarks.speed.timing import Row, interleaved
from levt_jax import Translator, decode
from levt_jax.allocator import reuse_freed_memory
from levt_jax.models.layers import Initializer
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.transformer import with_precision
from levt_jax.storage.bundle import load_bundle

SIZE = {"width": 512, "feed_forward": 2048, "heads": 8, "encoder_layers": 6, "decoder_layers": 6}
PIECES = 32_768


class Shadowed(nnx.Module):
    """A `Policy` with the small model's decisions and both models' cost."""

    def __init__(self, small: LevenshteinTransformer, large: LevenshteinTransformer) -> None:
        self.small, self.large = small, large

    symbols = property(lambda self: self.small.symbols)
    tag_pair = property(lambda self: self.small.tag_pair)
    traits = property(lambda self: self.small.traits)

    def encode(self, source: jax.Array) -> Any:
        return self.small.encode(source), self.large.encode(source)

    def read(self, memory: Any, *canvas: jax.Array) -> list[jax.Array]:
        both = zip(self.small.read(memory[0], *canvas), self.large.read(memory[1], *canvas), strict=True)
        return [jnp.concatenate(states, axis=-1) for states in both]

    def deletion_logits(self, states: jax.Array) -> jax.Array:
        return self._head("deletion_logits", states)

    def insertion_logits(self, states: jax.Array) -> jax.Array:
        return self._head("insertion_logits", states)

    def word_logits(self, states: jax.Array) -> jax.Array:
        return self._head("word_logits", states)

    def _head(self, name: str, states: jax.Array) -> jax.Array:
        small, large = jnp.split(states, [self.small.config.width], axis=-1)
        unused = getattr(self.large, name)(large).max(axis=-1, keepdims=True)
        return getattr(self.small, name)(small) + 1e-30 * unused  # Too little to matter, but not removable.


def measure(folder: Path, golden: Path) -> list[Row]:
    bundle = load_bundle(folder)
    all_layers = dict.fromkeys(("deletion_layers", "insertion_layers", "word_layers"))
    config = dataclasses.replace(bundle.manifest.model, **SIZE, **all_layers, tie_output=False)
    large = LevenshteinTransformer(config, bundle.tokenizer, seed=0)
    large.output_embedding = Initializer(0)(PIECES, config.width, scale=0.02)
    graph, weights = nnx.split(jax.device_put(Shadowed(bundle.model, large)))
    source, terms = Translator(bundle).to_arrays(*golden_input(golden))
    short = (source != bundle.model.symbols.pad).sum(axis=1) <= 24
    arrays = source[short, :24], jax.tree.map(lambda array: array[short, :48], terms)
    jitted = jax.jit(lambda weights, *arrays: decode(nnx.merge(graph, weights), *arrays))
    rows = []
    for precision in ("float32", "bfloat16"):
        cast = with_precision(weights, precision, embeddings=True)
        (taken,) = interleaved(
            {"": lambda w=cast: jax.block_until_ready(jitted(w, *arrays))}, repeats=1
        ).values()
        rows.append((f"Paper-size model, {precision}: sentences a second", f"{short.sum() / taken:.1f}", ""))
    return rows


if __name__ == "__main__":
    reuse_freed_memory()
    print(json.dumps(measure(*map(Path, sys.argv[1:]))))
