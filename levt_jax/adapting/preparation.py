"""From a user's files to the folder `adapt/` of a run: what to train on, and what to judge the result by.

The folder is written whole and once, so a resumed run has the same text even on another machine.
"""

import dataclasses
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from levt_jax.adapting.cleaning import MISALIGNED, checked, source_key, split, unseen_sentences
from levt_jax.adapting.misalignment import misaligned
from levt_jax.data.corpus_files import CorpusFiles
from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.data.jsonl_file import JsonlFile, jsonl_line
from levt_jax.data.sources import left_out_text
from levt_jax.errors import LevtError
from levt_jax.files import replacing_folder
from levt_jax.object_storage import is_in_bucket
from levt_jax.storage.manifest import FILE, folder_digest, read_manifest
from levt_jax.training.workdir import Workdir

FORMAT_VERSION = 1
LEAST_PAIRS, MOST_PAIRS = 20, 1_000_000

_TEXTS = [f"{name}.jsonl" for name in ("train", "held-out", "before", "general", "left-out")]
_TRAIN, _HELD_OUT, _BEFORE, _GENERAL, _LEFT_OUT = _TEXTS


@dataclass(frozen=True)
class PreparedPairs:
    """The content of `adapt/config.json`.

    Attributes:
        text, start: Change when the user's pairs do, and when the start model does.
        own, held_out: The user's pairs that are trained on, and those that are not.
        general: The general examples that are mixed in.
        left_out: The other units, by kind.
        batch_tokens: As suited the devices on which the run began.
    """

    format_version: int
    text: int
    start: str
    own: int
    held_out: int
    general: int
    left_out: dict[str, int]
    batch_tokens: int


