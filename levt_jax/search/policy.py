"""What the search asks of a model. Tests answer with scripted policies."""

from collections.abc import Sequence
from typing import Any, Protocol

from jaxtyping import Array, Float, Int, PyTree

from levt_jax.text.tokenizer import Symbols


class Policy(Protocol):
    """Every array, the memory's too, has the batch as its first axis, and rows never affect each other."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def tag_pair(self) -> tuple[int, int]:
        """The stand-ins for an opening and a closing tag."""

    @property
    def traits(self) -> Any:
        """The arrays of `PieceTraits`, by name."""

    def encode(self, source: Int[Array, "batch source"]) -> PyTree:
        """The memory of each source."""

    def read(
        self, memory: PyTree, tokens: Int[Array, "batch length"], lengths: Int[Array, " batch"]
    ) -> Sequence[Float[Array, "batch length width"]]:
        """One decoder pass: the states for the deletion, insertion and word heads."""

    def deletion_logits(
        self, states: Float[Array, "batch length width"]
    ) -> Float[Array, "batch length 2"]: ...

    def insertion_logits(
        self, states: Float[Array, "batch length width"]
    ) -> Float[Array, "batch length counts"]: ...

    def word_logits(self, states: Float[Array, "words width"]) -> Float[Array, "words vocab"]: ...
