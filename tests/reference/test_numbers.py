"""The imported network against logits, losses and gradients recorded from the authors' code."""

import functools
import re

import jax
import numpy as np
import pytest
from flax import nnx

from levt_jax.edits.canvas import PLACEHOLDER, from_padded, occupied, slots
from levt_jax.edits.oracle import oracle
from levt_jax.models.losses.cross_entropy import cross_entropy

PAD, UNKNOWN = 1, 3

quick_jit = functools.partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})

THEIR_NAMES = [
    (r"^embedding", "encoder.embed_tokens.weight"),
    (r"positions\.table", "embed_positions.weight"),
    (r"^deletion_head", "decoder.embed_word_del"),
    (r"^insertion_head", "decoder.embed_mask_ins"),
    (r"kernel|scale", "weight"),
    (r"(query|key|value)\.", "in_proj_"),
    (r"feed_forward", "final"),
    (r"_norm", "_layer_norm"),
    (r"attention", "self_attn"),
    (r"cross", "encoder_attn"),
    (r"output", "out_proj"),
    (r"expand", "fc1"),
    (r"contract", "fc2"),
]


def padded_right(tokens):
    return np.take_along_axis(tokens, np.argsort(tokens == PAD, axis=1, kind="stable"), axis=1)


def read(model, memory, tokens):
    canvas = from_padded(np.where(tokens == UNKNOWN, PLACEHOLDER, tokens), PAD)
    return model.read(memory, canvas.tokens, canvas.lengths)


def test_logits(translator, golden):
    recorded = dict(np.load(golden / "forward.npz"))
    tokens = recorded["decoder_input"]

    @quick_jit
    def forward(model):
        deletion, insertion, word = read(
            model, model.read_source(padded_right(recorded["src_tokens"])), tokens
        )
        return (
            word,
            model.deletion_logits(deletion),
            model.insertion_logits(insertion),
            model.word_logits(word),
        )

    features, deletion, insertion, word = jax.device_get(forward(translator.model))
    present = tokens != PAD
    for name, ours, counted in [
        ("decoder_features", features, present),
        ("delete_logits", deletion, present),
        ("placeholder_logits", insertion[:, :-1], present[:, 1:]),
        ("word_logits", word[*recorded["word_positions"].T], ...),
        ("word_top8_logits", np.take_along_axis(word, recorded["word_top8_ids"], axis=-1), present),
        ("word_logsumexp", np.logaddexp.reduce(word.astype(float), axis=-1), present),
    ]:
        np.testing.assert_allclose(ours[counted], recorded[name][counted], rtol=0, atol=1e-4, err_msg=name)


@pytest.fixture(scope="module")
def batch(golden):
    return dict(np.load(golden / "loss.npz"))


def test_the_oracle_gives_the_recorded_labels(batch):
    def edits(name):
        return quick_jit(oracle)(from_padded(batch[name], PAD), from_padded(batch["target"], PAD))

    thinned = edits("noised")
    np.testing.assert_array_equal(thinned.counts[:, :-1], batch["placeholder_labels"])
    np.testing.assert_array_equal(thinned.missing, batch["word_mask"])
    np.testing.assert_array_equal(edits("delete_input").delete, batch["delete_labels"])


@pytest.fixture(scope="module")
def losses_and_gradients(translator, batch):
    graph, weights, traits = nnx.split(translator.model, nnx.Param, ...)
    hidden, target, noised, filled = (batch[key] for key in ("word_mask", "target", "noised", "delete_input"))

    def total(weights):
        model = nnx.merge(graph, weights, traits)
        memory = model.read_source(padded_right(batch["src_tokens"]))
        insertion = model.insertion_logits(read(model, memory, noised)[1])
        word = model.word_logits(read(model, memory, np.where(hidden, UNKNOWN, target))[2])
        deletion = model.deletion_logits(read(model, memory, filled)[0])
        counts = np.pad(batch["placeholder_labels"], ((0, 0), (0, 1)))
        losses = {
            "loss_placeholder": cross_entropy(insertion, counts, slots(from_padded(noised, PAD))),
            "loss_word": cross_entropy(word, target, hidden, 0.1),
            "loss_delete": cross_entropy(
                deletion, batch["delete_labels"], occupied(from_padded(filled, PAD)), 0.01
            ),
        }
        return sum(losses.values()), losses

    gradients, losses = quick_jit(jax.grad(total, has_aux=True))(weights)
    flat = nnx.to_flat_state(gradients)
    return losses, {".".join(map(str, path)): np.array(gradient[...], float) for path, gradient in flat}


def test_losses(losses_and_gradients, batch):
    losses, _ = losses_and_gradients
    for name, loss in losses.items():
        assert float(loss) == pytest.approx(batch[name], abs=1e-4), name


def test_gradient_norms(losses_and_gradients, batch):
    _, gradients = losses_and_gradients
    gradients["embedding"][UNKNOWN] += gradients.pop("placeholder")
    norms = {}
    for name, gradient in gradients.items():
        for ours, theirs in THEIR_NAMES:
            name = re.sub(ours, theirs, name)
        norms[name] = np.hypot(norms.get(name, 0), np.linalg.norm(gradient))
    assert norms == pytest.approx(dict(zip(batch["grad_names"], batch["grad_norms"], strict=True)), rel=1e-3)
