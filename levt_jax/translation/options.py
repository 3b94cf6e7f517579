"""The options of one call to `Translator.translate`. They travel from there to the engine as one value."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex

from levt_jax.config import Formality, Mode, Order, Precision, Start
from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.schema import bounded, build
from levt_jax.text.protected import compile_pattern

if TYPE_CHECKING:
    from levt_jax.memory import TranslationMemory

_FOR_SCORING = ("score", "formality", "batch_size", "precision", "target")


@dataclass(frozen=True)
class SearchOptions:
    """The options that are plain data, named as the flags are. None stands for the model's own default.

    Attributes:
        inflect: Whether terms are dictionary forms. By default a glossary's are, and a line's own are exact.
        sample, seed: Draw each piece from the model's distribution. The seed is 0 by default.
    """

    mode: Mode = "hard"
    start: Start | None = None
    order: Order = "auto"
    inflect: bool | None = None
    formality: Formality | None = None
    max_rounds: int | None = bounded(None, 0, 1000)
    empty_penalty: float | None = bounded(None, 0, 1000)
    beam: int | None = bounded(None, 1, 64)
    n_best: int | None = bounded(None, 1, 64)
    sample: bool = False
    seed: int | None = bounded(None, 0, 2**32 - 1)
    rescorer: str | None = None
    draft_model: str | None = None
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
        if self.sample and (self.n_best or (self.beam or 1) > 1):
            raise LevtError("'sample' draws one translation without a beam. Leave out 'beam' and 'n_best'.")
        if self.draft_model and (self.sample or self.n_best or (self.beam or 1) > 1):
            raise LevtError("'draft_model' speeds up greedy search. Leave out 'beam', 'n_best' and 'sample'.")
        if self.seed is not None and not self.sample:
            raise LevtError("'seed' is for 'sample', as nothing else is random. Add that, or leave it out.")

    @property
    def other_models(self) -> dict[str, str]:
        """By option, the models that work beside the one that translates."""
        return {key: name for key in ("rescorer", "draft_model") if (name := getattr(self, key))}


@dataclass(frozen=True)
class Options(SearchOptions):
    """All the options. The search ignores those added here, so lines that differ in them share batches.

    Attributes:
        patterns: The user's own kinds of protected span, beside the built-in ones. None protects nothing.
        target: The target language with a region, such as `de-CH`. By default the model's own.
        score: Nothing is translated. Each request's own `target` is scored.
        background: Its batches run one at a time, which leaves the other workers to other callers.
    """

    glossary: Glossary | None = dataclasses.field(default=None, compare=False)
    memory: "TranslationMemory | None" = dataclasses.field(default=None, compare=False)
    patterns: Sequence[regex.Pattern] | None = dataclasses.field(default=(), compare=False)
    target: str | None = dataclasses.field(default=None, compare=False)
    score: bool = dataclasses.field(default=False, compare=False)
    background: bool = dataclasses.field(default=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in dataclasses.fields(self) if self.score else ():
            if field.name not in _FOR_SCORING and getattr(self, field.name) != field.default:
                name = "protect" if field.name == "patterns" else field.name
                raise LevtError(f"'score' takes each translation as it is given, so '{name}' does not apply.")

    @classmethod
    def of(cls, values: Mapping[str, object], protect: bool | Sequence[str]) -> "Options":
        """Checks the `values` of the `SearchOptions`. `protect` is as in `Translator.translate`."""
        search = build(SearchOptions, values)
        if isinstance(protect, bool):
            return cls(**vars(search), patterns=() if protect and not search.reference_rules else None)
        if protect and search.reference_rules:
            raise LevtError("The reference's rules have no protected spans, so they take no pattern.")
        patterns = [protect] if isinstance(protect, str) else protect
        return cls(**vars(search), patterns=[compile_pattern(pattern) for pattern in patterns])
