"""A Levenshtein model's losses: imitating the oracle with its three heads, and its draft."""

import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.edits.canvas import PLACEHOLDER, Canvas, from_padded, inner, occupied, slots
from levt_jax.edits.operations import fill
from levt_jax.edits.oracle import oracle
from levt_jax.mesh import keep_split
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.losses.cross_entropy import Losses, cross_entropy
from levt_jax.models.losses.draft_loss import draft_loss
from levt_jax.models.losses.proofreading_loss import edit_losses, lessons, next_piece_loss
from levt_jax.models.losses.rollin import edit_canvas, hidden_tokens, with_drafts
from levt_jax.models.numerics import Dropout
from levt_jax.models.transformer import Memory
from levt_jax.reductions import argmax

DELETION_SMOOTHING = 0.01

_GUESSED_SHARE = 0.45
"""Of a batch's positions, the most that meet the vocabulary. Hidden tokens beyond it go unguessed."""


def levenshtein_losses(
    model: LevenshteinTransformer,
    batch: TrainingBatch,
    key: PRNGKeyArray,
    dropout: Dropout,
    config: TrainConfig,
) -> Losses:
    source, target = map(jnp.asarray, batch)
    memory = model.read_source(source, dropout)
    canvas = from_padded(target, model.symbols.pad)
    if not model.drafts:
        return _imitation(model, memory, canvas, None, key, dropout, config.label_smoothing)
    loss, drafts = draft_loss(model, memory, source, canvas, dropout)
    losses = {"draft": loss}
    if model.proofreads and not set(config.freeze) >= {"embeddings", "factors", "encoder", "proofreader"}:
        losses["word"] = next_piece_loss(model, memory, canvas, dropout, config.label_smoothing)
    # Rows at even distances, so that each device has some.
    memory, canvas, drafts = jax.tree.map(
        lambda rows: rows[:: round(1 / config.edit_share)], (memory, canvas, drafts)
    )
    if model.proofreads:
        edits = edit_losses(model, lessons(model, memory, canvas, drafts, key))
    else:
        edits = _imitation(model, memory, canvas, drafts, key, dropout, config.label_smoothing)
    return losses | {name: config.edit_share * own for name, own in edits.items()}


def _imitation(
    model: LevenshteinTransformer,
    memory: Memory,
    target: Canvas,
    drafts: Canvas | None,
    key: PRNGKeyArray,
    dropout: Dropout,
    smoothing: float,
) -> Losses:
    """Two decoder passes where the paper has three: one for the word head, and one for both edit heads."""
    hide_key, edit_key = jax.random.split(key)
    stand_ins = model.piece_traits.stand_in.take(target.tokens, mode="clip")  # Never missing in decoding.
    hidden = hidden_tokens(hide_key, inner(target) & ~stand_ins)

    size, tokens = hidden.size, target.tokens.reshape(-1)
    (at,) = jnp.nonzero(hidden.reshape(-1), size=int(size * _GUESSED_SHARE), fill_value=size)
    *_, states = model.read(memory, jnp.where(hidden, PLACEHOLDER, target.tokens), target.lengths, dropout)
    # `at` spans all rows, so every device would otherwise multiply all of these with the vocabulary.
    word_logits = model.word_logits(keep_split(states.reshape(size, -1).take(at, axis=0, mode="clip")))
    guesses = tokens.at[at].set(argmax(jax.lax.stop_gradient(word_logits)), mode="drop").reshape(hidden.shape)

    canvas = edit_canvas(edit_key, fill(target, hidden, guesses), hidden, guesses != target.tokens)
    if drafts is not None:
        joins_left = model.piece_traits.joins_left
        canvas = with_drafts(jax.random.fold_in(edit_key, 1), canvas, drafts, target, joins_left)
    edits = oracle(canvas, target)
    deletion, insertion, _ = model.read(memory, canvas.tokens, canvas.lengths, dropout)
    # How much is missing beside a wrong token is asked only after that token has gone.
    sound = slots(canvas) & ~edits.delete & ~jnp.roll(edits.delete, -1, axis=1)
    return {
        "deletion": cross_entropy(
            model.deletion_logits(deletion),
            edits.delete.astype(jnp.int32),
            occupied(canvas),
            DELETION_SMOOTHING,
        ),
        "insertion": cross_entropy(model.insertion_logits(insertion), edits.counts, sound),
        "word": cross_entropy(word_logits, tokens.take(at, mode="clip"), at < size, smoothing),
    }
