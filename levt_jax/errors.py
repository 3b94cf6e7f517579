"""Failures that a user can fix. Anything else that is raised is a bug."""

import difflib
from collections.abc import Iterable


class LevtError(Exception):
    """A bad flag, config, model or file. The message names the cause and the fix."""

    exit_status = 2


class LineError(LevtError):
    """One line cannot be translated. The lines around it still can."""


def suggestion(word: str, choices: Iterable[str], prefix: str = "") -> str:
    """The sentence that follows "unknown ...": the nearest choice, or else all of them."""
    choices = sorted(choices)
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean '{prefix}{close[0]}'?"
    return f"Choose from: {', '.join(choices)}."
