"""Two ways for a reader to use more than one core."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection
from typing import TypeVar

from followlens.errors import FollowlensError

Item = TypeVar("Item")

_MAX_PROCESSES = 4  # each has to read past the others' lines


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Makes the next item in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def process_count() -> int:
    """Only Linux forks safely, and a daemon may have no children."""
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)


def take_turns(work: Callable[[int], Iterator[Item]], count: int) -> Iterator[Item]:
    """Runs `work(0)`, `work(1)`... in forked processes, and takes an item from each in turn."""
    context = multiprocessing.get_context("fork")
    processes, inboxes = [], []
    try:
        for turn in range(count):
            inbox, outbox = context.Pipe(duplex=False)
            inboxes.append(inbox)
            process = context.Process(target=_send, args=(work(turn), outbox, inboxes), daemon=True)
            process.start()
            processes.append(process)
            outbox.close()
        for inbox in cycle(inboxes):
            try:
                item = inbox.recv()
            except EOFError:
                raise FollowlensError("a reading process was killed. Free some memory.") from None
            if isinstance(item, Exception):
                raise item
            if item is None:
                return
            yield item
    finally:
        for process in processes:
            process.kill()
            process.join()


def _send(items: Iterator[object], outbox: Connection, inboxes: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # collections would copy every page that is shared with the parent
    gc.set_threshold(100_000)
    for inbox in inboxes:  # so that sending fails once the parent is gone
        inbox.close()
    with suppress(BrokenPipeError):
        try:
            for item in items:
                outbox.send(item)
            outbox.send(None)
        except Exception as error:
            outbox.send(error)
