"""Scratch folders under the storage root, through which a job's tasks pass their tables."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from followlens.storage import Storage

SCRATCH = "cache/jobs"
_ABANDONED_SECONDS = 24 * 3600


@contextmanager
def scratch_folder(storage: Storage) -> Iterator[str]:
    """A folder that goes with the block. Those that killed jobs left go too, once old enough."""
    now = int(time.time())
    for name in storage.names(SCRATCH):
        if int(name.partition("-")[0]) < now - _ABANDONED_SECONDS:
            storage.delete(f"{SCRATCH}/{name}")
    folder = f"{SCRATCH}/{now}-{uuid.uuid4().hex[:8]}"
    try:
        yield folder
    finally:
        storage.delete(folder)
