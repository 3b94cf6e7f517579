"""What a batch's translations must hold, as arrays. Every search reads them."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int

from levt_jax.text.tokenizer import FREE, PieceTraits

MIN_LIMIT, SOURCE_RATIO = 10, 2
"""Beside its terms, a translation may have so many times its source's pieces, and at least so many."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class TermArrays:
    """The terms of a batch, padded on the right.

    Attributes:
        tokens: The pieces of each sentence's terms, end to end.
        indices: For each of those pieces the index of its term, counting up from 0, and -1 at padding.
        forms: If terms have alternatives, the index of each piece's form within its term, counting up from 0.
        ordered: The pieces of those terms that must keep their order. By default, none.
        banned: Pieces that may stand only inside a term, and -1 at padding. Other pieces may spell the same.
    """

    tokens: Int[ArrayLike, "batch pieces"]
    indices: Int[ArrayLike, "batch pieces"]
    forms: Int[ArrayLike, "batch pieces"] | None = None
    ordered: Bool[ArrayLike, "batch pieces"] | None = None
    banned: Int[ArrayLike, "batch banned"] | None = None


class Locks(NamedTuple):
    """`TermArrays` with nothing left out, and what follows from them.

    Attributes:
        banned: Its padding lies beyond the vocabulary, where a scatter drops it.
        first, last: The piece begins or ends its form.
        queued: The lock must come after every queued lock before it.
        attached: The piece begins an alternative that is spelt with no space before it.
    """

    tokens: Int[Array, "*batch pieces"]
    indices: Int[Array, "*batch pieces"]
    forms: Int[Array, "*batch pieces"]
    banned: Int[Array, "*batch banned"]
    first: Bool[Array, "*batch pieces"]
    last: Bool[Array, "*batch pieces"]
    queued: Bool[Array, "*batch pieces"]
    attached: Bool[Array, "*batch pieces"]

    @classmethod
    def of(cls, terms: TermArrays, traits: PieceTraits) -> "Locks":
        """Stand-ins always keep their order, so that tags stay nested."""
        tokens, indices = jnp.asarray(terms.tokens), jnp.asarray(terms.indices)
        forms = jnp.zeros_like(indices) if terms.forms is None else jnp.asarray(terms.forms)
        ordered = jnp.zeros(indices.shape, bool) if terms.ordered is None else jnp.asarray(terms.ordered)
        if not tokens.shape[1]:  # The searches index into these, so they need a column.
            tokens, indices, forms, ordered = (jnp.full((len(tokens), 1), x) for x in (0, FREE, 0, False))
        banned = jnp.zeros((len(tokens), 0), int) if terms.banned is None else jnp.asarray(terms.banned)
        real = indices != FREE
        names = jnp.pad(indices * indices.shape[1] + forms, ((0, 0), (1, 1)), constant_values=-1)
        first, last = (real & (names[:, 1:-1] != other) for other in (names[:, :-2], names[:, 2:]))
        queued = real & (traits.stand_in.take(tokens, mode="clip") | ordered)
        attached = first & (forms > 0) & traits.joins_left.take(tokens, mode="clip")
        banned = jnp.where(banned < 0, len(traits.barred), banned)
        return cls(tokens, indices, forms, banned, first, last, queued, attached)

    @property
    def number(self) -> Int[Array, "*batch"]:
        return self.indices.max(axis=-1) + 1

    @property
    def movable(self) -> Bool[Array, "*batch locks"]:
        """For each lock, by its index: it need keep no order."""
        own = self.indices[..., None] == jnp.arange(self.indices.shape[-1])
        return ~(own & self.queued[..., None]).any(axis=-2)

    @property
    def pieces(self) -> Int[Array, "*batch"]:
        return (self.indices != FREE).sum(axis=-1)
