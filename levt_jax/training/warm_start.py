"""The model with which a run begins: a new one, or that of the folder in `train.start_from`."""

import numpy as np

from levt_jax.config import Config, SearchConfig
from levt_jax.data.corpus import Corpus
from levt_jax.data.counts import common_pieces, count_ngrams, written_pieces
from levt_jax.errors import LevtError
from levt_jax.importers.conversion import FREE_KEYS, converted
from levt_jax.importers.named import nearest_folder, open_model
from levt_jax.importers.prompts import for_languages
from levt_jax.models.families import is_conversion, make_model
from levt_jax.schema import differences
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.manifest import Manifest, folder_digest
from levt_jax.text.tokenizer import Tokenizer


def load_start(config: Config) -> Bundle | None:
    """None for a run that starts from random weights."""
    if config.train.start_from is None:
        return None
    start = open_model(nearest_folder(config.train.start_from, config.data.source, config.data.target))
    converting = is_conversion(start.manifest.model, config.model)
    for key, (theirs, ours) in differences(start.manifest.model, config.model).items():
        if not (converting and key in FREE_KEYS):
            raise LevtError(
                f"{config.train.start_from} has model.{key}={theirs}, so a run cannot start from it "
                f"with {ours}. Leave the key out."
            )
    start = converted(start, config.model, config.seed) if converting else start
    return for_languages(start, config.data.source, config.data.target)


def start_digest(config: Config) -> str | None:
    """Checkpoints lack the frozen weights and the tokenizer, so they record where those came from."""
    name = config.train.start_from
    return name and folder_digest(nearest_folder(name, config.data.source, config.data.target))


def count_priors(start: Bundle, corpus: Corpus) -> None:
    """Fills a new model's shortlist and n-grams. A trained one updates the first and keeps the second."""
    model, vocabulary = start.model, start.tokenizer.target_size
    if priors := model.priors:
        listed = priors.shortlist[...].tolist()
        earlier = listed if any(listed) else []
        priors.shortlist.set_value(common_pieces(corpus, len(listed), vocabulary, model.symbols.pad, earlier))
        if model.config.ngrams and not earlier:
            keys, scores = count_ngrams(corpus, model.config.ngrams, vocabulary)
            priors.keys.set_value(keys)
            priors.scores.set_value(scores)


def trained_shortlist(start: Bundle, corpus: Corpus) -> np.ndarray | None:
    """The start's shortlist, if it has one, and every piece that the corpus will teach the model to write."""
    if start.shortlist is None:
        return None
    return np.union1d(start.shortlist, written_pieces(corpus, start.tokenizer.target_size)).astype(np.int32)


def random_start(config: Config, tokenizer: Tokenizer) -> Bundle:
    manifest = Manifest(
        source=config.data.source,
        target=config.data.target,
        tokenizer="sentencepiece",
        model=config.model,
        search=SearchConfig.untrained(config.model),
    )
    return Bundle(manifest, tokenizer, make_model(config.model, tokenizer, config.seed))
