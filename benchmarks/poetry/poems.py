"""The parallel poems, and how they are split. All translations of one work fall on the same side."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

from levt_jax.poetry.sounds.forms import detect
from levt_jax.poetry.sounds.pronunciation import speech

SETS = ("sonnets", "regulated", "narrative", "modern")
SPLITS = ("train", "valid", "test")


class Poem(NamedTuple):
    source: list[str]
    target: list[str]
    genre: str


def _records(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as stream:
        return list(map(json.loads, stream))


def sonnets(data: Path, split: str) -> list[Poem]:
    """Sonnets 5, 10, ... are for testing, and 1, 6, ... for validation."""
    records = enumerate(_records(data / "poetry_en_fr/sonnets_guizot.jsonl"), 1)
    chosen = (one for number, one in records if {0: "test", 1: "valid"}.get(number % 5, "train") == split)
    return [Poem(one["source"], one["target"], "sonnet") for one in chosen]


def chinese(data: Path, split: str) -> dict[str, list[Poem]]:
    """By set. A tenth of the Tang and Song works are for testing and a tenth for validation.

    Modern poems are all for testing. The far older Book of Songs is left out.

    Regulated verse is what the anthologies label so. Narrative verse is their ballads and old-style poems of
    over eight lines. Outside training, a work has its first translation alone.
    """
    poems: dict[str, list[Poem]] = {name: [] for name in (*SETS[1:], "other")}
    seen = set()
    for path in sorted((data / "poetry_zh_en").glob("*.jsonl")):
        for one in _records(path):
            work, label = one.get("work", one["id"]), one["genre"]
            modern = label == "free verse"
            own = "test" if modern else {0: "test", 1: "valid"}.get(zlib.crc32(work.encode()) % 10, "train")
            if own != split or label == "诗经" or (work in seen and split != "train"):
                continue
            seen.add(work)
            if label.endswith(("绝句", "律诗")):
                name = genre = "regulated"
            elif label.endswith(("乐府", "古诗")) and len(one["source"]) > 8:
                name = genre = "narrative"
            elif modern:
                name, genre = "modern", "free"
            else:
                name, genre = "other", detect([speech("zh").words(line) for line in one["source"]], "zh")
            poems[name].append(Poem(one["source"], one["target"], genre))
    return poems


def poems(data: Path, name: str, split: str) -> list[Poem]:
    return sonnets(data, split) if name == "sonnets" else chinese(data, split)[name]
