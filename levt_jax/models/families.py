"""The model that a config names."""

from levt_jax.config import ModelConfig
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.text.tokenizer import Tokenizer

Model = LevenshteinTransformer | AutoregressiveTransformer


def make_model(config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> Model:
    """With random weights, or without a `seed` with zeros that are ready to be loaded."""
    family = LevenshteinTransformer if config.family == "levenshtein" else AutoregressiveTransformer
    return family(config, tokenizer, seed)
