"""From the three heads' logits to edits that respect the terms."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.edits.canvas import Canvas, inner, occupied, positions, slots
from levt_jax.reductions import argmax
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.rules import Rules
from levt_jax.text.tokenizer import FREE


def likely_counts(logits: Float[Array, "batch length counts"], rules: Rules) -> Int[Array, "batch length"]:
    """The placeholders that each slot asks for."""
    classes = jnp.arange(logits.shape[-1])
    logits = logits - jnp.where(classes == 0, rules.settings.empty_penalty, 0)

    def quantile() -> Array:
        below = jnp.cumsum(jax.nn.softmax(logits), axis=-1) < rules.settings.length_quantile
        return below[..., :-1].sum(axis=-1)

    return jax.lax.cond(jnp.greater(rules.settings.length_quantile, 0), quantile, lambda: argmax(logits))


def allowed_deletions(
    canvas: Canvas, wanted: Bool[Array, "batch target"], rules: Rules
) -> Bool[Array, "batch target"]:
    """Applies the deletion ban, and also deletes any piece that would be left to fuse with a term.

    [▁Hund] ▁Kat ze  ->  [▁Hund]     not  [▁Hund] ze
    .       x    .
    """
    in_term = canvas.terms != FREE
    locked = in_term & (rules.settings.ban_deletion | _has(rules.traits.stand_in, canvas))
    doomed = jnp.where(locked, False, wanted & inner(canvas))
    kept = occupied(canvas) & ~doomed

    def orphans(joins: Array, reverse: bool) -> Array:
        joining = _has(joins, canvas) & ~in_term & inner(canvas)
        order = positions(canvas)[::-1] if reverse else positions(canvas)
        # The lowest bit of the running maximum says whether the nearest firm token is a term's.
        nearest = jax.lax.cummax(jnp.where(kept & ~joining, 2 * order + in_term, 0), axis=1, reverse=reverse)
        return joining & (nearest % 2 == 1)

    return (
        doomed
        | orphans(rules.traits.joins_left, reverse=False)
        | orphans(rules.traits.joins_right, reverse=True)
    )


def empty_tags(canvas: Canvas, rules: Rules) -> Bool[Array, "batch target"]:
    """The slots between an opening tag and a closing one that had words between them in the source."""
    opening, closing = rules.tag_pair
    adjacent = (canvas.tokens == opening) & (jnp.roll(canvas.tokens, -1, axis=1) == closing)
    return adjacent & (canvas.terms != jnp.roll(canvas.terms, -1, axis=1))


def allowed_counts(
    canvas: Canvas, wanted: Int[Array, "batch target"], limits: Int[Array, " batch"], rules: Rules
) -> Int[Array, "batch target"]:
    """Applies the insertion ban and the length limit. Tags that enclosed words are not left empty."""
    wanted = jnp.maximum(wanted, empty_tags(canvas, rules))
    inside_term = (canvas.terms != FREE) & (canvas.terms == jnp.roll(canvas.terms, -1, axis=1))
    closed = ~slots(canvas) | (inside_term & rules.settings.ban_insertion)
    return rules.within_limits(jnp.where(closed, 0, wanted), canvas.lengths, limits)


def likely_words(
    policy: Policy,
    states: Float[Array, "batch length width"],
    wanted: Bool[Array, "batch length"],
    terms: Int[Array, "batch length"],
    banned: Int[Array, "batch banned"],
    rules: Rules,
    chunk: int,
) -> Int[Array, "batch length"]:
    """The best allowed piece at each wanted position. Only those meet the vocabulary, `chunk` at a time."""
    size = wanted.size
    chunk = min(chunk, -(-size // 16) * 16)  # Products are slow with a part of a vector register.
    (places,) = jnp.nonzero(wanted.reshape(size), size=size + chunk, fill_value=size)
    in_term = terms != FREE
    after_term, before_term = (jnp.roll(in_term, shift, axis=1).reshape(size) for shift in (1, -1))

    def fill_chunk(index: Array, words: Array) -> Array:
        at = jax.lax.dynamic_slice_in_dim(places, index * chunk, chunk)
        # Transposed, the vocabulary is the product's left side, which a CPU reads without repacking it.
        logits = policy.word_logits(states.reshape(size, -1).take(at, axis=0, mode="clip")).T
        rows, columns = at // wanted.shape[1], jnp.arange(chunk)[:, None]
        logits = logits.at[banned.take(rows, axis=0, mode="clip"), columns].set(-jnp.inf, mode="drop")
        barred = (
            rules.traits.barred[:, None]
            | (rules.traits.joins_left[:, None] & after_term.take(at, mode="clip"))
            | (rules.traits.joins_right[:, None] & before_term.take(at, mode="clip"))
        )
        return words.at[at].set(argmax(jnp.where(barred, -jnp.inf, logits), axis=0), mode="drop")

    chunks = (wanted.sum() + chunk - 1) // chunk
    return jax.lax.fori_loop(0, chunks, fill_chunk, jnp.zeros(size, jnp.int32)).reshape(wanted.shape)


def offered_pieces(
    policy: Policy,
    states: Float[Array, "batch length width"],
    terms: Int[Array, "batch length"],
    banned: Int[Array, "batch banned"],
    own: Int[Array, "batch own"],
    rules: Rules,
) -> Int[Array, "batch length"]:
    """The best allowed piece to go before each token, among the proofreader's shortlist and a row's `own`."""
    in_term, traits = terms != FREE, rules.traits
    after_term, before_term = jnp.roll(in_term, 1, axis=1)[..., None], in_term[..., None]

    def best(pieces: Int[Array, "#batch pieces"], logits: Float[Array, "batch length pieces"]) -> tuple:
        barred = traits.barred[pieces] | (pieces[..., None] == banned[:, None]).any(axis=-1)
        fuses = (traits.joins_left[pieces][:, None] & after_term) | (
            traits.joins_right[pieces][:, None] & before_term
        )
        logits = jnp.where(barred[:, None] | fuses, -jnp.inf, logits)
        return jnp.take_along_axis(pieces, argmax(logits), axis=1), logits.max(axis=-1)

    listed, logits = policy.offer_logits(states)
    own = own % len(traits.barred)  # Without a source's factors.
    (common, common_logit), (rare, rare_logit) = (
        best(listed[None], logits),
        best(own, policy.piece_logits(states, own)),
    )
    return jnp.where(rare_logit > common_logit, rare, common)


def _has(trait: Bool[Array, " vocab"], canvas: Canvas) -> Bool[Array, "batch target"]:
    return trait.take(canvas.tokens, mode="clip") & (canvas.tokens >= 0)
