"""A Levenshtein model whose edits follow a left-to-right decoder."""

import dataclasses

import jax
import numpy as np
import pytest
from flax import nnx
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.edits.canvas import from_padded
from levt_jax.engines.batches import padded
from levt_jax.importers.conversion import converted
from levt_jax.models.losses.families import losses
from levt_jax.models.losses.proofreading_loss import wanted_edits
from tests import plain, toy

PROOFREADS = {"draft": True, "proofreader_layers": 1}


@pytest.mark.parametrize("positions", ["learned", "relative"])
def test_a_conversions_proofreader_predicts_what_its_start_did(positions):
    start = toy.random_bundle(0, family="autoregressive", decoder_layers=2, decoder_positions=positions)
    changes = {"family": "levenshtein", "draft": True, "decoder_layers": 1, "proofreader_layers": 2}
    model = converted(start, dataclasses.replace(start.manifest.model, **changes), 0).model
    source, tokens = np.array([[1, 280, 281, 2, model.symbols.pad]]), np.array([[1, 290, 291, 292, 2]])

    @jax.jit
    def both(model, start):
        ours = model.predict(model.read_source(source), tokens)
        return ours[:, 1:], start.read(start.read_source(source), tokens)[:, :-1]

    np.testing.assert_allclose(*both(jax.device_put(model), start.model), atol=1e-5)


@jax.jit
def reviewed(model, source, tokens, lengths):
    memory = model.read_source(source)
    states = model.predict(memory, tokens)
    return model.review(memory, from_padded(tokens, -2), states, model.word_logits(states).argmax(axis=-1))[0]


def test_padding_and_neighbours_change_no_review():
    model = toy.random_bundle(0, **PROOFREADS).model
    pad = model.symbols.pad
    alone = reviewed(model, np.array([[1, 280, 2]]), np.array([[1, 290, 290, 2]]), np.array([4]))
    source = np.array([[1, 280, 2, pad, pad], [1, 300, 301, 302, 2]])
    among = reviewed(
        model, source, np.array([[1, 290, 290, 2, -2, -2], [1, 9, 9, 9, 9, 2]]), np.array([4, 6])
    )
    assert np.abs(alone).max() > 0.1
    np.testing.assert_allclose(alone[0], among[0, :4], atol=1e-5)


@jax.jit
def edits(canvas, target, pieces):
    return wanted_edits(from_padded(canvas, 0), from_padded(target, 0), pieces)


words = st.lists(st.integers(3, 6), max_size=6).map(lambda own: [1, *own, 2])


@given(words, words, st.lists(st.integers(3, 6), min_size=8, max_size=8))
def test_wrong_tokens_go_only_when_their_gap_is_complete(canvas, target, pieces):
    wrong, counts, _ = plain.lcs_edits(canvas, target)
    doomed, taken, place, complete = [], [], 0, False
    for is_wrong, count, piece in zip(wrong, counts, pieces, strict=False):
        taken.append(not is_wrong and count > 0 and piece == target[place + 1])
        if not is_wrong:
            place, complete = place + 1 + count, count == taken[-1]
        doomed.append(is_wrong and complete)
    found = edits(padded([canvas], (1, 8), 0), padded([target], (1, 8), 0), np.array([pieces]))
    assert [np.array(own)[0, : len(canvas)].tolist() for own in found] == [doomed, taken]


def test_the_edit_losses_train_the_judge_and_its_heads_and_the_word_loss_the_proofreader():
    model = toy.random_bundle(0, **PROOFREADS).model
    graph, weights, rest = nnx.split(model, nnx.Param, ...)
    rows = np.tile([1, 280, 281, 282, 283, 284, 2, model.symbols.pad], (8, 1))

    def parts(weights):
        own = losses(
            nnx.merge(graph, weights, rest), TrainingBatch(rows, rows), jax.random.key(0), TrainConfig()
        )
        return own["deletion"] + own["insertion"], own["word"]

    edit, word = (
        {path[0] for path, one in nnx.to_flat_state(gradient) if np.any(one[...])}
        for gradient in jax.jit(jax.jacrev(parts))(weights)
    )
    assert edit == {"judge", "deletion_head", "insertion_head"}
    assert word == {"embedding", "encoder", "proofreader"}
