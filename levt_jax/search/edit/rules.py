"""What the search may do: by our rules, or by those of the reference, the code of Susanto et al. (2020).

No other module tells the two apart.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import PLACEHOLDER
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.settings import Settings
from levt_jax.search.terms import MIN_LIMIT, SOURCE_RATIO
from levt_jax.text.tokenizer import PieceTraits


class Rules(NamedTuple):
    """The settings, and the pieces' traits as far as they are in force."""

    settings: Settings
    traits: PieceTraits
    also_placeholder: Int[Array, ""]
    tag_pair: Int[Array, " 2"]

    @classmethod
    def of(cls, policy: Policy, settings: Settings) -> "Rules":
        """The reference bars no piece, guards no word edge, and takes `<unk>` for a placeholder."""
        reference = jnp.asarray(settings.reference_rules)
        traits = PieceTraits(*(trait & ~reference for trait in policy.piece_traits))
        also_placeholder = jnp.where(reference, policy.symbols.unknown, PLACEHOLDER)
        tag_pair = jnp.where(reference, policy.symbols.end, jnp.array(policy.tag_pair))  # No slot follows it.
        return cls(settings, traits, also_placeholder, tag_pair)

    def placeholders(self, tokens: Int[Array, "batch target"]) -> Bool[Array, "batch target"]:
        return (tokens == PLACEHOLDER) | (tokens == self.also_placeholder)

    def length_limits(
        self, source: Int[Array, " batch"], terms: Int[Array, " batch"]
    ) -> Int[Array, " batch"]:
        """From each sentence's own source and term lengths. The reference leaves no room for the terms."""
        return jnp.maximum(MIN_LIMIT, SOURCE_RATIO * source) + jnp.where(
            self.settings.reference_rules, 0, terms
        )

    def within_limits(
        self, counts: Int[Array, "batch target"], lengths: Int[Array, " batch"], limits: Int[Array, " batch"]
    ) -> Int[Array, "batch target"]:
        """Grants insertions from the left while there is room. The reference caps each slot, not the sum."""
        room = (limits - lengths)[:, None]
        ours = jnp.clip(room - (jnp.cumsum(counts, axis=1) - counts), 0, counts)
        theirs = jnp.where(room > 0, jnp.minimum(counts, limits[:, None]), 0)
        return jnp.where(self.settings.reference_rules, theirs, ours)
