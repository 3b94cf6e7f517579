"""The validation loss."""

import math

import pytest

from levt_jax.config import Config, DataConfig, TrainConfig
from levt_jax.data.examples import TrainingExample
from levt_jax.training.validation import Validator
from tests import toy

EXAMPLES = [TrainingExample(*pair) for pair in toy.pairs(8)]


def loss(bundle, **keys):
    validator = Validator(EXAMPLES, bundle.tokenizer, Config(model=bundle.manifest.model, **keys))
    return validator.figures(bundle, with_bleu=False).get("valid_loss")


def test_a_model_that_knows_nothing_has_the_entropy_of_its_vocabulary():
    bundle = toy.random_bundle(0, scale=0.0, family="autoregressive")
    assert loss(bundle) == pytest.approx(math.log(bundle.tokenizer.target_size), abs=1e-4)
    assert loss(bundle, data=DataConfig(max_length=4)) is None


def test_it_does_not_depend_on_how_a_run_trains():
    bundle = toy.random_bundle(0, family="pnat")
    other = TrainConfig(dropout=0.5, label_smoothing=0.3, batch_tokens=64)
    assert loss(bundle) == loss(bundle, seed=5, train=other) > 0
