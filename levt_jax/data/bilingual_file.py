"""The pairs of a TMX, PO, XLIFF or other bilingual file, as a model is given such text to translate."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.documents.existing.entries import OtherLanguage
from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.documents.existing.reading import read_translations
from levt_jax.documents.target_language import named_language
from levt_jax.text import languages


class BilingualFile:
    """It is read once and held in memory, without accelerator marks and wrapping.

    Attributes:
        language: The target language, with a region if the file names one.
        untranslated: How many of its messages have no translation.
    """

    def __init__(self, path: Path, source: str, target: str, *, trust_name: bool = False) -> None:
        """With `trust_name`, a file such as `fr.po` is French unless it declares another language."""
        named = named_language(path) if trust_name and path.suffix.lower() != ".tmx" else None
        is_other = named and languages.primary(named) not in map(languages.primary, (source, target))
        wanted = named if named and languages.matches(named, target) else target
        file = read_translations(path, source=source, target=None if is_other else wanted)
        if languages.primary(file.target) != languages.primary(target):
            raise OtherLanguage(f"{path} is for '{file.target}', not '{target}'.")
        self.path, self.language, self.untranslated = path, file.target, file.untranslated
        accelerators, name = file.accelerators(), str(path)
        self._units = []
        for entry in file.entries:
            fault = "fuzzy" if not entry.approved else "malformed" if entry.fault else None
            for pair in entry.pairs:
                plain = PlainPair(*pair, accelerators)
                example = TrainingExample(plain.source, plain.translation)
                self._units.append(CorpusUnit(example, name, entry.line, fault))

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    def __str__(self) -> str:
        return str(self.path)

    def __iter__(self) -> Iterator[TrainingExample]:
        return (unit.example for unit in self._units if not unit.fault)

    def units(self) -> Iterator[CorpusUnit]:
        return iter(self._units)

    def left_out(self) -> Counter[str]:
        return Counter(unit.fault for unit in self._units if unit.fault) + Counter(empty=self.untranslated)
