"""Every setting and its default, and recipes: YAML files that list the differences."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from levt_jax.errors import LevtError, suggestion
from levt_jax.files import read_at_most
from levt_jax.schema import bounded, build

FORMAT_VERSION = 1
"""Of recipes. A file without `format_version` has version 1."""

MAX_RECIPE_BYTES = 1 << 16

_RECIPES = Path(__file__).parent / "configs"
"""In the repository it is a link to the folder at the top, and in a wheel a copy."""

INCIDENTAL_KEYS = {
    *("format_version", "data.train", "data.valid", "data.tfds", "train.start_from"),
    *("train.log_every", "train.validate_every", "train.checkpoint_every"),
}
"""Paths and intervals, which do not decide a result."""

Mode = Literal["hard", "no-delete", "soft", "none"]
Start = Literal["draft", "terms"]
Order = Literal["auto", "source", "given"]
Precision = Literal["float32", "bfloat16", "int8"]
InlineStyle = Literal["append", "replace", "annotate"]
Formality = Literal["formal", "informal"]
PositionKind = Literal["learned", "sinusoidal", "relative"]

KEYS_OF_ONE_FAMILY = {
    **dict.fromkeys(("draft", "deletion_layers", "insertion_layers", "word_layers"), "levenshtein"),
    **dict.fromkeys(("decoder_locality", "shortlist", "ngrams", "proofreader_layers"), "levenshtein"),
    **dict.fromkeys(("position_predictor", "predictor_layers"), "pnat"),
}


@dataclass(frozen=True)
class ModelConfig:
    """The network. See docs/reference.md for each key."""

    family: Literal["levenshtein", "autoregressive", "pnat"] = "levenshtein"
    width: int = bounded(128, 4)
    feed_forward: int = bounded(512, 1)
    heads: int = bounded(4, 1)
    head_width: int | None = bounded(None, 1)
    encoder_layers: int = bounded(3, 1, 256)
    decoder_layers: int = bounded(3, 1, 256)
    norm: Literal["rms", "layer"] = "rms"
    norm_epsilon: float = bounded(1e-5, 0)
    encoder_norm_first: bool = True
    decoder_norm_first: bool = True
    embedding_norm: bool = False
    bias: bool = False
    activation: Literal["relu", "gelu", "gelu_tanh", "silu"] = "relu"
    gated: bool = False
    encoder_positions: PositionKind = "learned"
    decoder_positions: PositionKind = "learned"
    max_positions: int = bounded(128, 8)
    length_hints: bool = True
    locality: bool = True
    decoder_locality: float = bounded(0.0, 0)
    scale_embeddings: bool = True
    tie_source: bool = True
    tie_output: bool = True
    output_bias: bool = False
    inline_terms: InlineStyle | None = None
    draft: bool = False
    shortlist: int = bounded(0, 0)
    ngrams: int = bounded(0, 0, 1 << 26)
    proofreader_layers: int = bounded(0, 0, 256)
    max_insertions: int = bounded(63, 1)
    deletion_layers: tuple[int, int] | None = None
    insertion_layers: tuple[int, int] | None = None
    word_layers: tuple[int, int] | None = None
    position_predictor: Literal["autoregressive", "parallel", "none"] = "autoregressive"
    predictor_layers: int = bounded(1, 1, 256)

    def __post_init__(self) -> None:
        if self.width % 2 or (self.width % self.heads and not self.head_width):
            raise LevtError(f"'model.width' must be even and a multiple of 'model.heads' ({self.heads}).")
        for key, family in KEYS_OF_ONE_FAMILY.items():
            if self.family != family and getattr(self, key) != getattr(ModelConfig, key):
                raise LevtError(f"'model.{key}' is for the family '{family}'.")
        if (self.shortlist and not self.draft) or (self.ngrams and not self.shortlist):
            raise LevtError("'model.ngrams' needs a 'model.shortlist', and that needs model.draft=true.")
        if self.proofreader_layers and not self.draft:
            raise LevtError("'model.proofreader_layers' needs model.draft=true.")
        if self.inline_terms and self.family == "pnat":
            raise LevtError("'model.inline_terms' is not for the family 'pnat', whose terms take slots.")
        for head, (start, stop) in zip(("deletion", "insertion", "word"), self.routes, strict=True):
            if not 0 <= start < stop <= self.decoder_layers:
                raise LevtError(f"'model.{head}_layers' must be a range within [0, {self.decoder_layers}].")

    @property
    def routes(self) -> list[tuple[int, int]]:
        """The decoder layers, as a half-open range, behind the deletion, insertion and word heads."""
        routes = (self.deletion_layers, self.insertion_layers, self.word_layers)
        return [route or (0, self.decoder_layers) for route in routes]


@dataclass(frozen=True)
class SearchConfig:
    """A model folder's own defaults for decoding."""

    max_rounds: int = bounded(10, 1, 1000)
    empty_penalty: float = bounded(0.0, 0)
    length_quantile: float = bounded(0.0, 0, 0.99)
    draft_rounds: int = bounded(1, 0, 1000)
    blank_penalty: float = bounded(0.0, 0)
    ngram_weight: float = bounded(0.0, 0)
    draft_empty_penalty: float = bounded(0.0, 0)
    beam: int = bounded(4, 1, 64)
    length_penalty: float = bounded(1.0, 0)
    precision: Precision = "float32"
    split_clauses_over: int = bounded(128, 1)

    @classmethod
    def untrained(cls, model: ModelConfig) -> "SearchConfig":
        """For a model that has seen no length yet, and whose settings validation has not chosen."""
        search = cls(split_clauses_over=32)
        if model.ngrams:
            search = dataclasses.replace(search, draft_rounds=0, ngram_weight=0.45, blank_penalty=0.3)
        if model.proofreader_layers:  # Each of its rounds adds at most one piece to a slot.
            search = dataclasses.replace(
                search, draft_rounds=64, max_rounds=128, draft_empty_penalty=1.5, empty_penalty=1.5
            )
        return search


