"""`python faults.py FAULT ARGUMENTS...` is the followlens command, with a fault at sweep 6."""

import os
import signal
import sys
import threading

import psutil
import pyarrow as pa

from followlens.cli import main
from followlens.models.sampler import Sampler
from followlens.storage import Storage
from followlens.training.block_step import BlockStep
from followlens.workers import SparkWorkers

SWEEP = 6
FOLDER = f"/{SWEEP:07}/"


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def before(owner, name, act):
    """`act` sees each call's arguments, and may return others."""
    real = getattr(owner, name)
    setattr(owner, name, lambda *given, **named: real(*(act(*given) or given), **named))


def during_the_spark_job(act):
    def watch(_, task, items):
        work, *_ = getattr(task, "args", [None])
        if isinstance(work, BlockStep) and work.step.end == SWEEP:
            threading.Timer(0.03, act).start()

    before(SparkWorkers, "map", watch)


def killed_mid_sweep():
    before(Sampler, "sweep", lambda *a: die() if (a[2], a[5][0]) == (2, SWEEP) else None)


def killed_in_checkpoint():
    before(
        Storage, "create", lambda _, path: die() if path.endswith(f"{FOLDER}sums.arrow") else None
    )


def spark_driver_killed():
    during_the_spark_job(die)


def executor_killed():
    def kill():
        workers = [psutil.Process(int(pid)) for pid in os.environ["WORKER_PIDS"].split()]
        executor = next(child for worker in workers for child in worker.children())
        executor.kill()
        print("killed an executor", file=sys.stderr)

    during_the_spark_job(kill)


def task_run_twice():
    real = SparkWorkers.map
    SparkWorkers.map = lambda self, task, items: real(self, task, [items[0], *items])[1:]


def disk_full():
    before(pa, "OSFile", lambda path, mode: ("/dev/full", mode) if FOLDER in path else None)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    main(sys.argv[2:])
