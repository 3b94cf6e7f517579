"""The jitted beam search against a plain one on lists, with scripted models."""

import functools
import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.search.beam import loop
from levt_jax.search.beam.allocation import BeamSettings
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.search import BeamSearch, most_steps
from levt_jax.text.tokenizer import PieceTraits, Symbols
from tests import toy

VOCAB, STATES, ROWS, SOURCE, PIECES = 12, 997, 5, 6, 14
PAD, BEGIN, END, UNKNOWN, STAND_IN, SUFFIX, OTHER_SUFFIX, PREFIX, A, B, C, D = range(VOCAB)
TRAITS = PieceTraits(
    barred=np.arange(VOCAB) <= STAND_IN,
    stand_in=np.arange(VOCAB) == STAND_IN,
    joins_left=np.isin(np.arange(VOCAB), [SUFFIX, OTHER_SUFFIX]),
    joins_right=np.arange(VOCAB) == PREFIX,
    opens=np.arange(VOCAB) == D,
)
LOCKS = [
    [A],
    [B],
    [A, B],
    [A, SUFFIX],
    [A, B, C],
    [A, A],
    [PREFIX, B],
    [A, UNKNOWN, B],
    [UNKNOWN],
    [STAND_IN],
]
ENOUGH = most_steps(SOURCE, PIECES)
SHAPES = [
    (3, loop.LoopSizes(active=3, capacity=ENOUGH, group=2, packed=SOURCE + 1)),
    (1, loop.LoopSizes(active=8, capacity=ENOUGH, group=8, packed=8 * SOURCE)),
]


class Past(NamedTuple):
    """For each entry, a hash of its token and all before it."""

    states: jax.Array
    filled: jax.Array

    def rewound(self, filled):
        return self._replace(filled=filled)


@dataclass
class Scripted:
    table: jax.Array
    shortlist: jax.Array | None
    symbols = Symbols(PAD, BEGIN, END, UNKNOWN)
    piece_traits = jax.tree.map(jnp.asarray, TRAITS)

    allowance = 0

    def read_packed(self, source, size):
        """Sources that break the promise of their size are misread."""
        return source.sum(axis=1, keepdims=True) + ((source != PAD).sum() > size)

    def empty_cache(self, batch, entries):
        return Past(jnp.zeros((batch, entries), int), jnp.zeros(batch, int))

    def decode(self, memory, cache, tokens, positions, mask):
        entries = jnp.arange(mask.shape[-1])
        parents = jnp.where(mask & (entries < cache.filled[:, None, None]), entries, 0).max(axis=-1)
        before = jnp.where(positions == 0, memory, jnp.take_along_axis(cache.states, parents, axis=1))
        states = following(before, tokens)
        written = jax.vmap(jax.lax.dynamic_update_slice)(cache.states, states, (cache.filled,))
        return states, Past(written, cache.filled + tokens.shape[1])

    def listed_logits(self, states):
        return self.table[states] if self.shortlist is None else self.table[states][..., self.shortlist]

    def piece_logits(self, states, pieces):
        return self.table[states[..., None], pieces[:, None]]


def following(state, token):
    return (31 * state + token) % STATES


def state_after(source, tokens):
    return functools.reduce(following, [BEGIN, *tokens], sum(source))


@functools.partial(jax.jit, static_argnames="sizes")
def jitted(table, shortlist, arrays, strategy, sizes):
    return loop.search(Scripted(table, shortlist), *arrays, strategy, sizes)


def run(table, rows, strategy, sizes, ordered=False, banned=(), shortlist=None):
    source = np.zeros((ROWS, SOURCE), int)
    for row, (own, _) in enumerate(rows):
        source[row, : len(own)] = own
    terms = toy.term_arrays([locks for _, locks in rows], ROWS, PIECES, banned, ordered)
    return jax.device_get(jitted(table.astype(np.float32), shortlist, (source, terms), strategy, sizes))


def search(table, rows, shape=SHAPES[0], length_penalty=1.0, ordered=False):
    """The tokens, marks, steps and `at_limit` of each row, for locks of one form."""
    rows = [(source, [[lock] for lock in locks]) for source, locks in rows]
    return search_forms(table, rows, shape, length_penalty, ordered)


def search_forms(table, rows, shape=SHAPES[0], length_penalty=1.0, ordered=False, banned=(), shortlist=None):
    strategy = BeamSearch(BeamSettings(beams=shape[0], length_penalty=length_penalty))
    best, passes, overflow = run(table, rows, strategy, shape[1], ordered, banned, shortlist)
    assert not overflow.any()
    return [
        (
            best.tokens[row, 0, :n].tolist(),
            best.marks[row, 0, :n].tolist(),
            passes[row],
            best.at_limit[row, 0],
        )
        for row, n in enumerate(best.length[: len(rows), 0])
    ]


