"""The served models, and choosing one with its options for the languages that a client names."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from babel import Locale, UnknownLocaleError

from levt_jax.checks.vocabulary import is_word_of
from levt_jax.config import Formality
from levt_jax.documents.target_language import as_tag
from levt_jax.errors import LevtError, suggestion
from levt_jax.glossary import Glossary
from levt_jax.requests import Request, Translation
from levt_jax.server.metrics import ServerMetrics
from levt_jax.text import languages
from levt_jax.translation.options import Options

if TYPE_CHECKING:
    from levt_jax.translator import Pending, Translator

SERVER_OPTIONS = Options(batch_size=32)
"""Batches are small, so that a sentence never waits long for a core. Requests change only those options that
cause no compilation."""

_VARIETIES = {"de": ("de-CH",)}
"""The regions whose spelling the translator knows."""


@dataclass(frozen=True)
class ServedDirection:
    """A model, with the options of one request.

    Attributes:
        takes_formality: Whether the model can be told to write `Sie` or `du`.
    """

    name: str
    translator: "Translator"
    metrics: ServerMetrics
    takes_formality: bool
    options: Options = SERVER_OPTIONS

    @property
    def source(self) -> str:
        return self.translator.source

    @property
    def target(self) -> str:
        return self.options.target or self.translator.target

    def with_formality(self, formality: Formality | None) -> "ServedDirection":
        if formality and not self.takes_formality:
            raise LevtError(f"'formality' is not supported by the model {self.name}. Leave it out.")
        return self._with(dataclasses.replace(self.options, formality=formality))

    def with_glossary(self, glossary: Glossary | None, inflect: bool | None = None) -> "ServedDirection":
        return self._with(dataclasses.replace(self.options, glossary=glossary, inflect=inflect))

    def in_background(self) -> "ServedDirection":
        return self._with(dataclasses.replace(self.options, background=True))

    def into(self, target: str) -> "ServedDirection":
        """For a variety of the model's target, such as `de-CH`. Any other name changes nothing."""
        if not languages.matches(target, self.target) or as_tag(target).count("-") <= self.target.count("-"):
            return self
        return self._with(dataclasses.replace(self.options, target=as_tag(target)))

    def submit(self, requests: Sequence[Request]) -> "Pending[Translation]":
        return self.translator.submit(requests, self.options)

    def result(self, pending: "Pending[Translation]") -> list[Translation]:
        translations = pending.result()
        self.metrics.count(translations)
        return translations

    def translate(self, requests: Sequence[Request]) -> list[Translation]:
        return self.result(self.submit(requests))

    def _with(self, options: Options) -> "ServedDirection":
        return dataclasses.replace(self, options=options)


class Directions:
    """All that the server translates. Of several models for a pair, the first serves unless one is named."""

    def __init__(self, translators: Mapping[str, "Translator"], metrics: ServerMetrics) -> None:
        self._models = [
            ServedDirection(name, translator, metrics, _takes_formality(translator))
            for name, translator in translators.items()
        ]

    def warm_up(self) -> None:
        """Compiles every program, and reads the word lists that are otherwise loaded on first use."""
        sample = Request("The <b>old dogs</b> of Berlin found 2 kennels, and the manager is glad.")
        glossary = Glossary({"dog": "Hund", "kennel": "Hundehütte", "find": "aufspüren", "old": "betagt"})
        for model in self._models:
            model.translator.warm_up(SERVER_OPTIONS)
            model.with_glossary(glossary).submit([sample]).result()
            is_word_of("file", languages.primary(model.source))  # For accelerator keys and wrapped lines.

    def offered(self) -> list[ServedDirection]:
        """Each model, followed by the varieties of its target language."""
        return [
            model.into(target)
            for model in self._models
            for target in (model.target, *_VARIETIES.get(model.target, ()))
        ]

    def choose(self, source: str | None, target: str | None, name: str | None = None) -> ServedDirection:
        """The first model that fits all that is given."""
        names = [model.name for model in self._models]
        if name is not None and name not in names:
            raise LevtError(f"This server has no model '{name}'. {suggestion(name, names)}")
        for model in self._models:
            if name in (None, model.name) and _fits(source, model.source) and _fits(target, model.target):
                return model.into(target) if target else model
        pairs = ", ".join(f"{model.source} to {model.target} ({model.name})" for model in self._models)
        raise LevtError(
            f"Translating from '{source or 'any'}' to '{target or 'any'}' is not supported. "
            f"This server translates {pairs}."
        )


def language_name(tag: str) -> str:
    """`German (Switzerland)` for `de-CH`."""
    try:
        return Locale.parse(tag, sep="-").english_name or tag
    except (ValueError, UnknownLocaleError):
        return tag


def _fits(wanted: str | None, own: str) -> bool:
    return wanted is None or languages.matches(wanted, own)


def _takes_formality(translator: "Translator") -> bool:
    try:
        translator.submit([], dataclasses.replace(SERVER_OPTIONS, formality="formal"))
    except LevtError:
        return False
    return True
