"""The model that a config names."""

from levt_jax.config import ModelConfig
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.pnat import PnatTransformer
from levt_jax.text.tokenizer import Tokenizer

Model = LevenshteinTransformer | AutoregressiveTransformer | PnatTransformer

_FAMILIES: dict[str, type[Model]] = {
    "levenshtein": LevenshteinTransformer,
    "autoregressive": AutoregressiveTransformer,
    "pnat": PnatTransformer,
}


def make_model(config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> Model:
    """With random weights, or without a `seed` with zeros that are ready to be loaded."""
    return _FAMILIES[config.family](config, tokenizer, seed)


def is_conversion(start: ModelConfig, config: ModelConfig) -> bool:
    """Whether a run from the first to the second turns an autoregressive model into a Levenshtein one."""
    return (start.family, config.family) == ("autoregressive", "levenshtein")
