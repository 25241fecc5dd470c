"""Streams a run's views and its whole model into files."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from psycopg2 import sql

from followlens.catalog.database import Cursor, Database
from followlens.storage import Storage
from followlens.training.model import Model
from followlens.warehouse.cells import csv_cell, csv_line
from followlens.warehouse.parameters import Parameters

log = logging.getLogger(__name__)

# These say nothing of what an account reads or cares about. A view that is not listed is taken to.
IMPERSONAL = [
    "accounts",
    "influencer_movers",
    "methods",
    "popular_accounts",
    "rank_history",
    "retired_topics",
    "run_trace",
    "runs",
    "search_history",
    "topic_influencers",
    "topic_words",
    "topics",
]

_TYPES = {  # anything else is text
    "boolean": pa.bool_(),
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double precision": pa.float64(),
    "numeric": pa.float64(),
    "date": pa.date32(),
    "timestamp with time zone": pa.timestamp("us", tz="UTC"),
}
_VIEWS = """
    SELECT table_name, json_object_agg(column_name, data_type ORDER BY ordinal_position)
    FROM information_schema.columns WHERE table_schema = 'analytics' GROUP BY 1 ORDER BY 1
"""
_BYTES_AT_ONCE = 4 << 20


def export(
    database: Database,
    run_id: int,
    folder: Path,
    format: str,
    *,
    model: tuple[Storage, Model] | None,
    interests: bool,
) -> None:
    """All files come from one snapshot of the database."""
    write = {"csv": _write_csv, "parquet": _write_parquet}[format]
    with database.transaction() as cursor:
        cursor.execute(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
            "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;"
            "SET LOCAL timezone = 'UTC'; SET LOCAL datestyle = 'ISO';"
            "SET LOCAL extra_float_digits = 1; SET LOCAL followlens.run_id = %s",
            [run_id],
        )
        cursor.execute(_VIEWS)
        tables = {
            view: _read_view(cursor, view, columns, folder)
            for view, columns in cursor.fetchall()
            if interests or view in IMPERSONAL
        }
        if model:
            parameters = Parameters(cursor, *model)
            tables |= {"phi": parameters.phi(), "sigma": parameters.sigma()}
            tables |= {"pi": parameters.pi(), "mu": parameters.mu()}
            if interests:
                tables["theta"] = parameters.theta()
        for name, pieces in tables.items():
            log.info("Writing %s.%s", name, format)
            write(folder / f"{name}.{format}", next(pieces).schema, pieces)


def _read_view(
    cursor: Cursor, view: str, columns: dict[str, str], scratch: Path
) -> Iterator[pa.Table]:
    """An empty table, for its schema, and then the rows. COPY is far faster than fetching."""
    schema = pa.schema({name: _TYPES.get(kind, pa.string()) for name, kind in columns.items()})
    yield schema.empty_table()
    selected = sql.SQL(", ").join(
        sql.SQL("array_to_string({}, ', ')" if kind == "ARRAY" else "{}").format(
            sql.Identifier(name)
        )
        for name, kind in columns.items()
    )
    copy = sql.SQL("COPY (SELECT {} FROM analytics.{}) TO STDOUT (FORMAT csv, HEADER)")
    with tempfile.TemporaryFile(dir=scratch) as spool:
        cursor.copy_expert(copy.format(selected, sql.Identifier(view)), spool)
        spool.seek(0)
        for batch in pyarrow.csv.open_csv(
            spool,
            pyarrow.csv.ReadOptions(
                column_names=schema.names, skip_rows=1, block_size=_BYTES_AT_ONCE
            ),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=schema,
                null_values=[""],
                true_values=["t"],
                false_values=["f"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        ):
            yield pa.table(batch)


def _write_parquet(path: Path, schema: pa.Schema, pieces: Iterator[pa.Table]) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for piece in pieces:
            writer.write_table(piece)


def _write_csv(path: Path, schema: pa.Schema, pieces: Iterator[pa.Table]) -> None:
    with path.open("wb", buffering=0) as file:
        file.write(f"{csv_line(schema.names)}\n".encode())
        for piece in pieces:
            cells = [_csv_cells(c) if pa.types.is_string(c.type) else c for c in piece.columns]
            pl.DataFrame(pa.table(cells, schema.names)).write_csv(
                file,
                include_header=False,
                quote_style="never",
                datetime_format="%Y-%m-%dT%H:%M:%S%.f%:z",
            )


def _csv_cells(texts: pa.ChunkedArray) -> pa.Array:
    encoded = pc.dictionary_encode(texts.combine_chunks())
    cells = pa.array(map(csv_cell, encoded.dictionary.to_pylist()), pa.string())
    return cells.take(encoded.indices)
