"""A training run, from pairs of sentences to a model folder."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable
from typing import Protocol

import jax

from levt_jax.config import Config, TrainConfig
from levt_jax.data.batching import TARGET_COST, Batches
from levt_jax.data.corpus import read_corpus
from levt_jax.data.prepared import prepare
from levt_jax.data.sources import Pairs
from levt_jax.errors import LevtError
from levt_jax.mesh import make_mesh, row_multiple
from levt_jax.plots import learning_curve
from levt_jax.storage.bundle import Bundle, save_bundle
from levt_jax.storage.checkpoint import Checkpoints
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.training import validation
from levt_jax.training.characters import missing_characters, with_characters
from levt_jax.training.hosts import is_leader, leader_first, set_up_compilation_cache, wait_for_all
from levt_jax.training.metrics import Metrics
from levt_jax.training.step import Stepper, is_finite
from levt_jax.training.trainer import Trainer
from levt_jax.training.warm_start import (
    count_priors,
    load_start,
    random_start,
    start_digest,
    trained_shortlist,
)
from levt_jax.training.workdir import Workdir

_PROFILED_STEPS = 10


class ProgressDisplay(Protocol):
    def say(self, message: str) -> None: ...

    def show(self, share: float, note: str) -> None: ...


def train(
    config: Config,
    pairs: Pairs,
    valid: Pairs | None,
    workdir: Workdir,
    display: ProgressDisplay,
    profile: int | None = None,
    choose: Callable[[Bundle, Bundle], Bundle] = lambda start, trained: trained,
) -> bool:
    """Trains until the config's limit, going on from the latest checkpoint. False if SIGTERM came first.

    Every process of a job calls this.

    Args:
        profile: The step from which a few are traced.
        choose: From the models before and after training, the one to write.
    """
    set_up_compilation_cache()
    mesh, settings, say = make_mesh(config.mesh.devices), config.train, display.say
    start, model_place = load_start(config), workdir.place(workdir.model)
    saved = functools.partial(Checkpoints, workdir.checkpoints, pairs.fingerprint(), start_digest(config))
    with saved() as checkpoints:
        checkpoints.check()
    with leader_first("corpus"):
        if is_leader():
            start = _with_new_characters(start, pairs, workdir, say)
            tokenizer = start.tokenizer if start else workdir.tokenizer(pairs, config.data.vocab_size)
            corpus = prepare(pairs, tokenizer, config, workdir.corpus, say)
            workdir.store(workdir.corpus)
        else:
            workdir.follow(config)
            start = _with_new_characters(start, pairs, workdir, say)
            tokenizer = start.tokenizer if start else SentencePieces.load(workdir.folder)
            corpus = read_corpus(workdir.corpus)
    held_out = list(itertools.islice(valid.examples() if valid else (), settings.validation_pairs))
    validator = validation.Validator(held_out, tokenizer, config) if held_out and is_leader() else None
    batches = Batches(
        corpus,
        tokens=settings.batch_tokens,
        shapes=settings.shapes,
        pad=tokenizer.symbols.pad,
        seed=config.seed,
        multiple=row_multiple(mesh),
        target_cost=TARGET_COST * settings.edit_share,
    )
    if settings.epochs:
        steps = math.ceil(settings.epochs * batches.per_epoch / settings.accumulation)
        settings = dataclasses.replace(settings, steps=min(steps, settings.steps or steps))
    start = start or random_start(config, tokenizer)
    count_priors(start, corpus)
    shortlist = trained_shortlist(start, corpus)
    manifest = dataclasses.replace(start.manifest, search=validation.widened(start.manifest.search, corpus))
    stepper = Stepper(start.model, config, mesh, shortlist)
    say(f"The model has {stepper.parameters:,} parameters, on {mesh.size} × {mesh.devices[0].device_kind}.")

    with saved() as checkpoints:
        trainer = Trainer(stepper, batches, settings, *checkpoints.restore(stepper.initial(), say))
        if (step := trainer.at.step) and trainer.over and workdir.has_model():
            say(f"The run ended at step {step}, so nothing was changed. The model is in {model_place}.")
            return True
        if step:
            say(f"Resuming from step {step}.")
        if is_leader() and not trainer.over:
            workdir.record(config)
        if profile is not None and not step <= profile < (settings.steps or profile + 1):
            say(f"warning: this job does not take step {profile}, so nothing is profiled.")
        metrics = Metrics(workdir.metrics, workdir.tensorboard, step or -1) if is_leader() else None

        def validate(*, with_bleu: bool = True) -> None:
            bundle = Bundle(manifest, tokenizer, stepper.model(trainer.state), shortlist)
            if metrics and validator:
                _log_validation(step, validator.figures(bundle, with_bleu=with_bleu), metrics, say)
                workdir.store(workdir.metrics, workdir.tensorboard)
            wait_for_all(f"validated-{step}")

        if held_out and step == 0:
            validate(with_bleu=settings.start_from is not None)  # Random weights would decode long, for a 0.

        with trainer.stopping_at_sigterm():
            while not trainer.over:
                with jax.profiler.trace(workdir.tensorboard) if step == profile else contextlib.nullcontext():
                    step = trainer.advance(_next_pause(settings, step, profile), display.show)
                if step % settings.log_every == 0 or trainer.over:
                    figures = trainer.report()
                    if metrics:
                        metrics.log(step, **figures)
                if step % settings.checkpoint_every == 0 or trainer.over:
                    if not is_finite(trainer.state):
                        raise LevtError(f"The weights are not finite at step {step}. Lower 'train.lr'.")
                    if is_leader() and trainer.share >= 1 and (earlier := workdir.set_model_aside(step)):
                        say(f"The earlier model is now in {earlier}.")
                    if metrics:
                        workdir.store(workdir.metrics, workdir.tensorboard)
                    checkpoints.save(trainer.state, trainer.at)
                if held_out and step % settings.validate_every == 0 and not trainer.over:
                    validate()
            checkpoints.wait()
    if trainer.stopped:
        say(f"Stopped by SIGTERM, and saved step {step}. Run the same command to go on.")
        return False

    bundle = Bundle(manifest, tokenizer, stepper.model(trainer.state), shortlist)
    if metrics:
        bundle = choose(start, bundle)
        if validator:
            bundle, figures = validator.tuned(bundle)
            _log_validation(step, figures, metrics, say, " with tuned search settings")
        _export(bundle, workdir)
    wait_for_all("exported")
    say(f"Trained for {step} steps in {trainer.at.seconds / 60:.1f} minutes. The model is in {model_place}.")
    return True


def _with_new_characters(
    start: Bundle | None, pairs: Pairs, workdir: Workdir, say: Callable[[str], None]
) -> Bundle | None:
    if start is None:
        return None
    if characters := workdir.characters(functools.partial(missing_characters, start.tokenizer, pairs)):
        say(f"New characters in the vocabulary: {len(characters)}, such as {characters[:40]}")
    return with_characters(start, characters)


def _next_pause(config: TrainConfig, step: int, profile: int | None) -> int:
    """The next step after which the host has something to do."""
    intervals = (config.log_every, config.checkpoint_every, config.validate_every)
    pauses = [(step // interval + 1) * interval for interval in intervals]
    if config.minutes and step == 0:
        pauses.append(1)  # Until a step has been timed, it is not known whether a second one fits.
    if profile is not None and step <= profile:
        pauses.append(profile if step < profile else profile + _PROFILED_STEPS)
    return min(pauses)


def _log_validation(
    step: int, figures: dict[str, float], metrics: Metrics, say: Callable[[str], None], remark: str = ""
) -> None:
    names = {"valid_loss": "loss {:.3f}", "valid_bleu": "BLEU {:.1f}"}
    if figures:
        metrics.log(step, **figures)
        shown = ", ".join(names[name].format(value) for name, value in figures.items())
        say(f"Step {step}: validation {shown}{remark}.")


def _export(bundle: Bundle, workdir: Workdir) -> None:
    """The model comes last, since a run that has one counts as finished."""
    learning_curve(workdir.metrics, workdir.curve)
    save_bundle(bundle, workdir.model)
    workdir.store(workdir.metrics, workdir.tensorboard, workdir.curve, workdir.model)
