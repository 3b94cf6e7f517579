"""What a translation returns, as plain data."""

from dataclasses import dataclass

from levt_jax.constraints import Span


@dataclass(frozen=True, kw_only=True)
class TermResult:
    """What became of one required occurrence of a term.

    Attributes:
        source: The term's source side, if it has one.
        target: The form that the text holds, or else the first that was asked for.
        applied: Whether the final text holds it as whole words, in a span of its own.
        span: Where: `text[span[0]:span[1]] == target`. None if it was not applied.
        source_span: Where its source side stands in the source line, if it does.
        confidence: From 0 to 1, how readily the model would write it there. A draft or PNAT gives one.
    """

    source: str | None
    target: str
    applied: bool
    span: Span | None
    source_span: Span | None = None
    confidence: float | None = None


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """One of a line's best translations. It meets the same demands as the best, and `score` is as there."""

    text: str
    score: float | None


@dataclass(frozen=True, kw_only=True)
class Translation:
    """One translated line. If it failed, `error` says why and `text` is empty.

    Attributes:
        rounds: Rounds of editing; for a line of several sentences, the most that one took.
        passes: Runs of the decoder, over all its sentences and attempts.
        score: The mean log probability of its pieces. Only a model that writes from left to right gives one.
        alternatives: With `n_best`, up to so many different translations. The first is `text`.
        trace: With `trace=True`, the canvas after each edit, as lines to print.
    """

    source: str
    text: str = ""
    rounds: int = 0
    terms: tuple[TermResult, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    trace: tuple[str, ...] = ()
    passes: int = 0
    score: float | None = None
    alternatives: tuple[Alternative, ...] = ()
