"""From a document's units to the texts that the model reads, and from their translations to its edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from levt_jax.documents import icu
from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.messages import Message
from levt_jax.documents.record import OutputRecord
from levt_jax.documents.units import REMARK, Document, Edit, Unit
from levt_jax.errors import LineError
from levt_jax.requests import Request, Translation
from levt_jax.text import languages


@dataclass(frozen=True)
class FilledDocument:
    """A document after translation.

    Attributes:
        content: The whole file.
        units: Each text that was translated, with the line on which its unit starts. A plural gives one for
            each distinct form. A unit that stays untranslated gives one, with its error.
        name: The file to which those lines refer.
        notices: What a person should know about text that was kept, each with its line.
        record: What to save beside the output, for the next run.
    """

    content: bytes
    units: list[tuple[int, Translation]]
    name: str
    notices: Sequence[tuple[int, str]] = ()
    record: OutputRecord | None = None

    @property
    def all_failed(self) -> bool:
        """Whether there were texts to translate, and none of them was."""
        return bool(self.units) and all(result.error for _, result in self.units)


@dataclass
class FilledUnits:
    """The edits that record a document's translations, its results by line, and the keys to look at.

    Attributes:
        comments: Further edits, which mark the flagged translations of a monolingual file.
    """

    edits: list[Edit] = field(default_factory=list)
    comments: list[Edit] = field(default_factory=list)
    results: list[tuple[int, Translation]] = field(default_factory=list)
    failed_keys: set[str] = field(default_factory=set)
    flagged_keys: set[str] = field(default_factory=set)


class Filling:
    """A document's units, while they wait for their translations.

    Attributes:
        requests: Distinct. Their texts have no white space at their ends, no wrapped sentences,
            no accelerator marks and no ICU choices.
    """

    def __init__(self, document: Document, *, source: str, target: str) -> None:
        self._units = document.units
        if document.messages:
            self._units = [icu.expanded(unit, source, target) for unit in document.units]
        sources = [text for text, _ in document.pairs] if document.units else []
        accelerators = Accelerators.used_in(sources, languages.primary(source), document.marks)
        distinct = dict.fromkeys(text for unit in self._units for text in unit.texts)
        self._messages = {
            text: Message(text, accelerators, joins_lines=document.messages) for text in distinct
        }
        self.requests = list(dict.fromkeys(one for unit in self._units for one in self._requests(unit)))

    def filled(self, translations: Mapping[Request, Translation]) -> FilledUnits:
        """`translations` has one for each of `requests`."""
        filled = FilledUnits()
        for unit in self._units:
            own = [translations[request] for request in self._requests(unit)]
            edits, results = _fill(unit, [self._messages[text] for text in unit.texts], own)
            filled.edits += edits
            filled.results += [(unit.line, result) for result in results]
            has_failed = any(result.error for result in results)
            remark = "" if has_failed else _remark(results)
            if remark and unit.comment:
                filled.comments += unit.comment(remark)
            if unit.key is not None and (has_failed or remark):
                (filled.failed_keys if has_failed else filled.flagged_keys).add(unit.key)
        return filled

    def _requests(self, unit: Unit) -> list[Request]:
        return [Request(self._messages[text].plain, context=unit.context) for text in unit.texts]


def _fill(
    unit: Unit, messages: Sequence[Message], translations: Sequence[Translation]
) -> tuple[list[Edit], list[Translation]]:
    results = list(map(Message.restored, messages, translations))
    if failed := [result for result in results if result.error]:
        return [], failed[:1]
    texts = [
        message.text if translation.text == message.plain else message.padded(result)
        for message, translation, result in zip(messages, translations, results, strict=True)
    ]
    try:
        return unit.fill(texts, _remark(results)), results
    except LineError as error:
        return [], [Translation(source=results[0].source if results else "", error=str(error))]


def _remark(results: Sequence[Translation]) -> str:
    """The results' flags as one printable line. Its full stop keeps a backslash from continuing a comment."""
    flags = "; ".join(dict.fromkeys(flag for result in results for flag in result.flags))
    printable = "".join(character if character.isprintable() else " " for character in flags)
    return f"{REMARK}{printable.rstrip('. ')}." if flags else ""
