"""The shortlists that ship with the package: for a known vocabulary, the pieces that one language uses."""

import hashlib
from pathlib import Path

from levt_jax.text.languages import primary
from levt_jax.text.tokenizer import Tokenizer

_FOLDER = Path(__file__).parent.parent / "pretrained" / "shortlists"


def shortlist_path(tokenizer: Tokenizer, language: str) -> Path:
    """Where the list is, if there is one. Its name holds a digest of the pieces, so it fits no others."""
    pieces = "\n".join(map(tokenizer.piece, range(tokenizer.target_size)))
    return (
        _FOLDER
        / f"{tokenizer.kind}-{hashlib.sha256(pieces.encode()).hexdigest()[:8]}-{primary(language)}.json"
    )
