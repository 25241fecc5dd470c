"""Times a trained run's search lists, publishing it, and the analysts' queries on it.

    python -m benchmarks.search HOME [--run N] [--analysts N]

Lists are built only if the run has none, and publishing is timed only if it is not loaded. The
peer for `flda` is equation 9 written as one plain query over the views, which also checks the
ranking.
"""

import argparse
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from followlens import warehouse
from followlens.catalog.runs import list_runs
from followlens.local.postgres import open_database
from followlens.pipeline.workers import open_workers, sweeps_on_spark
from followlens.rankers.build import build_lists
from followlens.rankers.files import listed_methods
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.training.model import find_model, model_path

SEARCH = "SELECT * FROM analytics.search_influencers(%s, 20, '{}')"
SIMILAR = "SELECT * FROM analytics.similar_accounts(%s, 20, '{}')"
PLAIN_SEARCH = """
    SELECT account_id FROM analytics.query_topics(%s)
    JOIN analytics.topic_influencers USING (topic_id)
    GROUP BY account_id ORDER BY sum(weight * influence ORDER BY topic_id) DESC, account_id LIMIT 20
"""
TOP = "SELECT * FROM analytics.topic_influencers WHERE topic_id = %s ORDER BY rank LIMIT 100"
INTERESTS = "SELECT * FROM analytics.account_topics WHERE account_id = %s"
TOPICS = "SELECT topic_id FROM analytics.topics"
POPULAR = "SELECT * FROM analytics.popular_accounts ORDER BY rank LIMIT %s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--run", type=int, help="default: the newest trained run")
    parser.add_argument("--analysts", type=int, default=4, help="in the second round")
    arguments = parser.parse_args()
    settings = load_settings(home=arguments.home)
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        runs = [run for run in list_runs(database) if arguments.run in (None, run.run_id)]
        run = next((run for run in runs if find_model(storage, run.run_id)), None)
        if run is None:
            parser.error("this home has no such trained run")
        model = find_model(storage, run.run_id)
        corpus = model.corpus
        print(f"{corpus.account_count:,} accounts, {corpus.term_count:,} terms, K={model.topics}")
        if not listed_methods(storage, run.run_id):
            start = time.perf_counter()
            with open_workers(settings, on_spark=sweeps_on_spark(settings)) as workers:
                build_lists(storage, run.run_id, corpus, workers)
            print(f"lists: {time.perf_counter() - start:.1f} s", flush=True)
        start = time.perf_counter()
        warehouse.publish(database, storage, settings, model)
        if not run.is_loaded:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            size = database.query("SELECT pg_database_size(current_database())")[0][0] / 1e9
            print(f"publish: {time.perf_counter() - start:.1f} s, peak {peak:.2f} GB with mapped")
            print(f"database: {size:.2f} GB")
        for analysts in 1, arguments.analysts:
            print(f"{analysts} at once, without pauses")
            time_queries(database, storage, model, analysts)


def time_queries(database, storage, model, analysts):
    random = np.random.default_rng(analysts)
    vocabulary = storage.read_table(model_path(model.run_id, "vocabulary.parquet"))
    terms, counts = vocabulary["term"].to_numpy(), vocabulary["count"].to_numpy()
    accounts = storage.read_table(model_path(model.run_id, "accounts.parquet"), ["account_id"])
    ids = accounts["account_id"]

    def phrases(length):
        return [" ".join(w) for w in random.choice(terms, (100, length), p=counts / counts.sum())]

    def some_accounts():
        return ids.take(random.integers(len(ids), size=100)).to_pylist()

    def measure(name, statement, values, peer=None):
        with ThreadPoolExecutor(analysts) as pool:
            shares = [values[n::analysts] for n in range(analysts)]
            done = list(pool.map(lambda share: timed(database, statement, share), shares))
        median, tail = np.percentile(np.concatenate([times for times, _ in done]), [50, 95])
        line = f"  {name:32} median {median:6.1f} ms   95th {tail:6.1f} ms"
        if peer and analysts == 1:
            peer_times, expected = timed(database, peer, values[:3])
            for ours, theirs in zip(done[0][1], expected, strict=False):
                assert [row.account_id for row in ours] == [row.account_id for row in theirs]
            line += f"   {np.median(peer_times) / median:.1f}x plain"
        print(line, flush=True)

    for method, peer in ("flda", PLAIN_SEARCH), ("blend", None):
        for name, queries in {
            "one word": random.choice(terms, 100).tolist(),
            "the commonest words": terms[np.argsort(-counts)[:100]].tolist(),
            "two words": phrases(2),
            "five words": phrases(5),
        }.items():
            measure(f"{method}, {name}", SEARCH.format(method), queries, peer)
        measure(f"{method}, similar accounts", SIMILAR.format(method), some_accounts())
    measure("a topic's top 100", TOP, [row[0] for row in database.query(TOPICS)])
    measure("the 100 most popular", POPULAR, [100] * 100)
    measure("an account's topics", INTERESTS, some_accounts())


def timed(database, statement, values):
    """Leaves out the connection's first query, in which Postgres compiles the functions."""
    times, results = [], []
    with database.session() as cursor:
        for value in [*values[-1:], *values[:-1]]:
            start = time.perf_counter()
            cursor.execute(statement, [value])
            results.append(cursor.fetchall())
            times.append(1000 * (time.perf_counter() - start))
    return times[1:], results[1:]


if __name__ == "__main__":
    main()
