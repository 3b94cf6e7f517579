"""Trains the shipped weighting: its priorities on all training poems, and its emphasis through T5."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

from benchmarks.poetry.poems import SETS, Poem, poems
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.features import FEATURES, features
from levt_jax.poetry.key_words.selection import term_for
from levt_jax.poetry.key_words.source_lines import GLOSSED, SourceReader
from levt_jax.poetry.key_words.weighting import CONTEXT, Weighting, contexts
from levt_jax.poetry.loss import VersePair, fit_emphasis, fit_priorities, stacked, verse_loss, verse_pair
from levt_jax.poetry.sounds.forms import genres
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.storage.bundle import load_bundle

STEPS, ROWS, WIDTH, RATE, VALIDATION_BATCHES = 24, 8, 48, 0.05, 6

_SLACK = 0.025

_WORTHWHILE = 0.99
"""An emphasis is kept only if it brings the validation loss under this share. Otherwise it stays 0."""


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


def labelled(data: Path, name: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    """Each key word's context, and whether its poem's reference has one of the word's translations."""
    source, target = ("en", "fr") if name == "sonnets" else (GLOSSED, "en")
    reader, spoken = _reader(data, source), speech(target)
    rows, kept = [], []
    for poem in poems(data, name, split):
        lines, written = list(map(reader.read, poem.source)), spoken.words(" ".join(poem.target))
        words = (word for line in lines for word in line.words)
        own = np.concatenate(contexts(features(lines, reader.speech, spoken), poem.genre))
        for word, row in zip(words, own, strict=True):
            if term := term_for(word, spoken):
                rows.append(row)
                kept.append(term.kept_by(written) is not None)
    return np.reshape(rows, (-1, CONTEXT)), np.array(kept, bool)


@functools.cache
def _reader(data: Path, source: str) -> SourceReader:
    if source == "en":
        return SourceReader(source, find_dictionary(None, "en", "fr"))
    return SourceReader(source, find_dictionary(data / "lexicons/cedict_ts.u8.gz", "zh", "en"))


def area_under_curve(scores: np.ndarray, kept: np.ndarray) -> float:
    """The chance that a kept word has a higher score than a lost one."""
    return float((np.sign(scores[kept][:, None] - scores[~kept]).mean() + 1) / 2)


def print_areas(data: Path, weighting: Weighting, split: str) -> None:
    """Also with each feature set to zero, in the word's own row."""
    print(f"{split}: AUC of all features; without {', '.join(FEATURES)}")
    for name in SETS:
        rows, kept = labelled(data, name, split)
        if len(rows):
            hidden = (rows * (np.arange(CONTEXT) != column) for column in (-1, *range(len(FEATURES))))
            areas = " ".join(f"{area_under_curve(weighting.logits(own), kept):.3f}" for own in hidden)
            low, high = np.quantile(weighting.priorities(rows), [0.05, 0.95])
            print(f"{name}: {areas}; {kept.sum()} of {len(kept)} kept; priorities {low:.2f} to {high:.2f}")


def run(data: Path, model: Path, workdir: Path) -> None:
    """Writes `weighting.json`. The sonnets count twice, as they have the fewest words."""
    sets = [labelled(data, name, "train") for name in ("sonnets", *SETS[:3], "other")]
    weighting = fit_priorities(*map(np.concatenate, zip(*sets, strict=True)))
    print_areas(data, weighting, "valid")
    (workdir / "weighting.json").write_text(_emphasised(weighting, data, model).text())


def _emphasised(weighting: Weighting, data: Path, model: Path) -> Weighting:
    bundle, french, reader = load_bundle(model), speech("fr"), _reader(data, "en")

    def pairs(split: str) -> Iterator[VersePair]:
        for poem in poems(data, "sonnets", split):
            runs = [(reader.read(source), target) for source, target in aligned(poem)]
            rows = features([line for line, _ in runs], reader.speech, french)
            for (line, target), own in zip(runs, contexts(rows, poem.genre) if runs else (), strict=True):
                penalty, priorities = genres()[poem.genre].penalty, weighting.priorities(own)
                if pair := verse_pair(
                    line, priorities, target, penalty, False, bundle.tokenizer, french, WIDTH
                ):
                    yield pair

    train, valid = list(pairs("train")), list(pairs("valid"))[: ROWS * VALIDATION_BATCHES]
    order = np.random.default_rng(0).permutation(len(train))[: STEPS * ROWS].reshape(STEPS, ROWS)
    batches = ([train[row] for row in rows] for rows in order)
    *_, (fitted, _) = fit_emphasis(weighting, bundle.model, batches, optax.linear_schedule(RATE, 0, STEPS))

    graph, backbone = nnx.split(bundle.model)
    score = jax.jit(lambda own, backbone, batch: verse_loss(own, nnx.merge(graph, backbone), batch)[1])
    held_out = [stacked(valid[start : start + ROWS]) for start in range(0, len(valid) - ROWS + 1, ROWS)]
    losses = []
    for own in (weighting, fitted):
        nll, expected, counted = np.mean([score(own, backbone, batch) for batch in held_out], axis=0)
        print(
            f"Emphasis {own.emphasis:.3f}: NLL {nll:.2f}, violations {counted:.2f} ({expected:.2f} expected)"
        )
        losses.append(nll + genres()["sonnet"].penalty * expected)
    return fitted if losses[1] < _WORTHWHILE * losses[0] else weighting
