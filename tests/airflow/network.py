"""A small simulated network for the DAGs to fetch."""

from collections import defaultdict

import polars as pl
import pyarrow as pa

from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from tests.support.social import Society

WORLD = World(Shape(accounts=120, topics=4, terms=120, words=40, follows=12))


def society():
    """Without reposts, so that the recommender has nothing to do."""
    whole = Society.from_records(records(WORLD))
    for post in [post for post in whole.posts.values() if post.repost_of]:
        whole.delete(post)
    return whole


def write_files(folder):
    tables = defaultdict(list)
    for kind, table in records(WORLD):
        tables[kind].append(table)
    folder.mkdir(parents=True, exist_ok=True)
    for kind, pieces in tables.items():
        pl.DataFrame(pa.concat_tables(pieces)).write_parquet(folder / f"{kind}s.parquet")
