"""Runs independent tasks in threads or on Spark executors.

Tasks read and write the storage root themselves and return little, so a task must be safe to
run twice, and Spark needs no storage connector of its own.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol, TypeVar

import psutil

from followlens.errors import FollowlensError
from followlens.settings import Settings

if TYPE_CHECKING:
    from pyspark import SparkContext

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once. Results must not depend on it."""

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Results in the order of the items."""


class ThreadWorkers:
    def __init__(self, pool: ThreadPoolExecutor, slots: int) -> None:
        self._pool = pool
        self.slots = slots

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return list(self._pool.map(task, items))


class SparkWorkers:
    def __init__(self, context: "SparkContext") -> None:
        self.context = context

    @property
    def slots(self) -> int:
        return self.context.defaultParallelism

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if not items:
            return []
        return self.context.parallelize(items, len(items)).map(task).collect()


def local_cores(settings: Settings) -> int:
    if settings.workers:
        return settings.workers
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


@contextmanager
def thread_workers(slots: int) -> Iterator[ThreadWorkers]:
    pool = ThreadPoolExecutor(slots)
    try:
        yield ThreadWorkers(pool, slots)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def spark_workers(settings: Settings) -> Iterator[SparkWorkers]:
    """Starts Spark, which needs Java: see `followlens.local.java`."""
    from pyspark import SparkConf, SparkContext

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    conf = SparkConf().setAppName("followlens")
    conf.setMaster(settings.spark_master or f"local[{local_cores(settings)}]")
    conf.set("spark.ui.enabled", "false").set("spark.ui.showConsoleProgress", "false")
    conf.setAll(list(settings.spark_conf.items()))
    try:
        context = SparkContext(conf=conf)
    except Exception as error:
        raise FollowlensError(f"Spark did not start: {error}") from error
    try:
        yield SparkWorkers(context)
    finally:
        context.stop()
