"""The event files, judged by tensorboardX's protobuf classes and its writer of frames."""

import json
import math
import struct
import time

import pytest
from tensorboardX import RecordWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary

from levt_jax.training.metrics import Metrics


def messages(path):
    content = path.read_bytes()
    while content:
        (length,) = struct.unpack_from("<Q", content)
        yield content[12 : 12 + length]
        content = content[16 + length :]


@pytest.mark.parametrize("step", [0, 126, 127, 2**40])
def test_an_event_file_holds_what_tensorboardx_would_write(tmp_path, step):
    figures = {"loss": 0.1, "zero": 0, "flops": 10**24, "beyond": 1e60, "low": -math.inf, "größe" * 40: -2.5}
    Metrics(tmp_path / "metrics.jsonl", tmp_path / "board", step).log(step + 1, **figures)
    (path,) = tmp_path.glob("board/events.out.tfevents.*")

    events = [Event.FromString(message) for message in messages(path)]
    assert [event.wall_time for event in events] == pytest.approx([time.time()] * 3, abs=60)
    for event in events:
        event.ClearField("wall_time")
    values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
    assert events == [
        Event(file_version="brain.Event:2"),
        Event(step=step + 1, session_log=SessionLog(status=SessionLog.START)),
        Event(step=step + 1, summary=Summary(value=values)),
    ]

    writer = RecordWriter(str(tmp_path / "framed"))
    for message in messages(path):
        writer.write(message)
    writer.close()
    assert path.read_bytes() == (tmp_path / "framed").read_bytes()


def test_a_resumed_run_drops_the_steps_that_it_takes_again(tmp_path):
    path, board = tmp_path / "metrics.jsonl", tmp_path / "board"
    first = Metrics(path, board, 0)
    first.log(2, loss=3.0)
    first.log(4, loss=2.0)
    Metrics(path, board, 2)
    assert [json.loads(line) for line in path.read_text().splitlines()] == [{"step": 2, "loss": 3.0}]
    _, later = sorted(board.iterdir())
    _, start = map(Event.FromString, messages(later))
    assert (start.step, start.session_log.status) == (3, SessionLog.START)
