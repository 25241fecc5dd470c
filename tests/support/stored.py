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


def stored_files(storage):
    """Every file under the root, listed or not: its name and content, decompressed, lower case."""
    paths = [path for path in Path(storage.uri).rglob("*") if path.is_file()]
    names = [str(path.relative_to(storage.uri)) for path in paths]
    return {
        name: (name.encode() + _content(p)).lower() for name, p in zip(names, paths, strict=True)
    }


def stored_bytes(storage):
    return b"\n".join(stored_files(storage).values())


def _content(path):
    raw = path.read_bytes()
    if raw.startswith(b"PAR1"):
        file = pq.ParquetFile(path)
        return f"{file.read().to_pydict()}{file.metadata.to_dict()}".encode()
    if raw.startswith(b"ARROW1"):
        return raw + str(pa.ipc.open_file(path).read_all().to_pydict()).encode()
    return raw
