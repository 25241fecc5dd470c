"""Runs independent tasks in threads or on Spark executors.

Tasks read and write the storage root themselves and return little, so a task must be safe to
run twice, and Spark needs no storage connector of its own.
"""

import errno
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar, cast
from urllib.parse import urlsplit

import psutil

from followlens.errors import FollowlensError
from followlens.resources import bundled
from followlens.settings import Settings

if TYPE_CHECKING:
    from pyspark import SparkContext

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOOPBACK = "127.0.0.1"
_ATTEMPTS = 4  # per task, as on a cluster; local Spark allows one unless told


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
        from py4j.protocol import Py4JError

        if not items:
            return []
        try:
            results = self.context.parallelize(items, len(items)).map(partial(_try, task)).collect()
        except Py4JError as error:
            raise FollowlensError(f"A Spark job failed: {_cause(error)}") from error
        for result in results:
            if isinstance(result, Exception):
                raise result
        return cast(list[Result], results)


def _try(task: Callable[[Item], Result], item: Item) -> Result | Exception:
    """Hands the driver the errors that no retry would cure, as they are."""
    try:
        return task(item)
    except FollowlensError as error:
        return error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return error
        raise


def _cause(error: Exception) -> str:
    """The line that says most in a Java stack trace, which may hold a Python one."""
    lines = str(error).splitlines()
    python = [line for line in lines if re.match(r"[\w.]+(Error|Exception): ", line)]
    java = [line.removeprefix(": ") for line in lines if line.startswith(": ")]
    return (python or java or lines)[0][:400]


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

    # Nothing here passes pandas objects through Spark.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    conf = SparkConf()
    if not _is_submitted():
        os.environ.update(spark_environment(settings))
        conf.setAll(list(spark_properties(settings).items()))
    try:
        context = SparkContext(conf=conf)
    except Exception as error:
        raise FollowlensError(
            f"Spark did not start: {_cause(error)}. Check spark_master, or use --engine threads."
        ) from error
    try:
        yield SparkWorkers(context)
    finally:
        context.stop()


def master_is_local(settings: Settings) -> bool:
    """True if Spark runs its tasks inside the driver."""
    master = settings.spark_master or "local"
    if _is_submitted():
        from pyspark import SparkConf, SparkContext

        SparkContext._ensure_initialized()
        master = SparkConf().get("spark.master", master)
    return _is_local(master)


def _is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def spark_properties(settings: Settings) -> dict[str, str]:
    """What Spark is started with, here or by spark-submit. The user's own properties win."""
    java = [f"-Dlog4j2.configurationFile={(bundled('jobs') / 'log4j2.properties').as_uri()}"]
    properties = {
        "spark.app.name": "followlens",
        "spark.master": settings.spark_master or f"local[{local_cores(settings)},{_ATTEMPTS}]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if settings.workers:
        properties["spark.cores.max"] = str(settings.workers)
    if _stays_on_this_machine(settings):
        properties["spark.driver.host"] = properties["spark.driver.bindAddress"] = _LOOPBACK
    if _is_local(properties["spark.master"]):
        properties["spark.authenticate"] = "true"  # or other users here could reach the driver
        properties["spark.local.dir"] = os.fspath(settings.private_folder("spark"))
        # This JVM only hands out tasks, so it should start fast and leave the cores alone.
        java += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return properties | {"spark.driver.extraJavaOptions": " ".join(java)} | settings.spark_conf


def spark_environment(settings: Settings) -> dict[str, str]:
    wanted = {"PYSPARK_PYTHON": sys.executable}
    if _stays_on_this_machine(settings):
        wanted["SPARK_LOCAL_IP"] = _LOOPBACK
    return {name: os.environ.get(name, value) for name, value in wanted.items()}


def _stays_on_this_machine(settings: Settings) -> bool:
    master = settings.spark_master or "local"
    return master.startswith("local") or urlsplit(master).hostname in (_LOOPBACK, "localhost")


def _is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ
