"""The checks of each segment's output: what another attempt can mend, and what the user is warned of."""

import dataclasses
from collections.abc import Iterator

from levt_jax.config import InlineStyle
from levt_jax.text.source_format import InlineTerm, SourceFormat
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.translation.forbidden import piece_to_ban
from levt_jax.translation.rendering import canvas_parts, joined, text_of, written_forms
from levt_jax.translation.segments import (
    MAX_BANS,
    MAX_FORM_PIECES,
    MAX_SOURCE_PIECES,
    Output,
    Segment,
    source_tokens,
)

_DOUBTED = 0.7
"""Under this confidence a second attempt did better than the first, on validation data."""


def warnings(segment: Segment, output: Output) -> Iterator[str]:
    """What is wrong with a segment's last output."""
    if output.at_limit:
        yield "the translation reached its length limit, so words may be missing"
    if len(output.tokens) <= sum(lock.kind != "term" for lock in segment.locks):
        yield f"the model wrote nothing for {segment.line[slice(*segment.span)][:60]!r}"
    if segment.forms_left_out:
        yield f"a sentence's forms have over {MAX_FORM_PIECES} pieces, so later alternatives were not tried"


@dataclasses.dataclass(frozen=True)
class Retries:
    """Called with each output. It says how to change the segment if another attempt could do better.

    Attributes:
        inline: How a term of low confidence is written into the source. None if the model cannot read that.
    """

    tokenizer: Tokenizer
    inline: InlineStyle | None

    def __call__(self, segment: Segment, output: Output) -> Segment | None:
        """The segment to decode next, or None if this output stands."""
        if segment.first_attempt and (inlined := self._with_doubted_terms_inline(segment, output)):
            return inlined
        if (
            len(segment.banned) == MAX_BANS
            or (piece := piece_to_ban(segment, output, self.tokenizer)) is None
        ):
            return None
        parts = joined(canvas_parts(segment, output.tokens, output.marks, self.tokenizer))
        first, banned = segment.first_text or "".join(map(text_of, parts)), (*segment.banned, piece)
        return dataclasses.replace(segment, banned=banned, first_text=first, first_attempt=False)

    def _with_doubted_terms_inline(self, segment: Segment, output: Output) -> Segment | None:
        """A term that is forced on a draft may miss the word that it should replace, or crowd out others.

        Written into the source instead, it is copied to the right place, and the sentence agrees with it.
        """
        doubted = [
            lock
            for lock, confidence in zip(segment.locks, output.confidence, strict=False)
            if lock.kind == "term" and lock.span and not confidence >= _DOUBTED  # NaN if it did not fit.
        ]
        if not self.inline or not doubted:
            return None
        chosen = written_forms(segment, output.tokens, output.marks)
        texts = {lock: chosen.get(lock, lock.text) for lock in doubted}
        format, inline = (
            SourceFormat(self.tokenizer, self.inline),
            {lock: InlineTerm((text,)) for lock, text in texts.items()},
        )
        source = source_tokens(segment.line, segment.span, segment.locks, format, inline)
        if len(source) > MAX_SOURCE_PIECES:
            return None
        forms = [
            [form for form in offered if form.text == texts.get(lock, form.text)]
            for lock, offered in zip(segment.locks, segment.forms, strict=True)
        ]
        return dataclasses.replace(segment, source=source, forms=forms, first_attempt=False)
