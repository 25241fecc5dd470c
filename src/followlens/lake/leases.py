"""Who is writing to the lake right now, told by files alone, so that it works on S3 too."""

import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from followlens.errors import FollowlensError
from followlens.lake.manifests import read_if_present
from followlens.storage import Storage

_FOLDER = "lake/leases"
_FORMAT = 1
# A process on another machine cannot be asked whether it lives, so its lease runs out.
_WRITING_SECONDS = 24 * 3600
_REWRITING_SECONDS = 600
_REWRITE = "rewrite-"


class LakeBusyError(FollowlensError):
    """Another process is rewriting the lake."""


@dataclass(frozen=True)
class Lease:
    storage: Storage
    name: str
    seconds: float

    def renew(self) -> None:
        """Fails if the holder was given up for dead, since its files may then be gone."""
        if not self.storage.exists(f"{_FOLDER}/{self.name}"):
            raise FollowlensError("Writing to the lake stalled for too long. Run it again.")
        self.write()

    def write(self) -> None:
        holder = {"host": _host(), "pid": psutil.Process().pid, "until": time.time() + self.seconds}
        self.storage.write_manifest(f"{_FOLDER}/{self.name}", _FORMAT, holder)


@contextmanager
def writing(storage: Storage, name: str, seconds: float = _WRITING_SECONDS) -> Iterator[Lease]:
    """Keeps the data folder `name` from being swept away as a dead writer's."""
    lease = Lease(storage, name, seconds)
    lease.write()
    try:
        yield lease
    finally:
        storage.delete(f"{_FOLDER}/{name}")


@contextmanager
def rewriting(storage: Storage, patience: float) -> Iterator[Lease]:
    """Admits one rewriter at a time: each announces itself, then looks for another."""
    deadline = time.monotonic() + patience
    while True:
        token = uuid.uuid4()
        with writing(storage, _REWRITE + token.hex, _REWRITING_SECONDS) as lease:
            if not any(n.startswith(_REWRITE) for n in live_names(storage) - {lease.name}):
                yield lease
                return
        if time.monotonic() >= deadline:
            raise LakeBusyError("Another command is rewriting the lake. Try again when it ends.")
        time.sleep(0.05 + token.int % 100 / 400)  # uneven, so that two rivals fall out of step


def writers(storage: Storage) -> set[str]:
    """The leases of those who are adding records."""
    return {name for name in live_names(storage) if not name.startswith(_REWRITE)}


def live_names(storage: Storage) -> set[str]:
    """The leases that are held. Those of dead processes are cleared."""
    live = set()
    for name in storage.names(_FOLDER):
        holder = read_if_present(storage, f"{_FOLDER}/{name}", _FORMAT)
        if holder is None:
            continue
        died = holder["host"] == _host() and not psutil.pid_exists(holder["pid"])
        if died or holder["until"] < time.time():
            storage.delete(f"{_FOLDER}/{name}")
        else:
            live.add(name)
    return live


def _host() -> str:
    return socket.gethostname()
