"""What a translation's text does not show: the searched order, how well it is predicted, and raw repeats."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import jax
import numpy as np
from jaxtyping import Array, Int

from levt_jax.config import load_config
from levt_jax.edits.slots import MAX_LENGTH_OFFSET, SlotOrder, unmoved
from levt_jax.evaluation.quality import Scorer
from levt_jax.models.losses.pnat_loss import searched_order
from levt_jax.models.pnat import PnatTransformer
from levt_jax.models.transformer import PNAT_REACH
from levt_jax.search.pnat.slot_terms import unrepeated
from levt_jax.storage.bundle import load_bundle

PERMUTATION = "Permutation accuracy (of not moving; of one order for each length)"

_ROWS, _WIDTHS = 50, (24, 64)


@jax.jit
def _decodings(
    model: PnatTransformer,
    source: Int[Array, "batch source"],
    reference: Int[Array, "batch slots"],
    move_cost: float,
) -> dict[str, tuple[Array, SlotOrder, Array]]:
    """Lengths, orders and words, with more and more of the reference known."""
    memory, capacity = model.read_source(source), reference.shape[1]
    true = (reference != model.symbols.pad).sum(axis=1)
    offsets = model.length_logits(memory).argmax(axis=1) - MAX_LENGTH_OFFSET
    likeliest = (memory.visible.sum(axis=1) - 2 + offsets).clip(1, capacity)

    def written(slots: Array, lengths: Array, order: SlotOrder) -> tuple[Array, SlotOrder, Array]:
        return lengths, order, model.word_logits(model.read(memory, slots, lengths, order)).argmax(axis=-1)

    guessed, known = (model.slots(memory, lengths, capacity) for lengths in (likeliest, true))
    found = {
        "plain": written(guessed, likeliest, model.order(guessed, likeliest)),
        "length": written(known, true, model.order(known, true)),
    }
    if model.predictor is not None:
        found["unmoved"] = written(guessed, likeliest, unmoved(*reference.shape))
        found["searched"] = written(known, true, searched_order(model, known, reference, true, move_cost))
    return found


def analyse(run: Path, pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """One model's column of the table."""
    bundle, move_cost = load_bundle(run / "model"), load_config(run / "config.yaml").train.move_cost
    tokenizer, symbols = bundle.tokenizer, bundle.tokenizer.symbols
    pairs = sorted(pairs, key=lambda pair: len(pair[0] + pair[1]))
    sources = [[symbols.begin, *tokenizer.encode_source(source), symbols.end] for source, _ in pairs]
    references = [tokenizer.encode_term(reference) for _, reference in pairs]
    orders: dict[str, list[np.ndarray]] = {}
    words: dict[str, list[np.ndarray]] = {}
    for count, arrays in _batches(sources, references, symbols.pad):
        for name, (lengths, order, written) in jax.device_get(
            _decodings(bundle.model, *arrays, move_cost)
        ).items():
            orders.setdefault(name, []).extend(order[row, : lengths[row]] for row in range(count))
            words.setdefault(name, []).extend(written[row, : lengths[row]] for row in range(count))

    scorer = Scorer([reference for _, reference in pairs])

    def bleu(name: str, merged: bool = True) -> str:
        rows = zip(words[name], sources, strict=True)
        kept = (row[np.asarray(unrepeated(row, np.array(source)))] if merged else row for row, source in rows)
        return f"{scorer.bleu([tokenizer.decode(row.tolist())[0] for row in kept]):.1f}"

    column = {
        "Repeated pieces, before merging": f"{repeat_rate(words['plain']):.1%}",
        "BLEU at the likeliest length, repeats left in": bleu("plain", merged=False),
        "BLEU at the likeliest length": bleu("plain"),
        "BLEU at the reference's length": bleu("length"),
    }
    if "searched" in words:
        column["BLEU at the reference's length and searched positions"] = bleu("searched")
        column["BLEU at the likeliest length, slots left in place"] = bleu("unmoved")
        in_place = [np.arange(len(order)) for order in orders["searched"]]
        for name, accuracy in (
            (PERMUTATION, permutation_accuracy),
            ("Relative accuracy (likewise)", relative_accuracy),
        ):
            guesses = orders["length"], in_place, _usual(orders["length"])
            own, floor, fixed = (accuracy(one, orders["searched"]) for one in guesses)
            column[name] = f"{own:.1%} ({floor:.1%}; {fixed:.1%})"
    return column


def _usual(orders: Sequence[np.ndarray]) -> list[np.ndarray]:
    """In place of each order, the most typical one of its length: a shuffle that reads no word."""
    usual = {}
    for length in set(map(len, orders)):
        own = np.array([order for order in orders if len(order) == length])
        usual[length] = own[(own[:, None] == own).sum(axis=(1, 2)).argmax()]
    return [usual[len(order)] for order in orders]


def repeat_rate(rows: Sequence[Sequence[int]]) -> float:
    return sum(a == b for row in rows for a, b in itertools.pairwise(row)) / sum(map(len, rows))


def permutation_accuracy(guesses: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> float:
    """The share of slots that are in their searched position."""
    return float(np.mean(np.concatenate(guesses) == np.concatenate(truths)))


def relative_accuracy(guesses: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> float:
    """The share of pairs of slots that have their searched offset, clipped as the decoder sees it."""

    def offsets(order: np.ndarray) -> np.ndarray:
        positions = order.argsort()
        return (positions - positions[:, None]).clip(-PNAT_REACH, PNAT_REACH)[np.triu_indices(len(order), 1)]

    return permutation_accuracy([*map(offsets, guesses)], [*map(offsets, truths)])


def _batches(sources: list[list[int]], references: list[list[int]], pad: int) -> Iterator[tuple[int, list]]:
    for start in range(0, len(sources), _ROWS):
        sides = [side[start : start + _ROWS] for side in (sources, references)]
        longest = max(len(row) for side in sides for row in side)
        width = next((width for width in _WIDTHS if width >= longest), longest)
        padded = [[row + [pad] * (width - len(row)) for row in side] for side in sides]
        yield len(sides[0]), [np.resize(side, (_ROWS, width)) for side in padded]
