"""Resumable training state, through Orbax."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

import jax
import orbax.checkpoint as ocp
from etils import epath

from levt_jax.errors import LevtError
from levt_jax.mesh import is_out_of_memory

T = TypeVar("T")

FORMAT_VERSION = 1
_KEPT = 2


@dataclass(frozen=True)
class Position:
    """How far a run has come. The step also fixes the data order and the random keys."""

    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    flops: int = 0


class Checkpoints:
    """The latest few checkpoints of one run. Saving goes on in the background until the block ends.

    Every process of a job makes the same calls, and writes its own share of the arrays.
    """

    def __init__(self, folder: Path | str, corpus_fingerprint: int, start_digest: str | None = None) -> None:
        """`folder` is a local path, or the address of one in a bucket."""
        self._folder = epath.Path(folder.resolve() if isinstance(folder, Path) else folder)
        self._corpus, self._start = corpus_fingerprint, start_digest
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(_KEPT), cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(self._folder, options=options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._writing():
            self._manager.close()

    def save(self, state: object, position: Position) -> None:
        record = {"format_version": FORMAT_VERSION, "corpus": self._corpus, "start": self._start}
        record |= dataclasses.asdict(position)
        items = ocp.args.Composite(state=ocp.args.StandardSave(state), position=ocp.args.JsonSave(record))
        with self._writing():
            self._manager.save(position.step, args=items)

    def wait(self) -> None:
        with self._writing():
            self._manager.wait_until_finished()

    def check(self) -> None:
        """Refuses another corpus or starting model, before anything is prepared for it."""
        if (step := self._manager.latest_step()) is not None:
            with contextlib.suppress(OSError, ValueError, KeyError):  # `restore` deals with damage.
                self._position(step)

    def restore(self, initial: T, warn: Callable[[str], None]) -> tuple[T, Position]:
        """The latest checkpoint that can be read, sharded as `initial` is; or `initial` if there is none."""
        steps = sorted(self._manager.all_steps(), reverse=True)
        for index, step in enumerate(steps):
            try:
                restored = self._restore(step, initial)
            except LevtError:
                raise
            except Exception as error:  # Orbax has no common type for a damaged file.
                if is_out_of_memory(error):
                    raise
                warn(f"Cannot read the checkpoint {self._folder / str(step)}: {str(error)[:200]}")
                continue
            self._set_aside(steps[:index])
            return restored
        if steps:
            raise LevtError(f"No checkpoint in {self._folder} can be read. Move it away to start again.")
        return initial, Position()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError.
            raise LevtError(
                f"Cannot save a checkpoint in {self._folder}: {str(error)[:200]}. "
                "The earlier ones are intact, so make room and run again."
            ) from None

    def _set_aside(self, damaged: list[int]) -> None:
        """Orbax would not save an earlier step while these are there."""
        if jax.process_index() == 0:
            for step in damaged:
                (self._folder / f"damaged-{step}").rmtree(missing_ok=True)
                (self._folder / str(step)).rename(self._folder / f"damaged-{step}")
        ocp.multihost.sync_global_processes(f"set aside {damaged}")
        self._manager.reload()

    def _restore(self, step: int, initial: T) -> tuple[T, Position]:
        position = self._position(step)
        items = self._manager.restore(step, args=ocp.args.Composite(state=ocp.args.StandardRestore(initial)))
        return items.state, position

    def _position(self, step: int) -> Position:
        record = self._manager.restore(
            step, args=ocp.args.Composite(position=ocp.args.JsonRestore())
        ).position
        if record.pop("format_version") > FORMAT_VERSION:
            raise LevtError(f"The checkpoints in {self._folder} have a newer format. Upgrade levt-jax.")
        if record.pop("corpus") != self._corpus:
            raise LevtError(
                f"The files of 'data.train' differ from those that {self._folder.parent} was trained on. "
                "Use the same files, or a new --workdir."
            )
        if record.pop("start", None) != self._start:
            raise LevtError(
                f"The run in {self._folder.parent} did not start from the model in 'train.start_from'. "
                "Name the same model, or use a new --workdir."
            )
        return Position(**record)
