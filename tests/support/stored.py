"""Puts rows into a lake, and shows what it holds."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from followlens.lake.batches import list_files
from followlens.lake.schema import SCHEMAS
from followlens.lake.writer import open_batch


def add_batch(storage, source="test", network=None, bad=(), **rows):
    with open_batch(storage, source, network) as batch:
        for kind, records in rows.items():
            batch.add(kind, pa.Table.from_pylist(records, SCHEMAS[kind]))
        for row in bad:
            batch.reject(row)
    return batch.id


def stored(storage, kind):
    tables = (storage.read_table(file.path) for file in list_files(storage, kind))
    return [row for table in tables for row in table.to_pylist()]


def stored_bytes(storage):
    """Every file under the root, listed or not, decompressed and in lower case."""
    paths = [path for path in Path(storage.uri).rglob("*") if path.is_file()]
    return b"\n".join(
        str(pq.read_table(p).to_pylist()).encode() if p.suffix == ".parquet" else p.read_bytes()
        for p in paths
    ).lower()
