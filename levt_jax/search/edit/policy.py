"""What the search asks of a model. Tests answer with scripted policies."""

from collections.abc import Sequence
from typing import Protocol

from jaxtyping import Array, Float, Int, PyTree

from levt_jax.edits.canvas import Canvas
from levt_jax.edits.certain import Certain
from levt_jax.text.tokenizer import PieceTraits, Symbols


class NgramModel(Protocol):
    def fluency(
        self, history: Sequence[Int[Array, "*#batch"]], piece: Int[Array, "*#batch"]
    ) -> Float[Array, "*batch"]:
        """How much likelier a piece is after these others, oldest first, than anywhere, in nats."""


class Policy(Protocol):
    """Every array, the memory's too, has the batch as its first axis, and rows never affect each other."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def tag_pair(self) -> tuple[int, int]:
        """The stand-ins for an opening and a closing tag."""

    @property
    def piece_traits(self) -> PieceTraits: ...

    def read_source(self, source: Int[Array, "batch source"]) -> PyTree:
        """The memory of each source. Padding its arrays with zeros at their ends must change no result."""

    @property
    def drafts(self) -> bool:
        """Whether it has a draft head. If not, the next four are never used."""

    @property
    def prompt(self) -> int:
        """How many tokens at the start of a source have no frames."""

    @property
    def priors(self) -> NgramModel | None:
        """With them, a draft is searched among the pieces of `shortlist_logits`."""

    def shortlist_logits(
        self, states: Float[Array, "batch frames width"], own: Int[Array, "batch own"]
    ) -> tuple[Int[Array, "batch pieces"], Float[Array, "batch frames pieces"]]:
        """The common pieces and each row's `own`, and their logits."""

    def draft(self, memory: PyTree) -> Float[Array, "batch frames width"]:
        """The states of the frames, for the word head. The padding symbol stands for the blank."""

    def piece_logits(
        self, states: Float[Array, "batch length width"], pieces: Int[Array, "batch pieces"]
    ) -> Float[Array, "batch length pieces"]: ...

    def read(
        self, memory: PyTree, tokens: Int[Array, "batch length"], lengths: Int[Array, " batch"]
    ) -> Sequence[Float[Array, "batch length width"]]:
        """One decoder pass: the states for the deletion, insertion and word heads."""

    @property
    def proofreads(self) -> bool:
        """Whether a round is one pass of a proofreader. Then the next three are used, and `read` is not."""

    def predict(
        self, memory: PyTree, tokens: Int[Array, "batch length"]
    ) -> Float[Array, "batch length width"]:
        """The proofreader's pass: for each position, the state that predicts its token from those before."""

    def offer_logits(
        self, states: Float[Array, "batch length width"]
    ) -> tuple[Int[Array, " listed"], Float[Array, "batch length listed"]]:
        """The pieces that the proofreader may offer to any sentence, and their logits."""

    def review(
        self,
        memory: PyTree,
        canvas: Canvas,
        states: Float[Array, "batch length width"],
        offered: Int[Array, "batch length"],
    ) -> tuple[Float[Array, "batch length _"], Certain]:
        """The states for both edit heads, given the proofreader's offer for each position."""

    def deletion_logits(
        self, states: Float[Array, "batch length width"]
    ) -> Float[Array, "batch length 2"]: ...

    def insertion_logits(
        self, states: Float[Array, "batch length width"]
    ) -> Float[Array, "batch length counts"]: ...

    def word_logits(self, states: Float[Array, "words width"]) -> Float[Array, "words vocab"]: ...
