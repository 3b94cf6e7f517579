"""Beam search with locks: one `lax.while_loop` over fixed shapes, from source tokens to the best hypotheses."""

import functools
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from levt_jax.edits.canvas import FREE
from levt_jax.search.beam_allocation import BeamSettings, Hypothesis, allocate, candidates
from levt_jax.search.beam_locks import Locks, Match, Traits, marks
from levt_jax.search.rules import MIN_LIMIT
from levt_jax.text.tokenizer import Symbols


class Predictor(Protocol):
    """What beam search asks of a model. Rows never affect each other."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def traits(self) -> Any:
        """The arrays of `PieceTraits`, by name."""

    def encode(self, source: Int[Array, "batch source"]) -> PyTree:
        """The memory of each source."""

    def empty_cache(self, memory: PyTree, beams: int, capacity: int) -> PyTree:
        """Room for `capacity` steps. `cache.reordered(parents)` gives each beam its parent's past."""

    def next_logits(
        self, memory: PyTree, cache: PyTree, tokens: Int[Array, "batch beams"], position: Int[Array, ""]
    ) -> tuple[Float[Array, "batch beams vocab"], PyTree]:
        """Reads one more token for each beam."""


class Found(NamedTuple):
    """The best finished hypothesis of each sentence, without the begin and end symbols.

    Attributes:
        marks: For each token, the index of its lock, or `FREE`.
        steps: Decoder passes until the sentence's search ended.
        at_limit: The hypothesis has reached its length limit, so words may be missing.
    """

    tokens: Int[Array, "*batch target"]
    marks: Int[Array, "*batch target"]
    length: Int[Array, "*batch"]
    score: Float[Array, "*batch"]
    steps: Int[Array, "*batch"]
    at_limit: Bool[Array, "*batch"]


class _Sentence(NamedTuple):
    locks: Locks
    limit: Int[Array, ""]
    beam: Hypothesis
    tokens: Int[Array, "beams target"]
    found: Found


def beam_search(
    model: Predictor,
    source: Int[Array, "batch source"],
    term_tokens: Int[Array, "batch pieces"],
    term_indices: Int[Array, "batch pieces"],
    settings: BeamSettings,
) -> Found:
    """Translates a batch of the arrays that `decode` takes. Each lock is in the result once, whole."""
    traits = Traits(**{name: jnp.asarray(model.traits[name][...]) for name in model.traits})
    traits = traits._replace(barred=traits.barred.at[model.symbols.end].set(True))
    width = source.shape[1]
    capacity = max(MIN_LIMIT, width + max(width, term_tokens.shape[1])) + 1
    begin = functools.partial(_begin, traits, model.symbols, settings, capacity)
    extend = functools.partial(_extend, traits, model.symbols, settings)
    memory = model.encode(source)

    def running(state: tuple[Array, _Sentence, PyTree]) -> Bool[Array, ""]:
        return (state[1].beam.score > -jnp.inf).any()

    def step(state: tuple[Array, _Sentence, PyTree]) -> tuple[Array, _Sentence, PyTree]:
        position, sentences, cache = state
        logits, cache = model.next_logits(memory, cache, sentences.beam.token, position)
        sentences, parents = jax.vmap(extend, (0, 0, None))(sentences, logits, position)
        return position + 1, sentences, cache.reordered(parents)

    sentences = jax.vmap(begin)(source, term_tokens, term_indices)
    cache = model.empty_cache(memory, settings.beams, capacity)
    _, sentences, _ = jax.lax.while_loop(running, step, (jnp.array(0), sentences, cache))
    return sentences.found


def _begin(
    traits: Traits,
    symbols: Symbols,
    settings: BeamSettings,
    capacity: int,
    source: Int[Array, " source"],
    term_tokens: Int[Array, " pieces"],
    term_indices: Int[Array, " pieces"],
) -> _Sentence:
    """A beam with one empty hypothesis, or with none for a row of padding."""
    locks = Locks.of(term_tokens, term_indices, traits, jnp.asarray(settings.ordered))
    length = (source != symbols.pad).sum()
    limit = jnp.maximum(MIN_LIMIT, length + jnp.maximum(length, (term_indices != FREE).sum()))
    scores = jnp.where((jnp.arange(settings.beams) == 0) & (length > 0), 0.0, -jnp.inf)
    beam = jax.vmap(lambda score: Hypothesis(jnp.array(symbols.begin), score, limit, Match.empty(locks)))(
        scores
    )
    tokens, zero = jnp.full((settings.beams, capacity), symbols.pad), jnp.array(0)
    nothing = Found(tokens[0], jnp.full(capacity, FREE), zero, jnp.array(-jnp.inf), zero, jnp.array(False))
    return _Sentence(locks, limit, beam, tokens, nothing)


def _extend(
    traits: Traits,
    symbols: Symbols,
    settings: BeamSettings,
    sentence: _Sentence,
    logits: Float[Array, "beams vocab"],
    position: Int[Array, ""],
) -> tuple[_Sentence, Int[Array, " beams"]]:
    """The sentence one token on, and the parent of each entry in its new beam."""
    locks, limit, old, tokens, found = sentence
    children = jax.vmap(
        lambda parent, own: candidates(parent, own, position, locks, traits, symbols.end, settings)
    )(old, logits)
    pool = jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), children)
    chosen = allocate(pool, locks, settings)
    beam, parents = _take(pool, chosen), chosen // children.token.shape[1]

    ended = beam.token == symbols.end
    normalised = beam.score / (position + 1.0) ** settings.length_penalty
    finished = jnp.where(ended, normalised, -jnp.inf)
    parent = parents[jnp.argmax(finished)]
    own_marks = marks(_take(old.match, parent), position, locks, tokens.shape[1])
    rival = Found(tokens[parent], own_marks, position, finished.max(), found.steps, position >= limit)
    found = jax.tree.map(functools.partial(jnp.where, rival.score > found.score), rival, found)
    found = found._replace(steps=found.steps + (old.score > -jnp.inf).any())

    # Waiting for a hypothesis that is behind to overtake by sheer length is what makes beam search run on.
    beam = beam._replace(score=jnp.where(~ended & (normalised > found.score), beam.score, -jnp.inf))
    return _Sentence(locks, limit, beam, tokens[parents].at[:, position].set(beam.token), found), parents


def _take(tree: PyTree, index: Int[Array, "*chosen"]) -> PyTree:
    return jax.tree.map(lambda x: x[index], tree)
