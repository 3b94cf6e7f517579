"""What a search gives back for one segment."""

from collections.abc import Sequence
from typing import NamedTuple

from levt_jax.translation.segments import Segment


class Output(NamedTuple):
    """A segment's translation as pieces, without padding or the begin and end symbols.

    Attributes:
        marks: For each token, the index of its lock in the segment, or -1.
        rounds, passes: Rounds of editing, and runs of the decoder.
        at_limit: It has reached its length limit, so words may be missing.
        overflow: It outgrew the largest canvas, and is unfinished.
        confidence: For each lock, if the engine gives one. NaN if the locks did not fit the draft.
        log_probability: Of its tokens and the end symbol, if the model gives one.
        runners_up: The search's next best translations, if `n_best` asks for them.
        trace: The canvas after each edit, if `trace` asks for it.
        redo: If the engine could not finish, the segment as it wants it back. The rest then means nothing.
    """

    tokens: list[int]
    marks: list[int]
    rounds: int = 0
    passes: int = 0
    at_limit: bool = False
    overflow: bool = False
    confidence: Sequence[float] = ()
    log_probability: float | None = None
    runners_up: Sequence["Output"] = ()
    trace: Sequence[str] = ()
    redo: Segment | None = None

    def after(self, earlier: "Output") -> "Output":
        """As the result of a further attempt. Only the first can judge a term, so its confidence stays."""
        return self._replace(confidence=earlier.confidence, passes=earlier.passes + self.passes)
