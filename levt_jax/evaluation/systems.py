"""What is compared: an output file, or a model with its options, under a label."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.evaluation.examples import Example, read_translations
from levt_jax.evaluation.sentences import check_aligned
from levt_jax.importers.named import model_folder
from levt_jax.requests import Translation
from levt_jax.schema import build
from levt_jax.translation.options import SearchOptions


@dataclass(frozen=True)
class System(SearchOptions):
    """Has either `file` or `model`. The other fields are options of `Translator.translate`."""

    file: str | None = None
    model: str | None = None
    protect: bool = True

    @classmethod
    def parse(cls, settings: Sequence[str]) -> "System":
        """From words such as `model=runs/a`, `mode=soft` and `max-rounds=4`."""
        values: dict[str, str] = {}
        for setting in settings:
            key, equals, value = setting.partition("=")
            key = key.replace("-", "_")
            if not equals or not value:
                raise LevtError(f"'{setting}' must have the form key=value, such as file=PATH or model=DIR.")
            if key in values:
                raise LevtError(f"'{key}' is given twice. Start each system with --system.")
            values[key] = value
        system = build(cls, values)
        if (system.file is None) == (system.model is None):
            raise LevtError("after the label, give either file=PATH or model=NAME|DIR.")
        if system.file and len(values) > 1:
            raise LevtError("a file is already translated, so it takes no options. Remove them.")
        if system.trace:
            raise LevtError("edits are not shown here. Use `levt translate --trace`.")
        if system.n_best:
            raise LevtError("only the best translation is scored. Use `levt translate --n-best`.")
        return system

    @property
    def options(self) -> dict[str, Any]:
        return {key: value for key, value in dataclasses.asdict(self).items() if key not in ("file", "model")}


@dataclass(frozen=True)
class SystemOutput:
    """A system's text for each example.

    Attributes:
        problems: Lines that failed, and hard terms that were not met.
    """

    label: str
    texts: Sequence[str]
    sentences_per_second: float | None = None
    problems: Sequence[str] = ()


def run_systems(systems: dict[str, System], examples: Sequence[Example]) -> Iterator[SystemOutput]:
    """Each labelled system's output. They are all loaded and checked at once, and run when asked for."""
    files = {
        label: _read(Path(one.file).expanduser(), examples) for label, one in systems.items() if one.file
    }
    load = functools.cache(_load)
    models = {}
    for label, system in systems.items():
        if system.model:
            models[label] = functools.partial(load(model_folder(system.model).resolve()), **system.options)
            try:
                models[label]([])
            except LevtError as error:
                raise LevtError(f"--system {label}: {error}") from None
    return (
        SystemOutput(label, files[label])
        if system.file
        else run_model(label, models[label], examples, hard=system.mode == "hard")
        for label, system in systems.items()
    )


def run_model(
    label: str,
    translate: Callable[..., list[Translation]],
    examples: Sequence[Example],
    *,
    hard: bool = False,
) -> SystemOutput:
    """Translates and times the examples. A line that fails has an empty text."""
    from levt_jax.evaluation.speed import timed_translation  # Imports JAX.

    translations, speed = timed_translation(translate, examples)
    problems = []
    for number, translation in enumerate(translations, 1):
        unmet = [term.target for term in translation.terms if hard and not term.applied]
        errors = [translation.error, *(f"the term '{target}' is not in the translation" for target in unmet)]
        problems += [f"{label}, line {number}: error: {error}" for error in errors if error]
    return SystemOutput(label, [translation.text for translation in translations], speed, problems)


def _read(path: Path, examples: Sequence[Example]) -> list[str]:
    texts = read_translations(path)
    check_aligned(path, texts, "the reference", examples)
    return texts


def _load(folder: Path) -> Callable[..., list[Translation]]:
    from levt_jax.translator import Translator  # Imports JAX.

    return Translator.load(folder).translate
