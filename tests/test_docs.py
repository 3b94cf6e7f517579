"""The manual cannot go stale: its examples run, its commands parse, and its links and names exist.

Everything runs in this process. Examples keep to sentences of at most 12 pieces, so that each model
needs few compiled programs.
"""

import argparse
import dataclasses
import importlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import levt_jax
from levt_jax import cli
from levt_jax.config import Config, SearchConfig, load_config
from levt_jax.schema import flatten
from levt_jax.sweep.grid import plan_jobs

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("levt_jax/pretrained/*/*.md")])
RECIPES = sorted(ROOT.glob("configs/*.yaml"))
REFERENCE = (ROOT / "docs/reference.md").read_text()

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|\s)(levt|python -m levt_jax|python train\.py|python decode\.py) (.*)")
SCORE = re.compile(r'(?<="score": )-[\d.]+')
"""Its digits differ between processors."""

SCRIPTS = {"python train.py": ["train"], "python decode.py": ["translate"]}
SHELL_VALUES = {'"$SLURM_ARRAY_TASK_ID"': "0", '"$@"': "", "$modes": ""}


def name_of(path):
    return str(path.relative_to(ROOT))


def blocks(language):
    return [
        pytest.param(body, id=f"{name_of(page)}-{number}")
        for page in PAGES
        for number, (kind, body) in enumerate(FENCE.findall(page.read_text()), 1)
        if kind == language
    ]


def recipe_headers():
    """The commands that a recipe's opening comment shows, indented."""
    return [
        pytest.param("\n".join(re.findall(r"^#   (.*)", path.read_text(), re.MULTILINE)), id=name_of(path))
        for path in RECIPES
    ]


def levt_arguments(line):
    """The arguments of the `levt` command in a line of shell, or None if it has none."""
    for variable, value in SHELL_VALUES.items():
        line = line.replace(variable, value)
    found = COMMAND.search(line.partition(" #")[0])
    return found and [*SCRIPTS.get(found[1], []), *shlex.split(found[2])]


def parser_of(command):
    parser = argparse.ArgumentParser(prog=f"levt {command}", allow_abbrev=False)
    importlib.import_module(f"levt_jax.cli.{cli._COMMANDS[command][0]}").add_arguments(parser)
    return parser


def needs_only_the_repository(command, args):
    if command == "glossary":
        return Path(args.file).exists()
    return (
        command == "translate" and args.model in (None, "en-de", "en-de-small") and Path(args.input).exists()
    )


def shell(line):
    return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout


def code_in(text):
    return [body for _, body in FENCE.findall(text)] + re.findall(r"`([^`\n]+)`", FENCE.sub("", text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Works in a folder that has the files that examples name, and takes what they write."""
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_prints_what_its_comments_say(code, checkout, capsys):
    if "Poet" in code and not shutil.which("espeak-ng"):
        pytest.skip("needs eSpeak NG: run `make poetry`")
    exec(code, {})
    shown = re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)
    assert capsys.readouterr().out.splitlines()[: len(shown)] == shown


@pytest.mark.parametrize("session", blocks("console"))
def test_a_console_example_shows_the_real_output(session, checkout, capsys, monkeypatch):
    """Only standard output is shown, and a line of three dots stands for the rest of it."""
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        if arguments := levt_arguments(line):
            feeder, piped, _ = line.partition(" | levt ")
            Path("stdin").write_text(shell(feeder) if piped else "")
            with Path("stdin").open() as stdin:
                monkeypatch.setattr(sys, "stdin", stdin)
                assert cli.main(arguments) == int(arguments[0] == "check"), line
            output = capsys.readouterr().out
        else:
            output = shell(line)
        if shown.endswith("\n...\n"):
            shown = shown.removesuffix("...\n")
            output = output[: len(shown)]
        assert SCORE.sub("", output) == SCORE.sub("", shown), line


@pytest.mark.parametrize("script", blocks("sh") + recipe_headers())
def test_a_command_runs_or_at_least_parses(script, checkout):
    for arguments in filter(None, map(levt_arguments, script.replace("\\\n", " ").splitlines())):
        command, args = arguments[0], parser_of(arguments[0]).parse_intermixed_args(arguments[1:])
        if needs_only_the_repository(command, args):
            assert cli.main(arguments) == 0
        elif command == "train":
            load_config(args.config, args.overrides)
        elif command == "sweep":
            plan_jobs(args.config, args.overrides, args.grid, args.workdir)


@pytest.mark.parametrize("page", PAGES + RECIPES, ids=name_of)
def test_the_scripts_targets_and_files_that_a_page_names_exist(page):
    text = page.read_text()
    for module in re.findall(r"python -m (benchmarks[\w.]*\w)", text):
        path = ROOT / module.replace(".", "/")
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make ([\w-]+)", "\n".join(code_in(text)), re.MULTILINE)) <= set(targets)
    for path in re.findall(
        r"(?<![\w/.-])(?:benchmarks|configs|docs|examples|levt_jax|tests)/[\w/.-]*\w", text
    ):
        assert (ROOT / path).exists(), path


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("command", cli._COMMANDS)
def test_the_reference_lists_exactly_the_flags_of_a_command(command):
    section = REFERENCE.split(f"## `levt {command}`\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)
    listed = set(re.findall(r"--[\w-]+", " ".join(first_cells)))
    flags = {flag for action in parser_of(command)._actions for flag in action.option_strings}
    assert listed == flags - {"-h", "--help"}


def test_the_reference_lists_every_key_and_public_name():
    keys = [*flatten(Config()), *(field.name for field in dataclasses.fields(SearchConfig))]
    shown = set(code_in(REFERENCE))
    assert [key for key in [*keys, *levt_jax.__all__] if not {key, key.rpartition(".")[2]} & shown] == []