@dataclass(frozen=True)
class DataConfig:
    """The corpus. `train` and `valid` are prefixes of files `PREFIX.LANGUAGE` or `PREFIX.LANGUAGE.gz`.

    Either may name a TMX, PO, XLIFF or JSONL file or a folder instead. With `tfds`, the folder of a prepared
    dataset, they are the names of its splits.
    """

    train: str | None = None
    valid: str | None = None
    tfds: str | None = None
    max_pairs: int | None = bounded(None, 1)
    source: str = "en"
    target: str = "de"
    vocab_size: int = bounded(6000, 300)
    max_length: int = bounded(64, 4, 1024)
    stand_in_share: float = bounded(0.05, 0, 1)
    inline_term_share: float = bounded(0.3, 0, 1)


@dataclass(frozen=True)
class TrainConfig:
    """The optimiser, the batches and when to stop."""

    start_from: str | None = None
    freeze: tuple[Literal["embeddings", "factors", "encoder", "proofreader"], ...] = ()
    steps: int | None = bounded(None, 1)
    minutes: float | None = bounded(None, 0.001)
    epochs: float | None = bounded(None, 0.001)
    batch_tokens: int = bounded(2048, 16)
    accumulation: int = bounded(1, 1)
    shapes: int = bounded(5, 1, 64)
    optimizer: Literal["muon", "adam"] = "muon"
    lr: float = bounded(0.007, 0)
    relative_lr: bool = False
    schedule: Literal["linear", "inverse_sqrt"] = "linear"
    warmup_steps: int = bounded(100, 0)
    decay_share: float = bounded(0.6, 0, 1)
    weight_decay: float = bounded(0.05, 0)
    dropout: float = bounded(0.05, 0, 0.9)
    edit_share: float = bounded(1.0, 0.01, 1)
    move_cost: float = bounded(0.07, 0)
    predicted_order_share: float = bounded(0.0, 0, 1)
    label_smoothing: float = bounded(0.1, 0, 1)
    precision: Precision | None = None
    remat: bool = False
    log_every: int = bounded(100, 1)
    validate_every: int = bounded(3000, 1)
    validation_pairs: int = bounded(1000, 1)
    checkpoint_every: int = bounded(1000, 1)

    def __post_init__(self) -> None:
        if self.freeze and self.start_from is None:
            raise LevtError("'train.freeze' would keep random weights. Give 'train.start_from' as well.")


