"""The scores of an adapted model's candidates, which one wins, and what the user is told about it."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass

FORMAT_VERSION = 1

LEAST_AGREEMENT = 89.0
"""A blend whose translations of general text have a lower chrF against the start's has moved too far."""

_LEAST_FORMALITY = 0.8
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Blend:
    """One candidate and its scores.

    Attributes:
        share: How much of the training's change it has. The start has 0.
        chrf, bleu: On the held-out pairs.
        p: The chance of such a difference in chrF from the start's, if they were equally good. None for the
            start, and for too few pairs.
        agreement: The chrF of its translations of general text against the start's. None without such text.
        formality: Of the lines that the start words differently when asked to be informal, the share that
            it does too.
    """

    share: float
    chrf: float
    bleu: float
    p: float | None
    agreement: float | None
    formality: float

    @property
    def keeps_its_ways(self) -> bool:
        is_close = self.agreement is None or self.agreement >= LEAST_AGREEMENT
        return is_close and self.formality >= _LEAST_FORMALITY


@dataclass(frozen=True)
class Adaptation:
    """The content of `adapt/report.json`. The first blend is the start."""

    held_out: int
    blends: Sequence[Blend]

    @classmethod
    def parse(cls, text: bytes) -> "Adaptation":
        values = json.loads(text)
        return cls(values["held_out"], [Blend(**blend) for blend in values["blends"]])

    def text(self) -> str:
        values = {"format_version": FORMAT_VERSION, "chosen": self.chosen.share, **dataclasses.asdict(self)}
        return json.dumps(values, indent=2) + "\n"

    @property
    def chosen(self) -> Blend:
        """Of equally good ones, the nearest to the start."""
        fit = (blend for blend in self.blends if blend.keeps_its_ways)
        return max(fit, key=lambda blend: (round(blend.chrf, 1), -blend.share))

    def summary(self) -> str:
        before, after = self.blends[0], self.chosen
        rows = [f"{f'{self.held_out} held-out pairs':<20}  chrF  BLEU"]
        rows += [
            f"{name:<20}{blend.chrf:6.1f}{blend.bleu:6.1f}"
            for name, blend in (("Before", before), ("After", after))
        ]
        return "\n".join([*rows, "", *self._verdict()]) + "\n"

    def _verdict(self) -> list[str]:
        before, after = self.blends[0], self.chosen
        if not after.share:
            if any(round(blend.chrf, 1) > round(before.chrf, 1) for blend in self.blends):
                why = "every model that did better on your pairs lost too much on general text"
            else:
                why = "no trained model did better on the held-out pairs"
            return [f"Nothing was gained: {why}. The model has its old weights."]
        gain = f"The model gained {round(after.chrf, 1) - round(before.chrf, 1):.1f} chrF"
        if after.p is not None and after.p < _SIGNIFICANT:
            lines = [f"{gain} (p = {after.p:.3f})."]
        else:
            lines = [f"{gain}, but on so few pairs that may be chance. It could be worse than the old one."]
        if after.agreement is None:
            return [*lines, "It was not checked on general text, where it may be worse."]
        return [*lines, f"On general text it agrees with the old model to {after.agreement:.0f} chrF."]