@dataclass(frozen=True)
class Plain:
    """A hypothesis. `tail` is its last tokens, as far as they are the start of each lock in `open`."""

    locks: list
    ordered: bool
    limit: int
    score: float = 0.0
    tokens: tuple = ()
    placed: tuple = ()
    tail: tuple = ()
    open: tuple = ()

    def waiting(self):
        return [index for index in range(len(self.locks)) if index not in dict(self.placed)]

    def whole(self):
        return [index for index in self.open if len(self.locks[index]) == len(self.tail)]

    def glued(self):
        return self.tokens[-1:] == (PREFIX,)

    def owed(self):
        return sum(len(self.locks[index]) for index in self.waiting()) - len(self.tail)

    def needed(self):
        return self.owed() + (self.glued() and not self.tail and self.owed() > 0)

    def settled(self):
        start = len(self.tokens) - len(self.tail)
        return replace(self, placed=(*self.placed, *((index, start) for index in self.whole()[:1])))

    def startable(self):
        waiting = [] if self.glued() else self.settled().waiting()
        queue = [index for index in waiting if self.ordered or self.locks[index] == [STAND_IN]]
        return [index for index in waiting if index not in queue[1:]]

    def next_pieces(self):
        return {index: self.locks[index][len(self.tail)] for index in self.open if index not in self.whole()}

    def wanted(self):
        starts = self.startable() if self.whole() or not self.tail else []
        return [*self.next_pieces().values(), *(self.locks[index][0] for index in starts)]

    def then(self, token):
        """None if the token would leave a barred piece outside any lock."""
        tokens = (*self.tokens, token)
        if going_on := [index for index, piece in self.next_pieces().items() if piece == token]:
            return replace(self, tokens=tokens, tail=(*self.tail, token), open=going_on)
        starts = [index for index in self.startable() if self.locks[index][0] == token]
        places = self.whole() and not TRAITS.joins_left[token]
        stranded = [*([] if places else self.tail), *([] if starts or token == END else [token])]
        if TRAITS.barred[stranded].any():
            return None
        tail = (token,) if starts else ()
        return replace(self.settled() if places else self, tokens=tokens, tail=tail, open=starts)


def plain_children(parent, scores, chosen):
    position, needed = len(parent.tokens), parent.needed()
    out_of_room = position + needed >= parent.limit
    free = [token for token in range(STAND_IN + 1, VOCAB) if not (out_of_room and token == PREFIX)]
    likely, due = (sorted(some, key=lambda t: -scores[t])[: chosen.beams] for some in (free, parent.wanted()))
    if scores[END] > scores[likely[0]] and needed and not out_of_room and not parent.glued():
        parent = replace(parent, limit=position + needed, score=parent.score - chosen.overrun_penalty)
    for token in {END, *likely, *due}:
        child = parent.then(token)
        if child and (not needed if token == END else position + child.needed() < child.limit):
            yield replace(child, score=child.score + scores[token])


def plain_finished(table, source, locks, chosen, ordered):
    """The finished hypotheses, best first; the steps; and the length limit."""

    def worth(one):
        unmet = len(one.waiting()) - bool(one.whole())
        return one.score - chosen.piece_cost * one.owed() - chosen.lock_cost * unmet

    def normalised(one):
        return one.score / len(one.tokens) ** chosen.length_penalty

    table = table - np.log(np.exp(table).sum(axis=1, keepdims=True))
    limit = max(10, len(source) + max(len(source), sum(map(len, locks))))
    beam, finished, steps = [Plain(locks, ordered, limit)], [], 0
    while beam:
        banks = {}
        for parent in beam:
            for child in plain_children(parent, table[state_after(source, parent.tokens)], chosen):
                banks.setdefault(child.owed(), []).append(child)
        bids = [
            (worth(one) - chosen.bank_penalty * rank, one)
            for bank in banks.values()
            for rank, one in enumerate(sorted(bank, key=worth, reverse=True))
        ]
        beam = [one for _, one in sorted(bids, key=lambda bid: -bid[0])[: chosen.beams]]
        finished += [one for one in beam if one.tokens[-1] == END]
        to_beat = [*sorted(map(normalised, finished), reverse=True), *[-np.inf] * chosen.n_best][
            chosen.n_best - 1
        ]
        beam, steps = [one for one in beam if one.tokens[-1] != END and normalised(one) > to_beat], steps + 1
    return sorted(finished, key=normalised, reverse=True), steps, limit


