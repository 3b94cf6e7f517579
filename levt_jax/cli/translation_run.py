"""What the flags of `levt translate` add up to: a model, its options, a glossary, a journal and a report."""

import argparse
import contextlib
import dataclasses
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from levt_jax.cli import on_ray
from levt_jax.cli.display import Display
from levt_jax.cli.journal import Journal, resumable
from levt_jax.cli.streaming import shards_of, share_read, translate_stream, translate_texts
from levt_jax.cli.tally import Tally
from levt_jax.cli.term_flags import check_forbidden, glossary_of
from levt_jax.cluster.connection import check_address
from levt_jax.cluster.job import CorpusJob
from levt_jax.cluster.worker import NamedModel
from levt_jax.documents.review import ReviewPage
from levt_jax.documents.target_language import as_tag
from levt_jax.errors import LevtError
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.requests import Request, Translation
from levt_jax.storage.manifest import DEFAULT_EDITING_MODEL, DEFAULT_MODEL, read_manifest
from levt_jax.text.languages import matches
from levt_jax.translation.capabilities import needs_editing
from levt_jax.translation.options import Options, SearchOptions

if TYPE_CHECKING:
    from levt_jax.memory import TranslationMemory
    from levt_jax.translator import Pending


@dataclasses.dataclass(frozen=True)
class LoadedModel:
    """`submit` translates with the run's options. `backlog` is how many lines keep the model busy."""

    submit: Callable[[Iterable[Request]], "Pending"]
    backlog: int


class TranslationRun:
    """Making one checks the flags and finds the model. Only `load` imports JAX.

    Attributes:
        source, target: The two languages, with their regions.
        settings: The files, besides the input and the model, whose text may show in a translation.
    """

    def __init__(self, args: argparse.Namespace, declared: str | None = None) -> None:
        """`declared` is the target language that the input or the output's name shows."""
        check_forbidden(args)
        values = {field.name: getattr(args, field.name) for field in dataclasses.fields(SearchOptions)}
        self._args = args
        self._options = Options.of(values, args.protect or not args.no_protect)
        if args.score:
            self._options = dataclasses.replace(self._options, score=True)
        if args.ray:
            check_address(args.ray)
        args.model = args.model or (DEFAULT_EDITING_MODEL if needs_editing(self._options) else DEFAULT_MODEL)
        self._folder, self.source, self.target = _model(args, declared)
        self.settings = setting_files(args)

    def journal(self, output: Path | None, source: Path | None) -> contextlib.AbstractContextManager[Journal]:
        """Every flag counts but a cluster's address, and so does every file or model that a flag names."""
        others = [model_folder(name) for name in self._options.other_models.values()]
        flags = {**vars(self._args), "ray": bool(self._args.ray)}
        return resumable(output, flags, source, [self._folder, *self.settings, *others])

    def tally(self, name: str, display: Display, stack: contextlib.ExitStack) -> Tally:
        """With the page of `--report`, which is written when `stack` closes."""
        page = None
        if self._args.report:
            page = ReviewPage(self._args.report, title=name, source=self.source, target=self.target)
            stack.enter_context(page)
        return Tally(name, self._args.mode == "hard", display, page)

    def _all_options(self, display: Display) -> Options:
        args = self._args
        glossary = glossary_of(args, self.source, self.target, display.say, lemmas=args.lemmas)
        if glossary is not None and args.inflect is None and not matches(self.target, "de"):
            display.say(
                f"Terms are written exactly as listed: only German ones are inflected, not '{self.target}'."
            )
        return dataclasses.replace(
            self._options, glossary=glossary, memory=self._memory(), target=self.target
        )

    def _forbidding(self, requests: Iterable[Request]) -> list[Request]:
        return [dataclasses.replace(one, forbid=(*one.forbid, *self._args.forbid)) for one in requests]

    def streamed(
        self, stream: BinaryIO, requests: Iterable[Request], journal: Journal, display: Display
    ) -> Generator[list[Translation], None, None]:
        """Runs of results for the `requests` that are being read from `stream`, made here or on Ray."""
        args, lines = self._args, 0
        if args.ray:
            job = CorpusJob(NamedModel.of(args.model, args.source, args.target), self._all_options(display))
            shards = map(self._forbidding, shards_of(requests, on_ray.SHARD_LINES))
            yield from on_ray.translated_on_ray(shards, job, args.ray, journal, display)
            return
        model = self.load(display)
        for chunk in translate_stream(stream, requests, model.submit, model.backlog, journal):
            yield chunk
            display.show(share_read(stream), f"{(lines := lines + len(chunk))} lines")

    def load(self, display: Display) -> LoadedModel:
        options = self._all_options(display)
        reuse_freed_memory()
        from levt_jax.translator import Translator

        translator = Translator.load(self._folder)

        def submit(requests: Iterable[Request]) -> "Pending":
            return translator.submit(self._forbidding(requests), options)

        submit([])  # Refuses options that this model lacks, even if there is no input.
        display.show(None, "starting")
        return LoadedModel(submit, translator.backlog)

    def translations(
        self, requests: Sequence[Request], journal: Journal, display: Display
    ) -> dict[Request, Translation]:
        """Loads the model, and translates each distinct text once. Only a memory tells contexts apart."""
        model = self.load(display)
        asked = {one: one if self._args.memory else Request(one.text) for one in requests}
        results = translate_texts(asked.values(), model.submit, model.backlog // 2, journal, display.show)
        return {request: results[asked[request]] for request in requests}

    def _memory(self) -> "TranslationMemory | None":
        if not self._args.memory:
            return None
        from levt_jax.memory import TranslationMemory

        return TranslationMemory.load(self._args.memory, source=self.source, target=self.target)


def setting_files(args: argparse.Namespace) -> list[Path]:
    """No output may replace one of these or be less private, and a run resumes only if none has changed."""
    return list(map(Path, [*args.glossary, *args.memory, *filter(None, [args.score])]))


def _model(args: argparse.Namespace, declared: str | None) -> tuple[Path, str, str]:
    """Its folder, and the two languages with their regions. `declared` is a document's own target."""
    folder, target = None, args.target
    if declared and not target:
        # A name such as en.xlf shows the source. A target that the model lacks is the document's to refuse.
        with contextlib.suppress(LevtError):
            fitting = model_folder(args.model, args.source, declared)
            if not matches(declared, read_manifest(fitting).source):
                folder, target = fitting, declared
    folder = folder or model_folder(args.model, args.source, target)
    own = read_manifest(folder)
    return folder, _narrower(own.source, args.source), _narrower(own.target, target)


def _narrower(own: str, wanted: str | None) -> str:
    """Of two names for one language, the one with a region."""
    return as_tag(wanted) if wanted and as_tag(wanted).count("-") > as_tag(own).count("-") else own
