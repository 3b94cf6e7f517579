"""Other ways to convert t5-small, each trained for ten minutes and scored on validation pairs."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.general.corpus import read_lines
from levt_jax.importers.derived import open_model
from levt_jax.training.validation import bleu

_RECIPE = Path(__file__).parents[2] / "configs/t5_small_en_de.yaml"
_SHORT = ["train.minutes=10", "train.shapes=3", "train.batch_tokens=1536", "data.max_length=56"]
_DESIGNS = {
    "3 decoder layers, frozen encoder": [],
    "6 decoder layers, frozen encoder": ["model.decoder_layers=6"],
    "3 decoder layers, trained encoder": ["train.freeze=[embeddings]"],
}
_SEARCHES: dict[str, dict[str, float]] = {
    "Draft alone": {"ngram_weight": 0.0},
    "With trigrams": {},
    "And a round of edits": {"draft_rounds": 1},
}
_PAIRS = 300


def compare_designs(start: Path, corpus: Path, folder: Path) -> None:
    """`start` is t5-small, imported. A run that `folder` holds is resumed."""
    pairs = list(zip(*(read_lines(corpus / f"valid.{code}")[:_PAIRS] for code in ("en", "de")), strict=True))
    print(f"| Design | Tokens seen | {' | '.join(_SEARCHES)} |\n" + "|---" * (2 + len(_SEARCHES)) + "|")
    for number, (label, changes) in enumerate(_DESIGNS.items()):
        run = folder / str(number)
        command = [sys.executable, "-m", "levt_jax", "train", str(_RECIPE), "--workdir", str(run)]
        keys = [f"train.start_from={start}", f"data.train={corpus / 'train'}", *_SHORT, *changes]
        subprocess.run([*command, *keys], check=True, stdout=sys.stderr)
        tokens = json.loads(read_lines(run / "metrics.jsonl")[-1])["tokens"]
        scores = (
            f"{bleu(open_model(run).with_search(**change), pairs):.1f}" for change in _SEARCHES.values()
        )
        print(f"| {label} | {tokens:,} | {' | '.join(scores)} |", flush=True)
