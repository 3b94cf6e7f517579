"""The options of one call to `Translator.translate`, checked."""

from dataclasses import dataclass

from levt_jax.config import Mode, Order, Precision, Start
from levt_jax.errors import LevtError
from levt_jax.schema import bounded


@dataclass(frozen=True)
class Options:
    """None stands for the model's own default."""

    mode: Mode = "hard"
    start: Start | None = None
    order: Order = "auto"
    inflect: bool = False
    max_rounds: int | None = bounded(None, 1, 1000)
    empty_penalty: float | None = bounded(None, 0, 1000)
    beam: int | None = bounded(None, 1, 64)
    n_best: int | None = bounded(None, 1, 64)
    rescorer: str | None = None
    batch_size: int | None = bounded(None, 1, 4096)
    precision: Precision | None = None
    reference_rules: bool = False
    trace: bool = False

    def __post_init__(self) -> None:
        if self.reference_rules and self.order == "source":
            raise LevtError(
                "the reference's rules keep terms in the order given, so 'order' cannot be 'source'."
            )
        if self.reference_rules and self.start == "draft":
            raise LevtError("the reference's rules start from the terms, so 'start' cannot be 'draft'.")
        if self.beam and self.n_best and self.n_best > self.beam:
            raise LevtError(f"a beam of {self.beam} cannot give the {self.n_best} best. Raise 'beam'.")
