"""From a training run to the folder that ships."""

import random
import tempfile
from pathlib import Path

from levt_jax.data.corpus import write_corpus
from levt_jax.data.counts import count_ngrams
from levt_jax.data.examples import TrainingExample, encoded
from levt_jax.storage.bundle import load_bundle, save_bundle
from levt_jax.text.source_format import SourceFormat
from recipes.en_de_general.english import peoples_pairs
from recipes.en_de_general.examples import distilled


def pack(data: Path, work: Path, run: Path) -> None:
    """Counts the n-grams again, from people's German too, and without the examples' invented words."""
    bundle = load_bundle(run)
    tokenizer, priors = bundle.tokenizer, bundle.model.priors
    assert priors is not None
    pairs = [*distilled(work), *peoples_pairs(data, work, random.Random(0))]
    format, symbols = SourceFormat(tokenizer), tokenizer.symbols
    targets = (encoded(TrainingExample(*pair), format)[1] for pair in dict.fromkeys(pairs))
    with tempfile.TemporaryDirectory() as folder:
        counted = write_corpus((([0], [symbols.begin, *one, symbols.end]) for one in targets), Path(folder))
        keys, scores = count_ngrams(counted, bundle.manifest.model.ngrams, tokenizer.target_size)
    priors.keys.set_value(keys)
    priors.scores.set_value(scores)
    save_bundle(bundle, work / "packed", packed=True, sharing="en-de")
