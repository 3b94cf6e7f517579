"""Makes the German shortlist that `levt import hf` gives to t5-small, and says what it covers.

    python -m benchmarks.shortlist T5_FOLDER DATA

T5_FOLDER is an imported t5-small. DATA holds `english_free`, `debian_ende`, `tatoeba_ende`, `ding_ende`
and `wmt_ende`. The list is counted on the first four, which are freely licensed, and checked on the last.
"""

import argparse
import dataclasses
import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import jax
import numpy as np

from benchmarks.lines import read_lines
from levt_jax import Translator
from levt_jax.importers.shortlists import shortlist_path
from levt_jax.storage.bundle import Bundle, load_bundle

SIZE = 12_288

_LINES_A_FILE, _WIDTH, _ROWS = 200, 64, 8
_LEFT_OUT = ("doc_ddtp", "ui_python3-django", "ui_kmail", "doc_gnome-user-docs", "ui_gnucash-common")
"""Text of unclear rights, and test and validation sets."""

Pair = tuple[list[int], list[int]]


def translated(bundle: Bundle, lines: Sequence[str]) -> list[Pair]:
    """Each line's pieces and those of its greedy translation, with the whole vocabulary."""
    results = Translator(bundle).translate(lines, beam=1, protect=False)
    return encoded(bundle, [(result.source, result.text) for result in results])


def encoded(bundle: Bundle, pairs: Sequence[tuple[str, str]]) -> list[Pair]:
    return [(bundle.tokenizer.encode_source(a), bundle.tokenizer.encode_target(b)) for a, b in pairs]


def counted(pairs: Sequence[Pair], vocabulary: int) -> np.ndarray:
    """How often a target holds each piece when its source does not, as a share of all the targets' pieces."""
    new = [piece for source, target in pairs for piece in target if piece not in source]
    return np.bincount(new, minlength=vocabulary) / sum(len(target) for _, target in pairs)


def expected(bundle: Bundle, pairs: Sequence[Pair]) -> np.ndarray:
    """`counted` by the model's probabilities, which also rank the pieces that a few lines never hold."""
    tokenizer, symbols = bundle.tokenizer, bundle.tokenizer.symbols
    rows = [([*tokenizer.source_prefix, *a, symbols.end], [symbols.begin, *b]) for a, b in pairs]
    rows = [row for row in rows if max(map(len, row)) <= _WIDTH]
    read = jax.jit(lambda model, a, b: jax.nn.softmax(model.word_logits(model.read(model.read_source(a), b))))
    total = np.zeros(tokenizer.target_size)
    for start in range(0, len(rows) - _ROWS, _ROWS):
        own = rows[start : start + _ROWS]
        sides = ([np.pad(row, (0, _WIDTH - len(row))) for row in side] for side in zip(*own, strict=True))
        for (source, target), table in zip(
            own, np.asarray(read(bundle.model, *map(np.stack, sides))), strict=True
        ):
            total += np.where(np.isin(np.arange(len(total)), source), 0, table[: len(target)].sum(axis=0))
    return total / sum(len(target) for _, target in rows)


def software(data: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(data.glob("debian_ende/*.jsonl.gz")):
        if not path.name.startswith(_LEFT_OUT):
            records = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
            yield from ((record["en"], record["de"]) for record in records)


def shortlist(bundle: Bundle, data: Path) -> np.ndarray:
    """Every piece without letters or of one character, so that any number or word can be spelt, and then
    the commonest."""
    tokenizer = bundle.tokenizer
    english = [
        line for path in sorted(data.glob("english_free/*.gz")) for line in read_lines(path)[:_LINES_A_FILE]
    ]
    everyday = zip(
        *(read_lines(data / f"tatoeba_ende/train.{code}.gz") for code in ("en", "de")), strict=True
    )
    shares = expected(bundle, translated(bundle, english))
    words = (line.split("\t")[:2] for line in read_lines(data / "ding_ende/dictionary.tsv.gz"))
    for pairs, weight in ((software(data), 0.5), (everyday, 0.5), (words, 0.3)):
        shares += weight * counted(encoded(bundle, list(pairs)), tokenizer.target_size)
    texts = [tokenizer.piece(token).removeprefix("▁") for token in range(tokenizer.target_size)]
    basic = [
        len(text) <= 1 or not any(map(str.isalpha, text)) for text in texts
    ] | tokenizer.traits().stand_in
    return np.sort(np.argsort(-(shares + basic), kind="stable")[:SIZE])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    bundle = dataclasses.replace(load_bundle(args.model), shortlist=None)
    pieces = shortlist(bundle, args.data)
    shortlist_path(bundle.model, "de").write_text(json.dumps(pieces.tolist(), separators=(",", ":")) + "\n")

    news = translated(bundle, read_lines(args.data / "wmt_ende/news_other_years.en.gz")[::28])
    missed = np.delete(counted(news, bundle.tokenizer.target_size), pieces).sum()
    print(
        f"Of the pieces that the whole vocabulary gives on {len(news)} lines of news, it lacks {missed:.3%}."
    )


if __name__ == "__main__":
    main()
