"""Models that ship as changes to one on the hub."""

import dataclasses
import hashlib
import json
import shutil

import huggingface_hub.constants
import numpy as np
import pytest

from levt_jax import LevtError
from levt_jax.importers.conversion import converted
from levt_jax.importers.derived import BASE, CHANGES, changes, open_model
from levt_jax.importers.hf import import_hf
from levt_jax.storage.bundle import named_weights


@pytest.fixture
def derived(marian, tmp_path, monkeypatch):
    """Such a model's folder, its weights, and the folder for its base's files. There is no network."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    start, folder = import_hf(str(marian)), tmp_path / "derived"
    bundle = converted(start, dataclasses.replace(start.manifest.model, family="levenshtein", draft=True), 0)
    digests = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in marian.iterdir()}
    folder.mkdir()
    (folder / BASE).write_text(json.dumps({"name": "our/toy", "revision": "0" * 40, "files": digests}))
    (folder / "config.json").write_text(bundle.manifest.text())
    np.savez(folder / CHANGES, **changes(bundle, start))
    return folder, named_weights(bundle.model), tmp_path / "data/levt-jax/our--toy"


def test_without_a_network_it_says_what_to_put_where_and_then_opens(derived, marian):
    folder, weights, by_hand = derived
    with pytest.raises(LevtError, match="could not be fetched") as error:
        open_model(folder)
    assert str(by_hand) in str(error.value) and f"{'0' * 40}/model.safetensors" in str(error.value)

    shutil.copytree(marian, by_hand)
    for name, opened in named_weights(open_model(folder).model).items():
        np.testing.assert_allclose(opened[...], weights[name][...], atol=np.abs(opened[...]).max() / 60)


def test_another_base_is_refused(derived, marian):
    folder, _, by_hand = derived
    shutil.copytree(marian, by_hand)
    (by_hand / "model.safetensors").write_bytes((marian / "model.safetensors").read_bytes()[:-1])
    with pytest.raises(LevtError, match=r"model\.safetensors is damaged"):
        open_model(folder)