class Preparation:
    def __init__(self, workdir: Workdir, files: CorpusFiles, start: Path) -> None:
        """Reads all the files, so that a mistake in one is found before a model is loaded."""
        self._workdir, self._files, self._start = workdir, files, start
        self._manifest = read_manifest(start)
        self.folder = workdir.folder / "adapt"
        self.train = self.folder / _TRAIN
        self._units: list[CorpusUnit] = []
        self._checksum = 0
        for unit in files.units():
            self._units.append(unit)
            self._checksum = zlib.crc32(ascii((*unit.example, unit.fault)).encode(), self._checksum)
            if len(self._units) > MOST_PAIRS:
                raise LevtError(
                    f"There are over {MOST_PAIRS:,} pairs. Use `levt train fine_tune` for so many."
                )

    def stored(self) -> PreparedPairs | None:
        """None for a new folder. One that holds anything else, or other pairs, is refused."""
        path, name = self.folder / FILE, self._workdir.name
        if not path.is_file():
            strays = self._workdir.names()
            if is_in_bucket(name) and {one.name for one in self.folder.glob("*")} <= set(_TEXTS):
                strays.discard(self.folder.name)  # An upload was cut short.
            if strays:
                raise LevtError(f"{name} already holds {min(strays)}. Name a new or an empty --output.")
            return None
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise LevtError(f"{name} was written by a newer levt-jax. Upgrade it.")
            record = PreparedPairs(**values)
        except (ValueError, KeyError, TypeError):
            raise LevtError(f"{self._workdir.place(path)} is damaged. Name a new --output.") from None
        if record.text != self._checksum:
            raise LevtError(f"{name} was adapted to other pairs. Give the same files, or a new --output.")
        if record.start != folder_digest(self._start):
            raise LevtError(
                f"{name} was adapted from another model. Give the same --model, or a new --output."
            )
        return record

    def write(self, say: Callable[[str], None]) -> PreparedPairs:
        languages = self._manifest.source, self._manifest.target
        units = list(checked(self._units, *languages))
        self._require_enough(units)

        from levt_jax.adapting.rehearsal import general_examples, to_mix_in, translations
        from levt_jax.translator import Translator

        say(f"Comparing {len(units)} pairs with the model's own translations.")
        translator, known = Translator.load(self._start), dict[str, str]()
        translator.use_few_shapes()
        variety = self._files.variety

        def translate(lines: Sequence[str]) -> list[str]:
            new = list(dict.fromkeys(line for line in lines if line not in known))
            results = translations(translator, [TrainingExample(line, "") for line in new], variety)
            known.update(zip(new, (one.text for one in results), strict=True))
            return [known[line] for line in lines]

        # Pairs that the checks found misaligned stay in the row, as evidence about their neighbours.
        row = [index for index, unit in enumerate(units) if unit.fault in (None, MISALIGNED)]
        for index, is_off in zip(
            row, misaligned([units[at].example[:2] for at in row], translate), strict=True
        ):
            units[index] = units[index]._replace(fault=MISALIGNED) if is_off else units[index]
        self._require_enough(units)

        own, held_out = split(fit := [unit.example for unit in units if not unit.fault])
        held_out = [TrainingExample(*example[:2], formality=example.formality) for example in held_out]
        before = translations(translator, held_out, variety)
        sentences = unseen_sentences(own, held_out, *languages)
        rehearsed, checks = general_examples(translator, self._manifest, variety)
        general = to_mix_in(rehearsed, len(sentences))
        record = PreparedPairs(
            FORMAT_VERSION,
            self._checksum,
            folder_digest(self._start),
            own=len(own),
            held_out=len(held_out),
            general=len(general),
            left_out=dict(self._left_out(units) + Counter(duplicate=len(fit) - len(own) - len(held_out))),
            batch_tokens=_batch_tokens(len(sentences)),
        )
        files: dict[str, Iterable[str]] = {
            _TRAIN: map(jsonl_line, sentences + general),
            _HELD_OUT: map(jsonl_line, held_out),
            _BEFORE: (jsonl_line(TrainingExample(one.source, one.text)) for one in before),
            _GENERAL: map(jsonl_line, checks),
            _LEFT_OUT: (
                jsonl_line(unit.example, kind=unit.fault, file=unit.file, line=unit.line)
                for unit in units
                if unit.fault
            ),
            FILE: [json.dumps(dataclasses.asdict(record), indent=2), "\n"],
        }
        with replacing_folder(self.folder) as partial:
            for name, lines in files.items():
                with (partial / name).open("w", encoding="utf-8", errors="backslashreplace") as stream:
                    stream.writelines(lines)
        self._workdir.store(self.folder)
        return record

    def summary(self, record: PreparedPairs) -> list[str]:
        lines = [f"Learning from {record.own} pairs, and holding out {record.held_out}."]
        if left_out := left_out_text(Counter(record.left_out), self._files.passed_over):
            lines.append(f"{left_out} See {self._workdir.place(self.folder / _LEFT_OUT)}.")
        if not record.general:
            lines.append(
                "warning: there is no general text to rehearse, so the model may get worse at other text."
            )
        return lines

    def held_out(self) -> list[TrainingExample]:
        return self._read(_HELD_OUT)

    def before(self) -> list[str]:
        """The start model's translations of the held-out pairs."""
        return [example.target for example in self._read(_BEFORE)]

    def general(self) -> list[TrainingExample]:
        """General text that is not trained on, with the start model's translations."""
        return self._read(_GENERAL)

    def _read(self, name: str) -> list[TrainingExample]:
        return list(JsonlFile(self.folder / name, "source", "target"))

    def _left_out(self, units: Sequence[CorpusUnit]) -> Counter[str]:
        return Counter(unit.fault for unit in units if unit.fault) + Counter(empty=self._files.untranslated())

    def _require_enough(self, units: Sequence[CorpusUnit]) -> None:
        if (fit := len({source_key(unit.example) for unit in units if not unit.fault})) >= LEAST_PAIRS:
            return
        left_out = self._left_out(units)
        parts = [f"Only {fit} pairs are fit to learn from, and at least {LEAST_PAIRS} are needed."]
        parts.append(left_out_text(left_out, self._files.passed_over))
        if left_out[MISALIGNED] > fit:
            first = next(unit for unit in units if unit.fault == MISALIGNED)
            parts.append(
                f"See whether each target translates its source, from {first.file}, line {first.line} on. "
                "If so, the model knows too little of this text to be adapted: use `levt train fine_tune`."
            )
        raise LevtError(" ".join(filter(None, parts)))


def _batch_tokens(examples: int) -> int:
    """Few examples need small batches, to give enough steps. Only accelerators gain by large ones."""
    import jax

    most = 1024 if jax.default_backend() == "cpu" else 4096 * jax.local_device_count()
    return min(most, 512 * (1 + examples // 2000))
