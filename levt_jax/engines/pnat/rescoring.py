"""An autoregressive model's choice among translations. It reads their text, so its pieces may be any."""

import itertools
from collections.abc import Iterator, Sequence

import jax

from levt_jax.config import Precision
from levt_jax.engines.batches import WIDTHS, padded
from levt_jax.engines.jit import JitModel
from levt_jax.engines.protocol import engine_for
from levt_jax.engines.scoring import sequence_scores
from levt_jax.errors import LevtError
from levt_jax.importers.named import open_model
from levt_jax.storage.manifest import Manifest
from levt_jax.text import languages
from levt_jax.text.source_format import SourceFormat
from levt_jax.translation.rendering import Part, WrittenLock, text_of
from levt_jax.translation.segments import Segment, source_tokens

_SOURCE_TOKENS = 96
"""On each device in one pass. Every source has several translations, so a few rows are work enough."""


class Rescorer:
    def __init__(self, name: str, translating: Manifest) -> None:
        bundle = open_model(name)
        own = bundle.manifest
        if not engine_for(bundle).capabilities.left_to_right:
            raise LevtError(f"The rescorer must be an autoregressive model, and {name} is not one.")
        if not all(
            map(languages.matches, (own.source, own.target), (translating.source, translating.target))
        ):
            raise LevtError(
                f"The rescorer {name} translates {own.source} to {own.target}, "
                f"not {translating.source} to {translating.target}."
            )
        self._tokenizer, self._model = bundle.tokenizer, JitModel(bundle)
        self._length_penalty = own.search.length_penalty

    def best(
        self,
        segments: Sequence[Segment],
        offers: Sequence[Sequence[Sequence[Part]]],
        precision: Precision | None,
    ) -> Iterator[int]:
        """For each segment, the index of the best of its translations. All have equally many."""
        tokenizer = self._tokenizer
        sources = [
            source_tokens(one.reading, one.span, one.locks, SourceFormat(tokenizer)) for one in segments
        ]
        width = _rounded(max(map(len, sources)), WIDTHS)
        rows = max(1, _SOURCE_TOKENS // width) * jax.local_device_count() if len(segments) > 1 else 1
        for start in range(0, len(segments), rows):
            own = sources[start : start + rows]
            targets = [self._target(parts) for offer in offers[start : start + rows] for parts in offer]
            count, length = len(offers[0]), _rounded(max(map(len, targets)), (width, 3 * width // 2))
            arrays = (
                padded(own, (rows, width), tokenizer.symbols.pad),
                padded(targets, (rows * count, length), tokenizer.symbols.pad).reshape(rows, count, length),
            )
            scores = self._model.by_rows(sequence_scores, arrays, self._length_penalty, None, precision)
            yield from scores[: len(own)].argmax(axis=1).tolist()

    def _target(self, parts: Sequence[Part]) -> list[int]:
        """As in training: a protected span is a stand-in, and a term is ordinary text."""
        tokenizer, tokens = self._tokenizer, []
        for protected, run in itertools.groupby(parts, _protected_kind):
            if protected:
                tokens += [tokenizer.stand_ins[protected][0] for _ in run]
            elif (text := "".join(map(text_of, run))).strip():
                tokens += tokenizer.encode_term(text.strip(), attached=bool(tokens) and not text[0].isspace())
        return [tokenizer.symbols.begin, *tokens, tokenizer.symbols.end]


def _protected_kind(part: Part) -> str | None:
    return part.lock.kind if isinstance(part, WrittenLock) and part.lock.kind != "term" else None


def _rounded(length: int, usual: Sequence[int]) -> int:
    """Up to one of few lengths, since each is compiled."""
    return next((size for size in usual if size >= length), 1 << (length - 1).bit_length())
