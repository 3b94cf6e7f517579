"""DeepL's API for texts, and its look-ups of languages and usage."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from levt_jax.config import Formality
from levt_jax.documents.units import Document
from levt_jax.errors import LevtError
from levt_jax.server.admission import TextRoute
from levt_jax.server.directions import ServedDirection, language_name
from levt_jax.server.parameters import LanguageCode, NameList, Parameters, SourceCode, TextList
from levt_jax.server.refusals import not_found
from levt_jax.server.segments import LineBreaks
from levt_jax.server.service import CurrentService, Service
from levt_jax.server.texts import html_document, plain_document, translate_all
from levt_jax.server.xml_texts import XmlRules, xml_document
from levt_jax.text import languages

router = APIRouter(route_class=TextRoute, tags=["DeepL"])

_FORMALITIES: dict[str, Formality] = {"more": "formal", "less": "informal"}
_NO_LIMIT = 10**12
"""DeepL's own figure for an account without a limit."""
_HINT = "Accepted, and without effect."


class DeeplChoices(Parameters):
    """What texts and documents have in common. Without `source_lang`, the target's first model serves."""

    target_lang: LanguageCode
    source_lang: SourceCode | None = None
    formality: Literal["default", "more", "less", "prefer_more", "prefer_less"] = "default"
    glossary_id: str | None = None
    model: str | None = Field(default=None, description="Not DeepL's: a name from `/levt/models`.")
    enable_beta_languages: bool = Field(default=False, description=_HINT)

    def direction(self, service: Service) -> ServedDirection:
        """With the formality, but not yet the glossary."""
        direction = service.directions.choose(self.source_lang, self.target_lang, self.model)
        if self.formality.startswith("prefer_") and not direction.takes_formality:
            return direction
        return direction.with_formality(_FORMALITIES.get(self.formality.removeprefix("prefer_")))


class DeeplTextParameters(DeeplChoices):
    text: TextList
    split_sentences: Literal["0", "1", "nonewlines", 0, 1] | None = Field(
        default=None, description="Without it, lines of plain text are split, and those of XML rewrapped."
    )
    tag_handling: Literal["xml", "html"] | None = None
    outline_detection: bool = True
    ignore_tags: NameList = Field(default_factory=list)
    splitting_tags: NameList = Field(default_factory=list)
    non_splitting_tags: NameList = Field(default_factory=list)
    tag_handling_version: Literal["v1", "v2"] = Field(default="v2", description=_HINT)
    context: str = Field(default="", description=_HINT)
    preserve_formatting: bool = Field(default=True, description=_HINT)
    show_billed_characters: bool = Field(default=True, description=_HINT)
    model_type: Literal["latency_optimized", "prefer_quality_optimized"] | None = None

    def reader(self, direction: ServedDirection) -> Callable[[str, str], Document]:
        """What parses one text, given that and its name."""
        lists = {
            name: getattr(self, name) for name in ("ignore_tags", "splitting_tags", "non_splitting_tags")
        }
        if self.tag_handling == "xml":
            ignored, splitting, non_splitting = map(_tag_names, lists.values())
            rules = XmlRules(ignored, splitting, non_splitting, self.outline_detection, self._breaks())
            return lambda text, name: xml_document(text, name, rules)
        for parameter, tags in lists.items():
            if tags:
                raise LevtError(
                    f"'{parameter}' needs tag_handling=xml. In HTML, translate=\"no\" keeps an element."
                )
        if self.tag_handling == "html":
            return lambda text, name: html_document(text, name, direction)
        return lambda text, name: plain_document(text, self._breaks())

    def _breaks(self) -> LineBreaks:
        """Weblate sends XML and no `split_sentences`. Scripts send plain lines, and expect as many."""
        if self.split_sentences is None:
            return LineBreaks.REWRAP if self.tag_handling else LineBreaks.SPLIT
        return LineBreaks.SPLIT if str(self.split_sentences) == "1" else LineBreaks.JOIN


class DeeplTranslation(BaseModel):
    detected_source_language: str
    text: str
    billed_characters: int
    model_type_used: str | None = None
    flags: list[str] | None = Field(
        default=None, description="Not DeepL's: why a person must check this text."
    )
    warnings: list[str] | None = Field(default=None, description="Not DeepL's: what else is worth knowing.")


