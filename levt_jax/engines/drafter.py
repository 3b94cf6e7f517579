"""A Levenshtein model that drafts for an autoregressive one with the same encoder, in one program."""

import dataclasses
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from levt_jax.config import Precision
from levt_jax.engines.batches import Batch
from levt_jax.engines.jit import JitModel
from levt_jax.errors import LevtError
from levt_jax.importers.derived import open_model
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.layers import States
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.transformer import Memory
from levt_jax.search.beam.loop import Found
from levt_jax.search.beam.verifying import verify
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import ACCELERATOR, Settings
from levt_jax.search.edit.start import start
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle, named_weights

WINDOW = 8
"""The pieces that a pass reads. On a CPU, so many cost little more than one."""

_ENCODER = ("encoder.", "embedding", "source_embedding", "factors")


class Drafter:
    def __init__(self, name: str, checking: Bundle) -> None:
        drafting = open_model(name)
        if not drafting.manifest.model.draft:
            raise LevtError(f"{name} is no Levenshtein model with a draft head, so it cannot draft.")
        ours, theirs = _encoder(drafting), _encoder(checking)
        if ours.keys() != theirs.keys() or not all(np.array_equal(ours[key], theirs[key]) for key in ours):
            raise LevtError(
                f"{name} has another encoder than the model that translates. Train a draft model from that "
                "one, with 'train.freeze=[embeddings,factors,encoder]'."
            )
        search = drafting.manifest.search
        self._settings = Settings(blank_penalty=search.blank_penalty, ngram_weight=search.ngram_weight)
        self._models = JitModel(checking, drafting)

    def greedy(self, batch: Batch, precision: Precision | None) -> Found:
        """What greedy search finds for the batch."""
        return self._models.by_rows(_drafted, self._models.arrays(batch), self._settings, WINDOW, precision)


def _encoder(bundle: Bundle) -> dict[str, np.ndarray]:
    weights = named_weights(bundle.model).items()
    return {name: np.asarray(weight[...]) for name, weight in weights if name.startswith(_ENCODER)}


@dataclasses.dataclass(frozen=True)
class _AlreadyRead:
    """A `Policy` for sources that another model has encoded."""

    model: LevenshteinTransformer
    states: States

    def read_source(self, source: Int[Array, "batch source"]) -> Memory:
        return self.model.memory_of(self.states, source)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)


def _drafted(
    models: tuple[AutoregressiveTransformer, LevenshteinTransformer],
    source: Int[Array, "batch source"],
    terms: TermArrays,
    settings: Settings,
    window: int,
) -> Found:
    """The source's own pieces follow the draft, since names and terms are copied from there."""
    checker, drafter = models
    states = checker.encode(source)
    policy = _AlreadyRead(drafter, states)
    # This tiling takes the whole batch at once, so its rows are those of `states`.
    _, progress = start(policy, source, terms, Rules.of(policy, settings), ACCELERATOR)
    drafted = progress.canvas.tokens.at[:, 0].set(checker.symbols.begin)
    drafts = jnp.hstack([drafted, source % len(checker.output_table())])
    return verify(checker, checker.memory_of(states, source), source, terms, drafts, window)
