"""What configs/tang_poetry.yaml needs: glossed lines with their English, and a T5 without its prompt."""

import dataclasses
from pathlib import Path

from benchmarks.poetry.poems import chinese
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.source_lines import GLOSSED, SourceReader
from levt_jax.storage.bundle import load_bundle, save_bundle
from levt_jax.text.hub_pieces import FILES, T5Pieces


def run(data: Path, model: Path, workdir: Path) -> None:
    reader = SourceReader(GLOSSED, find_dictionary(data / "lexicons/cedict_ts.u8.gz", "zh", "en"))
    for split in ("train", "valid"):
        poems = [poem for own in chinese(data, split).values() for poem in own]
        aligned = [poem for poem in poems if len(poem.source) == len(poem.target)]
        lines = (pair for poem in aligned for pair in zip(poem.source, poem.target, strict=True))
        pairs = [(reader.read(source).text, target.replace("’", "'")) for source, target in lines]
        for language, side in zip((GLOSSED, "en"), zip(*pairs, strict=True), strict=True):
            (workdir / f"{split}.{language}").write_text("\n".join(side) + "\n", encoding="utf-8")
        print(f"{split}: {len(pairs)} lines of {len(aligned)} poems")

    bundle = load_bundle(model)
    source_model, target_model = (bundle.tokenizer.files()[name] for name in FILES[:2])
    unprompted = T5Pieces(
        source_model, target_model, dataclasses.replace(bundle.tokenizer.vocabulary, prompt=[])
    )
    save_bundle(dataclasses.replace(bundle, tokenizer=unprompted), workdir / "t5")
