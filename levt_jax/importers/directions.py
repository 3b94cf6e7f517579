"""Which languages a T5 or Marian model is to translate between, and the prompt that tells it so."""

import re
from dataclasses import dataclass

from levt_jax.errors import LevtError, suggestion
from levt_jax.importers.hub import Checkpoint
from levt_jax.text.languages import closest, identify, primary, tag

_TASK = re.compile(r"translation_(\w+)_to_(\w+)")
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


class NoSuchPair(LevtError):
    """The model is sound, but the languages that were asked for are not its own, or do not say enough."""


@dataclass(frozen=True)
class Direction:
    """One use of a model. The prompt is what it reads before every source."""

    source: str
    target: str
    prompt: str = ""


def choose_direction(checkpoint: Checkpoint, source: str | None, target: str | None) -> Direction:
    """The languages default to the model's own. Neither the weights nor JAX are needed."""
    return (_of_marian if checkpoint.setting("model_type") == "marian" else _of_t5)(
        checkpoint, source, target
    )


def _of_t5(checkpoint: Checkpoint, source: str | None, target: str | None) -> Direction:
    """The first translation task in the config that fits."""
    tasks = [
        Direction(task[1], task[2], str(settings.get("prefix", "")))
        for name, settings in checkpoint.setting("task_specific_params", {}).items()
        if (task := _TASK.fullmatch(name))
    ]
    for own in tasks:
        if (primary(source or own.source), primary(target or own.target)) == (own.source, own.target):
            return Direction(source or own.source, target or own.target, own.prompt)
    if tasks:
        offered = ", ".join(f"{own.source} to {own.target}" for own in tasks)
        raise NoSuchPair(f"it translates {offered}. Choose one with --source and --target")
    if not (source and target):
        raise NoSuchPair("it lists no translation task. If it needs no prompt, give --source and --target")
    return Direction(source, target)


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
    if fitting := closest(wanted, labels):
        return fitting[0]
    raise NoSuchPair(f"it has no target language '{target}'. {suggestion(target, labels)}")
