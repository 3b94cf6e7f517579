"""JSONL training examples, and that a model is trained on the tokens that it will be given."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax import Constraint, LevtError
from levt_jax.config import DataConfig
from levt_jax.data.examples import TrainingExample, encoded
from levt_jax.data.sources import open_pairs
from levt_jax.text.source_format import Factor, InlineTerm, SourceFormat
from levt_jax.translation.options import Options
from tests import toy

TOKENIZER = toy.tokenizer()
FORMAT = SourceFormat(TOKENIZER, "annotate")
(VALUE,) = TOKENIZER.stand_ins["value"]


def examples(path, *lines):
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    return list(open_pairs(DataConfig(train=str(path)))[0].examples())


@pytest.mark.parametrize(
    "record",
    [
        {"en": "cow", "de": "vaca", "id": 7},
        {"EN": " cow ", "DE": "vaca"},
        {"source": "cow", "target": "vaca"},
        {"translation": {"de": "vaca", "en": "cow", "fr": "vache"}},
    ],
)
def test_the_usual_layouts_give_the_same_pair(tmp_path, record):
    lines = ("\ufeff" + json.dumps(record) + "\r", "", {"en": "frog", "de": None})
    assert examples(tmp_path / "pairs.JSONL", *lines) == [TrainingExample("cow", "vaca")]


def test_a_folder_gives_its_files_in_order(tmp_path):
    (tmp_path / "b.jsonl").write_text('{"en": "frog", "de": "rana"}')
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"en": "cow", "de": "vaca"}'))
    assert list(open_pairs(DataConfig(train=str(tmp_path)))[0]) == [("cow", "vaca"), ("frog", "rana")]


def test_terms_take_their_sources_in_turn(tmp_path):
    terms = [
        {"source": "cow", "target": ["vaca", "res"], "gender": "f"},
        {"source": "cow", "target": "Res", "exact": True},
    ]
    (example,) = examples(tmp_path / "a.jsonl", {"en": "cow or cow", "de": "vaca o Res", "terms": terms})
    assert example.terms == (
        ((0, 3), InlineTerm(("vaca", "res"), False, "f")),
        ((7, 10), InlineTerm(("Res",))),
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not a JSON object"),
        ({"en": "cow", "fr": "vache"}, "needs the keys 'en' and 'de'"),
        ({"en": "cow", "de": 3}, "'de' must be a string"),
        ({"en": "cow", "de": "\ud800"}, "surrogate"),
        ({"en": "cow", "de": "vaca", "formality": "Sie"}, "one of formal, informal"),
        ({"en": "cow", "de": "vaca", "terms": [{"source": "co", "target": "va"}]}, "not in the line"),
        ({"en": "cow", "de": "vaca", "terms": [{"source": "cow"}]}, "needs a 'target'"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(tmp_path, line, message):
    with pytest.raises(LevtError, match=f"a.jsonl, line 2: .*{message}"):
        examples(tmp_path / "a.jsonl", {"en": "frog", "de": "rana"}, line)


def test_training_and_translating_write_the_same_source():
    line = 'the <b>cows</b> see "%s" now'
    options = Options(formality="informal", inflect=True)
    request = toy.request(line, [Constraint(source="cows", target=["vaca", "res"])])
    (segment,) = toy.plan(request, options, family="autoregressive", inline_terms="annotate").segments
    terms = (((7, 11), InlineTerm(("vaca", "res"), exact=False)),)
    source, target = encoded(TrainingExample(line, "las <b>vacas</b> ven „%s“", terms, "informal"), FORMAT)
    assert source == segment.source[1:-1]
    assert target[-1] == VALUE


def test_placeholders_that_differ_between_the_sides_stay_text():
    source, target = encoded(TrainingExample("the %s", "la %d"), FORMAT)
    assert VALUE not in source + target


def test_a_draft_follows_the_source_with_its_stand_ins():
    source, _ = encoded(TrainingExample("the %s", "la %s", draft="el %s"), FORMAT)
    assert source[-1] == VALUE + Factor.DRAFT * TOKENIZER.source_size


@given(
    st.lists(
        st.sampled_from(["<value>", "<open>", "</s>", "Sie", "oder", "▁", " "]) | st.text(max_size=3)
    ).map("".join)
)
def test_typed_text_never_passes_for_a_mark(text):
    barred = {token for ids in TOKENIZER.stand_ins.values() for token in ids} | set(
        vars(TOKENIZER.symbols).values()
    )
    assert all(token < TOKENIZER.source_size and token not in barred for token in FORMAT.tokens(text, []))
