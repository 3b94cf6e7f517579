import itertools

import jax
import jax.numpy as jnp
import numpy as np
import optax

from levt_jax.edits.canvas import from_padded
from levt_jax.models.losses.draft_loss import draft_loss
from levt_jax.models.numerics import NO_DROPOUT
from tests import toy


def test_it_is_ctc_over_the_whole_vocabulary_less_the_targets_that_do_not_fit():
    model = toy.random_bundle(0, scale=2.0, draft=True).model
    pad, begin, end = model.symbols.pad, model.symbols.begin, model.symbols.end
    source = np.array([[begin, 300, 301, end], [begin, 302, end, pad], [begin, end, pad, pad]])
    labels = [[310, 310, 311, 310], [312], [313, 314, 315, 316, 317]]
    target = np.array([[begin, *row, end] + [pad] * (5 - len(row)) for row in labels])

    @jax.jit
    def both(model):
        memory = model.read_source(jnp.asarray(source))
        logits, padding = model.word_logits(model.draft(memory)), np.repeat(source == pad, 2, axis=1)
        inner = target[:, 1:-1]
        whole = optax.ctc_loss(logits, 1.0 * padding, inner, 1.0 * np.isin(inner, [pad, end]), blank_id=pad)
        path = jnp.where(padding, pad, logits.argmax(axis=-1))
        return (
            draft_loss(model, memory, source, from_padded(jnp.asarray(target), pad), NO_DROPOUT),
            whole,
            path,
        )

    (loss, drafts), whole, path = jax.device_get(both(model))
    np.testing.assert_allclose(loss, whole[:2].sum() / 5, rtol=1e-4)
    for tokens, length, frames in zip(drafts.tokens, drafts.lengths, path, strict=True):
        spelt = [token for token, _ in itertools.groupby(frames) if token != pad]
        assert tokens[:length].tolist() == [begin, *spelt, end]


def test_with_a_shortlist_it_is_ctc_over_that_and_the_pair_s_own_pieces():
    model = toy.random_bundle(0, scale=2.0, draft=True, shortlist=4).model
    pad, begin, end = model.symbols.pad, model.symbols.begin, model.symbols.end
    model.priors.shortlist.set_value(np.array([pad, 310, 320, 301]))
    source, target = (
        np.array([[begin, 300, 301, 300, end]]),
        np.array([[begin, 310, 300, 311, 311, end, pad]]),
    )
    allowed = np.isin(np.arange(toy.tokenizer().target_size), [pad, 320, *source[0], *target[0]])

    @jax.jit
    def both(model):
        memory = model.read_source(jnp.asarray(source))
        logits = jnp.where(allowed, model.word_logits(model.draft(memory)), -1e4)
        whole = optax.ctc_loss(logits, np.zeros((1, 10)), target[:, 1:5], np.zeros((1, 4)), blank_id=pad)
        return draft_loss(model, memory, source, from_padded(jnp.asarray(target), pad), NO_DROPOUT)[0], whole

    loss, whole = both(model)
    np.testing.assert_allclose(loss, whole[0] / 4, rtol=1e-4)
