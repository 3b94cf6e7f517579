"""The scheduler, with an engine that echoes each segment's source."""

import dataclasses
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.engines import scheduler
from levt_jax.engines.batches import Sizes
from levt_jax.engines.scheduler import Scheduler
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Output, Segment

PATIENCE = 30


class Echo:
    """It holds each batch until `free` is set, and fails on a source that starts with -1."""

    sizes = Sizes(rows=16, full_width=24, alone=1, few=4, slack=30, widths=(6, 12, 24, 48))

    def __init__(self):
        self.batches, self.busy, self.free = [], threading.Event(), threading.Event()
        self.free.set()

    def decode(self, batch, options):
        self.batches.append((batch, options))
        self.busy.set()
        assert self.free.wait(PATIENCE)
        if any(segment.source[0] == -1 for segment in batch.segments):
            raise MemoryError("no room")
        return [Output(segment.source, [], passes=1) for segment in batch.segments]


def segments(*lengths, token=0):
    return [Segment("", (0, 0), [token] * length, [], []) for length in lengths]


@pytest.fixture
def held(monkeypatch):
    """A scheduler whose only worker is busy until the engine is freed."""
    monkeypatch.setattr(scheduler, "_workers", lambda: 1)
    engine = Echo()
    engine.free.clear()
    own = Scheduler(engine)
    own.submit(segments(1, token=99), Options())
    assert engine.busy.wait(PATIENCE)
    yield own, engine
    engine.free.set()


def tokens_by_batch(engine):
    return [sorted({one.source[0] for one in batch.segments}) for batch, _ in engine.batches[1:]]


@given(
    st.lists(st.tuples(st.lists(st.integers(1, 47), max_size=40), st.sampled_from([None, 1, 5])), max_size=5)
)
def test_every_segment_gets_its_own_last_output_from_batches_that_hold_it(jobs):
    def longer_if_odd(segment, output):
        return dataclasses.replace(segment, source=[*segment.source, 7]) if len(output.tokens) % 2 else output

    engine = Echo()
    own, given_segments = (
        Scheduler(engine),
        [segments(*lengths, token=job) for job, (lengths, _) in enumerate(jobs)],
    )
    options = [Options(batch_size=size) for _, size in jobs]
    futures = [own.submit(*job, longer_if_odd) for job in zip(given_segments, options, strict=True)]
    for future, job in zip(futures, given_segments, strict=True):
        odd = {one: len(one.source) % 2 for one in job}
        expected = {one: Output(one.source + [7] * odd[one], [], passes=1 + odd[one]) for one in job}
        found = future.result(PATIENCE)
        assert {one: output._replace(retried=None) for one, output in found.items()} == expected
        assert all((output.retried or one).source == output.tokens for one, output in found.items())
    for batch, used in engine.batches:
        assert 0 < len(batch.segments) <= batch.rows <= (used.batch_size or 16)
        assert all(
            len(one.source) <= batch.width and options[one.source[0]] == used for one in batch.segments
        )


def test_short_jobs_share_a_batch_and_take_turns_with_an_older_long_one(held):
    own, engine = held
    futures = [
        own.submit(segments(*[5] * count, token=job), Options()) for job, count in enumerate((16, 1, 2))
    ]
    futures.append(own.submit(segments(5, 5, 5, token=3), Options(mode="none")))
    engine.free.set()
    assert [len(future.result(PATIENCE)) for future in futures] == [16, 1, 2, 3]
    assert tokens_by_batch(engine) == [[1, 2], [0], [3]]


def test_a_job_in_the_background_leaves_a_worker_to_others(monkeypatch):
    monkeypatch.setattr(scheduler, "_workers", lambda: 2)
    engine, hold = Echo(), threading.Event()
    own, options = Scheduler(engine), Options(background=True)
    long = own.submit(segments(*[5] * 40), options, lambda _, output: hold.wait(PATIENCE) and output)
    assert engine.busy.wait(PATIENCE)
    assert own.submit(segments(5, token=1), Options()).result(PATIENCE) and not long.done()
    hold.set()
    assert len(long.result(PATIENCE)) == 40


def test_a_few_narrow_segments_and_further_attempts_need_no_shape_of_their_own(held):
    own, engine = held
    job = segments(*[20] * 8, 3)
    future = own.submit(job, Options(), lambda one, output: segments(2)[0] if one is job[0] else output)
    engine.free.set()
    assert future.result(PATIENCE)[job[0]].tokens == [0, 0]
    assert [(len(batch.segments), *batch[1:3]) for batch, _ in engine.batches[1:]] == [
        (9, 16, 24),
        (1, 16, 24),
    ]


def test_a_cancelled_job_is_dropped_and_a_failed_one_spares_the_others(held):
    own, engine = held
    cancelled, failing, sound = (
        own.submit(segments(*[5] * count, token=token), Options())
        for token, count in ((0, 40), (-1, 2), (2, 16))
    )
    assert cancelled.cancel()
    engine.free.set()
    with pytest.raises(MemoryError, match="no room"):
        failing.result(PATIENCE)
    assert len(sound.result(PATIENCE)) == 16
    assert tokens_by_batch(engine) == [[-1], [2]]


def test_a_fault_in_one_jobs_check_spares_another_in_its_batch(held):
    own, engine = held
    failing = own.submit(segments(5), Options(), lambda *_: 1 / 0)
    sound = own.submit(segments(5, token=1), Options())
    engine.free.set()
    assert isinstance(failing.exception(PATIENCE), ZeroDivisionError)
    assert len(sound.result(PATIENCE)) == 1 and tokens_by_batch(engine) == [[0, 1]]
