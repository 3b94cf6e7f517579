"""`--ray` without Ray: the real worker and journal, and a fake cluster that ends shards in reverse."""

import contextlib
import dataclasses
import itertools
import pickle
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax import Glossary, LevtError, TranslationMemory
from levt_jax.cli import main, on_ray
from levt_jax.cli.shard_journal import ShardJournal
from levt_jax.cluster.job import CorpusJob, workers_for
from levt_jax.cluster.worker import NamedModel, ShardWorker
from levt_jax.requests import Translation
from levt_jax.training import distill
from tests.cli.shouting import shouting_module

EXAMPLES = Path(__file__).parents[2] / "examples"
LINES = [f"line {number}" for number in range(4, 14)]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Runs a command that Ctrl-C stops after so many lines. Gives its status, and the lines translated."""
    monkeypatch.chdir(tmp_path)
    Path("corpus.en").write_text("\n".join(LINES))
    monkeypatch.setattr(on_ray, "SHARD_LINES", 3)
    monkeypatch.setattr(distill, "CHUNK_LINES", 3)
    monkeypatch.setattr(on_ray, "connected", contextlib.nullcontext)
    monkeypatch.setattr("levt_jax.cluster.worker.reuse_freed_memory", bool)

    def attempt(job):
        worker = ShardWorker(*pickle.loads(pickle.dumps(job._setup)))
        for key, shard in reversed(list(job._blocks.items())):
            yield key, pickle.loads(worker({"content": [pickle.dumps(shard)]})["content"][0])

    def interrupt():
        raise KeyboardInterrupt

    def run(command, stop_after=1000):
        translated = []
        monkeypatch.setitem(
            sys.modules, "levt_jax.translator", shouting_module(translated, stop_after, interrupt)
        )
        return main([*command.split(), "--model", "en-de-small"]), translated

    monkeypatch.setattr(CorpusJob, "add", lambda job, key, shard: job._blocks.update({key: shard}))
    monkeypatch.setattr(CorpusJob, "_attempt", attempt)
    return run


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("translate corpus.en --output out.de", {"out.de"}),
        ("distill corpus out", {"out.en", "out.de", "out.distill.jsonl"}),
    ],
)
def test_shards_that_ended_before_their_turn_are_not_redone_even_on_another_cluster(cluster, command, files):
    assert cluster(f"{command} --ray", stop_after=4) == (130, [LINES[9], *LINES[6:9]])
    assert not Path("out.de").exists()
    assert cluster(f"{command} --ray 127.0.0.1:1") == (0, [*LINES[3:6], *LINES[:3]])
    assert Path("out.de").read_text().splitlines() == [line.upper() for line in LINES]
    assert {path.name for path in Path().iterdir()} == {"corpus.en", *files}


def test_a_lost_worker_costs_no_finished_shard_and_endless_losses_end_the_job(cluster, monkeypatch, capsys):
    from ray.exceptions import RayActorError

    attempt, lives = CorpusJob._attempt, iter([1, 0, 1, 0, 0, 2])

    def dying(job):
        yield from itertools.islice(attempt(job), next(lives))
        raise RayActorError

    monkeypatch.setattr(CorpusJob, "_attempt", dying)
    assert cluster("translate corpus.en --output out.de --ray") == (2, [LINES[9], *LINES[6:9]])
    assert "The Ray job failed" in capsys.readouterr().err
    assert cluster("translate corpus.en --output out.de --ray") == (0, [*LINES[3:6], *LINES[:3]])


def test_other_flags_start_again(cluster):
    cluster("translate corpus.en --output out.de --ray", stop_after=4)
    assert sorted(cluster("translate corpus.en --output out.de --forbid x --ray")[1]) == sorted(LINES)


def test_equal_shards_on_standard_output_are_all_written(cluster, capsys):
    Path("corpus.en").write_text("a\nb\nc\n" * 3)
    assert cluster("translate corpus.en --ray") == (0, ["a", "b", "c"])
    assert capsys.readouterr().out == "A\nB\nC\n" * 3


@given(st.data())
def test_a_torn_or_damaged_journal_gives_only_true_shards_and_takes_more(tmp_path, data):
    shards = {key: [Translation(source=f"{key} \n", text="ä", flags=("x",))] for key in "abc"}

    def filled(mode):
        with (tmp_path / "journal").open(mode) as file:
            journal = ShardJournal(file, b"header\n")
            missing = [key for key in shards if key not in journal]
            for key in missing:
                journal.keep(key, shards[key])
            assert {key: journal.recall(key) for key in shards} == shards
        return missing

    filled("w+b")
    content = bytearray((tmp_path / "journal").read_bytes())
    places = st.integers(0, len(content) - 1)
    content[data.draw(places)] = data.draw(st.integers(0, 255))
    (tmp_path / "journal").write_bytes(content[: len(content) - data.draw(places)])
    filled("r+b")
    assert filled("r+b") == []


def test_a_glossary_and_a_memory_reach_a_worker_whole():
    glossary = Glossary.load(EXAMPLES / "terms.csv") | Glossary({"dog": "Hund"})
    glossary = glossary.for_languages("en", "de")
    assert pickle.loads(pickle.dumps(glossary)).find("two dogs") == glossary.find("two dogs") != []
    memory = TranslationMemory.load(EXAMPLES / "messages.po", source="en", target="de")
    assert len(pickle.loads(pickle.dumps(memory))) == len(memory)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"digest": "other"}, "another model"),
        ({"version": "0"}, "Install the same"),
        ({"name": "/no"}, "no model"),
    ],
)
def test_a_node_without_the_same_model_translates_nothing(change, message):
    worker = ShardWorker(dataclasses.replace(NamedModel.of("en-de-small"), **change), {}, None)
    error = pickle.loads(worker({"content": [b""]})["content"][0])
    assert isinstance(error, LevtError) and message in str(error) and socket.gethostname() in str(error)


@pytest.mark.parametrize(
    ("nodes", "count", "needs"),
    [
        ([{"CPU": 1}, {"CPU": 1}], 2, {"num_cpus": 1}),
        ([{}, {"CPU": 16}, {"CPU": 40}], 3, {"num_cpus": 16}),
        ([{"CPU": 8}, {"CPU": 2, "GPU": 4}], 4, {"num_cpus": 0, "num_gpus": 1}),
        ([{"CPU": 99, "TPU": 4}] * 2, 8, {"num_cpus": 0, "resources": {"TPU": 1}}),
    ],
)
def test_each_device_gets_one_worker(nodes, count, needs):
    assert workers_for(nodes) == (count, needs)


def test_mistakes_are_refused_before_ray_starts(tmp_path, capsys):
    (tmp_path / "a.en").write_text("a\n")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        for arguments, message in (
            ("--ray corpus.en", "name it before --ray"),
            (f"{EXAMPLES}/messages.po --ray", "not for documents"),
            (f"{tmp_path}/a.en --ray 127.0.0.1:{unanswered.getsockname()[1]}", "No Ray cluster answers"),
            (f"{tmp_path}/a.en --ray 127.0.0.1:99999", "takes the HOST:PORT"),
        ):
            assert main(["translate", "--model", "en-de-small", *arguments.split()]) == 2
            assert message in capsys.readouterr().err
