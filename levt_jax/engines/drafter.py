"""A Levenshtein model that drafts for an autoregressive one with the same encoder, in one program."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from levt_jax.config import Precision
from levt_jax.edits.frames import FRAMES_PER_TOKEN
from levt_jax.engines.batches import Batch
from levt_jax.engines.jit import JitModel
from levt_jax.errors import LevtError
from levt_jax.importers.named import open_model
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.search.beam.loop import Found
from levt_jax.search.beam.verifying import verify
from levt_jax.search.edit.drafting import framed, read_frames, with_terms
from levt_jax.search.edit.refine import until_done
from levt_jax.search.edit.rounds import begin
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import RowContext
from levt_jax.search.terms import Locks, TermArrays
from levt_jax.storage.bundle import Bundle, named_weights

WINDOW = 16
"""The pieces that a pass reads."""

_PROOFREADING_ROUNDS = 2
"""A proofreader's first rounds mend many faults at once, and so save more passes than they take."""

_WORDS = 256
"""In one product with the vocabulary."""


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
        self._settings = Settings(
            blank_penalty=search.blank_penalty,
            ngram_weight=search.ngram_weight,
            empty_penalty=search.draft_empty_penalty,
            draft_rounds=_PROOFREADING_ROUNDS,
        )
        self._models = JitModel(checking, drafting)

    def greedy(self, batch: Batch, precision: Precision | None) -> Found:
        """What greedy search finds for the batch. The passes count the proofreader's, not the draft's."""
        return self._models.by_rows(_drafted, self._models.arrays(batch), self._settings, WINDOW, precision)


def _encoder(bundle: Bundle) -> dict[str, np.ndarray]:
    """Without the embedding of padding, which a conversion may have changed into that of the blank."""
    weights = {name: np.asarray(weight[...]) for name, weight in named_weights(bundle.model).items()}
    table = weights.get("source_embedding", weights["embedding"])
    return {
        "table": np.delete(table, bundle.tokenizer.symbols.pad, axis=0),
        **{name: array for name, array in weights.items() if name.startswith(("encoder.", "factors"))},
    }


def _drafted(
    models: tuple[AutoregressiveTransformer, LevenshteinTransformer],
    source: Int[Array, "batch source"],
    terms: TermArrays,
    settings: Settings,
    window: int,
) -> Found:
    checker, drafter = models
    states, rules = checker.encode(source), Rules.of(drafter, settings)
    locks, room = Locks.of(terms, rules.traits), FRAMES_PER_TOKEN * source.shape[1] + 2
    memory, lengths = drafter.memory_of(states, source), framed(drafter, source)
    frames = read_frames(drafter, memory, source, locks, rules, _WORDS)
    draft = with_terms(frames, lengths, locks, rules.traits.joins_left, checker.symbols, room, len(source))
    rounds = jnp.full_like(lengths, settings.draft_rounds)
    progress = begin(draft.canvas, jnp.full_like(lengths, room), rounds, draft.fits & (lengths > 0))
    if drafter.proofreads:
        context, width = RowContext.of(memory, source, locks, draft.confidence), source.shape[1]
        tiling = Tiling(((1, len(source) * room),), _WORDS, source.size)
        progress = until_done(drafter, context, progress, rules, tiling, width)
    # Names and terms are copied from the source, so its pieces, less their factors, follow the draft.
    guesses = jnp.hstack([progress.canvas.tokens, source % len(checker.output_table())])
    found = verify(checker, checker.memory_of(states, source), source, terms, guesses, window)
    return found._replace(passes=found.passes + progress.passes)
