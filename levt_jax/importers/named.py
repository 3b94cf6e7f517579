"""The folder that a model's name stands for: a built-in name, a path, or `hf:OWNER/NAME` on the hub."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

from levt_jax.config import Sections
from levt_jax.errors import LevtError
from levt_jax.storage.manifest import find_folder, read_manifest
from levt_jax.text.languages import matches
from levt_jax.text.opus_mt import advice_for_pair

if TYPE_CHECKING:
    from levt_jax.storage.bundle import Bundle

_HUB = "hf:"


class NoSuchPair(LevtError):
    """The model is sound, but the languages that were asked for are not its own, or do not say enough."""


def model_folder(name: str | Path, source: str | None = None, target: str | None = None) -> Path:
    """A model from the hub is fetched and imported on first use. No other needs JAX or a network.

    `source` and `target` choose the pair of a model that knows several. Any other must translate them.
    """
    if isinstance(name, str) and name.startswith(_HUB):
        from levt_jax.importers.hub_cache import imported_folder

        return imported_folder(name.removeprefix(_HUB), source, target)
    folder = find_folder(name)
    if source or target:
        own = read_manifest(folder)
        source, target = source or own.source, target or own.target
        if not (matches(source, own.source) and matches(target, own.target)):
            raise NoSuchPair(
                f"{name} translates {own.source} to {own.target}, not {source} to {target}. "
                f"{advice_for_pair(source, target)}"
            )
    return folder


def open_model(name: str | Path) -> "Bundle":
    from levt_jax.storage.bundle import load_bundle

    return load_bundle(model_folder(name))


def nearest_folder(name: str, source: str | None, target: str | None) -> Path:
    """The model for this pair if it knows the pair, and otherwise for its own."""
    try:
        return model_folder(name, source, target)
    except NoSuchPair:
        return model_folder(name)


def inherited_keys(model: str) -> Sections:
    """What a recipe that starts from this model need not say."""
    manifest = read_manifest(model_folder(model))
    languages = {"source": manifest.source, "target": manifest.target}
    return {"model": dataclasses.asdict(manifest.model), "data": languages, "train": {"relative_lr": True}}