def plain_search(table, source, locks, chosen, ordered):
    (best, *_), steps, limit = plain_finished(table, source, locks, chosen, ordered)
    tokens, marks = list(best.tokens[:-1]), [-1] * (len(best.tokens) - 1)
    for index, start in best.placed:
        marks[start : start + len(locks[index])] = [index] * len(locks[index])
    return tokens, marks, steps, len(tokens) == limit


def random_table(seed, end_bias):
    return 3 * np.random.default_rng(seed).standard_normal((STATES, VOCAB)) + end_bias * np.eye(VOCAB)[END]


def scripted_table(*sentences):
    """For the source [A], a model that would write these, the first most gladly."""
    table = np.zeros((STATES, VOCAB))
    for rank, tokens in reversed(list(enumerate(sentences))):
        for place, token in enumerate([*tokens, END]):
            table[state_after([A], tokens[:place]), token] = 12 - 3 * rank
    return table


tables = st.builds(random_table, st.integers(0, 2**32), st.sampled_from([-20, 0, 3]))
sources = st.lists(st.integers(A, D), min_size=1, max_size=SOURCE)
lock_lists = st.lists(st.sampled_from(LOCKS), max_size=9).filter(lambda locks: sum(map(len, locks)) <= PIECES)
batches = st.lists(st.tuples(sources, lock_lists), min_size=1, max_size=ROWS)
alternatives = st.just([[STAND_IN]]) | st.lists(st.sampled_from(LOCKS[:-1]), min_size=1, max_size=3)
alternatives |= st.just([[D], [SUFFIX, OTHER_SUFFIX, SUFFIX]])
form_lists = st.lists(alternatives, max_size=6).filter(
    lambda locks: sum(map(len, itertools.chain(*locks))) <= PIECES
)


@settings(max_examples=100)
@given(tables, batches, st.sampled_from(SHAPES), st.sampled_from([0.0, 1.0, 1.5]), st.booleans())
def test_it_agrees_with_the_plain_search(table, rows, shape, length_penalty, ordered):
    chosen = BeamSettings(beams=shape[0], length_penalty=length_penalty)
    expected = [plain_search(table, source, locks, chosen, ordered) for source, locks in rows]
    assert search(table, rows, shape, length_penalty, ordered) == expected


@settings(max_examples=250)
@given(
    tables,
    st.sampled_from([None, np.nan, np.inf, -np.inf, 1e30]),
    st.lists(st.integers(0, VOCAB - 1), max_size=VOCAB),
    st.lists(st.tuples(sources, form_lists), min_size=1, max_size=ROWS),
    st.sampled_from(SHAPES),
    st.sampled_from([1.0, 1000.0]),
    st.booleans(),
    st.lists(st.integers(SUFFIX, C), max_size=2),
    st.sampled_from([None, np.array([END, B, D])]),
)
def test_the_guarantee_holds_for_any_model(
    table, extreme, columns, rows, shape, length_penalty, ordered, banned, shortlist
):
    table[:, columns] = table[:, columns] if extreme is None else extreme
    results = search_forms(table, rows, shape, length_penalty, ordered, banned, shortlist)
    for (source, locks), (tokens, marks, _, _) in zip(rows, results, strict=True):
        grouped = itertools.groupby(zip(marks, tokens, strict=True), key=lambda pair: pair[0])
        runs = [(mark, [token for _, token in run]) for mark, run in grouped]
        written = sorted(run for run in runs if run[0] >= 0)
        assert [mark for mark, pieces in written if pieces in locks[mark]] == list(range(len(locks)))
        queue = [mark for mark, pieces in runs if mark >= 0 and (ordered or pieces == [STAND_IN])]
        assert queue == sorted(queue)
        for place, (mark, free) in enumerate(runs):
            if mark < 0:
                assert not TRAITS.barred[free].any() and not set(free) & set(banned)
                assert place == 0 or not TRAITS.joins_left[free[0]] or TRAITS.opens[runs[place - 1][1][-1]]
                assert place == len(runs) - 1 or not TRAITS.joins_right[free[-1]]
        assert len(tokens) <= max(10, 2 * len(source) + sum(max(map(len, forms)) for forms in locks))


def log_probability(table, source, tokens, among=slice(None)):
    rows = [table[state_after(source, tokens[:place])] for place in range(len(tokens) + 1)]
    return sum(
        row[token] - np.logaddexp.reduce(row[among]) for row, token in zip(rows, [*tokens, END], strict=True)
    )


