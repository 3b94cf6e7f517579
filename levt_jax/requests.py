"""One line to translate, with all that is demanded of it, whether it comes from a file or from Python."""

from dataclasses import dataclass

from levt_jax.constraints import Constraint


@dataclass(frozen=True)
class Request:
    """A line and its demands.

    Attributes:
        terms: What its translation must contain.
        forbid: The words and phrases that its translation must not contain.
        error: Why the line could not be read. It then fails with that, and `text` holds what is legible.
    """

    text: str
    terms: tuple[Constraint, ...] = ()
    forbid: tuple[str, ...] = ()
    error: str | None = None
