"""What the first round of edits does to a draft: each head against its oracle."""

import dataclasses
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from levt_jax import Settings, TermArrays, Translator, decode
from levt_jax.data.prepared import framed
from levt_jax.edits.canvas import from_padded, inner, slots
from levt_jax.edits.oracle import oracle
from levt_jax.engines.batches import padded
from levt_jax.importers.named import open_model
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.losses.proofreading_loss import wanted_edits
from levt_jax.search.edit.choices import likely_counts, offered_pieces
from levt_jax.search.edit.rules import Rules

_ROWS, _SOURCE, _TARGET = 32, 40, 64


def against_oracle(model: str, pairs: Sequence[tuple[str, str]]) -> str:
    """On the pairs of up to 40 pieces. With a teacher's translations, few right words count as wrong."""
    bundle = open_model(model)
    tokenizer, translator = bundle.tokenizer, Translator(bundle)
    encoded = (framed((tokenizer.encode_source(a), tokenizer.encode_target(b)), tokenizer) for a, b in pairs)
    kept = [
        (source, target) for source, target in encoded if len(source) <= _SOURCE and len(target) <= _TARGET
    ]
    tallies = []
    for start in range(0, len(kept) - _ROWS + 1, _ROWS):
        sources, targets = zip(*kept[start : start + _ROWS], strict=True)
        source = padded(sources, (_ROWS, _SOURCE), tokenizer.symbols.pad)
        target = padded(targets, (_ROWS, _TARGET), tokenizer.symbols.pad)
        tallies.append(_first_round(translator.model, source, target, translator.settings))
    totals = jax.tree.map(lambda *parts: np.sum(parts), *tallies)
    return "\n".join(f"{name}: {own} of {every}" for name, (own, every) in totals.items())


@jax.jit
def _first_round(
    model: LevenshteinTransformer, source: jax.Array, target: jax.Array, settings: Settings
) -> dict[str, tuple[jax.Array, jax.Array]]:
    rules, memory, none = Rules.of(model, settings), model.read_source(source), jnp.zeros((_ROWS, 0), int)
    alone = dataclasses.replace(settings, draft_rounds=0, capacity=_TARGET)
    draft = decode(model, source, TermArrays(tokens=none, indices=none), alone).canvas
    states = model.predict(memory, draft.tokens)
    offered = offered_pieces(model, states, draft.terms, none, source, rules)
    judged, _ = model.review(memory, draft, states, offered)
    doomed = (model.deletion_logits(judged).argmax(axis=-1) == 1) & inner(draft)
    taken = (likely_counts(model.insertion_logits(judged), rules) > 0) & slots(draft)

    wanted = from_padded(target, model.symbols.pad)
    edits = oracle(draft, wanted)
    ripe, right = wanted_edits(draft, wanted, jnp.roll(offered, -1, axis=1))
    tallies = {
        "Deletions that remove a wrong piece": (doomed & edits.delete, doomed),
        "Wrong pieces that can go at once, and do": (doomed & ripe, ripe),
        "Gaps whose first piece is offered": (right, edits.counts > 0),
        "Of those, the offers that are taken": (right & taken, right),
        "Insertions that are right": (right & taken, taken),
    }
    return jax.tree.map(jnp.sum, tallies)
