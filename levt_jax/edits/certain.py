"""The edits that need no judgement, because a proofreader agrees with all that stands before them."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import Canvas, inner
from levt_jax.text.tokenizer import FREE


class Certain(NamedTuple):
    """Facts about each token. Obeying them, every round lengthens the right prefix or shortens the rest.

    Attributes:
        right: The proofreader would have written it, and all before it.
        missing: It is the first that is not right, and the offered piece belongs in its place.
        surplus: It is the first that is not right, and the sentence should have ended.
    """

    right: Bool[Array, "batch target"]
    missing: Bool[Array, "batch target"]
    surplus: Bool[Array, "batch target"]

    def overruling(
        self, canvas: Canvas, delete: Bool[Array, "batch target"], counts: Int[Array, "batch target"]
    ) -> tuple[Bool[Array, "batch target"], Int[Array, "batch target"]]:
        """The heads' deletions and insertions, corrected. A deletion alone may bring the missing piece up."""
        delete = (delete & ~self.right) | self.surplus
        due = self.missing & ~(delete & inner(canvas) & (canvas.terms == FREE))
        return delete, jnp.select([jnp.roll(own, -1, axis=1) for own in (self.right, due)], [0, 1], counts)
