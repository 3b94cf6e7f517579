"""A made-up language pair, and small models for it."""

import dataclasses
import functools
import random

import jax
import numpy as np
from flax import nnx

from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.engines.protocol import engine_for
from levt_jax.models.families import make_model
from levt_jax.requests import Constraint, Request
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.manifest import Manifest
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Planner
from levt_jax.translation.segmenting import Segmenter

ADJECTIVES = {"red": "roja", "small": "chica", "old": "vieja", "slow": "lenta", "green": "verde"}
NOUNS = {"cow": "vaca", "house": "casa", "frog": "rana", "table": "mesa", "cloud": "nube", "goat": "cabra"}
VERBS = {"sees": "mira", "hides": "tapa", "follows": "sigue", "paints": "pinta"}

SMALL = {"width": 16, "feed_forward": 32, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}


def pairs(count, seed=0):
    """Sentences in which the adjective changes sides."""
    draw = random.Random(seed)

    def phrase():
        noun, adjective = draw.choice(list(NOUNS)), draw.choice([None, *ADJECTIVES])
        if adjective is None:
            return f"the {noun}", f"la {NOUNS[noun]}"
        return f"the {adjective} {noun}", f"la {NOUNS[noun]} {ADJECTIVES[adjective]}"

    def sentence():
        (a, b), verb, (c, d) = phrase(), draw.choice(list(VERBS)), phrase()
        return f"{a} {verb} {c}.", f"{b} {VERBS[verb]} {d}."

    return [sentence() for _ in range(count)]


def write_corpus(prefix, count, seed=0):
    for language, side in zip(("en", "de"), zip(*pairs(count, seed), strict=True), strict=True):
        prefix.with_name(f"{prefix.name}.{language}").write_text("\n".join(side) + "\n")
    return prefix


@functools.cache
def tokenizer():
    """Its few pieces include parts of words, and the characters of placeholders."""
    text = [side for pair in pairs(200) for side in pair] + ["%s {a} <b> </b> 45 € (x), y-z 車"] * 20
    return SentencePieces.train(text, 340)


def random_bundle(seed, scale=1.0, **changes):
    """An untrained model. A large `scale` makes its heads decide wildly."""
    config = ModelConfig(**{**SMALL, "max_insertions": 3, **changes})
    model = make_model(config, tokenizer(), seed)
    weights = nnx.state(model, nnx.Param)
    nnx.update(model, jax.tree.map(lambda weight: weight * scale, weights))
    if config.shortlist:
        pieces = np.random.default_rng(seed).permutation(tokenizer().target_size)
        model.priors.shortlist.set_value(np.int32([model.symbols.pad, *pieces[: config.shortlist - 1]]))
    manifest = Manifest(
        source="en", target="de", tokenizer="sentencepiece", model=config, search=SearchConfig()
    )
    return Bundle(manifest, tokenizer(), jax.device_put(model))


@functools.cache
def _planning(**changes):
    bundle = random_bundle(0, **changes)
    return Planner(bundle.tokenizer, "en", "de"), bundle.manifest, engine_for(bundle).capabilities


def segmenter(options=None, search=None, **changes):
    _, manifest, capabilities = _planning(**changes)
    manifest = dataclasses.replace(manifest, search=search or manifest.search)
    return Segmenter(tokenizer(), manifest, capabilities, options or Options())


def plan(request, options=None, search=None, **changes):
    """The request with its segments, for a model with these changes."""
    own = segmenter(options, search, **changes)
    return own.segmented(_planning(**changes)[0].plan(request, own.options))


def request(line, terms=(), forbid=()):
    constraints = (term if isinstance(term, Constraint) else Constraint(target=term) for term in terms)
    return Request(line, tuple(constraints), tuple(forbid))


def term_arrays(rows, batch, width, banned=(), ordered=False):
    """From each row's terms, each a list of forms, each a list of pieces. All rows share the bans."""
    cells = np.tile(np.array([0, -1, 0], np.int32), (batch, width, 1))
    for row, terms in enumerate(rows):
        own = [(p, i, f) for i, term in enumerate(terms) for f, form in enumerate(term) for p in form]
        cells[row, : len(own)] = np.reshape(own, (-1, 3))
    bans = np.tile(np.array([*banned, -1, -1][:2], np.int32), (batch, 1))
    return TermArrays(
        tokens=cells[..., 0],
        indices=cells[..., 1],
        forms=cells[..., 2],
        ordered=np.full((batch, width), ordered),
        banned=bans,
    )
