import numpy as np

from levt_jax.training.characters import missing_characters, with_characters
from tests import toy


def test_a_start_gains_the_characters_that_its_targets_need_and_keeps_its_other_weights():
    start, pairs = toy.random_bundle(0, family="autoregressive"), [("the Ω cow", "la Ω Äv Öv")]
    assert missing_characters(start.tokenizer, pairs) == "ÄÖ"
    grown = with_characters(start, "ÄÖ")
    assert missing_characters(grown.tokenizer, pairs) == ""
    old, new = (np.asarray(bundle.model.embedding[...]) for bundle in (start, grown))
    np.testing.assert_array_equal(new[:-2], old)
    assert not np.allclose(new[-2], new[-1])
    assert grown.tokenizer.encode_target("la vaca") == start.tokenizer.encode_target("la vaca")
