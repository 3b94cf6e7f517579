"""A training run, from parallel files to a model folder."""

import itertools
import time
from collections.abc import Callable
from typing import Protocol

import jax
import numpy as np

from levt_jax.config import Config
from levt_jax.data.batching import Batches
from levt_jax.data.corpus import Corpus, ParallelFiles
from levt_jax.data.inline_terms import inline_term_pairs
from levt_jax.data.stand_ins import stand_in_pairs
from levt_jax.errors import LevtError
from levt_jax.models.families import make_model
from levt_jax.storage.bundle import Bundle, save_bundle
from levt_jax.storage.checkpoint import Checkpoints, Position
from levt_jax.storage.compiled import use_compilation_cache
from levt_jax.storage.manifest import Manifest
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.training import validation
from levt_jax.training.optimizer import learning_rate, progress
from levt_jax.training.step import Stepper, TrainState
from levt_jax.training.workdir import Workdir


class Display(Protocol):
    def say(self, message: str) -> None: ...

    def show(self, share: float, note: str) -> None: ...


def train(
    config: Config, files: ParallelFiles, valid: ParallelFiles | None, workdir: Workdir, display: Display
) -> None:
    """Trains until the config's limit, going on from the latest checkpoint if there is one."""
    use_compilation_cache()
    tokenizer = workdir.tokenizer(files, config.data.vocab_size)
    corpus = tokenized(files, tokenizer, config, display.say)
    held_out = list(itertools.islice(valid or (), config.train.validation_pairs))
    stepper = Stepper(make_model(config.model, tokenizer, config.seed), config.train, config.seed)
    manifest = Manifest(
        source=config.data.source,
        target=config.data.target,
        tokenizer="sentencepiece",
        model=config.model,
        search=validation.splitting_lengths(corpus),
    )
    pad, settings = tokenizer.symbols.pad, config.train
    batches = Batches(corpus, tokens=settings.batch_tokens, shapes=settings.shapes, pad=pad, seed=config.seed)

    def bundle(state: TrainState) -> Bundle:
        return Bundle(manifest, tokenizer, stepper.model(state))

    with Checkpoints(workdir.checkpoints, files.fingerprint()) as checkpoints:
        state, at = checkpoints.restore(stepper.initial, display.say)
        if at.step:
            display.say(f"Resuming from step {at.step}.")
        workdir.rewind_metrics(at.step)
        logged, recent = at, []
        for batch in batches.starting_at(at.step):
            if progress(settings, at.step, at.seconds) >= 1:
                break
            stepper.prepare(state, batch)
            lr, started = learning_rate(settings, at.step, at.seconds), time.perf_counter()
            state, losses = jax.block_until_ready(stepper(state, batch, at.step, lr))
            tokens = int(np.sum(batch.target != pad)) - np.shape(batch.target)[0]
            at = Position(at.step + 1, at.seconds + time.perf_counter() - started, at.tokens + tokens)
            recent.append({name: float(loss) for name, loss in losses.items()})
            if not np.isfinite(loss := sum(recent[-1].values())):
                raise LevtError(f"The loss is not finite at step {at.step}. Lower 'train.lr' and run again.")

            share = progress(settings, at.step, at.seconds)
            display.show(share, f"step {at.step}, loss {loss:.2f}")
            if at.step % settings.log_every == 0 or share >= 1:
                workdir.log(
                    **_metrics(logged, at, recent), lr=lr, epochs=round(at.step / batches.per_epoch, 3)
                )
                logged, recent = at, []
            if at.step % settings.checkpoint_every == 0 or share >= 1:
                if not all(np.isfinite(weight).all() for weight in jax.tree.leaves(state.weights)):
                    raise LevtError(f"The weights are not finite at step {at.step}. Lower 'train.lr'.")
                checkpoints.save(state, at)
            if held_out and at.step % settings.validate_every == 0 and share < 1:
                score = validation.bleu(bundle(state), held_out)
                workdir.log(step=at.step, valid_bleu=round(score, 2))
                display.say(f"Step {at.step}: validation BLEU {score:.1f}.")

    final = bundle(state)
    if held_out:
        final, score = validation.tuned(final, held_out)
        workdir.log(step=at.step, valid_bleu=round(score, 2))
        display.say(f"Step {at.step}: validation BLEU {score:.1f} with tuned search settings.")
    save_bundle(final, workdir.model)
    display.say(
        f"Trained for {at.step} steps in {at.seconds / 60:.1f} minutes. The model is in {workdir.model}."
    )


def tokenized(
    files: ParallelFiles, tokenizer: Tokenizer, config: Config, say: Callable[[str], None]
) -> Corpus:
    """The training pairs, with the extra ones that teach stand-ins and inline terms."""
    pairs, symbols = list(files), tokenizer.symbols
    encoded = [(tokenizer.encode_source(source), tokenizer.encode_source(target)) for source, target in pairs]
    encoded += stand_in_pairs(pairs, tokenizer, config.data.stand_in_share, config.seed)
    if form := config.model.inline_terms:
        encoded += inline_term_pairs(pairs, tokenizer, config.data.inline_term_share, form, config.seed)
    corpus = Corpus.of(encoded, symbols.begin, symbols.end, config.data.max_length)
    kept = len(corpus.source.lengths)
    say(f"Training on {kept} pairs with {tokenizer.target_size} pieces; {len(encoded) - kept} were too long.")
    return corpus


def _metrics(before: Position, now: Position, losses: list[dict[str, float]]) -> dict[str, float]:
    means = {f"{name}_loss": float(np.mean([step[name] for step in losses])) for name in losses[0]}
    return {
        "step": now.step,
        "minutes": round(now.seconds / 60, 3),
        "tokens": now.tokens,
        "loss": sum(means.values()),
        **means,
        "tokens_per_second": round((now.tokens - before.tokens) / (now.seconds - before.seconds)),
    }
