from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax import LevtError
from levt_jax.config import Config, built_in_recipes, config_text, load_config

RECIPES = sorted((Path(__file__).parent.parent / "configs").glob("*.yaml"))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "recipe.yaml"

    def load(content, *overrides):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path, overrides)

    return load


def test_values_are_read_by_their_fields_type(load):
    config = load("train: {lr: 5e-4, steps: 1e3}\ndata: {source: no}\n", "data.target=on", "model.bias=yes")
    assert (config.train.lr, config.train.steps) == (0.0005, 1000)
    assert (config.data.source, config.data.target, config.model.bias) == ("no", "on", True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("train: {setps: 3}", "unknown key 'train.setps'. Did you mean 'train.steps'"),
        ("lr: 1", "Did you mean 'train.lr'"),
        ("train: {steps: 2.5}", "'train.steps' must be a whole number"),
        ("train: {dropout: 3}", "'train.dropout' must be between"),
        ("train: {lr: .nan}", "'train.lr' must be a number"),
        ("model: {norm: layr}", "Did you mean 'layer'"),
        ("model: {width: 30}", "multiple of 'model.heads'"),
        ("model: {word_layers: [2, 9]}", "'model.word_layers' must be a range"),
        ("seed: 1\nseed: 2", "line 2: .*'seed' is repeated"),
        ("train: [", "line 1: not valid YAML"),
        ("a: &x [1]\nb: *x", "aliases"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 70_000, "over 65536 bytes"),
        ("format_version: 2\nnew_key: 1", "format version 2, newer"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_names_the_file_and_the_key(load, content, message):
    with pytest.raises(LevtError, match=f"recipe.yaml.*{message}"):
        load(content)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.name)
def test_a_recipe_survives_being_resolved_and_saved(load, recipe):
    lists = ["train.start_from=en-de-small", "train.freeze=[encoder, embeddings]"]
    if load_config(recipe, lists).model.family == "levenshtein":
        lists.append("model.word_layers=[0, 1]")
    config = load_config(recipe, ["data.source=no", "data.train=null.txt", *lists])
    assert config.train.steps or config.train.minutes
    assert load(config_text(config)) == config


FRAGMENTS = [
    b"train:",
    b"model:",
    b" steps",
    b"word_layers",
    b": ",
    b"1",
    b"\n",
    b" ",
    b"[",
    b"]",
    b"{",
    b"}",
    b"?",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=2)).map(b"".join))
def test_any_bytes_give_a_config_or_a_clear_error(load, content):
    try:
        assert isinstance(load(content), Config)
    except LevtError as error:
        assert "recipe.yaml" in str(error)


def test_a_built_in_recipe_runs_by_name_from_anywhere(tmp_path, monkeypatch):
    top = Path(__file__).parent.parent / "configs"
    assert {path.resolve() for path in built_in_recipes().values()} == set(top.resolve().glob("*.yaml"))
    monkeypatch.chdir(tmp_path)
    Path("tiny").mkdir()  # As a work folder may be called.
    assert load_config(Path("tiny")) == load_config(top / "tiny.yaml")
    Path("tatoeba").write_text("seed: 7")
    assert load_config(Path("tatoeba")).seed == 7
    with pytest.raises(LevtError, match=r"no recipe configs/fine_tune\.yaml.*Did you mean 'fine_tune'"):
        load_config(Path("configs/fine_tune.yaml"))
