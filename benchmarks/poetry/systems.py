"""Translating one set of poems in several ways. Each finished output is kept, so a run resumes."""

import dataclasses
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sacrebleu import CHRF

from benchmarks.poetry.poems import Poem
from levt_jax.engines.protocol import engine_for
from levt_jax.evaluation.quality import RESAMPLES
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.weighting import Weighting
from levt_jax.poetry.scores import Poems, score_poems, verse_markdown
from levt_jax.poetry.sounds.forms import FormOptions, genres
from levt_jax.poetry.sounds.lexicon import lexicon
from levt_jax.poetry.versifier import VerseSettings, Versifier
from levt_jax.storage.bundle import load_bundle
from levt_jax.translator import Translator

SCHEMES = {"sonnet": "ABABCDCDEFEFGG", "regulated": "ABCB", "narrative": "ABCB", "free": "ABCB"}
SYLLABLES = {"fr": 12, "en": 10, "de": 10}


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
        genre = genres()[self.genre]
        key_words = dataclasses.replace(
            self.settings, genre={"semantic": genre.semantic, "price": genre.price}
        )
        systems = {
            "no constraints": System(FormOptions("none"), self.settings),
            "key words alone": System(FormOptions("none"), key_words),
            "rhyme alone": System(FormOptions("none", self.everything.rhyme), self.settings),
            "all demanded": System(self.everything, self.settings),
        }
        counts = engine_for(self._bundle).capabilities.left_to_right
        return systems if counts else dict(list(systems.items())[:3])

    def prices(self, flat: Sequence[float]) -> dict[str, System]:
        """The learned priorities, and then one price for every key word, in nats."""
        same = (
            VerseSettings(Weighting.flat(), {"price": 2 * price}) for price in flat
        )  # Its priority is a half.
        systems = {
            f"flat price {price:g}": System(self.everything, own)
            for price, own in zip(flat, same, strict=True)
        }
        return {"all demanded": System(self.everything, self.settings), **systems}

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
            lines = [line for verse in verses for line in verse["lines"]]
            forced, faulty = (sum(bool(line[key]) for line in lines) for key in ("forced", "faults"))
            low, high = _chrf_interval(outputs[label], next(iter(outputs.values())), references)
            seconds = np.median([verse["seconds"] for verse in verses])
            print(
                f"{label}: of {len(lines)} lines, {forced} forced and {faulty} with faults; "
                f"chrF {low:+.2f} to {high:+.2f} from the first; median {seconds:.2f} CPU s a poem"
            )

    def time_plain_translation(self) -> None:
        """The jitted beam of `levt translate`, which is given each poem's lines as one batch."""
        seconds = [_timed(self._translator.translate, poem.source)[1] for poem in self._poems]
        print(f"levt translate: median {np.median(seconds):.2f} CPU s a poem")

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


def _chrf_interval(output: Poems, first: Poems, references: Poems) -> np.ndarray:
    """The 95% interval of the difference between two systems, over paired resamples of the poems."""
    metric = CHRF(references=[[" ".join(poem) for poem in references]])
    counts = np.array(
        [metric._extract_corpus_statistics(list(map(" ".join, own)), None) for own in (output, first)]
    )
    draws = np.random.default_rng(0).integers(len(references), size=(RESAMPLES, len(references)))
    scores = [
        [metric._compute_score_from_stats(own[draw].sum(axis=0)).score for own in counts] for draw in draws
    ]
    return np.quantile(np.subtract(*np.transpose(scores)), [0.025, 0.975])


def _timed(function, *arguments: Iterable):
    started = time.process_time()
    return function(*arguments), time.process_time() - started
