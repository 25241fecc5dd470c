"""Times publishing a trained run, and the analysts' queries on it.

    python -m benchmarks.publishing HOME [--run N]

Publishing is timed only if the run is not loaded yet. The peer for a search is equation 9 written
as one plain query over the views, which also checks the ranking.
"""

import argparse
import resource
import time

import numpy as np

from followlens import warehouse
from followlens.catalog.runs import list_runs
from followlens.local.postgres import open_database
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.training.model import find_model, model_path

SEARCH = "SELECT * FROM analytics.search_influencers(%s, 20, 'flda')"
PLAIN_SEARCH = """
    SELECT account_id FROM analytics.query_topics(%s)
    JOIN analytics.topic_influencers USING (topic_id)
    GROUP BY account_id ORDER BY sum(weight * influence ORDER BY topic_id) DESC, account_id LIMIT 20
"""
TOP = "SELECT * FROM analytics.topic_influencers WHERE topic_id = %s ORDER BY rank LIMIT 100"
INTERESTS = "SELECT * FROM analytics.account_topics WHERE account_id = %s"
POPULAR = "SELECT * FROM analytics.popular_accounts ORDER BY rank LIMIT %s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--run", type=int, help="default: the newest trained run")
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
        start = time.perf_counter()
        warehouse.publish(database, storage, settings, model)
        if not run.is_loaded:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            size = database.query("SELECT pg_database_size(current_database())")[0][0] / 1e9
            print(f"publish: {time.perf_counter() - start:.1f} s, peak {peak:.2f} GB with mapped")
            print(f"database: {size:.2f} GB")
        with database.session() as cursor:
            time_queries(cursor, storage, model)


def time_queries(cursor, storage, model):
    random = np.random.default_rng(0)
    vocabulary = storage.read_table(model_path(model.run_id, "vocabulary.parquet"))
    terms, counts = vocabulary["term"].to_numpy(), vocabulary["count"].to_numpy()
    draws = random.choice(terms, (100, 5), p=counts / counts.sum())
    searches = {
        "one word": random.choice(terms, 100).tolist(),
        "the commonest words": terms[np.argsort(-counts)[:100]].tolist(),
        "two words": [" ".join(words[:2]) for words in draws],
        "five words": [" ".join(words) for words in draws],
    }
    for name, queries in searches.items():
        times, results = timed(cursor, SEARCH, queries)
        plain_times, plain = timed(cursor, PLAIN_SEARCH, queries[:3])
        for ours, theirs in zip(results, plain, strict=False):
            assert [row.account_id for row in ours] == [row.account_id for row in theirs]
        report(f"search, {name}", times, f"{np.median(plain_times) / np.median(times):.1f}x plain")
    report("a topic's top 100", timed(cursor, TOP, range(1, model.topics + 1))[0])
    times, results = timed(cursor, POPULAR, [100] * 20)
    report("the 100 most popular", times)
    ids = [row.account_id for row in results[0]]
    report("an account's topics", timed(cursor, INTERESTS, ids)[0])


def timed(cursor, statement, values):
    times, results = [], []
    for value in values:
        start = time.perf_counter()
        cursor.execute(statement, [value])
        results.append(cursor.fetchall())
        times.append(1000 * (time.perf_counter() - start))
    return times, results


def report(name, times, remark=""):
    median, tail = np.percentile(times, [50, 95])
    print(f"{name:28} median {median:6.1f} ms   95th {tail:6.1f} ms   {remark}", flush=True)


if __name__ == "__main__":
    main()
