"""Trains the shipped weighting on the training sonnets, through an English to French T5."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

from benchmarks.poetry.poems import Poem, sonnets
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.priorities import FEATURES, Weighting, contexts, features
from levt_jax.poetry.key_words.source_lines import SourceReader
from levt_jax.poetry.loss import VersePair, fit_weighting, stacked, verse_loss, verse_pair
from levt_jax.poetry.sounds.forms import genres
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.storage.bundle import load_bundle

STEPS, ROWS, WIDTH, RATE, VALIDATION_BATCHES = 48, 8, 48, 0.02, 6
FIXED = Weighting.constant(0.1)

_SLACK = 0.025


def aligned(poem: Poem) -> Iterator[tuple[str, str]]:
    """Runs of lines with runs of the prose's clauses, cut where both pause at the same share of the whole."""
    lines, clauses = (np.cumsum([len(text) for text in side]) / len("".join(side)) for side in poem[:2])
    pauses = np.where([not line[-1].isalpha() for line in poem.source], lines, np.inf)
    nearest = [(int(np.abs(pauses - share).argmin()), share) for share in clauses]
    cuts = [
        (line + 1, clause)
        for clause, (line, share) in enumerate(nearest, 1)
        if abs(pauses[line] - share) < _SLACK
    ]
    for (line, clause), (last_line, last_clause) in itertools.pairwise([(0, 0), *cuts]):
        if line < last_line:
            yield " ".join(poem.source[line:last_line]), " ".join(poem.target[clause:last_clause])


def run(data: Path, model: Path, workdir: Path) -> None:
    """Writes the weighting, and one that was trained without the penalty."""
    bundle, french = load_bundle(model), speech("fr")
    reader = SourceReader("en", find_dictionary(None, "en", "fr"))

    def pairs(split: str) -> Iterator[VersePair]:
        for poem in sonnets(data, split):
            runs = [(reader.read(source), target) for source, target in aligned(poem)]
            rows = features([line for line, _ in runs], reader.speech, french)
            for (line, target), own in zip(runs, contexts(rows, poem.genre) if runs else (), strict=True):
                penalty = genres()[poem.genre].penalty
                if pair := verse_pair(line, own, target, penalty, False, bundle.tokenizer, french, WIDTH):
                    yield pair

    train, valid = list(pairs("train")), list(pairs("valid"))[: ROWS * VALIDATION_BATCHES]
    print(f"{len(train)} training pairs, {len(valid)} for validation")
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(train)) for _ in range(1 + STEPS * ROWS // len(train))])
    weightings = {"identity": Weighting.constant(), "fixed": FIXED}
    for name, share in (("weighting", 1), ("unpenalised", 0)):
        if not (path := workdir / f"{name}.json").exists():
            scaled = [pair._replace(penalty=share * pair.penalty) for pair in train]
            batches = ([scaled[row] for row in rows] for rows in order[: STEPS * ROWS].reshape(STEPS, ROWS))
            *_, (weighting, _) = fit_weighting(bundle.model, batches, optax.linear_schedule(RATE, 0, STEPS))
            path.write_text(weighting.text())
        weightings[name] = Weighting.load(path)

    graph, backbone = nnx.split(bundle.model)
    score = jax.jit(
        lambda weighting, backbone, batch: verse_loss(weighting, nnx.merge(graph, backbone), batch)[1]
    )
    batches = [stacked(valid[start : start + ROWS]) for start in range(0, len(valid) - ROWS + 1, ROWS)]
    seen = np.concatenate([pair.contexts[pair.contexts[:, : len(FEATURES)].any(axis=1)] for pair in valid])
    for name, weighting in weightings.items():
        nll, expected, counted = np.mean([score(weighting, backbone, batch) for batch in batches], axis=0)
        weights = dict(
            zip(FEATURES, weighting.weights(seen).mean(axis=0, dtype=float).round(2).tolist(), strict=True)
        )
        print(f"{name}: NLL {nll:.2f}, violations {counted:.2f} ({expected:.2f} expected) a pair; {weights}")
