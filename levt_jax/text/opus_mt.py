"""Which OPUS-MT model on the Hugging Face hub translates a pair of languages."""

from levt_jax.text.languages import primary


def advice_for_pair(source: str, target: str) -> str:
    """The sentence that tells a user how to translate between two languages without a built-in model."""
    source, target = primary(source), primary(target)
    return f"For {source} to {target}, try `--model hf:Helsinki-NLP/opus-mt-{source}-{target}`."
