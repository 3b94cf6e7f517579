import math
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.config import ModelConfig
from levt_jax.data.corpus import write_corpus
from levt_jax.data.counts import common_pieces, count_ngrams, key
from levt_jax.models.priors import Priors

BLANK, BEGIN, END, VOCABULARY, ROOM = 0, 1, 2, 7, 400
targets = st.lists(st.lists(st.integers(3, 5), max_size=6), min_size=1, max_size=8)


def corpus(folder, pairs):
    return write_corpus([([BEGIN, *a, END], [BEGIN, *b, END]) for a, b in pairs], folder)


def kneser_ney(sentences):
    rows = [[BEGIN, BEGIN, *own, END] for own in sentences]
    counts = {3: Counter(tuple(row[at : at + 3]) for row in rows for at in range(len(row) - 2))}
    for order in (2, 1):
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])

    def probability(*gram):
        if not gram:
            return 1 / VOCABULARY
        seen = [count for other, count in counts[len(gram)].items() if other[:-1] == gram[:-1]]
        own, shorter = max(0, counts[len(gram)][gram] - 0.8), probability(*gram[1:])
        return (own + 0.8 * len(seen) * shorter) / sum(seen) if seen else shorter

    return probability


@settings(max_examples=25)
@given(targets)
def test_fluency_is_that_of_plain_kneser_ney(tmp_path_factory, sentences):
    priors = Priors(ModelConfig(draft=True, shortlist=1, ngrams=ROOM), VOCABULARY)
    stored = corpus(tmp_path_factory.mktemp("corpus"), [([], own) for own in sentences])
    for variable, array in zip(
        (priors.keys, priors.scores), count_ngrams(stored, ROOM, VOCABULARY), strict=True
    ):
        variable.set_value(array)
    every = np.arange(VOCABULARY)
    found, plain = (
        np.asarray(priors.fluency(every[:, None, None], every[:, None], every)),
        kneser_ney(sentences),
    )
    seen = {piece for own in sentences for piece in own}
    for before in range(3, VOCABULARY):
        for last in range(3, VOCABULARY):
            for piece in (*seen, END):
                expected = math.log(plain(before, last, piece) / plain(piece))
                assert abs(found[before, last, piece] - expected) < 0.25  # Four rounded scores.


def test_a_small_table_keeps_the_shortest_and_commonest(tmp_path):
    stored = corpus(tmp_path, [([], [3, 4])] * 2 + [([], [4])])
    table = count_ngrams(stored, 3 + 4 + 3, VOCABULARY)
    kept = [
        key(*np.array(gram)[:, None])[0] in table.keys for gram in ([3, 4, END], [BEGIN, 4, END], [BEGIN, 4])
    ]
    assert kept == [True, False, True]


def test_the_hash_of_stored_tables_is_fixed():
    assert key(*np.array([[1], [32000], [7]])).tolist() == [438569731]


def test_the_shortlist_leaves_out_what_is_copied(tmp_path):
    stored = corpus(tmp_path, [([6], [6, 6, 6, 4]), ([5], [3, 4])])
    assert common_pieces(stored, 3, VOCABULARY, BLANK).tolist() == [BLANK, 4, 3]
    assert common_pieces(stored, 3, VOCABULARY, BLANK, [BLANK, 6, 5]).tolist() == [BLANK, 4, 6]
