"""A stopped `levt translate` goes on where it was, and leaves no litter. The model only shouts."""

import dataclasses
import io
import os
import shutil
import signal
import subprocess
import sys
import types
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.cli import journal, main
from levt_jax.requests import Alternative, Request, TermResult, Translation
from levt_jax.storage.manifest import find_folder
from tests.cli.shouting import shouted, shouting_module

ROOT = Path(__file__).parents[2]
TEXTS = [f"line {number}" for number in range(40)]
HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n"Language: de\\n"\n'
FLAGS = "--model model --glossary terms.tsv --report page.html"
LINES, DOCUMENT, IN_PLACE = (
    f"{files} {FLAGS}"
    for files in ("in.txt --format jsonl --output out", "in.po --output out", "in.po --output in.po")
)
JOURNAL = Path(".out.levt-journal")


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model").mkdir()
    shutil.copy(find_folder("en-de-small") / "config.json", "model")
    Path("model/weights.safetensors").write_text("weights")
    Path("terms.tsv").write_text("line\tZeile\n")
    Path("in.txt").write_text("\n".join(TEXTS) + "\n")
    Path("in.po").write_text(HEADER + "".join(f'\nmsgid "{text}"\nmsgstr ""\n' for text in TEXTS[::-1]))


@pytest.fixture
def levt(monkeypatch, capsys):
    """Gives the status, the messages, the folder's files, and the texts that went through the model."""

    def run(arguments, after=999, event=interrupt):
        finished = []
        monkeypatch.setitem(sys.modules, "levt_jax.translator", shouting_module(finished, after, event))
        status = main(["translate", *arguments.split()])
        messages = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Going on")]
        return types.SimpleNamespace(outcome=(status, messages, files()), status=status, finished=finished)

    return run


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def unbroken(levt, arguments):
    """Its outcome. The folder is then as it was before."""
    before, outcome = files(), levt(arguments).outcome
    for name in files():
        Path(name).write_bytes(before[name]) if name in before else Path(name).unlink()
    return outcome


