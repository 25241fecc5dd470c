"""Chooses where a stage's tasks run."""

from contextlib import AbstractContextManager

from followlens.local.java import ensure_java
from followlens.settings import Settings
from followlens.workers import Workers, local_cores, master_is_local, spark_workers, thread_workers


def sweeps_on_spark(settings: Settings) -> bool:
    # On one machine, a round trip through Spark costs more than a small sweep and gains nothing.
    return settings.engine == "spark" or (
        settings.engine == "auto" and not master_is_local(settings)
    )


def open_workers(settings: Settings, *, on_spark: bool = True) -> AbstractContextManager[Workers]:
    if settings.engine == "threads" or not on_spark:
        return thread_workers(local_cores(settings))
    ensure_java(settings)
    return spark_workers(settings)
