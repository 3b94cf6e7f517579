"""A stand-in for the model. Run as a script, this is `levt serve` with it."""

import re
import sys
import threading
import time
import types

from levt_jax.errors import LevtError
from levt_jax.requests import TermResult, Translation

WORD = re.compile(r"<[^<>]*>|(\w+)")


class FakeTranslator:
    """Writes words in upper case, and terms as they are given. Some words make it fail, flag or wait.

    Attributes:
        gate: A text with `wait` is finished only while this is set.
    """

    def __init__(self, source="en", target="de", formality=True):
        self.source, self.target, self.formality = source, target, formality
        self.calls, self.gate, self.is_waiting = [], threading.Event(), threading.Event()

    def warm_up(self, options):
        pass

    def submit(self, requests, options):
        if options.formality and not self.formality:
            raise LevtError("no formality")
        self.calls.append(([request.text for request in requests], options))
        return types.SimpleNamespace(result=lambda: [self.translated(one, options) for one in requests])

    def translated(self, request, options):
        words = request.text.split()
        if "wait" in words:
            self.is_waiting.set()
            assert self.gate.wait(30)
        if "slow" in words:
            time.sleep(0.002 * len(words))
        if "crash" in words:
            raise ValueError(request.text)
        if request.error or "fail" in words:
            return Translation(source=request.text, error=request.error or "it is too long")
        if "vanish" in words:
            return Translation(source=request.text)
        text, terms = self.with_terms(request, options)
        if "lose" in words:
            text = re.sub("<[^<>]*>", "", text)
        if "inject" in words:
            text += " <script>&"
        flags = ("a number is missing",) * ("doubt" in words)
        return Translation(source=request.text, text=text, terms=terms, flags=flags)

    def with_terms(self, request, options):
        targets = {term.source: term.forms[0] for term in request.terms}
        if options.glossary:
            for match in options.glossary.for_languages(self.source, self.target).find(request.text):
                if match.constraint:
                    targets[request.text[slice(*match.span)]] = match.constraint.forms[0]
        text = WORD.sub(
            lambda word: targets.get(word[1], word[0].upper()) if word[1] else word[0], request.text
        )
        terms = tuple(
            TermResult(
                source=source,
                target=target,
                applied=target in text,
                span=(text.index(target), text.index(target) + len(target)) if target in text else None,
                confidence=0.2 if "?" in text else 0.9,
            )
            for source, target in targets.items()
        )
        return text, terms


if __name__ == "__main__":
    from levt_jax.cli import main
    from levt_jax.server.directions import Directions

    Directions.warm_up = lambda self: None  # It would spend a second on word lists.
    loader = types.SimpleNamespace(load=lambda folder: FakeTranslator())
    sys.modules["levt_jax.translator"] = types.SimpleNamespace(Translator=loader)
    sys.exit(main(["serve", *sys.argv[1:]]))
