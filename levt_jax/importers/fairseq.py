"""A Levenshtein Transformer trained with fairseq 0.8 to 0.12, with the text files that belong to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.importers.fairseq_weights import StateDict, convert
from levt_jax.importers.pickles import Record
from levt_jax.importers.torch_file import open_torch_file
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.storage.bundle import Bundle, assign_weights
from levt_jax.storage.manifest import Manifest
from levt_jax.text.moses_bpe import MosesBpe

_ARCHITECTURE = "levenshtein_transformer"
_LANGUAGE = re.compile(r"[\w.-]{1,32}")
_CODES = re.compile(r"(.*[._-])?(bpe)?codes?([._-].*)?", re.IGNORECASE)
_MIN_EXPLAINED_SHARE = 0.9


@dataclass(frozen=True)
class Overrides:
    """The flags of `levt import fairseq`. None leaves the choice to the checkpoint and its folder."""

    source: str | None = None
    target: str | None = None
    source_dict: Path | None = None
    target_dict: Path | None = None
    bpe_codes: Path | None = None


def import_fairseq(checkpoint: Path, overrides: Overrides) -> Bundle:
    with open_torch_file(checkpoint) as file:
        settings, tensors = _contents(file.content, checkpoint)
        try:
            config, weights = convert(settings, StateDict(tensors, file.array))
        except LevtError as error:
            raise _refusal(checkpoint, error) from None
    folder = checkpoint.parent
    source, source_dict = _side("source", overrides.source, overrides.source_dict, settings, folder)
    target, target_dict = _side("target", overrides.target, overrides.target_dict, settings, folder)
    codes = overrides.bpe_codes or _find_codes(folder)
    tokenizer = MosesBpe.from_fairseq(source, target, (source_dict, target_dict), codes)
    _check_match(tokenizer, weights, (source_dict, target_dict), codes)
    model = LevenshteinTransformer(config, tokenizer)
    try:
        assign_weights(model, weights)
    except LevtError as error:
        raise _refusal(checkpoint, error) from None
    manifest = Manifest(
        source=source, target=target, tokenizer="moses-bpe", model=config, search=_search(config)
    )
    return Bundle(manifest, tokenizer, model)


def _refusal(checkpoint: Path, cause: LevtError) -> LevtError:
    named = str(cause).startswith(str(checkpoint) + " is ")
    return cause if named else LevtError(f"Cannot import {checkpoint}: {str(cause).rstrip('.')}.")


def _contents(content: Any, checkpoint: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The scalar settings, which moved from `args` to `cfg` after fairseq 0.10, and the tensors."""
    saved = _fields(content)
    sections = _fields(saved.get("cfg"))
    fields = _fields(saved.get("args")) or _fields(sections.get("task")) | _fields(sections.get("model"))
    settings = {name: value for name, value in fields.items() if isinstance(value, str | int | float)}
    architecture = str(settings.get("arch") or settings.get("_name") or "")
    if not architecture or not _fields(saved.get("model")):
        raise LevtError(f"{checkpoint} is not a fairseq checkpoint: it lacks a model or its settings.")
    if not architecture.startswith(_ARCHITECTURE):
        raise LevtError(
            f"{checkpoint} has the architecture {architecture[:60]!r}. Only {_ARCHITECTURE} can be imported."
        )
    return settings, _fields(saved["model"])


def _fields(value: Any) -> dict[str, Any]:
    """Of a dict or an `argparse.Namespace`."""
    fields = value.state if isinstance(value, Record) else value
    return fields if isinstance(fields, dict) else {}


def _side(
    side: str, language: str | None, dictionary: Path | None, settings: Mapping[str, Any], folder: Path
) -> tuple[str, Path]:
    """The language and its dictionary, which fairseq names after the language that it was told."""
    trained = str(settings.get(f"{side}_lang", ""))
    language = language or trained
    if not _LANGUAGE.fullmatch(language):
        raise LevtError(f"The {side} language is not known. Give its code, such as --{side} en.")
    names = [f"dict.{code}.txt" for code in (trained, language) if _LANGUAGE.fullmatch(code)] + ["dict.txt"]
    dictionary = dictionary or next((folder / name for name in names if (folder / name).is_file()), None)
    if dictionary is None:
        raise LevtError(f"There is no {folder / names[0]}. Name the {side} dictionary with --{side}-dict.")
    return language, dictionary


def _find_codes(folder: Path) -> Path:
    found = sorted(path for path in folder.iterdir() if _CODES.fullmatch(path.name) and path.is_file())
    if len(found) != 1:
        seen = f"several: {', '.join(path.name for path in found)}" if found else "none, such as bpe.codes"
        raise LevtError(f"Name the BPE codes with --bpe-codes. The folder {folder} has {seen}.")
    return found[0]


def _check_match(
    tokenizer: MosesBpe, weights: Mapping[str, np.ndarray], dictionaries: Sequence[Path], codes: Path
) -> None:
    tables = (weights.get("source_embedding", weights["embedding"]), weights["embedding"])
    sides = (tokenizer.source, tokenizer.target)
    for name, side, table, path in zip(("source", "target"), sides, tables, dictionaries, strict=True):
        if len(side.pieces) != len(table):
            raise LevtError(
                f"The dictionary {path} does not match the checkpoint: it gives {len(side.pieces)} ids, and "
                f"the {name} embedding has {len(table)}. Name the one used in training with --{name}-dict."
            )
        if (share := side.explained_share()) < _MIN_EXPLAINED_SHARE:
            raise LevtError(
                f"The BPE codes {codes} do not match the dictionary {path}: they make only {share:.0%} of "
                "its pieces. Name the codes used in training with --bpe-codes."
            )
    if "source_embedding" not in weights and tokenizer.source.pieces != tokenizer.target.pieces:
        raise LevtError(
            f"The dictionaries {dictionaries[0]} and {dictionaries[1]} differ, but the checkpoint has one "
            "embedding for both languages. Name its joint dictionary with --source-dict and --target-dict."
        )


def _search(config: ModelConfig) -> SearchConfig:
    """Such models learn from single sentences, and a translation may be twice as long as its source."""
    longest = min(128, config.max_positions // 2 - 2)
    return SearchConfig(split_clauses_over=longest)