@given(tables, batches, st.integers(1, 3))
def test_the_n_best_are_those_of_the_plain_search(table, rows, n_best):
    chosen = BeamSettings(beams=3, n_best=n_best)
    forms = [(source, [[lock] for lock in locks]) for source, locks in rows]
    best = run(table, forms, BeamSearch(chosen), SHAPES[0][1]).best
    for row, (source, locks) in enumerate(rows):
        expected = [list(one.tokens[:-1]) for one in plain_finished(table, source, locks, chosen, False)[0]][
            :n_best
        ]
        found = [best.tokens[row, rank, : best.length[row, rank]].tolist() for rank in range(len(expected))]
        assert found == expected
        assert np.isinf(best.rank[row, len(expected) : n_best]).all()
        scores = [log_probability(table, source, tokens) for tokens in expected]
        np.testing.assert_allclose(best.log_probability[row, : len(expected)], scores, atol=1e-3)


def plain_greedy(table, source, locks, allowed):
    tokens = []
    while len(tokens) < max(10, 2 * len(source)):
        due = [STAND_IN] * (tokens.count(STAND_IN) < locks.count([STAND_IN]))
        if (token := max([END, *due, *allowed], key=table[state_after(source, tokens)].__getitem__)) == END:
            break
        tokens.append(token)
    return tokens


@settings(max_examples=100)
@given(tables, batches, st.sampled_from([None, (END, SUFFIX, B)]), st.sampled_from([ENOUGH, 6]))
def test_greedy_search_agrees_with_the_plain_one_on_each_sentences_own_pieces(
    table, rows, shortlist, capacity
):
    forms = [(source, [[lock] for lock in locks]) for source, locks in rows]
    sizes = SHAPES[0][1]._replace(capacity=capacity)
    best, passes, overflow = run(
        table, forms, Greedy(), sizes, banned=[C], shortlist=shortlist and np.array(shortlist)
    )
    for row, (source, locks) in enumerate(rows):
        own = sorted({PAD, *(shortlist or range(VOCAB)), *source, *itertools.chain(*locks)})
        expected = plain_greedy(table, source, locks, [piece for piece in own if STAND_IN < piece != C])
        assert overflow[row] == (len(expected) >= capacity)
        if not overflow[row]:
            assert best.tokens[row, 0, : best.length[row, 0]].tolist() == expected
            assert passes[row] == len(expected) + 1
            assert best.log_probability[row, 0] == pytest.approx(
                log_probability(table, source, expected, own), abs=1e-3
            )


@given(tables, sources)
def test_a_beam_of_one_is_greedy(table, source):
    allowed, expected = [END, *range(STAND_IN + 1, VOCAB)], []
    while len(expected) < 9 and END not in expected:
        expected.append(max(allowed, key=table[state_after(source, expected)].__getitem__))
    ((tokens, *_),) = search(table, [(source, [])], SHAPES[1])
    assert [*tokens, END][: len(expected)] == expected


@pytest.mark.parametrize(
    ("sentences", "locks", "marks"),
    [
        pytest.param([[C, B, D, A]], [[A], [B]], [-1, 1, -1, 0], id="terms written unasked"),
        pytest.param([[A, B, C, A, D]], [[A], [A, B]], [1, 1, -1, 0, -1], id="one term starts another"),
        pytest.param([[A, SUFFIX, C, A, D]], [[A]], [-1, -1, -1, 0, -1], id="a longer word is not the term"),
        pytest.param([[C, B, D], [C, A, D]], [[A]], [-1, 0, -1], id="in place of a likelier word"),
    ],
)
def test_terms_are_neither_repeated_nor_left_to_the_end(sentences, locks, marks):
    ((*found, _, _),) = search(scripted_table(*sentences), [([A], locks)])
    assert found == [sentences[-1], marks]


@pytest.mark.parametrize("sentence", [[C, A, D], [C, A, SUFFIX, D], [C, B], [C, A]])
def test_the_model_chooses_among_a_terms_forms(sentence):
    ((tokens, *_),) = search_forms(scripted_table(sentence), [([A], [[[A], [A, SUFFIX], [B]]])])
    assert tokens == sentence


def test_an_attached_spelling_counts_only_after_a_piece_that_opens_a_word():
    rows = [([A], [[[B], [SUFFIX]]])]
    assert search_forms(scripted_table([C, D, SUFFIX]), rows)[0][:2] == ([C, D, SUFFIX], [-1, -1, 0])
    assert B in search_forms(scripted_table([D, C, SUFFIX]), rows)[0][0]


def test_a_model_that_wants_to_stop_writes_only_what_it_owes():
    table = scripted_table([C, D], [C, D, C, D, A]) - 30 * np.eye(VOCAB)[B]
    table[:, END] += 1
    ((tokens, *_),) = search(table, [([A], [[B]])], SHAPES[1])
    assert tokens == [C, D, B]
