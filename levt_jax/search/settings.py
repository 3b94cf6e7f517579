"""How to search. Only sizes are static, so no other setting causes a compilation."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import jax
from jaxtyping import ArrayLike


def _static(default: Any) -> Any:
    return dataclasses.field(default=default, metadata={"static": True})


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of `decode`: a pytree that can be an argument of a jitted function.

    The defaults are the `hard` mode. `ban_insertion=False` gives `no-delete`, both bans off give `soft`, and
    `none` is any of them without terms.

    Attributes:
        ban_deletion: No piece of a term is deleted.
        ban_insertion: Nothing is inserted between the pieces of a term.
        max_rounds: The most rounds of editing that a sentence gets.
        empty_penalty: Subtracted from the logit for leaving a slot empty.
        length_quantile: A slot takes this quantile of its distribution over counts; at 0, the likeliest.
        reference_rules: Decide as the code of Susanto et al. does, without the whole-word guarantee.
        capacity: The canvas's width. By default, enough for any output within the length limit.
    """

    ban_deletion: ArrayLike = True
    ban_insertion: ArrayLike = True
    max_rounds: ArrayLike = 10
    empty_penalty: ArrayLike = 0.0
    length_quantile: ArrayLike = 0.0
    reference_rules: ArrayLike = False
    capacity: int | None = _static(None)


@dataclass(frozen=True)
class Tiling:
    """The sizes that trade padding against the number of steps. They never change an output.

    Attributes:
        tokens: The canvas positions in one decoder pass.
        widths: The widths that a pass may have, besides the canvas's own. Each is compiled once.
        words: The placeholders in one product with the vocabulary.
        source_tokens: The source positions in one encoder pass.
    """

    tokens: int
    widths: tuple[int, ...]
    words: int
    source_tokens: int

    @classmethod
    def for_backend(cls) -> "Tiling":
        """On a CPU every padded position costs time. On an accelerator every step does."""
        return CPU if jax.default_backend() == "cpu" else ACCELERATOR

    def shapes(self, batch: int, capacity: int) -> list[tuple[int, int]]:
        """The rows and width of each tile, narrowest first."""
        widths = [width for width in self.widths if width < capacity] + [capacity]
        return [(max(1, min(batch, self.tokens // width)), width) for width in widths]


CPU = Tiling(tokens=96, widths=(8, 12, 16, 24), words=16, source_tokens=128)
ACCELERATOR = Tiling(tokens=16384, widths=(32,), words=2048, source_tokens=1 << 20)