@dataclass(frozen=True)
class MeshConfig:
    """The devices. Without a number, all that JAX finds."""

    devices: int | None = bounded(None, 1, 65536)
    shard_weights: bool = False


@dataclass(frozen=True)
class Config:
    """A training run."""

    format_version: int = bounded(FORMAT_VERSION, 1)
    seed: int = bounded(0, 0, 2**31 - 1)
    data: DataConfig = DataConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    mesh: MeshConfig = MeshConfig()


Sections = dict[str, dict[str, Any]]


def built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in _RECIPES.glob("*.yaml")}


def recipe_file(name: str | Path) -> Path:
    """The file itself, or for a bare name such as `fine_tune`, the recipe that ships in the package."""
    path, shipped = Path(name), built_in_recipes()
    if path.exists() and not path.is_dir():
        return path
    if str(name) in shipped:
        return shipped[str(name)]
    raise LevtError(
        f"There is no recipe {name}. Give a YAML file, or the name of a built-in recipe. "
        f"{suggestion(path.stem, shipped)}"
    )


def load_config(
    path: Path, overrides: Sequence[str] = (), inherited: Callable[[str], Sections] = lambda _: {}
) -> Config:
    """A recipe, by its file or its name, with `key=value` overrides applied, such as `train.steps=400`.

    `inherited` gives the defaults that come from the model in `train.start_from`.
    """
    values = _read_recipe(recipe_file(path))
    version = str(values.get("format_version", ""))
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise LevtError(f"{path} has format version {version}, newer than this levt-jax reads. Upgrade it.")
    try:
        for override in overrides:
            _override(values, override)
        if start := build(TrainConfig, values.get("train") or {}, "train.").start_from:
            for section, defaults in inherited(start).items():
                if isinstance(own := values.get(section) or {}, dict):
                    values[section] = defaults | own
        return build(Config, values)
    except LevtError as error:
        raise LevtError(f"{path}{' with its overrides' if overrides else ''}: {error}") from None


def config_text(config: Config) -> str:
    """The config as a recipe that lists every key, so that it does not depend on the defaults."""
    return yaml.safe_dump(dataclasses.asdict(config), sort_keys=False, allow_unicode=True)


class _TextLoader(yaml.BaseLoader):
    """Leaves scalars as text for `build`, and refuses a repeated key, which YAML would silently drop."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases are not supported", problem_mark=self.get_mark())
        return super().compose_node(parent, index)


def _read_recipe(path: Path) -> dict[str, Any]:
    too_large = f"{path} is over {MAX_RECIPE_BYTES} bytes, so it is not a config."
    content = read_at_most(path, MAX_RECIPE_BYTES, too_large)
    values = _parse(content, str(path)) or {}
    if not isinstance(values, dict):
        raise LevtError(f"{path} must hold keys and values, such as 'seed: 1'.")
    return values


def _parse(content: bytes | str, where: str) -> Any:
    try:
        return yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LevtError(f"{where}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise LevtError(f"{where} is not YAML text. Save it as UTF-8.") from None
    except RecursionError:
        raise LevtError(f"{where} is nested too deeply to be a config.") from None


def _override(values: dict[str, Any], override: str) -> None:
    key, equals, value = override.partition("=")
    if not equals:
        raise LevtError(f"'{override}' must have the form key=value, such as train.steps=400.")
    *sections, name = key.split(".")
    for section in sections:
        if not isinstance(values.get(section), dict):
            values[section] = {}
        values = values[section]
    values[name] = _parse(value, key) if value.startswith("[") else value
