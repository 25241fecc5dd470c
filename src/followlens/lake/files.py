"""Writes records as Parquet files of a bounded size."""

import uuid

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from followlens.lake.batches import DATA, LakeFile
from followlens.lake.leases import Lease

MAX_ROWS = 500_000
MAX_BYTES = 48 << 20  # in memory

_REPETITIVE = ["account_id", "follower_id", "lang", "term", "batch"]


def write_file(lease: Lease, kind: str, table: pa.Table) -> LakeFile:
    lease.renew()
    path = f"{DATA}/{lease.name}/{kind}-{uuid.uuid4().hex}.parquet"
    with lease.storage.create(path) as stream:
        pq.write_table(
            table,
            stream,
            compression="lz4",
            use_dictionary=_REPETITIVE,
            write_statistics=["created_at", "batch"],
        )
    return LakeFile(path, kind, len(table), tuple(pc.unique(table["batch"]).to_pylist()))


class Pile:
    """Gathers tables of one kind until they fill a file."""

    def __init__(self) -> None:
        self._tables: list[pa.Table] = []
        self._rows = self._bytes = 0

    def add(self, table: pa.Table) -> list[pa.Table]:
        """The tables that are now ready to be written."""
        ready = []
        for start in range(0, len(table), MAX_ROWS):
            piece = table.slice(start, MAX_ROWS)
            if self._rows + len(piece) > MAX_ROWS or self._bytes + piece.nbytes > MAX_BYTES:
                ready += self.drain()
            self._tables.append(piece)
            self._rows += len(piece)
            self._bytes += piece.nbytes
        return ready

    def drain(self) -> list[pa.Table]:
        tables, self._tables = self._tables, []
        self._rows = self._bytes = 0
        return [pa.concat_tables(tables)] if tables else []
