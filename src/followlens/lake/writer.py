"""Adds records to the lake, one atomic batch at a time."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pyarrow as pa

from followlens.lake import leases, rejects
from followlens.lake.batches import DATA, Batch, LakeFile, newest_id, write_batch
from followlens.lake.files import Pile, write_file
from followlens.lake.networks import claim_network
from followlens.lake.schema import conform
from followlens.storage import Storage


class BatchWriter:
    """`network` and `fingerprint` may be set until the batch is committed."""

    def __init__(self, lease: leases.Lease, source: str, stack: ExitStack) -> None:
        self.id = int(lease.name)
        self.source = source
        self.network: str | None = None
        self.fingerprint: str | None = None
        self.counts: Counter[str] = Counter()
        self.rejected = 0
        self._lease = lease
        self._stack = stack
        self._piles: defaultdict[str, Pile] = defaultdict(Pile)
        # Files are compressed and written while the caller reads on.
        self._pool = stack.enter_context(ThreadPoolExecutor(1))
        self._files: list[Future[LakeFile]] = []
        self._rejects: pa.NativeFile | None = None

    @property
    def batch(self) -> Batch:
        counts = dict(self.counts)
        return Batch(self.id, self.source, self.network, counts, self.rejected, self.fingerprint)

    def add(self, kind: str, table: pa.Table) -> None:
        if not len(table):
            return
        stamp = pa.repeat(pa.scalar(self.id, pa.int64()), len(table))
        self.counts[kind] += len(table)
        for full in self._piles[kind].add(conform(kind, table).append_column("batch", stamp)):
            self._write(kind, full)

    def reject(self, row: rejects.BadRow) -> None:
        if self._rejects is None:
            path = rejects.rejects_path(self.id)
            self._rejects = self._stack.enter_context(self._lease.storage.create(path))
        self._rejects.write(rejects.encode(self.source, [row]))
        self.rejected += 1

    def finish(self) -> list[LakeFile]:
        for kind, pile in self._piles.items():
            for rest in pile.drain():
                self._write(kind, rest)
        return [file.result() for file in self._files]

    def _write(self, kind: str, table: pa.Table) -> None:
        if self._files:
            self._files[-1].result()  # one file in flight keeps memory flat
        self._files.append(self._pool.submit(write_file, self._lease, kind, table))


@contextmanager
def open_batch(storage: Storage, source: str, network: str | None = None) -> Iterator[BatchWriter]:
    """The records become visible together when the block ends well. An empty batch is dropped."""
    # The clock orders batches, unless it is behind the one that stamped the last.
    batch_id = max(time.time_ns() // 1000, newest_id(storage) + 1 + secrets.randbelow(100_000))
    with leases.writing(storage, str(batch_id)) as lease:
        try:
            with ExitStack() as stack:
                writer = BatchWriter(lease, source, stack)
                writer.network = network
                yield writer
                files = writer.finish()
                if files:
                    claim_network(storage, writer.network)
                lease.renew()
        except BaseException:
            storage.delete(f"{DATA}/{lease.name}")
            storage.delete(f"{rejects.FOLDER}/{lease.name}")
            raise
        if files:
            write_batch(storage, writer.batch, files)
