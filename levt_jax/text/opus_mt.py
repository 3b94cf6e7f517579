"""Which OPUS-MT model on the Hugging Face hub translates a pair of languages."""

from levt_jax.text.languages import identify, primary

_OTHER_NAMES = {
    "opus-mt-en-zlw": "en-pl",
    "opus-mt-en-zls": "en-bs en-hr en-sl en-sr",
    "opus-mt-zls-en": "bs-en hr-en sl-en sr-en",
    "opus-mt-en-gmq": "en-nb en-nn",
    "opus-mt-gmq-en": "nb-en nn-en",
    "opus-mt-en-bat": "en-lt en-lv",
    "opus-mt-bat-en": "lt-en",
    "opus-mt-en-dra": "en-kn en-ta en-te",
    "opus-mt-dra-en": "kn-en ta-en te-en",
    "opus-mt-ROMANCE-en": "pt-en ro-en",
    "opus-mt-grk-en": "el-en",
    "opus-mt-tc-big-en-pt": "en-pt",
    "opus-mt-tc-big-en-tr": "en-tr",
    "opus-mt-tc-big-he-en": "he-en",
    "opus-tatoeba-en-ja": "en-ja",
    "opus-mt-de-ZH": "de-zh",
    "opus-mt-de-no": "de-nb",
}
"""Common pairs for which there is no `opus-mt-SOURCE-TARGET`. Most are served by a family's model."""

_BY_PAIR = {pair: name for name, pairs in _OTHER_NAMES.items() for pair in pairs.split()}


def advice_for_pair(source: str, target: str) -> str:
    """The sentence that tells a user how to get a model for two languages."""
    pair = f"{primary(source)}-{primary(target)}"
    if not (identify(source) and identify(target)) or primary(source) == primary(target):
        return "Other languages need `--model hf:OWNER/NAME`: see https://huggingface.co/Helsinki-NLP."
    if pair == "en-de":
        return "The built-in models translate en to de."
    flags = f"--model hf:Helsinki-NLP/{_BY_PAIR.get(pair, f'opus-mt-{pair}')}"
    if pair in _BY_PAIR:
        flags += f" --source {primary(source)} --target {identify(target)}"
    return f"For {primary(source)} to {primary(target)}, try `{flags}`."
