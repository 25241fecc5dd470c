"""The two ways to take a step over all blocks. Both give the same bits."""

from functools import partial
from typing import Protocol

from followlens.blocks.arrays import write_arrays
from followlens.models.block import Block
from followlens.models.counts import Counts
from followlens.training.block_step import BlockState, BlockStep, Outcome
from followlens.training.checkpoints import generation_path, prune, read_sparse
from followlens.workers import SparkWorkers, Workers


class Engine(Protocol):
    name: str

    def advance(self, work: BlockStep, counts: Counts) -> list[Outcome]:
        """Steps every block against `counts`, then replaces its table with the new tally."""


def engine_for(workers: Workers) -> Engine:
    return SparkEngine(workers) if isinstance(workers, SparkWorkers) else ThreadEngine(workers)


class ThreadEngine:
    """Keeps the states in memory, and shares one table among the threads."""

    name = "threads"

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._blocks: dict[int, Block] = {}
        self._states: dict[int, BlockState] = {}

    def advance(self, work: BlockStep, counts: Counts) -> list[Outcome]:
        corpus, parts = work.plan.corpus, self._workers.slots

        def step(number: int) -> Outcome:
            if number not in self._blocks:
                self._blocks[number] = work.block(number)
            self._states[number], outcome = work.run(
                number, self._blocks[number], counts, self._states.get(number), hand_over=False
            )
            return outcome

        outcomes = self._workers.map(step, range(corpus.block_count))
        blocks = [(block, self._states[number].states) for number, block in self._blocks.items()]
        self._workers.map(lambda part: counts.recount(blocks, part, parts), range(parts))
        return outcomes


class SparkEngine:
    """One job a step, with one task a core. Only file names and a few numbers pass through Spark.

    No job depends on an earlier one, so there is no lineage to grow. Each task writes its own
    tally to a file of its own, so one that runs twice is still counted once.
    """

    name = "spark"

    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def advance(self, work: BlockStep, counts: Counts) -> list[Outcome]:
        storage, blocks = work.storage, work.plan.corpus.block_count
        write_arrays(storage, _shared_path(work), counts.to_sparse()._asdict(), durable=False)
        tasks = min(blocks, self._workers.slots)
        shares = [range(blocks * i // tasks, blocks * (i + 1) // tasks) for i in range(tasks)]
        results = self._workers.map(partial(_step_blocks, work), shares)

        counts.table[:] = 0
        for share in shares:
            counts.add_sparse(read_sparse(storage, _tally_path(work, share)))
            storage.delete(_tally_path(work, share))
        storage.delete(_shared_path(work))
        prune(storage, work.plan.key, work.step.end)
        return [outcome for outcomes in results for outcome in outcomes]


def _step_blocks(work: BlockStep, numbers: range) -> list[Outcome]:
    storage, plan = work.storage, work.plan
    counts, tally = plan.sampler.new_counts(), plan.sampler.new_counts()
    counts.add_sparse(read_sparse(storage, _shared_path(work)))
    counts.add_up()
    outcomes = []
    for number in numbers:
        block = work.block(number)
        state, outcome = work.run(number, block, counts, None, hand_over=True)
        tally.tally(block, state.states)
        outcomes.append(outcome)
    write_arrays(storage, _tally_path(work, numbers), tally.to_sparse()._asdict(), durable=False)
    return outcomes


def _shared_path(work: BlockStep) -> str:
    return generation_path(work.plan.key, work.step.end, "shared.arrow")


def _tally_path(work: BlockStep, numbers: range) -> str:
    name = f"tally-{numbers.start}-{numbers.stop}.arrow"
    return generation_path(work.plan.key, work.step.end, name)
