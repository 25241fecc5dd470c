"""Generations of a run's state under `checkpoints/<model key>/<sweep>/`.

A generation with a manifest is a checkpoint. The manifest is written last and holds each file's
checksum. Generations without one are the Spark engine's hand-over from a step to the next.
"""

import logging
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from followlens.blocks.arrays import checksum, read_arrays, write_arrays
from followlens.models.counts import Counts, Sparse
from followlens.storage import Storage
from followlens.training.model import Key
from followlens.training.plan import Plan
from followlens.workers import Workers

log = logging.getLogger(__name__)

FORMAT = 1
CHECKPOINTS = "checkpoints"
_KEPT = 2  # so that a damaged newest one has a fallback


@dataclass
class Progress:
    """What the driver holds between steps."""

    counts: Counts
    sums: Counts  # of the counts over the averaged steps so far
    sweep: int | None = None
    trace: list[tuple[int, float]] = field(default_factory=list)

    @classmethod
    def at_start(cls, plan: Plan) -> "Progress":
        return cls(plan.sampler.new_counts(), plan.sampler.new_counts(np.float32))


def generation_path(key: Key, sweep: int, name: str) -> str:
    return f"{_folder(key, sweep)}/{name}"


def block_file(number: int) -> str:
    return f"block-{number:05}.arrow"


def save_checkpoint(
    storage: Storage, plan: Plan, sweep: int, progress: Progress, block_checksums: list[str]
) -> None:
    """Completes a generation whose blocks are written."""
    files = {block_file(number): value for number, value in enumerate(block_checksums)}
    for name, counts in _driver_files(progress).items():
        arrays = counts.to_sparse()._asdict()
        write_arrays(storage, generation_path(plan.key, sweep, name), arrays)
        files[name] = checksum(arrays)
    manifest = {"plan": plan.fingerprint, "trace": progress.trace, "files": files}
    storage.write_manifest(_manifest_path(plan.key, sweep), FORMAT, manifest)
    prune(storage, plan.key, sweep)


def resume(storage: Storage, plan: Plan, workers: Workers) -> Progress:
    """The newest sound checkpoint of this plan, or the start. Discards all that came after it."""
    progress = Progress.at_start(plan)
    for sweep in reversed(_generations(storage, plan.key)):
        trace = _verify(storage, plan, sweep, workers)
        if trace is None:
            storage.delete(_folder(plan.key, sweep))
            continue
        for name, counts in _driver_files(progress).items():
            counts.add_sparse(read_sparse(storage, generation_path(plan.key, sweep, name)))
        progress.counts.add_up()
        progress.sweep, progress.trace = sweep, trace
        log.info("Resuming run %s from its checkpoint at sweep %d", plan.key, sweep)
        break
    return progress


def prune(storage: Storage, key: Key, current: int) -> None:
    """Keeps the current generation and the newest checkpoints."""
    sweeps = _generations(storage, key)
    saved = [sweep for sweep in sweeps if storage.exists(_manifest_path(key, sweep))]
    for sweep in set(sweeps) - {current, *saved[-_KEPT:]}:
        storage.delete(_folder(key, sweep))


def discard_checkpoints(storage: Storage, key: Key) -> None:
    storage.delete(f"{CHECKPOINTS}/{key}")


def read_sparse(storage: Storage, path: str) -> Sparse:
    return Sparse(**read_arrays(storage, path))


def _verify(
    storage: Storage, plan: Plan, sweep: int, workers: Workers
) -> list[tuple[int, float]] | None:
    """The checkpoint's trace, if it is whole and belongs to the plan."""
    key = plan.key
    if not storage.exists(_manifest_path(key, sweep)):
        return None

    def is_sound(file: tuple[str, str]) -> bool:
        try:
            return checksum(read_arrays(storage, generation_path(key, sweep, file[0]))) == file[1]
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
            return False

    try:
        manifest = storage.read_manifest(_manifest_path(key, sweep), FORMAT)
        if manifest["plan"] != plan.fingerprint:
            log.warning("Skipping the checkpoint at sweep %d: it is of other settings", sweep)
            return None
        if all(workers.map(is_sound, list(manifest["files"].items()))):
            return [tuple(point) for point in manifest["trace"]]
    except (ValueError, KeyError):
        pass
    log.warning("Skipping the checkpoint at sweep %d: it is damaged", sweep)
    return None


def _driver_files(progress: Progress) -> dict[str, Counts]:
    return {"counts.arrow": progress.counts, "sums.arrow": progress.sums}


def _generations(storage: Storage, key: Key) -> list[int]:
    return [int(name) for name in storage.names(f"{CHECKPOINTS}/{key}") if name.isdigit()]


def _folder(key: Key, sweep: int) -> str:
    return f"{CHECKPOINTS}/{key}/{sweep:07}"


def _manifest_path(key: Key, sweep: int) -> str:
    return generation_path(key, sweep, "manifest.json")
