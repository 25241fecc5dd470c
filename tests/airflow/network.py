"""A small simulated network for the DAGs to fetch."""

from collections import defaultdict

import polars as pl
import pyarrow as pa

from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from tests.support.social import Society

WORLD = World(Shape(accounts=120, topics=4, terms=120, words=40, follows=12))


def society():
    return Society.from_records(records(WORLD))


def write_files(folder, reposts=False):
    tables = defaultdict(list)
    for kind, table in records(WORLD, reposts=reposts):
        tables[kind].append(table)
    folder.mkdir(parents=True, exist_ok=True)
    for kind, pieces in tables.items():
        whole = pa.concat_tables(pieces, promote_options="default")
        pl.DataFrame(whole).write_parquet(folder / f"{kind}s.parquet")
