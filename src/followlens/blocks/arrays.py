"""Named NumPy arrays in one Arrow file, which is mapped into memory and not copied."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from followlens.storage import Storage

Arrays = Mapping[str, NDArray[Any]]


def write_arrays(storage: Storage, path: str, arrays: Arrays, *, durable: bool = True) -> None:
    columns = {
        name: pa.LargeListArray.from_arrays([0, array.size], array.ravel())
        for name, array in arrays.items()
    }
    shapes = json.dumps({name: array.shape for name, array in arrays.items()})
    batch = pa.record_batch(columns, metadata={"shapes": shapes})
    with (
        storage.create(path, durable=durable) as stream,
        pa.ipc.new_file(stream, batch.schema) as f,
    ):
        f.write(batch)


def read_arrays(storage: Storage, path: str) -> dict[str, NDArray[Any]]:
    """The arrays are read-only."""
    with storage.open(path) as source:
        batch = pa.ipc.open_file(source).get_batch(0)
    shapes = json.loads(batch.schema.metadata[b"shapes"])
    return {name: batch[name].values.to_numpy().reshape(shape) for name, shape in shapes.items()}


def checksum(arrays: Arrays) -> str:
    digest = xxhash.xxh3_64()
    for name, array in arrays.items():
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()
