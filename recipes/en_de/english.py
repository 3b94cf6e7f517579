"""The English that the teacher translates, so that `en-de` keeps what t5-small knows of general text."""

import gzip
import random
from pathlib import Path

PART_SENTENCES = 6000

_SHARES = {
    **dict.fromkeys(("wikinews", "onestopenglish", "openstax_business", "technical_manuals"), 1.0),
    **dict.fromkeys(("github_policies", "world_factbook", "wikipedia_current_events"), 1.0),
    **dict.fromkeys(("wikipedia", "state_of_the_union", "openstax_government"), 0.5),
    **dict.fromkeys(("australian_pm_releases", "eu_legislation", "medquad"), 0.3),
}
"""How much of each file is taken. The large ones would otherwise set the style."""


def free_sentences(data: Path) -> list[str]:
    sentences: list[str] = []
    for name, share in _SHARES.items():
        lines = gzip.decompress((data / "english_free" / f"{name}.en.gz").read_bytes()).decode().splitlines()
        sentences += lines[: round(share * len(lines))]
    return sentences


def write_parts(data: Path, folder: Path) -> None:
    write_shuffled(free_sentences(data), folder, PART_SENTENCES, random.Random(0))


def write_shuffled(sentences: list[str], folder: Path, size: int, source: random.Random) -> None:
    """Writes `0.en`, `1.en` and so on. Each is a fair sample, so any number of them can be translated."""
    source.shuffle(sentences)
    folder.mkdir(parents=True, exist_ok=True)
    for part, start in enumerate(range(0, len(sentences), size)):
        (folder / f"{part}.en").write_text("\n".join(sentences[start : start + size]) + "\n", "utf-8")
