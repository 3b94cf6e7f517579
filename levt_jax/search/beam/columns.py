"""One sentence's vocabulary: the model's shortlist, then the pieces of the sentence's own source and locks.

The searches name a piece by its column in that list, so they never meet the rest of the vocabulary. The list
depends on the sentence alone, so a batch cannot change a translation.

    source       ▁Bob  ▁ist  </s>
    shortlist    ▁der  ▁ist  </s>            own   ▁Bob  (spare)
    column       0     1     2                     3     4
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import PieceTraits, Symbols

_LARGEST_LOGIT = 1e4


class Columns(NamedTuple):
    """A sentence's list, and what the searches need in terms of it.

    Attributes:
        own: The sentence's pieces that the shortlist lacks. There are none if the model has no shortlist.
        needed: Their number. The places beyond it are barred. If there are too few places, the list is wrong.
        traits: Of each column. The end symbol and the sentence's banned pieces count as barred.
        locks: With columns for their tokens.
        end: The column of the end symbol.
    """

    own: Int[Array, "*batch own"]
    needed: Int[Array, "*batch"]
    traits: PieceTraits
    locks: Locks
    end: Int[Array, "*batch"]

    @classmethod
    def of(
        cls,
        shortlist: Int[Array, " listed"] | None,
        traits: PieceTraits,
        symbols: Symbols,
        places: int,
        source: Int[Array, " source"],
        locks: Locks,
    ) -> "Columns":
        vocabulary, end = len(traits.barred), symbols.end
        barred = traits.barred.at[jnp.append(locks.banned, end)].set(True, mode="drop")
        traits = traits._replace(barred=barred)
        if shortlist is None:
            return cls(source[:0], jnp.array(0), traits, locks, jnp.array(end))
        wanted = jnp.concatenate([jnp.array([end, symbols.pad]), locks.tokens, source % vocabulary])
        unlisted = jnp.zeros(vocabulary, bool).at[wanted].set(True).at[shortlist].set(False)
        is_first = jnp.argmax(wanted[:, None] == wanted, axis=1) == jnp.arange(len(wanted))
        new = unlisted[wanted] & is_first
        own, needed = wanted[jnp.nonzero(new, size=min(places, len(wanted)))], new.sum()

        pieces = jnp.append(shortlist, own)
        columns = jnp.arange(len(pieces))
        column_of = jnp.full(vocabulary, len(pieces) - 1).at[pieces].min(columns)
        traits = PieceTraits(*(trait[pieces] for trait in traits))
        traits = traits._replace(barred=traits.barred | (columns >= len(shortlist) + needed))
        return cls(own, needed, traits, locks._replace(tokens=column_of[locks.tokens]), column_of[end])

    def pieces(
        self, shortlist: Int[Array, " listed"] | None, columns: Int[Array, "*any"]
    ) -> Int[Array, "*any"]:
        """The ids of the pieces in these columns."""
        if shortlist is None:
            return columns
        own = self.own.take(columns - len(shortlist), mode="clip")
        return jnp.where(columns < len(shortlist), shortlist.take(columns, mode="clip"), own)

    def logits(
        self, listed: Float[Array, "beams listed"], own: Float[Array, "beams own"]
    ) -> Float[Array, "beams columns"]:
        """Both parts side by side. They are finite whatever the weights, so some piece is always possible."""
        logits = jnp.hstack(
            [listed, jnp.where(jnp.arange(len(self.own)) < self.needed, own, -_LARGEST_LOGIT)]
        )
        return jnp.where(logits > -_LARGEST_LOGIT, jnp.minimum(logits, _LARGEST_LOGIT), -_LARGEST_LOGIT)
