"""An autoregressive model's score for translations that are given to it, as for filtering a corpus."""

import collections
import dataclasses
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from levt_jax.data.examples import Encoded, TrainingExample, encoded
from levt_jax.engines.batches import padded
from levt_jax.engines.jit import JitModel
from levt_jax.errors import LineError
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.requests import Request, Translation
from levt_jax.search.rows import take_rows
from levt_jax.storage.bundle import Bundle
from levt_jax.text.source_format import SourceFormat
from levt_jax.translation.options import Options
from levt_jax.translation.planning import check_text

_WIDTHS = (16, 32, 48, 64, 96, 256, 1024)
_CPU_TOKENS, _ACCELERATOR_TOKENS = 256, 4096
"""The target positions of one pass on one device. Each needs a logit for every piece."""


class PairScorer:
    """Reads each pair whole, as training does, and with the whole vocabulary."""

    def __init__(self, bundle: Bundle) -> None:
        self._tokenizer, self._model = bundle.tokenizer, JitModel(bundle)
        self._format = SourceFormat(bundle.tokenizer, bundle.manifest.model.inline_terms)

    def scored(self, requests: Sequence[Request], options: Options) -> list[Translation]:
        """Each request's `target` as its translation, with the mean log probability of its pieces."""
        results = [Translation(source=request.text, text=request.target or "") for request in requests]
        by_width: dict[int, list[tuple[int, Encoded]]] = collections.defaultdict(list)
        for index, request in enumerate(requests):
            try:
                pair = self._pair(request, options)
                by_width[_width(pair)].append((index, pair))
            except LineError as error:
                results[index] = Translation(source=request.text, error=str(error))
        tokens = _CPU_TOKENS if jax.default_backend() == "cpu" else _ACCELERATOR_TOKENS
        for width, waiting in by_width.items():
            rows = options.batch_size or max(1, tokens // width)
            rows *= jax.local_device_count()
            for start in range(0, len(waiting), rows):
                indices, pairs = zip(*waiting[start : start + rows], strict=True)
                source, target = (
                    padded(side, (rows, width), self._tokenizer.symbols.pad)
                    for side in zip(*pairs, strict=True)
                )
                arrays = (source, target[:, None])
                scores = self._model.by_rows(sequence_scores, arrays, 1.0, None, options.precision)
                for index, score in zip(indices, scores[:, 0].tolist(), strict=False):
                    results[index] = dataclasses.replace(results[index], score=score, passes=1)
        return results

    def _pair(self, request: Request, options: Options) -> Encoded:
        check_text(request)
        check_text(Request(target := request.target or ""))
        if request.terms or request.forbid or request.draft:
            raise LineError("a pair is scored as it is, so it takes no terms, forbidden phrases or draft")
        example = TrainingExample(request.text.strip(), target.strip(), formality=options.formality)
        (source, pieces), symbols = encoded(example, self._format), self._tokenizer.symbols
        return [*self._tokenizer.source_prefix, *source, symbols.end], [symbols.begin, *pieces, symbols.end]


def sequence_scores(
    model: AutoregressiveTransformer,
    source: Int[Array, "batch source"],
    targets: Int[Array, "batch offers target"],
    length_penalty: ArrayLike,
    sizes: None = None,
) -> Float[Array, "batch offers"]:
    """Log probability over length to that power, by which the model's own beam search compares."""
    batch, offers, _ = targets.shape
    memory = take_rows(model.read_source(source), jnp.arange(batch).repeat(offers))
    tokens = targets.reshape(batch * offers, -1)
    logits, labels = model.word_logits(model.read(memory, tokens[:, :-1])), tokens[:, 1:]
    chosen = jnp.take_along_axis(logits, labels[..., None], axis=-1)[..., 0] - jax.nn.logsumexp(
        logits, axis=-1
    )
    real = labels != model.symbols.pad
    totals = jnp.where(real, chosen, 0).sum(axis=1) / jnp.maximum(real.sum(axis=1), 1) ** length_penalty
    return totals.reshape(batch, offers)


def _width(pair: Encoded) -> int:
    """One for both sides, since each shape is a program to compile."""
    if (longer := max(map(len, pair))) > _WIDTHS[-1]:
        raise LineError(f"a side of the pair has {longer} pieces, and the limit is {_WIDTHS[-1]}")
    return next(width for width in _WIDTHS if width >= longer)
