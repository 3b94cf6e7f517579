import dataclasses
import json

import pytest

from levt_jax import LevtError
from levt_jax.config import Config, DataConfig, ModelConfig
from levt_jax.data import corpus, prepared
from levt_jax.data.sources import Pairs
from tests import toy

PAIRS = Pairs(toy.pairs(200))
CONFIG = Config()


def prepare(folder, pairs=PAIRS, config=CONFIG):
    """The corpus as lists, and whether it had to be tokenised."""
    said = []
    made = prepared.prepare(pairs, toy.tokenizer(), config, folder, said.append)
    sides = (side.padded(made.by_length, 64, -1).tolist() for side in (made.source, made.target))
    rows = [
        tuple([token for token in row if token >= 0] for row in pair) for pair in zip(*sides, strict=True)
    ]
    return rows, said[0].startswith("Tokenising")


def test_it_holds_each_pair_and_the_extra_ones_of_every_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "_CHUNK_PAIRS", 100)
    tokenizer = toy.tokenizer()
    config = Config(data=DataConfig(inline_term_share=1), model=ModelConfig(inline_terms="append"))
    rows, _ = prepare(tmp_path, config=config)
    begin, end = tokenizer.symbols.begin, tokenizer.symbols.end
    assert all(tuple([begin, *tokenizer.encode_source(side), end] for side in pair) in rows for pair in PAIRS)
    assert sum(max(source) >= 2 * tokenizer.source_size for source, _ in rows) > 150
    assert any(set(target) & {token for (token,) in tokenizer.stand_ins.values()} for _, target in rows)


def test_it_is_reused_until_an_input_changes(tmp_path):
    rows, _ = prepare(tmp_path)
    assert prepare(tmp_path) == (rows, False)
    assert prepare(tmp_path, config=Config(model=ModelConfig(width=64))) == (rows, False)
    for changes in ({"pairs": Pairs(toy.pairs(200, seed=1))}, {}, {"config": Config(seed=1)}):
        assert prepare(tmp_path, **changes)[1]


@pytest.mark.parametrize("name", [*corpus.FILES, prepared.RECORD])
def test_a_damaged_or_missing_file_is_made_again(tmp_path, name):
    rows, _ = prepare(tmp_path)
    content = (tmp_path / name).read_bytes()
    for damaged in (content[:-8], bytes([content[0] ^ 1]) + content[1:], b"[]"):
        (tmp_path / name).write_bytes(damaged)
        assert prepare(tmp_path) == (rows, True)
    (tmp_path / name).unlink()
    assert prepare(tmp_path) == (rows, True)


def test_another_format_version_is_made_again(tmp_path):
    rows, _ = prepare(tmp_path)
    record = tmp_path / prepared.RECORD
    record.write_text(json.dumps({**json.loads(record.read_text()), "format_version": 2}))
    assert prepare(tmp_path) == (rows, True)


def test_a_failure_leaves_nothing_that_would_be_reused(tmp_path):
    rows, _ = prepare(tmp_path)
    with pytest.raises(LevtError, match=r"Every training pair is over 'data.max_length'"):
        prepare(tmp_path, config=dataclasses.replace(CONFIG, data=DataConfig(max_length=4)))
    assert prepare(tmp_path) == (rows, True)
    with pytest.raises(LevtError, match="Cannot keep the tokenised corpus"):
        prepare(tmp_path / prepared.RECORD)


@pytest.mark.parametrize(("bound", "value"), [("_CHUNK_PAIRS", 30), ("_CHUNK_LINKS", 1000)])
def test_the_aligner_is_given_bounded_chunks_with_their_own_seeds(tmp_path, monkeypatch, bound, value):
    sizes = {}
    monkeypatch.setattr(prepared, bound, value)
    monkeypatch.setattr(
        prepared, "stand_in_pairs", lambda chunk, _, share, seed: sizes.update({seed: len(chunk)}) or ()
    )
    prepare(tmp_path)
    assert max(sizes.values()) <= 30
    assert sum(sizes.values()) == len(PAIRS)
