"""What configs/tang_poetry.yaml needs: a dictionary, glossed lines with their English, and a bare T5."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

from benchmarks.poetry.poems import chinese
from benchmarks.poetry.senses import write_dictionary
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.source_lines import GLOSSED, SourceReader
from levt_jax.storage.bundle import load_bundle, save_bundle
from levt_jax.text.hub_pieces import FILES, T5Pieces


def run(data: Path, model: Path, workdir: Path) -> None:
    write_dictionary(data / "lexicons/cedict_ts.u8.gz", _lines(data, "train"), workdir / "verse.u8")
    reader = SourceReader(GLOSSED, find_dictionary(workdir / "verse.u8", "zh", "en"))
    for split in ("train", "valid"):
        pairs = [(reader.read(source).text, target) for source, target in _lines(data, split)]
        for language, side in zip((GLOSSED, "en"), zip(*pairs, strict=True), strict=True):
            (workdir / f"{split}.{language}").write_text("\n".join(side) + "\n", encoding="utf-8")
        print(f"{split}: {len(pairs)} lines")

    bundle = load_bundle(model)
    source_model, target_model = (bundle.tokenizer.files()[name] for name in FILES[:2])
    unprompted = T5Pieces(
        source_model, target_model, dataclasses.replace(bundle.tokenizer.vocabulary, prompt=[])
    )
    save_bundle(dataclasses.replace(bundle, tokenizer=unprompted), workdir / "t5")


def _lines(data: Path, split: str) -> Iterator[tuple[str, str]]:
    """Each Chinese line with its English, from the poems whose translation has as many lines."""
    for poem in itertools.chain(*chinese(data, split).values()):
        if len(poem.source) == len(poem.target):
            yield from zip(poem.source, (line.replace("’", "'") for line in poem.target), strict=True)
