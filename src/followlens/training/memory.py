"""Estimates the memory that a run needs, to refuse one that cannot fit before it starts."""

from dataclasses import dataclass
from pathlib import Path

import psutil

from followlens.blocks.corpus import block_path
from followlens.errors import FollowlensError
from followlens.models.block import index_type
from followlens.models.vectors import padded
from followlens.settings import Settings
from followlens.storage import Storage
from followlens.training.plan import Plan
from followlens.workers import local_cores, master_is_local

GB = 1e9
_PROCESS = 0.3 * GB  # Python with Numba and Arrow
_JVM = 0.7 * GB
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Footprint:
    """In bytes."""

    table: int  # one copy of the shared counts
    blocks: int  # the corpus
    states: int  # hidden variables and the accounts' counts and their sums
    own_rows: int  # a running block's two copies of its rows, if it sweeps between syncs
    block_count: int

    @classmethod
    def of(cls, storage: Storage, plan: Plan) -> "Footprint":
        corpus, topics = plan.corpus, plan.sampler.topics
        rows, row = corpus.term_count + corpus.account_count, padded(topics + 1) * 4
        used_rows = min(rows, corpus.sample_count // corpus.block_count)
        return cls(
            table=rows * row,
            blocks=sum(
                storage.size(block_path(corpus.corpus_id, number))
                for number in range(corpus.block_count)
            ),
            states=corpus.token_count * index_type(topics).itemsize
            + corpus.link_count * index_type(2 * topics).itemsize
            + corpus.account_count * topics * 8,
            own_rows=2 * used_rows * row if plan.sync_every > 1 else 0,
            block_count=corpus.block_count,
        )

    @property
    def driver(self) -> float:
        # The counts, their sums, and a sparse or final copy of one of them.
        return _PROCESS + 4 * self.table

    def threads(self, cores: int) -> float:
        return (
            self.driver + self.blocks + self.states + min(cores, self.block_count) * self.own_rows
        )

    @property
    def executor_core(self) -> float:
        one_block = (self.blocks + self.states) / self.block_count
        return _PROCESS + 3 * self.table + 2 * one_block + self.own_rows

    def spark(self, local_cores: int) -> float:
        """On the driver's machine, where `local_cores` is 0 if the executors are elsewhere."""
        return self.driver + _JVM + min(local_cores, self.block_count) * self.executor_core


def check_memory(storage: Storage, plan: Plan, settings: Settings, *, on_spark: bool) -> float:
    """Returns the bytes that the run needs on this machine."""
    footprint, cores = Footprint.of(storage, plan), local_cores(settings)
    executors_here = cores if master_is_local(settings) else 0
    needed = footprint.spark(executors_here) if on_spark else footprint.threads(cores)
    limit = settings.memory_limit_gb * GB if settings.memory_limit_gb else _machine_memory()
    if needed > limit:
        other = "fewer --workers" if on_spark else "--engine spark, which holds one block a core"
        raise FollowlensError(
            f"Training needs about {needed / GB:.1f} GB of memory, and {limit / GB:.1f} GB is "
            f"available. Use fewer --topics, a shorter window_days, or {other}. "
            "memory_limit_gb sets the limit."
        )
    return needed


def _machine_memory() -> int:
    available = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    return min(available, int(limit)) if limit.isdigit() else available
