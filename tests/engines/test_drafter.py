"""Checking drafts gives the text of greedy search, whatever the drafts are."""

import dataclasses
import functools

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax import Translator
from levt_jax.errors import LevtError
from levt_jax.importers.conversion import converted
from levt_jax.models.precision import for_decoding
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.loop import LoopSizes, search
from levt_jax.search.beam.verifying import verify
from levt_jax.storage.bundle import save_bundle
from tests import toy

WINDOW, ROWS, WIDTH = 4, 3, 8
CHECKER = toy.random_bundle(0, scale=3.0, family="autoregressive", inline_terms="annotate")
SYMBOLS, TERMS = CHECKER.tokenizer.symbols, toy.term_arrays([], ROWS, 4)
PIECES = st.integers(270, CHECKER.tokenizer.target_size - 1)


@functools.cache
def searches():
    model = for_decoding(CHECKER.model, "float32", np.arange(280, 320, dtype=np.int32))
    sizes = LoopSizes(active=ROWS, capacity=64, group=1, packed=WIDTH)
    return (
        jax.jit(lambda source: search(model, source, TERMS, Greedy(), sizes)),
        jax.jit(
            lambda source, drafts: verify(model, model.read_source(source), source, TERMS, drafts, WINDOW)
        ),
    )


def texts(found):
    rows = zip(found.best.tokens[:, 0].tolist(), found.best.length[:, 0].tolist(), strict=True)
    return [tokens[:length] for tokens, length in rows]


def arrays(rows, width, fill):
    return np.array([[*row, *[fill] * width][:width] for row in rows], np.int32)


@settings(max_examples=30)
@given(st.lists(st.lists(PIECES, max_size=WIDTH), min_size=ROWS, max_size=ROWS), st.data())
def test_any_draft_gives_the_greedy_text_and_a_right_one_takes_the_fewest_passes(sentences, data):
    greedy, checked = searches()
    source = arrays(sentences, WIDTH, SYMBOLS.pad)
    plain = greedy(source)
    right = [[SYMBOLS.begin, *text] for text in texts(plain)]
    damaged = [list(draft) for draft in right]
    for draft in damaged * 3:
        start = data.draw(st.integers(0, len(draft)))
        draft[start : start + data.draw(st.integers(0, 3))] = data.draw(st.lists(PIECES, max_size=3))

    for drafts in ([[]] * ROWS, damaged, right):
        found = checked(source, arrays(drafts, 48, -1))
        assert texts(found) == texts(plain) and (found.passes <= plain.passes).all()
        np.testing.assert_array_equal(found.best.at_limit, plain.best.at_limit)
        np.testing.assert_allclose(found.best.log_probability, plain.best.log_probability, rtol=1e-3)
    np.testing.assert_array_equal(found.passes, -(-plain.passes // WINDOW))


def saved_drafter(folder, start, **changes):
    config = dataclasses.replace(start.manifest.model, **{"family": "levenshtein", "draft": True, **changes})
    save_bundle(converted(start, config, seed=1), folder)
    return folder


def test_lines_with_terms_and_placeholders_are_as_without_a_draft_model(tmp_path):
    translator, drafter = (
        Translator(CHECKER),
        saved_drafter(tmp_path / "drafter", CHECKER, proofreader_layers=1),
    )
    lines, terms = ["the cow sees %s", "the <b>red</b> frog", "the goat", "la"], [["Kuh"], [], [], []]
    plain, checked = (
        translator.translate(lines, terms=terms, beam=1, draft_model=one) for one in (None, drafter)
    )
    assert [(one.text, one.flags) for one in checked] == [(one.text, one.flags) for one in plain]
    assert checked[0].terms[0].applied and "%s" in checked[0].text


def test_a_model_that_cannot_draft_for_this_one_is_refused(tmp_path):
    other = toy.random_bundle(1, family="autoregressive", inline_terms="annotate")
    save_bundle(other, tmp_path / "plain")
    translator = Translator(CHECKER)
    for options, message in [
        ({"draft_model": tmp_path / "plain"}, "cannot draft"),
        ({"draft_model": saved_drafter(tmp_path / "other", other)}, "another encoder"),
        ({"draft_model": "any", "beam": 2}, "greedy search"),
    ]:
        with pytest.raises(LevtError, match=message):
            translator.translate(["the cow"], **options)
    with pytest.raises(LevtError, match="is for an autoregressive model"):
        Translator(toy.random_bundle(0)).translate(["the cow"], draft_model="any")
