"""Which languages a T5 or Marian model is to translate between, and the prompt that tells it so."""

import re
from dataclasses import dataclass

from levt_jax.errors import LevtError, suggestion
from levt_jax.importers.hub import Checkpoint
from levt_jax.importers.named import NoSuchPair
from levt_jax.importers.t5_tokenizer import sentencepiece_model
from levt_jax.text.hub_pieces import read_processor
from levt_jax.text.languages import closest, identify, primary, tag

_TASK = re.compile(r"translation_(\w+)_to_(\w+)")
_TRADITIONAL = {"hant", "tw", "hk", "mo"}
_LABELS = {"pob": "pt-br", "pes": "fa", "swh": "sw", "zsm_Latn": "ms"}
"""Names that OPUS-MT gives to the standard variety of a language, or to a country's."""


@dataclass(frozen=True)
class Direction:
    """One use of a model. The prompt is what it reads before every source."""

    source: str
    target: str
    prompt: str = ""


def choose_direction(
    checkpoint: Checkpoint, source: str | None, target: str | None, prompt: str | None = None
) -> Direction:
    """What is not given is the model's own. Neither the weights nor JAX are needed."""
    if checkpoint.setting("model_type") == "marian":
        if prompt is not None:
            raise LevtError("a Marian model takes no --prompt. Choose its language with --target")
        return _of_marian(checkpoint, source, target)
    if prompt is None:
        return _of_tasks(checkpoint, source, target) or _of_tags(checkpoint, source, target)
    if not (source and target):
        raise LevtError("--prompt needs --source and --target, to say which languages it is for")
    return Direction(source, target, prompt)


def _of_tasks(checkpoint: Checkpoint, source: str | None, target: str | None) -> Direction | None:
    """The first translation task in a T5's config that fits. None if it lists none."""
    listed = checkpoint.setting("task_specific_params", {})
    tasks = [
        Direction(task[1], task[2], str(settings.get("prefix") or ""))
        for name, settings in (listed.items() if isinstance(listed, dict) else ())
        if (task := _TASK.fullmatch(name)) and isinstance(settings, dict)
    ]
    for own in tasks:
        asked = Direction(source or own.source, target or own.target, own.prompt)
        if (primary(asked.source), primary(asked.target)) == (primary(own.source), primary(own.target)):
            return asked
    if tasks:
        offered = ", ".join(f"{own.source} to {own.target}" for own in tasks)
        raise NoSuchPair(f"it translates {offered}. Choose one with --source and --target")
    return None


def _of_tags(checkpoint: Checkpoint, source: str | None, target: str | None) -> Direction:
    """MADLAD-400 and its like read the target language, as in `<2de>`. Other T5s get no prompt."""
    processor = read_processor(sentencepiece_model(checkpoint))
    pieces = processor.id_to_piece(list(range(len(processor))))
    labels = [piece[2:-1] for piece in pieces if re.fullmatch(r"<2[a-z][\w-]+>", piece)]
    if not (source and target):
        prompt = "" if labels else ", and import it with --prompt if it was trained with one"
        raise NoSuchPair(f"it lists no translation task. Give --source and --target{prompt}")
    return Direction(source, target, f"<2{_label(target, labels)}>" if labels else "")


def _of_marian(checkpoint: Checkpoint, source: str | None, target: str | None) -> Direction:
    """A model with several target languages reads which one it is to write, as in `>>deu<<`."""
    settings, pieces = checkpoint.json("tokenizer_config.json"), checkpoint.json("vocab.json")
    labels = [piece[2:-2] for piece in pieces if piece.startswith(">>") and piece.endswith("<<")]
    source = _language("source", source, settings.get("source_lang"))
    if not labels:
        return Direction(source, _language("target", target, settings.get("target_lang")))
    target = target or _language("target", None, settings.get("target_lang"))
    return Direction(source, target, f">>{_label(target, labels)}<<")


def _language(side: str, given: str | None, own: object) -> str:
    """A model for a family of languages names the family, which is no language's code."""
    known = identify(own) if isinstance(own, str) else None
    if given and known and primary(given) != primary(known):
        raise NoSuchPair(f"its {side} language is {known}, not {given}. Leave out --{side}")
    if language := given or known:
        return language
    raise NoSuchPair(f"its {side} language is not known. Give its code with --{side}")


def _label(target: str, labels: list[str]) -> str:
    """Of a model's names for its target languages, the one that fits best."""
    if target in labels:
        return target
    language, *variety = tag(target).split("-")
    if language == "zh":  # Files name a region, where models name a script.
        wanted = "zh-hant" if _TRADITIONAL & {*variety} and "hans" not in variety else "zh-hans"
    else:
        wanted = target
    languages = {_LABELS.get(label, label): label for label in labels}
    if fitting := closest(wanted, languages):
        return languages[fitting[0]]
    raise NoSuchPair(f"it has no target language '{target}'. {suggestion(target, labels)}")
