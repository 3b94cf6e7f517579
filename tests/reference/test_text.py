"""The imported tokenizer on real text."""

import pytest

from levt_jax.cli import main
from levt_jax.storage.manifest import read_manifest
from levt_jax.text.moses_bpe import MosesBpe

pytest.importorskip("sacremoses")


def test_both_containers_give_the_same_folder(shared, reference_model, tmp_path):
    assert (
        main(["import", "fairseq", str(shared / "reference/model/checkpoint.legacy.pt"), str(tmp_path)]) == 0
    )
    for path in reference_model.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_raw_input_gives_the_recorded_pieces_and_is_never_split(reference_model, golden):
    tokenizer = MosesBpe.load(reference_model, "en", "de")
    longest = read_manifest(reference_model).search.split_clauses_over
    raw, prepared = (
        (golden / f"input.{form}.tsv").read_text("utf-8").splitlines() for form in ("raw", "bpe")
    )
    for raw_line, line in zip(raw, prepared, strict=True):
        source, *terms = (column.split("|||")[-1] for column in raw_line.split("\t"))
        encoded = [tokenizer.encode_source(source), *map(tokenizer.encode_term, terms)]
        pieces = [" ".join(map(tokenizer.piece, tokens)) for tokens in encoded]
        assert pieces == [column.split("|||")[-1] for column in line.split("\t")]
        assert len(encoded[0]) <= longest
