"""The demo: the main job on a simulated network, in a home of its own."""

from collections import defaultdict

import polars as pl
import pyarrow as pa

from followlens.pipeline.ingest import import_paths
from followlens.pipeline.nightly import model_and_publish
from followlens.settings import Settings
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World

SHAPE = Shape()


def demo_settings(settings: Settings) -> Settings:
    """Its own, so that the demo cannot touch the user's database, storage or cluster."""
    return Settings.model_construct(
        home=settings.private_folder("demo"),
        topics=SHAPE.topics,
        recommend_training_days=7,
        recommend_sample=100_000,
        recommend_days=1,
        engine="threads" if settings.engine == "threads" else "auto",
        java_home=settings.java_home,
        postgres_bin=settings.postgres_bin,
    )


def run_demo(settings: Settings) -> None:
    """Goes through files, which stay in the home's `input` folder as examples of the format."""
    folder, tables = settings.private_folder("input"), defaultdict(list)
    for kind, table in records(World(SHAPE), reposts=True):
        tables[kind].append(table)
    for kind, pieces in tables.items():
        pl.DataFrame(pa.concat_tables(pieces, promote_options="default")).write_csv(
            folder / f"{kind}s.csv"
        )
    import_paths(settings, [folder])
    model_and_publish(settings)
