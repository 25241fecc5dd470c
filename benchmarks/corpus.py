"""The corpus job on simulated posts, beside word counting in a Python loop.

python -m benchmarks.corpus FOLDER [--posts N] [--engine spark|threads] [--prepare]

FOLDER keeps the simulated lake between runs. `--prepare` only fills it.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from followlens.corpus import build_corpus
from followlens.lake.batches import list_files
from followlens.lake.writer import open_batch
from followlens.settings import load_settings
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from followlens.storage import Storage
from followlens.workers import local_cores, spark_workers, thread_workers


def fill(storage, posts):
    shape = Shape(accounts=posts // 100, topics=100, terms=100_000, words=600, follows=50)
    with open_batch(storage, "simulated") as batch:
        for kind, table in records(World(shape)):
            batch.add(kind, table)


def loop_rate(storage):
    """Posts a second that a plain loop counts, with no duplicates, cut-offs or blocks."""
    posts = storage.read_table(list_files(storage, "post")[0].path).slice(0, 100_000)
    start = time.perf_counter()
    counts = Counter()
    for account, text in zip(
        *posts.select(["account_id", "text"]).to_pydict().values(), strict=True
    ):
        counts.update((account, word) for word in re.findall(r"\w+", text.lower()))
    return len(posts) / (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, default=10_000_000)
    parser.add_argument("--engine", choices=["spark", "threads"], default="spark")
    parser.add_argument("--prepare", action="store_true")
    arguments = parser.parse_args()
    settings = load_settings(home=arguments.folder, storage_root=str(arguments.folder / "bench"))
    storage = Storage(settings.storage_uri)
    if not list_files(storage, "post"):
        fill(storage, arguments.posts)
    if arguments.prepare:
        return
    storage.delete("cache")
    storage.delete("corpora")
    start = time.perf_counter()
    on_spark = arguments.engine == "spark"
    with spark_workers(settings) if on_spark else thread_workers(local_cores(settings)) as workers:
        corpus = build_corpus(storage, settings, workers)
    seconds = time.perf_counter() - start
    print(
        f"{corpus.post_count:,} posts, {corpus.token_count:,} tokens, {corpus.link_count:,} links"
    )
    print(f"{seconds:.0f} s, {corpus.post_count / seconds / loop_rate(storage):.1f}x a plain loop")


if __name__ == "__main__":
    main()
