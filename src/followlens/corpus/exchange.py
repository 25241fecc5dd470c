"""A shuffle through the storage root: one file per writer, one record batch per reader."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from followlens.storage import Storage


@dataclass(frozen=True)
class Exchange:
    storage: Storage
    folder: str
    parts: int

    def write(self, writer: str | int, rows: pl.DataFrame, key: pl.Expr) -> None:
        """Rows with equal keys reach the same part. Writing again replaces the writer's rows."""
        self.write_to(writer, rows, rows.select(key.hash() % self.parts).to_series())

    def write_to(self, writer: str | int, rows: pl.DataFrame, parts: pl.Series) -> None:
        if rows.is_empty():
            return
        numbers = parts.to_numpy().astype(np.min_scalar_type(self.parts))
        table = rows[np.argsort(numbers, kind="stable")].to_arrow()
        batch = table.combine_chunks().to_batches()[0]
        sizes = np.bincount(numbers, minlength=self.parts)
        options = pa.ipc.IpcWriteOptions(compression="lz4")
        with (
            self.storage.create(f"{self.folder}/{writer}", durable=False) as stream,
            pa.ipc.new_file(stream, batch.schema, options=options) as file,
        ):
            for end, size in zip(sizes.cumsum(), sizes, strict=True):
                file.write(batch.slice(end - size, size))

    def pieces(self, part: int) -> Iterator[pl.DataFrame]:
        for name in self.storage.names(self.folder):
            with self.storage.open(f"{self.folder}/{name}") as source:
                yield pl.DataFrame(pa.ipc.open_file(source).get_batch(part))

    def read(self, part: int, **schema: pl.DataType | type[pl.DataType]) -> pl.DataFrame:
        """The part's rows, with these columns, whether or not anyone wrote any."""
        pieces = (piece.select(list(schema)).cast(pl.Schema(schema)) for piece in self.pieces(part))
        return pl.concat([pl.DataFrame(schema=schema), *pieces], rechunk=True)

    def delete(self) -> None:
        self.storage.delete(self.folder)
