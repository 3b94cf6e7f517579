"""Models named `hf:OWNER/NAME`, from a stand-in for the hub."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from levt_jax import Translator
from levt_jax.cli import main
from levt_jax.config import load_config
from levt_jax.errors import LevtError
from levt_jax.importers.named import inherited_keys, model_folder
from levt_jax.storage.bundle import load_bundle
from levt_jax.text.opus_mt import advice_for_pair
from levt_jax.training.warm_start import load_start
from tests.hub.test_import import change


@pytest.fixture
def two_tasks(t5):
    tasks = {"translation_en_to_de": {"prefix": "the cow "}, "translation_en_to_fr": {"prefix": "the frog "}}
    change(t5 / "config.json", task_specific_params=tasks)
    return "hf:owner/t5"


def prompt_of(bundle):
    return bundle.tokenizer.decode(bundle.tokenizer.source_prefix)[0]


def test_only_the_first_use_asks_the_hub(marian, hub, tmp_path):
    folder = model_folder("hf:owner/marian")
    assert folder.is_relative_to(tmp_path / "cache") and "model.safetensors" in hub
    hub.clear()
    shutil.rmtree(marian)
    assert Translator.load("hf:owner/marian").target == "es"
    assert model_folder("hf:owner/marian", "en-US", "es_MX") == folder
    with pytest.raises(LevtError, match="its target language is es, not fr"):
        model_folder("hf:owner/marian", target="fr")
    assert hub == []


def test_each_pair_has_its_own_folder_whichever_came_first(two_tasks, hub):
    french, default = model_folder(two_tasks, target="fr-CA"), model_folder(two_tasks)
    bundles = [load_bundle(folder) for folder in (french, default)]
    assert [(one.manifest.target, prompt_of(one)) for one in bundles] == [
        ("fr", "the frog"),
        ("de", "the cow"),
    ]
    assert (model_folder(two_tasks, "en", "French"), model_folder(two_tasks, "en")) == (french, default)


@pytest.mark.parametrize(("target", "prompt"), [("fr", "the frog"), ("es", "the cow")])
def test_training_starts_from_the_pair_of_its_data_if_the_model_has_it(
    two_tasks, hub, tmp_path, target, prompt
):
    (tmp_path / "recipe.yaml").write_text(f"train: {{start_from: '{two_tasks}'}}\ndata: {{target: {target}}}")
    start = load_start(load_config(tmp_path / "recipe.yaml", inherited=inherited_keys))
    assert (start.manifest.target, prompt_of(start)) == (target, prompt)


def test_evaluating_takes_the_pair_that_is_asked_for(two_tasks, hub, tmp_path, capsys):
    absent = str(tmp_path / "absent.txt")
    assert main(["evaluate", absent, absent, "--target", "fr", "--system", "a", f"model={two_tasks}"]) == 2
    assert "absent.txt" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "cache").rglob("en-*")] == ["en-fr"]


def test_first_uses_at_once_import_once(marian, hub):
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(model_folder, ["hf:owner/marian"] * 4))
    assert hub.count("model.safetensors") == 1
    assert load_bundle(folder).manifest.target == "es"


def test_a_failed_import_leaves_nothing_that_a_later_one_would_trust(marian, hub, tmp_path):
    weights = (marian / "model.safetensors").read_bytes()
    (marian / "model.safetensors").write_bytes(weights[:-1])
    with pytest.raises(LevtError, match=r"Cannot use hf:owner/marian: .*truncated"):
        model_folder("hf:owner/marian")
    assert [path.name for path in (tmp_path / "cache").rglob("*") if path.is_file()] == [".lock"]
    (marian / "model.safetensors").write_bytes(weights)
    assert Translator.load("hf:owner/marian").target == "es"


@pytest.mark.parametrize("name", ["weights.safetensors", "source.spm", "../description/vocab.json"])
def test_a_damaged_cache_is_mended(marian, hub, name):
    path = model_folder("hf:owner/marian") / name
    content = path.read_bytes()
    path.write_bytes(content[:-9] if "weights" in name else b"")
    assert Translator.load("hf:owner/marian").target == "es"
    assert len(path.read_bytes()) == len(content)


@pytest.mark.parametrize(
    "name", ["", "t5", "../t5", "owner/..", "/tmp/t5", "a/b/c", "a/b\n", "~/t5", "a/" + "b" * 300]
)
def test_a_name_cannot_leave_the_cache(hub, tmp_path, name):
    with pytest.raises(LevtError, match="must have the form hf:OWNER/NAME"):
        model_folder(f"hf:{name}")
    assert hub == [] and not (tmp_path / "cache").exists()


def test_nor_can_a_language(t5, hub, tmp_path):
    with pytest.raises(LevtError, match="is not a language"):
        model_folder("hf:owner/t5", "../..", "de")
    with pytest.raises(LevtError, match=r"Give --source and --target.*levt import hf"):
        model_folder("hf:owner/t5")
    assert not (tmp_path / "cache").exists()


def test_a_folder_of_the_same_name_is_not_taken_for_the_hubs(marian, t5, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(t5, "owner/marian")
    assert load_bundle(model_folder("hf:owner/marian")).manifest.tokenizer == "marian"


def test_a_cache_that_cannot_be_written_is_named(marian, hub, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    with pytest.raises(LevtError, match="Set XDG_CACHE_HOME"):
        model_folder("hf:owner/marian")


def test_an_import_starts_no_backend_since_a_job_of_several_processes_must_join_first(marian):
    script = """
import pathlib, sys, jax
from levt_jax.importers.hf import import_hf
from levt_jax.storage.bundle import save_bundle

save_bundle(import_hf(sys.argv[1]), pathlib.Path(sys.argv[1], "out"))
jax.config.update("jax_num_cpu_devices", 2)  # Refused once a backend has started.
"""
    assert subprocess.run([sys.executable, "-c", script, marian]).returncode == 0


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("t5-small", "google-t5/t5-small"),
        ("opus-mt-en-fr", "Helsinki-NLP/opus-mt-en-fr"),
        ("google/flan-t5-base", "google/flan-t5-base"),
        ("https://huggingface.co/google-t5/t5-base", "google-t5/t5-base"),
        ("rnu", None),
        ("runs/absent", None),
    ],
)
def test_a_name_from_the_hub_without_its_prefix_gets_a_hint(tmp_path, monkeypatch, name, hint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    with pytest.raises(LevtError, match="There is no model folder") as error:
        model_folder(name)
    assert f"`--model hf:{hint}`" in str(error.value) if hint else "hf:" not in str(error.value)


def test_any_other_model_must_translate_the_pair():
    assert model_folder("en-de-small", "en-GB", "de_CH") == model_folder("en-de-small")
    with pytest.raises(LevtError, match=r"not en to fr\. .*`--model hf:Helsinki-NLP/opus-mt-en-fr`"):
        model_folder("en-de-small", target="fr")


@pytest.mark.parametrize(
    ("source", "target", "advice"),
    [
        ("German", "en_US", "`--model hf:Helsinki-NLP/opus-mt-de-en`"),
        ("en", "pl", "`--model hf:Helsinki-NLP/opus-mt-en-zlw --source en --target pl`"),
        ("en", "pt_BR", "`--model hf:Helsinki-NLP/opus-mt-tc-big-en-pt --source en --target pt-br`"),
        ("en", "de", "built-in"),
        ("en", "$(x)", "hf:OWNER/NAME"),
    ],
)
def test_the_advice_names_the_opus_mt_model_of_a_pair(source, target, advice):
    assert advice in advice_for_pair(source, target)
