"""Models written without training, for testing what comes after it."""

from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from followlens.blocks.corpus import ACCOUNTS, Corpus
from followlens.catalog.runs import start_run
from followlens.models.priors import Priors
from followlens.training import model as stored

PRIORS = Priors(alpha=0.1, beta=0.01, gamma=0.05, epsilon=0.2, rho0=1.0, rho1=1.0)


def write_model(database, storage, terms, words, followees, interests=None, **profiles):
    """`words` is (terms, topics) and `followees` (accounts, topics).

    Account n has the id `id<n>` and the handle `User<n>`. The last one only has followers.
    """
    words, followees = np.asarray(words, np.float32), np.asarray(followees, np.float32)
    count, topics = followees.shape
    interests = np.asarray(followees[::-1] + 1 if interests is None else interests, np.float32)
    run_id = start_run(database, "corpus", "by hand", {}).run_id
    following = [4] * (count - 1) + [0]
    columns = {name: [None] * count for name in ACCOUNTS.names} | {
        "account_id": [f"id{n:0{len(str(count - 1))}}" for n in range(count)],
        "handle": [f"User{n}" for n in range(count)],
        "last_post_at": [datetime(2024, 5, 1, tzinfo=UTC)] * count,
        "followers": np.ceil(followees.sum(1)).astype(int),
        "following": following,
    }
    accounts = pa.table(columns | profiles, ACCOUNTS)
    storage.write_table(stored.model_path(run_id, "accounts.parquet"), accounts)
    vocabulary = pa.table({"term": terms, "count": words.sum(1).astype(int)})
    storage.write_table(stored.model_path(run_id, "vocabulary.parquet"), vocabulary)
    counts = stored.TopicCounts(words, followees, followees[:, 0] + 1)
    stored.write_topic_counts(storage, run_id, counts)
    boundaries = [0, count // 2, count]
    for block in range(2):
        numbers = np.arange(boundaries[block], min(boundaries[block + 1], count - 1))
        own = stored.AccountCounts(numbers, interests[numbers], np.full(len(numbers), 3, "f4"))
        stored.write_account_counts(storage, run_id, block, own)
    tokens, links = int(words.sum()), sum(following)
    corpus = Corpus("corpus", count, len(terms), 0, tokens, links, boundaries, None)
    model = stored.Model(run_id, corpus, topics, 10, 0, PRIORS, "threads", None, 0.75, [(10, -9.0)])
    stored.commit_model(storage, model)
    return model


def small_model(database, storage, scale=1, **profiles):
    """Topic 1 is about tea and topic 2 about bikes. Both use "green"."""
    terms = ["@user1", "bike", "chain", "green", "oolong", "tea"]
    words = [[45, 0], [0, 60], [0, 30], [10, 10], [20, 0], [50, 0]]
    followees = np.array([[9, 0], [5, 1], [5, 0], [0, 8], [0.1, 0], [1, 3]]) * [scale, 1]
    return write_model(database, storage, terms, words, followees, **profiles)