class DeeplTranslations(BaseModel):
    translations: list[DeeplTranslation]


class DeeplLanguage(BaseModel):
    language: str
    name: str
    supports_formality: bool | None = None


class DeeplLanguageFeatures(BaseModel):
    lang: str
    name: str
    usable_as_source: bool
    usable_as_target: bool
    status: str = "stable"
    features: dict[str, dict[str, str]]


class DeeplPair(BaseModel):
    source_lang: str
    target_lang: str


class DeeplPairs(BaseModel):
    supported_languages: list[DeeplPair]


class DeeplUsage(BaseModel):
    character_count: int
    character_limit: int = _NO_LIMIT


@router.post("/v2/translate", response_model_exclude_none=True)
def translate_text(given: DeeplTextParameters, service: CurrentService) -> DeeplTranslations:
    """Translates each `text`. If one cannot be translated, the request fails with its number and why."""
    direction = given.direction(service)
    direction = direction.with_glossary(service.glossary(given.glossary_id, direction))
    answers = translate_all(given.text, given.reader(direction), direction)
    return DeeplTranslations(
        translations=[
            DeeplTranslation(
                detected_source_language=languages.primary(direction.source).upper(),
                text=answer.text,
                billed_characters=len(text),
                model_type_used=given.model_type and "latency_optimized",
                flags=answer.flags or None,
                warnings=answer.warnings or None,
            )
            for text, answer in zip(given.text, answers, strict=True)
        ]
    )


@router.get("/v2/languages", response_model_exclude_none=True)
@router.post("/v2/languages", response_model_exclude_none=True)
def list_languages(
    service: CurrentService, type: Literal["source", "target"] = "source"
) -> list[DeeplLanguage]:
    if type == "source":
        return [DeeplLanguage(language=tag.upper(), name=language_name(tag)) for tag in _sources(service)]
    return [
        DeeplLanguage(language=tag.upper(), name=language_name(tag), supports_formality=formality)
        for tag, formality in _targets(service).items()
    ]


@router.get("/v3/languages")
def list_language_features(resource: str, service: CurrentService) -> list[DeeplLanguageFeatures]:
    """`resource` is `translate_text`, `translate_document` or `glossary`. Any other is a 404."""
    if resource not in ("translate_text", "translate_document", "glossary"):
        raise not_found("This server has the resources translate_text, translate_document and glossary.")
    sources, targets = _sources(service), _targets(service)
    return [
        DeeplLanguageFeatures(
            lang=tag,
            name=language_name(tag),
            usable_as_source=tag in sources,
            usable_as_target=tag in targets,
            features={} if resource == "glossary" else _features(targets.get(tag, False)),
        )
        for tag in dict.fromkeys([*sources, *targets])
    ]


@router.get("/v2/glossary-language-pairs")
def list_glossary_pairs(service: CurrentService) -> DeeplPairs:
    pairs = dict.fromkeys(
        (languages.primary(one.source), languages.primary(one.target)) for one in service.directions.offered()
    )
    return DeeplPairs(
        supported_languages=[DeeplPair(source_lang=one, target_lang=other) for one, other in pairs]
    )


@router.get("/v2/usage")
@router.post("/v2/usage")
def show_usage(service: CurrentService) -> DeeplUsage:
    """The characters translated since the server started."""
    return DeeplUsage(character_count=service.metrics.characters)


def _tag_names(values: list[str]) -> set[str]:
    return {name.strip() for value in values for name in value.split(",")}


def _sources(service: Service) -> list[str]:
    return list(dict.fromkeys(direction.source for direction in service.directions.offered()))


def _targets(service: Service) -> dict[str, bool]:
    """Each target language, and whether the first model for it takes a formality."""
    targets: dict[str, bool] = {}
    for direction in service.directions.offered():
        targets.setdefault(direction.target, direction.takes_formality)
    return targets


def _features(takes_formality: bool) -> dict[str, dict[str, str]]:
    names = ["glossary", "tag_handling", "formality"] if takes_formality else ["glossary", "tag_handling"]
    return {name: {"status": "stable"} for name in names}
