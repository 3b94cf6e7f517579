"""PNAT as a user runs it. The guarantee for random weights is in test_guarantee.py."""

import dataclasses
from pathlib import Path

import jax
import numpy as np
import pytest

from levt_jax import Constraint, LevtError, Translator, decode
from levt_jax.cli import main
from levt_jax.engines.pnat import engine as pnat_engine
from levt_jax.engines.pnat.rescoring import Rescorer
from levt_jax.models.families import make_model
from levt_jax.storage.bundle import Bundle, save_bundle
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.translation.rendering import text_of
from tests import toy

RECIPE = Path(__file__).parents[2] / "configs/multi30k_pnat.yaml"
SMALLER = [
    *(f"model.{key}={value}" for key, value in (toy.SMALL | {"width": 32}).items()),
    *("data.stand_in_share=0", "train.shapes=1", "train.batch_tokens=300", "train.steps=150"),
    "train.optimizer=adam",
]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pnat")
    corpus = toy.write_corpus(folder / "train", 500)
    assert (
        main(["train", str(RECIPE), "--workdir", str(folder / "run"), f"data.train={corpus}", *SMALLER]) == 0
    )
    return Translator.load(folder / "run")


def texts(translator, lines, **options):
    return [result.text for result in translator.translate(lines, **options)]


def test_a_tiny_model_learns_to_translate(trained):
    sources, references = zip(*toy.pairs(30, seed=2), strict=True)
    assert sum(map(str.__eq__, texts(trained, sources), references)) >= 27


def test_the_position_predictor_places_terms_that_the_model_has_never_seen(trained):
    terms = [Constraint(source="red", target="Rot"), Constraint(source="cow", target="Kuh")]
    found = texts(trained, ["the red cow sees the frog."] * 9, terms=[terms] * 9)
    assert found == ["la Kuh Rot mira la rana."] * 9


def saved(folder, tokenizer=None, target="de", family="autoregressive"):
    bundle = toy.random_bundle(0, family=family)
    manifest = dataclasses.replace(bundle.manifest, target=target)
    tokenizer = tokenizer or bundle.tokenizer
    save_bundle(Bundle(manifest, tokenizer, make_model(manifest.model, tokenizer, 0)), folder)
    return folder


def test_a_rescorer_with_pieces_of_its_own_picks_the_likeliest_of_nine_lengths(
    trained, tmp_path, monkeypatch
):
    tokenizer = SentencePieces.train([side for pair in toy.pairs(50) for side in pair], 330)
    folder, offered, best = saved(tmp_path / "teacher", tokenizer), [], Rescorer.best

    def spy(self, segments, offers, precision):
        offered.extend("".join(map(text_of, parts)) for parts in offers[0])
        return best(self, segments, offers, precision)

    monkeypatch.setattr(Rescorer, "best", spy)
    monkeypatch.setattr(pnat_engine, "_CPU_SHARES", ())  # Less to compile.
    line = "the cow sees the frog."
    (chosen,) = texts(trained, [line], terms=[["Kuh"]], rescorer=folder)
    assert len(offered) == 9 and len(set(offered)) > 3 and all("Kuh" in text for text in offered)

    source, *targets = ([1, *tokenizer.encode_source(text), 2] for text in (line, *offered))
    padded = np.array([target + [0] * (48 - len(target)) for target in targets])
    read = jax.jit(lambda own, x, y: jax.nn.log_softmax(own.word_logits(own.read(own.read_source(x), y))))
    table = np.asarray(read(Translator.load(folder).model, np.array([source] * 9), padded))
    scores = [table[row, range(len(own) - 1), own[1:]].mean() for row, own in enumerate(targets)]
    assert chosen.removesuffix(".") == offered[np.argmax(scores)].removesuffix(".")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "soft"}, "never edits"),
        ({"mode": "no-delete"}, "never edits"),
        ({"beam": 4}, "give a 'rescorer'"),
        ({"trace": True}, "'trace' is for a Levenshtein model"),
        ({"start": "terms"}, "'start' is for a Levenshtein model"),
        ({"rescorer": "./rnu"}, "no model folder ./rnu"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(trained, options, message):
    with pytest.raises(LevtError, match=message):
        trained.translate([], **options)


def test_the_array_level_search_is_refused(trained):
    with pytest.raises(LevtError, match="a Levenshtein or an autoregressive model"):
        decode(trained.model, *trained.to_arrays(["the cow"]))


@pytest.mark.parametrize(
    ("family", "rescorer", "message"),
    [
        ("pnat", {"family": "pnat"}, "must be an autoregressive model"),
        ("pnat", {"target": "fr"}, "translates en to fr, not en to de"),
        ("levenshtein", {}, "a PNAT model's lengths, and this model edits"),
    ],
)
def test_a_rescorer_that_does_not_fit_stops_the_command(tmp_path, capsys, family, rescorer, message):
    (tmp_path / "empty").touch()
    model, other = saved(tmp_path / "model", family=family), saved(tmp_path / "other", **rescorer)
    assert main(["translate", str(tmp_path / "empty"), f"--model={model}", f"--rescorer={other}"]) == 2
    assert message in capsys.readouterr().err
