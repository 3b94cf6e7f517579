"""Where a round of edits gains and loses: each head's work on a draft, and the oracle's in its place."""

import dataclasses
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from sacrebleu import corpus_bleu

from levt_jax import TermArrays, Translator, decode
from levt_jax.edits.canvas import PLACEHOLDER, Canvas, from_padded, inner
from levt_jax.edits.operations import delete, fill, insert
from levt_jax.edits.oracle import oracle
from levt_jax.importers.named import open_model
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.search.edit.choices import likely_counts, likely_words
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings

_ROWS, _SOURCE, _TARGET = 32, 40, 64


def against_oracle(model: str, pairs: Sequence[tuple[str, str]]) -> str:
    """On the pairs of up to 40 pieces. With a teacher's translations, few right words count as wrong."""
    bundle = open_model(model)
    translator, symbols = Translator(bundle), bundle.tokenizer.symbols
    prefix, encode = bundle.tokenizer.source_prefix, bundle.tokenizer.encode_source
    framed = (
        ([*prefix, *encode(source), symbols.end], [symbols.begin, *encode(target), symbols.end])
        for source, target in pairs
    )
    kept = [
        (source, target) for source, target in framed if len(source) <= _SOURCE and len(target) <= _TARGET
    ]
    sources, targets = (
        np.array([row + [symbols.pad] * (width - len(row)) for row in side]).reshape(-1, width)
        for side, width in zip(
            zip(*kept[: len(kept) // _ROWS * _ROWS], strict=True), (_SOURCE, _TARGET), strict=True
        )
    )
    batches = zip(sources.reshape(-1, _ROWS, _SOURCE), targets.reshape(-1, _ROWS, _TARGET), strict=True)
    results = [_rounds(bundle.model, *batch, translator.settings) for batch in batches]
    tokens, tallies = jax.tree.map(lambda *parts: np.concatenate(parts), *results)

    def texts(rows: np.ndarray) -> list[str]:
        return [
            translator.to_text(row[~np.isin(row, [symbols.begin, symbols.end, symbols.pad])]) for row in rows
        ]

    scores = (
        f"{name}: {corpus_bleu(texts(rows), [texts(targets)]).score:.1f} BLEU"
        for name, rows in tokens.items()
    )
    shares = (f"{name}: {own.sum()} of {every.sum()}" for name, (own, every) in tallies.items())
    return "\n".join([*scores, *shares])


@jax.jit
def _rounds(
    model: LevenshteinTransformer, source: jax.Array, target: jax.Array, settings: Settings
) -> tuple[dict[str, jax.Array], dict[str, tuple[jax.Array, jax.Array]]]:
    """The tokens after each kind of round, and for each head how often it is right."""
    rules, memory, wanted = (
        Rules.of(model, settings),
        model.read_source(source),
        from_padded(target, model.symbols.pad),
    )
    alone = dataclasses.replace(settings, draft_rounds=0, capacity=_TARGET)
    none = jnp.zeros((len(source), 0), int)
    draft = decode(model, source, TermArrays(tokens=none, indices=none), alone).canvas

    def states(canvas: Canvas) -> list[jax.Array]:
        return model.read(memory, canvas.tokens, canvas.lengths)

    def with_placeholders(canvas: Canvas) -> Canvas:
        return insert(canvas, likely_counts(model.insertion_logits(states(canvas)[1]), rules))[0]

    def filled(canvas: Canvas) -> Canvas:
        empty = canvas.tokens == PLACEHOLDER
        return fill(
            canvas, empty, likely_words(model, states(canvas)[2], empty, canvas.terms, none, rules, 256)
        )

    doomed = (model.deletion_logits(states(draft)[0]).argmax(axis=-1) == 1) & inner(draft)
    wrong = oracle(draft, wanted).delete
    sound = delete(draft, wrong)
    gaps = oracle(sound, wanted).counts
    counts = likely_counts(model.insertion_logits(states(sound)[1]), rules)
    opened = insert(sound, gaps)[0]
    words = filled(opened)
    canvases = {
        "1. The draft": draft,
        "2. Its own deletions alone": delete(draft, doomed),
        "3. Its own round": filled(with_placeholders(delete(draft, doomed))),
        "4. With the oracle's deletions": filled(with_placeholders(sound)),
        "5. With the oracle's deletions and counts": words,
    }
    empty = opened.tokens == PLACEHOLDER
    tallies = {
        "Deletions that are right": (doomed & wrong, doomed),
        "Wrong pieces that are deleted": (doomed & wrong, wrong),
        "Gaps that get the right count": ((gaps > 0) & (counts == gaps), gaps > 0),
        "Placeholders that get the right piece": (empty & (words.tokens == target), empty),
    }
    return {name: canvas.tokens for name, canvas in canvases.items()}, tallies
