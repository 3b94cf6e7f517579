"""Before the loop: encoding the sources, and laying out the first canvases."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from levt_jax.edits.canvas import Canvas, seeded
from levt_jax.edits.operations import delete
from levt_jax.errors import LevtError
from levt_jax.search.edit.choices import empty_tags
from levt_jax.search.edit.drafting import Frames, framed, read_frames, with_terms
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.rounds import Progress, begin
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.rows import in_groups
from levt_jax.search.terms import MIN_LIMIT, SOURCE_RATIO, Locks, TermArrays


class RowContext(NamedTuple):
    """What no round changes.

    Attributes:
        memory: The row's encoded source.
        own: The pieces of its source and its locks.
    """

    memory: PyTree
    banned: Int[Array, "batch banned"]
    confidence: Float[Array, "batch locks"]
    movable: Bool[Array, "batch locks"]
    own: Int[Array, "batch own"]

    @classmethod
    def of(
        cls, memory: PyTree, source: Int[Array, "batch source"], locks: Locks, confidence: Array
    ) -> "RowContext":
        return cls(memory, locks.banned, confidence, locks.movable, jnp.hstack([source, locks.tokens]))


def drafts(policy: Policy, settings: Settings) -> bool:
    """Whether the search starts from a draft."""
    if settings.start not in (None, "terms") and not (settings.start == "draft" and policy.drafts):
        raise LevtError(f"This model cannot start from {settings.start!r}. Only 'terms' needs no draft head.")
    return policy.drafts and settings.start != "terms"


def start(
    policy: Policy, source: Int[Array, "batch source"], terms: TermArrays, rules: Rules, tiling: Tiling
) -> tuple[RowContext, Progress]:
    """A row starts from its draft, or from its bare terms if that is asked for or they do not fit one."""
    settings, symbols = rules.settings, policy.symbols
    locks = Locks.of(terms, rules.traits)
    pieces = locks.tokens.shape[1]
    capacity = settings.capacity or max(MIN_LIMIT, SOURCE_RATIO * source.shape[1]) + pieces
    if capacity < pieces + 2:
        raise ValueError(f"A capacity of {capacity} cannot hold {pieces} pieces of terms and both symbols.")

    lengths = (source != symbols.pad).sum(axis=1)
    encode = functools.partial(_encode, policy, rules, tiling, drafts(policy, settings))
    memory, frames = in_groups(encode, (source, locks), lengths, tiling.encoder_rows(source.shape[1]))
    canvas = seeded(locks.tokens, locks.indices, symbols.begin, symbols.end, capacity)
    canvas = delete(canvas, jnp.pad(locks.forms > 0, ((0, 0), (1, capacity - pieces - 1))))
    limits = rules.length_limits(lengths, canvas.lengths - 2)
    confidence, overflow = jnp.full(locks.tokens.shape, jnp.nan), jnp.zeros(len(source), bool)
    max_rounds = jnp.full(len(source), settings.max_rounds, int)

    if frames is not None:
        group = max(1, tiling.placed_pieces // pieces)
        drafted = with_terms(
            frames,
            framed(policy, source),
            locks,
            rules.traits.joins_left,
            symbols,
            capacity,
            group,
            tiling.few_pieces,
        )
        usable = drafted.fits & ~jnp.asarray(settings.reference_rules)
        overflow = usable & (drafted.canvas.lengths > capacity)
        canvas = _either(usable & ~overflow, drafted.canvas, canvas)
        # Only a round can fill empty tags, so they get one even from a model that otherwise takes none.
        rounds = jnp.maximum(settings.draft_rounds, empty_tags(canvas, rules).any(axis=1))
        max_rounds = jnp.where(usable, rounds, max_rounds)
        asked = usable[:, None] & (jnp.arange(pieces) < locks.number[:, None])
        confidence = jnp.where(asked, drafted.confidence, confidence)
    progress = begin(canvas, limits, max_rounds, (lengths > 0) & ~overflow & (max_rounds > 0))._replace(
        overflow=overflow
    )
    return RowContext.of(memory, source, locks, confidence), progress


def _encode(
    policy: Policy, rules: Rules, tiling: Tiling, drafting: bool, rows: tuple[Array, Locks]
) -> tuple[PyTree, Frames | None]:
    """Encodes and drafts a few rows at the narrowest width that holds them, and pads the result."""
    source, locks = rows
    lengths = (source != policy.symbols.pad).sum(axis=1)

    @functools.partial(jax.jit, static_argnums=0)  # The widest is traced once for its two uses.
    def at_width(width: int) -> tuple[PyTree, Frames | None]:
        memory = policy.read_source(narrow := source[:, :width])
        return memory, read_frames(policy, memory, narrow, locks, rules, tiling.frames) if drafting else None

    def padded(width: int) -> tuple[PyTree, Frames | None]:
        def pad(array: Array, full: Array) -> Array:
            return jnp.pad(array, [(0, more) for more in np.subtract(full.shape, array.shape)])

        return jax.tree.map(pad, at_width(width), at_width.eval_shape(source.shape[1]))

    widths = tiling.source_widths(source.shape[1])
    narrowest = (lengths.max() > np.array(widths)).sum()
    return jax.lax.switch(narrowest, [functools.partial(padded, width) for width in widths])


def _either(chosen: Array, one: Canvas, other: Canvas) -> Canvas:
    return jax.vmap(lambda take, a, b: jax.tree.map(functools.partial(jnp.where, take), a, b))(
        chosen, one, other
    )
