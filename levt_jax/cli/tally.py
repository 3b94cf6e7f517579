"""Reporting on translated lines as they pass, and the exit status that they add up to."""

from levt_jax.cli.display import Display
from levt_jax.documents.review import ReviewPage
from levt_jax.requests import Translation


class Tally:
    def __init__(self, name: str, hard: bool, display: Display, page: ReviewPage | None) -> None:
        self.name, self._hard, self._display, self._page = name, hard, display, page
        self._lines = self._written = self._failed = self._flagged = self._terms = self._applied = 0
        self._matched = self._exact = 0

    def add(self, number: int, translation: Translation, file: str = "") -> None:
        """`file` is the one that holds the line, if the run has several."""
        unmet = [term for term in translation.terms if not term.applied]
        self._lines += 1
        self._written += bool(translation.text)
        self._failed += translation.error is not None
        self._flagged += bool(translation.flags)
        self._terms += len(translation.terms)
        self._applied += len(translation.terms) - len(unmet)
        if match := translation.match:
            self._matched += 1
            self._exact += match.is_exact
        messages = [*translation.trace, *(f"warning: {warning}" for warning in translation.warnings)]
        messages += [f"flagged: {flag}" for flag in translation.flags]
        if translation.error:
            messages.append(f"error: {translation.error}")
        if self._hard:
            messages += [f"error: the term '{term.target}' is not in the translation" for term in unmet]
        for message in messages:
            self._display.say(f"{file or self.name}, line {number}: {message}")
        if self._page:
            self._page.add(number, translation, file=file)

    @property
    def all_failed(self) -> bool:
        """Blank lines apart."""
        return self._failed > 0 and not self._written

    def finish(self) -> int:
        if self._terms:
            self._display.say(f"{self._applied} of {self._terms} terms applied.")
        if self._matched:
            self._display.say(f"{self._matched} matches in the memory, {self._exact} of them exact.")
        if self._failed:
            self._display.say(f"{self._failed} of {self._lines} lines failed.")
        if self._flagged:
            self._display.say(
                f"{self._flagged} of {self._lines} lines are flagged: check their translations."
            )
        return int(self._failed > 0 or self._flagged > 0 or (self._hard and self._applied < self._terms))
