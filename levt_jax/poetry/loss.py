"""Training the weighting: priorities on the words that references keep, emphasis by the paper's loss."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.engines.batches import padded
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.poetry.key_words.selection import term_for
from levt_jax.poetry.key_words.source_lines import SourceLine, source_tokens
from levt_jax.poetry.key_words.weighting import Weighting
from levt_jax.poetry.sounds.pronunciation import WORD, Speech
from levt_jax.text.tokenizer import FREE, Tokenizer

_STEPS, _RATE, _DECAY = 300, 0.02, 0.002


def fit_priorities(
    contexts: Float[np.ndarray, "words context"], kept: Bool[np.ndarray, " words"]
) -> Weighting:
    """The weighting whose priorities best foretell which of these key words a reference has `kept`."""
    optimizer = optax.adam(optax.linear_schedule(_RATE, 0, _STEPS))

    def loss(weighting: Weighting) -> Float[Array, ""]:
        size = jnp.square(weighting.hidden).sum() + jnp.square(weighting.output).sum()
        return optax.sigmoid_binary_cross_entropy(weighting.logits(contexts), kept).mean() + _DECAY * size

    def step(carry: tuple, _: None) -> tuple[tuple, None]:
        weighting, state = carry
        changes, state = optimizer.update(jax.grad(loss)(weighting), state)
        return (optax.apply_updates(weighting, changes), state), None

    first = Weighting.flat()
    return jax.device_get(jax.lax.scan(step, (first, optimizer.init(first)), length=_STEPS)[0][0])


class VersePair(NamedTuple):
    """A training example: a source line and its reference as tokens, padded on the right.

    Attributes:
        priorities: That of each source token's word, or 0.
        target: The reference, with the begin and end symbols.
        constraints: For each target token, the index of the constrained word that it spells, or -1.
        penalty: The genre's weight on violated constraints.
    """

    source: Int[ArrayLike, "*batch width"]
    priorities: Float[ArrayLike, "*batch width"]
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
    priorities: Float[np.ndarray, " words"],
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
    by_token = np.zeros(width, np.float32)
    by_token[: len(owners)] = np.append(priorities, 0)[owners]
    source_row, target_row = padded([source, target], (2, width), tokenizer.symbols.pad)
    return VersePair(source_row, by_token, target_row, constraints, np.float32(penalty))


def verse_loss(
    weighting: Weighting, model: AutoregressiveTransformer, batch: VersePair
) -> tuple[Float[Array, ""], VerseMetrics]:
    """Negative log-likelihood plus the genre's penalty times the expected number of violated constraints."""
    source, priorities, target, constraints, penalty = map(jnp.asarray, batch)
    memory = model.read_source(source, priorities=weighting.gains(priorities))
    logits, labels = model.word_logits(model.read(memory, target[:, :-1])), target[:, 1:]
    costs = optax.softmax_cross_entropy_with_integer_labels(logits, labels) * (labels != model.symbols.pad)
    spells = constraints[:, None, 1:] == jnp.arange(target.shape[1])[:, None]
    expected = (1 - jnp.exp(-(spells * costs[:, None]).sum(axis=-1))).sum(axis=-1)
    counted = (spells & (logits.argmax(axis=-1) != labels)[:, None]).any(axis=-1).sum(axis=-1)
    nll = costs.sum(axis=-1)
    return (nll + penalty * expected).mean(), VerseMetrics(nll.mean(), expected.mean(), counted.mean())


def fit_emphasis(
    weighting: Weighting,
    model: AutoregressiveTransformer,
    batches: Iterable[Sequence[VersePair]],
    schedule: optax.ScalarOrSchedule,
) -> Iterator[tuple[Weighting, VerseMetrics]]:
    """Trains through the frozen model. Yields each step's weighting, and the metrics from before the step."""
    graph, backbone = nnx.split(model)
    optimizer = optax.adam(schedule)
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
