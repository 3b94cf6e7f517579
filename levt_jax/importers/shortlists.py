"""The shortlists that ship with the package: for a known model, the pieces that it uses in one language."""

import hashlib
from pathlib import Path

import numpy as np

from levt_jax.models.transformer import Transformer
from levt_jax.text.languages import primary

_FOLDER = Path(__file__).parent.parent / "pretrained" / "shortlists"


def shortlist_path(model: Transformer, language: str) -> Path:
    """Where the list is, if there is one. Its name holds a digest of weights that any fine-tuning changes."""
    digest = hashlib.sha256(np.asarray(model.decoder.layers[-1].contract.kernel[...]).tobytes()).hexdigest()
    return _FOLDER / f"{digest[:8]}-{primary(language)}.json"
