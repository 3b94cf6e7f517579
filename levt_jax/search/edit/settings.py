"""How to search. Only sizes and the start are static, so no other setting causes a compilation."""

import dataclasses
from dataclasses import dataclass

import jax
from jaxtyping import ArrayLike

from levt_jax.config import Start

_STATIC = {"static": True}


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of `decode`: a pytree that can be an argument of a jitted function.

    The defaults are the `hard` mode. `ban_insertion=False` gives `no-delete`, both bans off give `soft`, and
    `none` is any of them without terms.

    Attributes:
        ban_deletion: No piece of a term is deleted.
        ban_insertion: Nothing is inserted between the pieces of a term.
        start: "draft" or "terms". By default, a draft if the model can make one.
        blank_penalty: The nats by which a draft favours writing a piece over the blank.
        ngram_weight: The weight of a model's n-grams against its draft's logits, if it has any.
        max_rounds: The most rounds of editing that a sentence gets from its bare terms.
        draft_rounds: The most that it gets from a draft.
        empty_penalty: Subtracted from the logit for leaving a slot empty.
        length_quantile: A slot takes this quantile of its distribution over counts; at 0, the likeliest.
        reference_rules: Decide as the code of Susanto et al. does, without the whole-word guarantee.
        capacity: The canvas's width. By default, enough for any output within the length limit.
    """

    ban_deletion: ArrayLike = True
    ban_insertion: ArrayLike = True
    start: Start | None = dataclasses.field(default=None, metadata=_STATIC)
    blank_penalty: ArrayLike = 0.0
    ngram_weight: ArrayLike = 0.0
    max_rounds: ArrayLike = 10
    draft_rounds: ArrayLike = 1
    empty_penalty: ArrayLike = 0.0
    length_quantile: ArrayLike = 0.0
    reference_rules: ArrayLike = False
    capacity: int | None = dataclasses.field(default=None, metadata=_STATIC)


@dataclass(frozen=True)
class Tiling:
    """The sizes that trade padding against the number of steps. They never change an output.

    Attributes:
        tiles: For each shape that a decoder pass may have: its width as a share of the source's, and its
            number of positions. Each is compiled once. A last one, as wide as the canvas, is implied.
        words: The placeholders in one product with the vocabulary.
        source_tokens: The source positions in one encoder pass.
        source_shares: The widths, other than the full one, that an encoder or draft pass may have.
        frames: The frames of drafts in one product with the vocabulary.
        placed_pieces: The rows times the pieces in one search for the terms' places.
        few_pieces: A second, narrower width for that search, which most sentences' terms fit.
    """

    tiles: tuple[tuple[float, int], ...]
    words: int
    source_tokens: int
    source_shares: tuple[float, ...] = ()
    frames: int = 64
    placed_pieces: int = 768
    few_pieces: int | None = None

    @classmethod
    def for_backend(cls, batch: int, drafting: bool, proofreading: bool = False) -> "Tiling":
        """On a CPU every padded position costs time. On an accelerator every step does."""
        if jax.default_backend() != "cpu":
            return ACCELERATOR
        if proofreading:
            return CPU_PROOFREADING if batch > 1 else CPU_PROOFREADING_ONE
        if drafting:
            return CPU_DRAFTS if batch >= 128 else CPU_FEW_DRAFTS
        return CPU if batch >= 128 else CPU_SMALL_BATCH

    def encoder_rows(self, source: int) -> int:
        return max(1, self.source_tokens // source)

    def source_widths(self, source: int) -> list[int]:
        return sorted({max(1, round(share * source)) for share in (*self.source_shares, 1)})

    def shapes(self, batch: int, source: int, capacity: int) -> list[tuple[int, int]]:
        """The rows and width of each tile, narrowest first."""
        sizes = {max(2, round(share * source)): positions for share, positions in self.tiles}
        sizes = {width: size for width, size in sizes.items() if width < capacity}
        sizes[capacity] = self.tiles[-1][1]
        return [(max(1, min(batch, size // width)), width) for width, size in sizes.items()]


# Wide canvases are rare, so their tiles are small enough to fill.
CPU = Tiling(
    tiles=((1 / 3, 256), (1 / 2, 264), (2 / 3, 256), (5 / 6, 160), (7 / 6, 84)),
    words=32,
    source_tokens=288,
    source_shares=(1 / 2, 3 / 4),
)
# Each tile takes seconds to compile, which a few sentences do not repay.
CPU_SMALL_BATCH = Tiling(
    tiles=((1 / 3, 96), (1 / 2, 96), (5 / 6, 80), (4 / 3, 64)), words=16, source_tokens=288
)
# A draft has about its final length from the start, so it needs fewer tiles.
CPU_DRAFTS = Tiling(
    tiles=((3 / 4, 252), (1, 192)), words=32, source_tokens=192, source_shares=(2 / 3, 5 / 6), few_pieces=12
)
CPU_FEW_DRAFTS = Tiling(tiles=((1, 96),), words=16, source_tokens=192, frames=32)
# A sentence is proofread about nine times, so padding costs more than the tiles take to compile.
CPU_PROOFREADING = dataclasses.replace(
    CPU_DRAFTS, tiles=((2 / 3, 96), (7 / 8, 128), (9 / 8, 112), (3 / 2, 72))
)
CPU_PROOFREADING_ONE = dataclasses.replace(CPU_FEW_DRAFTS, tiles=((3 / 4, 1), (9 / 8, 1)))
ACCELERATOR = Tiling(
    tiles=((1, 16384),), words=2048, source_tokens=1 << 20, frames=8192, placed_pieces=1 << 16
)
