"""The programs lower for accelerators, and the array level works as researchers would use it."""

import jax
import numpy as np
import pytest
from flax import nnx

from levt_jax import LevtError, Settings, TermArrays, Translator, decode
from levt_jax.config import TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.search.edit.refine import refine
from levt_jax.search.edit.settings import ACCELERATOR
from levt_jax.training.optimizer import make_optimizer
from levt_jax.training.step import TrainState, gradients, update
from levt_jax.translation.options import Options
from tests import toy

TOKENS = np.ones((4, 24), np.int32)


def lowered(function, *arguments):
    leaves, tree = jax.tree.flatten(arguments)
    flat = jax.jit(lambda *leaves: jax.tree.leaves(function(*jax.tree.unflatten(tree, leaves))))
    text = jax.export.export(flat, platforms=["tpu", "cuda"])(*leaves).mlir_module()
    assert "callback" not in text
    return text


@pytest.mark.parametrize("changes", [{"draft": True}, {"family": "autoregressive"}], ids=str)
def test_the_training_step_lowers_for_tpu_and_cuda(changes):
    config = TrainConfig()
    graph, weights, fixed = nnx.split(toy.random_bundle(0, **changes).model, nnx.Param, ...)

    def step(weights, fixed, batch):
        gradient, losses = gradients(graph, config, weights, fixed, batch, jax.random.key(0), 0)
        return update(
            config, TrainState(weights, make_optimizer(config).init(weights)), gradient, 0.1
        ), losses

    assert "stablehlo.dot_general" in lowered(step, weights, fixed, TrainingBatch(TOKENS, TOKENS))


@pytest.mark.parametrize("start", ["draft", "terms"])
def test_the_decoding_loop_lowers_for_tpu_and_cuda(start):
    arguments = (
        toy.random_bundle(0, draft=True).model,
        TOKENS,
        TermArrays(tokens=TOKENS, indices=TOKENS),
        Settings(start=start),
    )
    assert "stablehlo.while" in lowered(lambda *arguments: refine(*arguments, ACCELERATOR), *arguments)


def test_decode_runs_inside_a_users_jit():
    translator = Translator(toy.random_bundle(1, scale=3.0))
    sentences, terms = ["the cow", "the frog"], [["vaca", "la casa"], []]
    decoded = jax.jit(decode)(
        translator.model, *translator.to_arrays(sentences, terms), Settings(max_rounds=3)
    )
    expected = translator.translate(sentences, terms=terms, max_rounds=3, batch_size=1)
    assert [translator.to_text(row).strip() for row in decoded.canvas.tokens] == [r.text for r in expected]
    assert decoded.rounds.tolist() == [result.rounds for result in expected]


def test_decode_gives_an_autoregressive_models_beam_search_with_its_terms_marked():
    translator = Translator(toy.random_bundle(0, scale=3.0, family="autoregressive"))
    sentences, terms = ["the cow", "the old frog"], [["vaca", "la casa"], []]
    source, arrays = translator.to_arrays(sentences, terms)
    canvas = jax.jit(decode)(translator.model, source, arrays, translator.settings).canvas
    expected = translator.submit(list(map(toy.request, sentences, terms)), Options()).future.result()
    symbols = translator.model.symbols
    for (tokens, marks, length), segment in zip(
        zip(*canvas, strict=True), sorted(expected, key=lambda one: one.line), strict=True
    ):
        assert tokens[:length].tolist() == [symbols.begin, *expected[segment].tokens, symbols.end]
        assert marks[:length].tolist() == [-1, *expected[segment].marks, -1]
        assert (tokens[length:] < 0).all()
    assert translator.to_text(canvas.tokens[0][canvas.terms[0] == 1]) == "la casa"
    with pytest.raises(LevtError, match="its own Translator"):
        decode(translator.model, source, arrays, Settings())
