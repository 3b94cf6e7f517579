"""What goes into a translation and what comes out of it, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.errors import LineError
from levt_jax.text.spans import Span


@dataclass(frozen=True, kw_only=True)
class Constraint:
    """A term that one translation must contain.

    Attributes:
        target: The term, or a list of acceptable forms among which the model chooses.
        source: The words it translates. They decide the term's sentence and its order among other terms;
            the term applies whether or not they occur.
    """

    target: str | Sequence[str]
    source: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.target, list):
            object.__setattr__(self, "target", tuple(self.target))
        forms = self.target if isinstance(self.target, tuple) else (self.target,)
        if not forms or not all(isinstance(form, str) and form.strip() for form in forms):
            raise LineError("a term's target must be text that is not blank, or a list of such texts")
        if not isinstance(self.source, str | None):
            raise LineError("a term's source must be text")

    @property
    def forms(self) -> tuple[str, ...]:
        """The acceptable forms, without surrounding white space."""
        forms = (self.target,) if isinstance(self.target, str) else self.target
        return tuple(form.strip() for form in forms)


@dataclass(frozen=True, slots=True)
class MemoryMatch:
    """An approved translation from a memory, without its accelerator marks and wrapping.

    Attributes:
        similarity: One less the edit distance between the two sources, in characters, over the length of
            the longer. It is 1 only for the same source in the same context, and otherwise at most 0.99.
        file, line: Where it stands.
        marked: Its source and translation with their marks and wrapping, if they have any.
    """

    source: str
    translation: str
    similarity: float
    file: str
    line: int
    context: str | None = None
    marked: tuple[str, str] | None = None

    @property
    def is_exact(self) -> bool:
        return self.similarity == 1

    def was_taken_for(self, text: str) -> bool:
        """Whether `text` is this translation, used as it is."""
        return self.is_exact and self.translation == text.strip()


@dataclass(frozen=True)
class Request:
    """A line and its demands.

    Attributes:
        terms: What its translation must contain.
        forbid: The words and phrases that its translation must not contain.
        error: Why the line could not be read. It then fails with that, and `text` holds what is legible.
        draft: A translation for the model to start from, such as that of a similar line.
        revise: The draft is this line's own, and changes only where its terms demand it.
        old_words: For a term's source, the word that the draft has for it.
        context: What tells it from other messages with the same text, such as a `msgctxt`.
        match: Where the draft is from, if that is a memory.
        target: A translation that is to be scored.
        number: Its place in the input, so that equal lines get different samples.
    """

    text: str
    terms: tuple[Constraint, ...] = ()
    forbid: tuple[str, ...] = ()
    error: str | None = None
    draft: str | None = None
    revise: bool = False
    old_words: tuple[tuple[str, str], ...] = ()
    context: str | None = None
    match: MemoryMatch | None = None
    target: str | None = None
    number: int = 0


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
        flags: Why a person must look at it: the checks that it still failed after further attempts.
        warnings: What else is worth knowing. These do not make the line a failure.
        rounds: Rounds of editing; for a line of several sentences, the most that one took.
        passes: Runs of the decoder, over all its sentences and attempts.
        score: The mean log probability of its pieces. Only a model that writes from left to right gives one.
        alternatives: With `n_best`, up to so many different translations. The first is `text`.
        match: With a `memory`, the entry that it was taken or started from.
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
    flags: tuple[str, ...] = ()
    match: MemoryMatch | None = None
