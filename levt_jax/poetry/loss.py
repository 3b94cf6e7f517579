"""Training the weighting of word priorities through a frozen translation model, by the paper's loss."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int

from levt_jax.engines.batches import padded
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.poetry.key_words.priorities import CONTEXT, Weighting
from levt_jax.poetry.key_words.selection import term_for
from levt_jax.poetry.key_words.source_lines import SourceLine, source_tokens
from levt_jax.poetry.sounds.pronunciation import WORD, Speech
from levt_jax.text.tokenizer import FREE, Tokenizer


class VersePair(NamedTuple):
    """A training example: a source line and its reference as tokens, padded on the right.

    Attributes:
        contexts: The weighting's input for each source token's word. Zeros for a token outside any word.
        target: The reference, with the begin and end symbols.
        constraints: For each target token, the index of the constrained word that it spells, or -1.
        penalty: The genre's weight on violated constraints.
    """

    source: Int[ArrayLike, "*batch width"]
    contexts: Float[ArrayLike, "*batch width context"]
    target: Int[ArrayLike, "*batch width"]
    constraints: Int[ArrayLike, "*batch width"]
    penalty: Float[ArrayLike, "*batch"]


class VerseMetrics(NamedTuple):
    """The loss's parts, as batch means. A constraint is violated if the model prefers another piece."""

    nll: Float[Array, ""]
    expected_violations: Float[Array, ""]
    violations: Float[Array, ""]


def verse_pair(
    line: SourceLine,
    contexts: Float[np.ndarray, "words context"],
    reference: str,
    penalty: float,
    rhymed: bool,
    tokenizer: Tokenizer,
    speech: Speech,
    width: int,
) -> VersePair | None:
    """An example whose constraints are the reference's key words, and its last word if `rhymed`.

    None if either side has more than `width` tokens.
    """
    source, owners = source_tokens(line, tokenizer)
    target = [tokenizer.symbols.begin, *tokenizer.encode_term(reference), tokenizer.symbols.end]
    if max(len(source), len(target)) > width:
        return None
    lemmas = {lemma for word in line.words if (term := term_for(word, speech)) for lemma in term.lemmas}
    constraints, words = np.full(width, FREE), list(WORD.finditer(reference))
    for index, word in enumerate(words[:width]):
        if speech.word(word[0]).lemma in lemmas or (rhymed and word is words[-1]):
            texts = (reference[:edge].rstrip() for edge in word.span())
            start, stop = (1 + len(tokenizer.encode_term(text) if text else ()) for text in texts)
            constraints[start:stop] = index
    by_token = np.zeros((width, CONTEXT), np.float32)
    by_token[np.flatnonzero(owners >= 0)] = contexts[owners[owners >= 0]]
    source_row, target_row = padded([source, target], (2, width), tokenizer.symbols.pad)
    return VersePair(source_row, by_token, target_row, constraints, np.float32(penalty))


def verse_loss(
    weighting: Weighting, model: AutoregressiveTransformer, batch: VersePair
) -> tuple[Float[Array, ""], VerseMetrics]:
    """Negative log-likelihood plus the genre's penalty times the expected number of violated constraints."""
    source, contexts, target, constraints, penalty = map(jnp.asarray, batch)
    memory = model.read_source(source, priorities=weighting.priorities(contexts))
    logits, labels = model.word_logits(model.read(memory, target[:, :-1])), target[:, 1:]
    costs = optax.softmax_cross_entropy_with_integer_labels(logits, labels) * (labels != model.symbols.pad)
    spells = constraints[:, None, 1:] == jnp.arange(target.shape[1])[:, None]
    expected = (1 - jnp.exp(-(spells * costs[:, None]).sum(axis=-1))).sum(axis=-1)
    counted = (spells & (logits.argmax(axis=-1) != labels)[:, None]).any(axis=-1).sum(axis=-1)
    nll = costs.sum(axis=-1)
    return (nll + penalty * expected).mean(), VerseMetrics(nll.mean(), expected.mean(), counted.mean())


def fit_weighting(
    model: AutoregressiveTransformer, batches: Iterable[Sequence[VersePair]], schedule: optax.ScalarOrSchedule
) -> Iterator[tuple[Weighting, VerseMetrics]]:
    """Trains from the identity. Yields each step's new weighting, and the metrics from before the step."""
    graph, backbone = nnx.split(model)
    weighting, optimizer = Weighting.constant(), optax.adam(schedule)
    state = optimizer.init(weighting)
    for pairs in batches:
        gradient, metrics = _gradient(graph, backbone, weighting, stacked(pairs))
        changes, state = optimizer.update(gradient, state)
        weighting = jax.device_get(optax.apply_updates(weighting, changes))
        yield weighting, metrics


def stacked(pairs: Sequence[VersePair]) -> VersePair:
    """One batch of these examples."""
    return jax.tree.map(lambda *rows: np.stack(rows), *pairs)


@functools.partial(jax.jit, static_argnums=0)
def _gradient(
    graph: nnx.GraphDef, backbone: nnx.State, weighting: Weighting, batch: VersePair
) -> tuple[Weighting, VerseMetrics]:
    return jax.grad(verse_loss, has_aux=True)(weighting, nnx.merge(graph, backbone), batch)
