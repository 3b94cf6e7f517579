"""Translating one set of poems in several ways. Each finished output is kept, so a run resumes."""

import dataclasses
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.poetry.poems import Poem
from benchmarks.poetry.weighting import FIXED
from levt_jax.engines.protocol import engine_for
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.priorities import FEATURES, Weighting
from levt_jax.poetry.scores import score_poems, verse_markdown
from levt_jax.poetry.sounds.forms import FormOptions, genres
from levt_jax.poetry.sounds.lexicon import lexicon
from levt_jax.poetry.versifier import VerseSettings, Versifier
from levt_jax.storage.bundle import load_bundle
from levt_jax.translator import Translator

SCHEMES = {"sonnet": "ABABCDCDEFEFGG", "regulated": "ABCB", "narrative": "ABCB", "free": "ABCB"}
SYLLABLES = {"fr": 12, "en": 10, "de": 10}
FIXED_THRESHOLDS = (0.95, 1.0)


class System(NamedTuple):
    options: FormOptions
    settings: VerseSettings


class Bench:
    def __init__(self, model: Path, dictionary: Path | None, poems: list[Poem], workdir: Path) -> None:
        self._bundle, self._poems, self._workdir = load_bundle(model), poems, workdir
        self.genre = poems[0].genre
        self._languages = tuple(
            lexicon(code).language for code in (self._bundle.manifest.source, self._bundle.manifest.target)
        )
        self._dictionary = find_dictionary(dictionary, *self._languages)
        self._translator = Translator(self._bundle)
        self._versifier = Versifier(self._bundle, self._dictionary, self._translator.translate)
        self._bias = np.zeros(self._bundle.tokenizer.target_size, np.float32)
        self.settings = VerseSettings(Weighting.load())
        self.everything = FormOptions(self.genre, SCHEMES[self.genre], SYLLABLES[self._languages[1]])
        workdir.mkdir(parents=True, exist_ok=True)

    def results(self) -> dict[str, System]:
        key_words = dataclasses.replace(self.settings, thresholds=(genres()[self.genre].semantic, 0))
        systems = {
            "no constraints": System(FormOptions("none"), self.settings),
            "key words alone": System(FormOptions("none"), key_words),
            "rhyme alone": System(FormOptions("none", self.everything.rhyme), self.settings),
            "all demanded": System(self.everything, self.settings),
        }
        counts = engine_for(self._bundle).capabilities.left_to_right
        return systems if counts else dict(list(systems.items())[:3])

    def ablation(self, unpenalised: Path) -> dict[str, System]:
        """A feature is removed by setting it to zero, without training again."""
        changes: dict[str, dict] = {"fixed weights": {"weighting": FIXED}, "learned weights": {}}
        if unpenalised.exists():
            changes["learned without the penalty"] = {"weighting": Weighting.load(unpenalised)}
        changes |= {f"without {name}": {"hidden": (column,)} for column, name in enumerate(FEATURES)}
        changes["fixed thresholds"] = {"thresholds": FIXED_THRESHOLDS}
        return {"no constraints": System(FormOptions("none"), self.settings), **self._varied(changes)}

    def thresholds(self) -> dict[str, System]:
        genre = genres()[self.genre]
        pairs = [(0.5, genre.formal), (0.95, genre.formal), (0.95, 0.5)]
        return self._varied({f"semantic {pair[0]}, formal {pair[1]}": {"thresholds": pair} for pair in pairs})

    def report(self, systems: dict[str, System]) -> None:
        """Every system is scored against the full form, whatever was demanded of it."""
        runs = {label: self._run(label, system) for label, system in systems.items()}
        outputs = {
            label: [[line["text"] for line in verse["lines"]] for verse in own] for label, own in runs.items()
        }
        sources, references, _ = zip(*self._poems, strict=True)
        print(
            verse_markdown(
                score_poems(sources, references, outputs, self._languages, self.everything, self._dictionary)
            )
        )
        for label, verses in runs.items():
            forced = [line["forced"] for verse in verses for line in verse["lines"]]
            seconds = np.median([verse["seconds"] for verse in verses])
            print(f"{label}: {sum(forced)} of {len(forced)} lines forced; median {seconds:.2f} CPU s a poem")

    def time_plain_translation(self) -> None:
        """The jitted beam of `levt translate`, which is given each poem's lines as one batch."""
        seconds = [_timed(self._translator.translate, poem.source)[1] for poem in self._poems]
        print(f"levt translate: median {np.median(seconds):.2f} CPU s a poem")

    def _varied(self, changes: dict[str, dict]) -> dict[str, System]:
        return {
            label: System(FormOptions(self.genre), dataclasses.replace(self.settings, **own))
            for label, own in changes.items()
        }

    def _run(self, label: str, system: System) -> list[dict]:
        path = self._workdir / f"{label}.jsonl"
        done = list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) if path.exists() else []
        for poem in self._poems[len(done) :]:
            verse, seconds = _timed(self._versifier.translate, poem.source, *system, self._bias)
            if verse.error:
                raise SystemExit(f"{label}, poem {len(done) + 1}: {verse.error}")
            done.append({**dataclasses.asdict(verse), "seconds": seconds})
            with path.open("a", encoding="utf-8") as stream:
                stream.write(json.dumps(done[-1], ensure_ascii=False) + "\n")
        return done[: len(self._poems)]


def _timed(function, *arguments: Iterable):
    started = time.process_time()
    return function(*arguments), time.process_time() - started
