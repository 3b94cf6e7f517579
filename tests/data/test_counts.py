import itertools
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
    rows = [[BEGIN, BEGIN, BEGIN, *own, END] for own in sentences]
    counts = {4: Counter(tuple(row[at : at + 4]) for row in rows for at in range(len(row) - 3))}
    for order in (3, 2, 1):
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
    *history, pieces = np.ix_(*[np.arange(VOCABULARY)] * 4)
    found, plain = np.asarray(priors.fluency(history, pieces)), kneser_ney(sentences)
    seen = {piece for own in sentences for piece in own}
    for gram in itertools.product(*[range(3, VOCABULARY)] * 3, (*seen, END)):
        assert abs(found[gram] - math.log(plain(*gram) / plain(gram[-1]))) < 0.32  # Five rounded scores.


def test_a_small_table_keeps_every_pair_and_the_commonest_of_the_rest(tmp_path):
    stored = corpus(tmp_path, [([], [3, 4])] * 2 + [([], [4])])
    table = count_ngrams(stored, 3 + 4 + 6, VOCABULARY)
    grams = ([BEGIN, 3, 4, END], [BEGIN, 4, END], [BEGIN, 4])
    assert [key(*np.array(gram)[:, None])[0] in table.keys for gram in grams] == [True, False, True]


def test_a_table_of_trigrams_as_the_first_release_stored_them_scores_as_it_did(tmp_path, monkeypatch):
    monkeypatch.setattr("levt_jax.data.counts.ORDER", 3)
    table = count_ngrams(corpus(tmp_path, [([], [3, 4, 5, 3, 4]), ([], [5, 4, 3])]), ROOM, VOCABULARY)
    priors = Priors(ModelConfig(draft=True, shortlist=1, ngrams=ROOM), VOCABULARY)
    priors.keys.set_value(table.keys)
    priors.scores.set_value(table.scores)
    *history, pieces = np.ix_(*[np.arange(VOCABULARY)] * 4)
    assert (priors.fluency(history, pieces) == priors.fluency(history[1:], pieces)).all()


def test_the_hash_of_stored_tables_is_fixed():
    assert key(*np.array([[1], [32000], [7]])).tolist() == [438569731]


def test_the_shortlist_leaves_out_what_is_copied(tmp_path):
    stored = corpus(tmp_path, [([6], [6, 6, 6, 4]), ([5], [3, 4])])
    assert common_pieces(stored, 3, VOCABULARY, BLANK).tolist() == [BLANK, 4, 3]
    assert common_pieces(stored, 3, VOCABULARY, BLANK, [BLANK, 6, 5]).tolist() == [BLANK, 4, 6]
