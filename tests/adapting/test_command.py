"""`levt adapt` on a tiny trained model, whose user has another word for `cow`."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

from levt_jax import Translator
from levt_jax.adapting import rehearsal
from levt_jax.cli import adapt as command
from levt_jax.cli import main
from levt_jax.storage.weights import read_weights
from levt_jax.training import step
from tests import toy

RELEASED = Path(__file__).parents[1] / "storage/release_3ac373a/autoregressive/model"
PAIRS = sorted(set(toy.pairs(700, seed=3)), key=lambda pair: pair[0][::-1])
OURS = [(source, target.replace("vaca", "mesa")) for source, target in PAIRS]


def catalogue(path, pairs, more=""):
    path.write_text("".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs) + more)
    return path


@pytest.fixture(scope="module")
def adapt(tmp_path_factory):
    """The general text is in the toy language too, and the steps suit so small a model."""
    folder = tmp_path_factory.mktemp("start")
    start = shutil.copytree(RELEASED, folder / "model")
    config = json.loads((start / "config.json").read_text()) | {"target": "es"}
    config["search"]["beam"] = 1
    (start / "config.json").write_text(json.dumps(config))
    general = [source for source, _ in toy.pairs(200, seed=4) if "cow" not in source]
    (folder / "general.tsv").write_text("\n".join(general))
    recipe = command.built_in_recipes()["adapt"].read_text()
    for old, new in (("lr: 0.003", "lr: 0.02"), ("shapes: 3", "shapes: 1"), ("every: 40", "every: 20")):
        recipe = recipe.replace(old, new)
    (folder / "adapt.yaml").write_text(recipe)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rehearsal, "_TEXT", folder / "general.tsv")
        patch.setattr(command, "built_in_recipes", lambda: {"adapt": folder / "adapt.yaml"})

        def run(file, output, *more):
            return main(["adapt", str(file), "--output", str(output), "--model", str(start), *more])

        run.start = start
        yield run


def weights(folder):
    return (folder / "model/weights.safetensors").read_bytes()


def test_it_learns_the_users_word_and_an_interrupted_run_ends_the_same(adapt, tmp_path, capsys, monkeypatch):
    more = '#, fuzzy\nmsgid "the frog."\nmsgstr "la casa."\n\nmsgid "the goat."\nmsgstr ""\n\n'
    more += f'msgctxt "again"\nmsgid "{OURS[0][0]}"\nmsgstr "{OURS[0][1]}"\n\n'
    more += 'msgid "30 cows"\nmsgstr "45 mesas"\n'
    file = catalogue(tmp_path / "es.po", OURS, more)
    file.chmod(0o600)
    assert adapt(file, tmp_path / "whole") == 0
    printed, said = capsys.readouterr()
    assert "The model gained" in printed and "could be worse" not in printed
    assert all(f"1 {kind}" in said for kind in ("fuzzy", "empty", "duplicate", "misaligned"))
    left_out = map(json.loads, (tmp_path / "whole/adapt/left-out.jsonl").read_text().splitlines())
    assert [(one["kind"], one["source"]) for one in left_out][::2] == [
        ("fuzzy", "the frog."),
        ("misaligned", "30 cows"),
    ]
    results = Translator.load(tmp_path / "whole").translate(
        ["the cow sees the frog.", "the goat hides the cloud."]
    )
    assert results[0].text.startswith("la mesa mira la rana") and results[1].text == "la cabra tapa la nube."
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "whole").rglob("*")} == {0}

    real = step.Stepper.__call__

    def interrupted(self, state, batches, at, lr):
        if at == 25:
            raise KeyboardInterrupt
        return real(self, state, batches, at, lr)

    with monkeypatch.context() as patch:
        patch.setattr(step.Stepper, "__call__", interrupted)
        assert adapt(file, tmp_path / "broken") == 130
    assert adapt(file, tmp_path / "broken") == 0
    again, said = capsys.readouterr()
    assert "Resuming from step 20" in said and said.count("Comparing") == 1
    assert (again, weights(tmp_path / "broken")) == (printed, weights(tmp_path / "whole"))

    assert adapt(tmp_path, tmp_path / "whole") == 0  # The runs in the folder are no corpus.
    assert capsys.readouterr().out == printed
    assert adapt(catalogue(tmp_path / "other.po", OURS[1:]), tmp_path / "whole") == 2
    assert "adapted to other pairs" in capsys.readouterr().err


def test_without_a_gain_it_says_so_and_keeps_the_old_weights(adapt, tmp_path, capsys):
    sources = [source for source, _ in PAIRS[::12]][:50]
    own = [(one.source, one.text) for one in Translator.load(RELEASED).translate(sources, beam=1)]
    private = shutil.copytree(adapt.start, tmp_path / "private")
    private.chmod(0o700)
    flags = ("--minutes", "0.001", "--model", str(private))
    assert adapt(catalogue(tmp_path / "es.po", own), tmp_path / "out", *flags) == 1
    assert not (tmp_path / "out").stat().st_mode & 0o077
    assert "Nothing was gained" in capsys.readouterr().out
    old, new = (read_weights(folder)[0] for folder in (RELEASED, tmp_path / "out/model"))
    assert old.keys() == new.keys() and all((old[name] == new[name]).all() for name in old)


def test_misaligned_pairs_give_no_model(adapt, tmp_path, capsys):
    slipped = [(source, target) for (source, _), (_, target) in itertools.pairwise(OURS)]
    assert adapt(catalogue(tmp_path / "es.po", slipped), tmp_path / "out") == 2
    assert f"{len(slipped)} misaligned" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_mistake_is_named_and_harms_nothing(adapt, tmp_path, capsys):
    file = catalogue(tmp_path / "es.po", OURS)
    few = catalogue(tmp_path / "few.po", OURS[:5])
    for arguments, message in (
        ((file, tmp_path), "already holds es.po"),
        ((file, file), "is a file"),
        ((few, tmp_path / "out"), "Only 5 pairs"),
        ((file, tmp_path / "out", "--minutes", "nan"), "--minutes must be"),
        ((file, tmp_path / "out", "--target", "fr"), "translates en to es"),
        ((file, "s3://bucket/out"), "not a local path"),
    ):
        assert adapt(*arguments) == 2
        assert message in capsys.readouterr().err
    assert sorted(tmp_path.iterdir()) == [file, few]