def process(arguments, event, **options):
    """A real process, in which the statement `event` runs after 24 texts."""
    program = (
        "import gc, os, signal, sys, time; from levt_jax.cli import exit_with\n"
        "from tests.cli.shouting import shouting_module\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"def event(): {event}\n"
        "sys.modules['levt_jax.translator'] = shouting_module([], 24, event); exit_with()"
    )
    command = [sys.executable, "-c", program, "translate", *arguments.split()]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.run(command, env=environment, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("arguments", [LINES, DOCUMENT, IN_PLACE])
def test_runs_that_are_stopped_add_up_to_an_unbroken_one(levt, arguments):
    expected = unbroken(levt, arguments)
    runs = [levt(arguments, after=8), levt(arguments, after=0), levt(arguments, after=16), levt(arguments)]
    assert [run.status for run in runs] == [130, 130, 130, 1]
    assert sorted(text for run in runs for text in run.finished) == sorted(TEXTS)
    assert len(runs[-1].finished) <= 16
    assert runs[-1].outcome == expected
    assert not [name for name in files() if name.startswith(".")]


@pytest.mark.parametrize(
    ("event", "status", "partials"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL, 2),
        ("signal.raise_signal(signal.SIGTERM)", -signal.SIGTERM, 0),
        ("signal.raise_signal(signal.SIGHUP)", -signal.SIGHUP, 0),
        (  # Python drops what such a callback raises.
            "gc.callbacks.append(lambda *_: gc.callbacks.clear() or signal.raise_signal(signal.SIGINT)); "
            "gc.collect(); time.sleep(60)",
            130,
            0,
        ),
    ],
)
def test_a_signal_loses_no_finished_chunk(levt, event, status, partials):
    expected = unbroken(levt, LINES)
    stopped = process(LINES, event)
    assert (stopped.returncode, len(list(Path().glob(".*.partial")))) == (status, partials)
    assert b"Traceback" not in stopped.stderr
    again = levt(LINES)
    assert (again.finished, again.outcome) == (TEXTS[24:], expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names the file of a descriptor")
def test_standard_output_resumes_if_it_is_a_file():
    def run(event):
        with Path("out").open("wb") as output:
            return process("in.txt --model model", event, stdout=output)

    assert (run("raise KeyboardInterrupt").returncode, JOURNAL.exists()) == (130, True)
    assert b"after the 24 translations" in run("raise KeyboardInterrupt").stderr
    assert Path("out").read_text().split("\n") == [*(shouted(Request(text)).text for text in TEXTS), ""]
    assert not JOURNAL.exists()


def test_standard_input_resumes_as_far_as_it_is_the_same(levt, monkeypatch):
    def run(texts, **options):
        content = io.BufferedReader(io.BytesIO("\n".join(texts).encode()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(content))
        return levt("--model model --output out", **options)

    changed = [*TEXTS[:10], "new", *TEXTS[11:]]
    run(TEXTS, after=24)
    assert run(changed, after=1).finished == changed[10:16]
    assert run(changed).finished == changed[16:]
    assert Path("out").read_text().splitlines() == [shouted(Request(text)).text for text in changed]


@pytest.mark.parametrize(
    "change", ["in.txt", "terms.tsv", "model/weights.safetensors", "flag", "__version__", "FORMAT_VERSION"]
)
def test_another_jobs_journal_is_ignored_and_removed(levt, monkeypatch, change):
    levt(LINES, after=24)
    if Path(change).exists():
        Path(change).write_text(Path(change).read_text() + "dog\tHund\n")
    elif change != "flag":
        monkeypatch.setattr(journal, change, 99)
    assert levt(LINES + " --forbid Köter" * (change == "flag")).finished[:40] == TEXTS
    assert not JOURNAL.exists()


def test_a_command_that_is_refused_leaves_the_journal(levt):
    levt(LINES, after=24)
    assert levt(f"{LINES} --term wrong").status == 2
    assert levt(LINES).finished == TEXTS[24:]


@pytest.mark.parametrize("tail", [b"", b"\0" * 50, b'\n["x",7]\n', b"\xff\n"])
@pytest.mark.parametrize("kept", [20, 300, -30, -1])
def test_a_torn_journal_loses_only_its_tail(levt, kept, tail):
    expected = unbroken(levt, LINES)
    levt(LINES, after=24)
    JOURNAL.write_bytes((start := JOURNAL.read_bytes()[:kept]) + tail)
    records = max(0, start.count(b"\n") - 1) + (kept == -1 and tail.startswith(b"\n"))
    runs = [levt(LINES, after=1), levt(LINES)]
    assert (runs[0].finished + runs[1].finished, runs[1].outcome) == (TEXTS[records:], expected)


def test_a_second_run_at_once_is_refused_and_harms_nothing(levt, capsys):
    def second_run():
        statuses.add(main(["translate", *LINES.split()]))

    statuses, (status, _, written) = set(), unbroken(levt, LINES)
    outcome = levt(LINES, after=32, event=second_run).outcome
    assert (statuses, outcome[0], outcome[2]) == ({2}, status, written)
    assert any("Another run is writing out" in line for line in outcome[1])


def test_only_its_owner_can_read_a_journal_and_a_link_is_not_followed(levt):
    levt(LINES, after=8)
    assert JOURNAL.stat().st_mode & 0o077 == 0
    content = JOURNAL.rename("elsewhere").read_bytes()
    JOURNAL.symlink_to("elsewhere")
    assert (levt(LINES).finished, Path("elsewhere").read_bytes()) == (TEXTS, content)


def test_a_run_with_nothing_to_go_on_from_leaves_nothing(levt):
    Path("bad.txt").write_text("line 3\n")
    before = files()
    assert [levt(LINES, after=0).status, levt("bad.txt --model model --output out").status] == [130, 2]
    assert files() == before


def every_field(kind):
    return st.builds(kind, **{field.name: ... for field in dataclasses.fields(kind)})


for part in (TermResult, Alternative):
    st.register_type_strategy(part, every_field(part))


@settings(max_examples=30)
@given(every_field(Translation))
def test_every_field_of_a_translation_comes_back(translation):
    opened = lambda: journal.resumable(Path("out"), {}, None, [])  # noqa: E731
    request = Request("half a pair \udfff")
    with pytest.raises(KeyboardInterrupt), opened() as first:
        first.keep([request], [translation])
        interrupt()
    with opened() as second:
        assert repr(second.recall([request])) == repr([translation])
