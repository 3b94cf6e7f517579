"""A trained model gives the same text through the fast loop as through three plain passes a round."""

import jax
import numpy as np

from levt_jax import Settings
from levt_jax.storage.bundle import load_bundle
from tests import plain

WIDTH = 96


@jax.jit
def all_logits(model, source, tokens, length):
    deletion, insertion, word = model.read(model.read_source(source), tokens, length)
    return (
        model.deletion_logits(deletion)[0],
        model.insertion_logits(insertion)[0],
        model.word_logits(word)[0],
    )


def test_the_fast_loop_changes_no_output(translator, reference_model, golden):
    bundle = load_bundle(reference_model)
    tokenizer, traits = bundle.tokenizer, bundle.tokenizer.traits()
    rows = [
        line.split("\t") for line in (golden / "input.raw.tsv").read_text(encoding="utf-8").splitlines()[:40]
    ]
    lines, terms = [row[0] for row in rows], [[cell.split("|||")[1] for cell in row[1:]] for row in rows]

    def heads(source, tokens):
        padded = [np.array([row + [tokenizer.symbols.pad] * (WIDTH - len(row))]) for row in (source, tokens)]
        return jax.device_get(all_logits(bundle.model, *padded, np.array([len(tokens)])))

    for line, own, result in zip(
        lines, terms, translator.translate(lines, terms=terms, protect=False), strict=True
    ):
        source = [*tokenizer.source_prefix, *tokenizer.encode_source(line), tokenizer.symbols.end]
        pieces = [tokenizer.encode_term(term) for term in own]
        expected = plain.refine(heads, bundle.model, traits, source, pieces, Settings())
        assert ([result.text], result.rounds) == (tokenizer.decode(expected.tokens), expected.rounds)
