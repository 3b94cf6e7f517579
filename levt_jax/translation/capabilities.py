"""What an engine can do. The rest of the package asks this, and never for a model's family."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from levt_jax.config import InlineStyle, Mode
from levt_jax.errors import LevtError
from levt_jax.translation.options import Options

EDITING = frozenset({"max_rounds", "empty_penalty", "start", "reference_rules", "trace"})
"""The options that concern rounds of editing."""

_MEANT_FOR = {
    **dict.fromkeys(sorted(EDITING), "a Levenshtein model's rounds of editing"),
    "reference_rules": "a Levenshtein model's rounds of editing, as in the paper",
    **dict.fromkeys(("beam", "n_best"), "an autoregressive model's beam search"),
    **dict.fromkeys(("sample", "score", "draft_model"), "an autoregressive model, such as en-de"),
    "rescorer": "choosing among a PNAT model's lengths",
}
"""The options that only some engines take."""

_FOR_EDITING = "Leave it out, or use a Levenshtein model, such as en-de-general or en-de-small."

_MODE_NEEDS = {
    "no-delete": "a model that edits",
    "soft": "a model that edits, or was trained to read terms in its source ('model.inline_terms')",
}


def needs_editing(options: Options) -> bool:
    """Whether the options ask for something that is a Levenshtein model's to do."""
    return options.mode in _MODE_NEEDS or any(
        getattr(options, name) is not getattr(Options, name) for name in EDITING
    )


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """Stated by each engine for its model.

    Attributes:
        description: How the model writes, as a clause for messages.
        options: Which it takes of the options that only some engines do.
        advice: For some that it refuses, what to do instead.
        forms: The search chooses among a term's forms. Otherwise a term keeps its first.
        attached_forms: It can also spell a term with no space before it, as after a hyphen.
        confidence: It says how readily the model would write each term.
        asks_first: The model may write its terms by itself, and copies one that stands in its source.
        drafts: It starts from a draft of the whole sentence.
        left_to_right: The model scores the next piece after any prefix, as rescoring and metre need.
        inline_terms: How every term is written into the source, if the model reads them there.
        inline_doubted: The same for a model that needs that only in a second attempt at a doubted term.
    """

    description: str
    options: frozenset[str]
    advice: Mapping[str, str] = dataclasses.field(default_factory=dict)
    modes: tuple[Mode, ...]
    forms: bool
    attached_forms: bool = False
    confidence: bool = False
    asks_first: bool = False
    drafts: bool = False
    left_to_right: bool = False
    inline_terms: InlineStyle | None = None
    inline_doubted: InlineStyle | None = None

    @property
    def edits(self) -> bool:
        """Whether it edits a canvas in rounds."""
        return "max_rounds" in self.options

    def under(self, options: Options) -> "Capabilities":
        """What is left with these options: a start from bare terms gives up all that a draft brings."""
        if self.drafts and (options.start == "terms" or options.reference_rules):
            return dataclasses.replace(self, forms=False, confidence=False, drafts=False, inline_doubted=None)
        return self

    def check(self, options: Options) -> None:
        """Refuses what the engine cannot honour."""
        for name, purpose in _MEANT_FOR.items():
            value = getattr(options, name)
            idle = value is getattr(Options, name) or (name, value) == ("beam", 1)
            if not idle and name not in self.options:
                advice = self.advice.get(name, _FOR_EDITING if name in EDITING else "Leave it out.")
                raise LevtError(f"'{name}' is for {purpose}, and {self.description}. {advice}")
        if options.mode not in self.modes:
            raise LevtError(
                f"The mode '{options.mode}' needs {_MODE_NEEDS[options.mode]}, and {self.description}. "
                "Use 'hard' or 'none'."
            )
        if options.formality and self.inline_terms != "annotate":
            raise LevtError("This model was not trained to follow 'formality', as en-de was. Leave it out.")
        if options.start == "draft" and not self.drafts:
            raise LevtError("This model has no draft head ('model.draft'), so 'start' can only be 'terms'.")
        if options.inflect and not self.under(options).forms:
            raise LevtError(
                "'inflect' needs a draft or a beam to choose a form. Bare terms keep their first."
            )
