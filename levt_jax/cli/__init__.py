"""The `levt` command. A command's module imports JAX only once it needs a model."""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from levt_jax import __version__
from levt_jax.cli.display import escaped, say
from levt_jax.cli.signals import Terminated
from levt_jax.errors import LevtError
from levt_jax.object_storage import local_path

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_COMMANDS = {
    "translate": ("translate", "translate lines or a document, with guaranteed terms"),
    "check": ("check", "audit existing translations against a glossary"),
    "revise": ("revise", "mend the terms of existing translations"),
    "serve": ("serve", "answer DeepL's and LibreTranslate's APIs, and show a page"),
    "poem": ("poem", "translate verse, with rhyme, metre and its key words"),
    "adapt": ("adapt", "fine-tune a model on your own translations"),
    "train": ("train", "train a model from a recipe"),
    "sweep": ("sweep", "train a grid of variants, and fit how quality grows with compute"),
    "distill": ("distill", "have a teacher rewrite a corpus's target side"),
    "evaluate": ("evaluate", "compare systems: quality, terms, significance and speed"),
    "glossary": ("glossary", "check a glossary and print its entries"),
    "import": ("import_model", "turn another toolkit's model into a model folder"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escaped(message))  # It may quote the names that a shell's `*` found.


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status: 0 all done, 1 some lines failed, 2 nothing was done."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    overview = _Parser(
        prog="levt",
        description="Machine translation with guaranteed terminology.",
        epilog="commands:\n"
        + "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    overview.add_argument("command", choices=_COMMANDS, metavar="COMMAND", help="see `levt COMMAND --help`")
    overview.add_argument("--version", action="version", version=__version__)
    name = overview.parse_args(arguments[:1]).command
    command = importlib.import_module(f"levt_jax.cli.{_COMMANDS[name][0]}")
    # An abbreviated flag would stop working as soon as a later flag began the same way.
    parser = _Parser(prog=f"levt {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    try:
        args = parser.parse_intermixed_args(arguments[1:])
        for value in vars(args).values():
            if isinstance(value, Path):
                local_path(value)
        status = command.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        return _PIPE_CLOSED
    except Terminated as stop:
        return stop.resend()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (LevtError, OSError) as error:
        # A message that lists things indents them. Any other line break is from a user's text.
        for line in re.split(r"\n(?=  )", f"levt {name}: error: {error}"):
            say(line)
        return error.exit_status if isinstance(error, LevtError) else 2
    return status


def exit_with(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command as the whole of a process."""
    status = main(arguments)
    if status in (_INTERRUPTED, _PIPE_CLOSED):
        os._exit(status)  # Files are closed by now. A normal exit would wait for batches that nobody wants.
    sys.exit(status)
