"""On a simulated network with planted influence."""

import polars as pl
import pytest

from followlens.evaluate.reposts import compare, ndcg_by_reader, split_examples, with_little_history
from followlens.recommend.baselines import METHODS
from followlens.recommend.job import open_job
from followlens.settings.recommend import RecommendSettings
from followlens.settings.training import ModelSettings
from followlens.storage import Storage
from tests.support.reposting import simulated_corpus


@pytest.fixture(scope="module")
def examples(tmp_path_factory, threads):
    storage = Storage(tmp_path_factory.mktemp("reposts"))
    corpus = simulated_corpus(storage, threads, accounts=400, words=120, follows=30)
    with open_job(storage, corpus, RecommendSettings(recommend_sample=30_000)) as job:
        return split_examples(job, ModelSettings(topics=10, sweeps=30), threads, 0.4)


def test_edges_help_readers_with_little_history(examples):
    train, test = examples
    assert train.variables["moment"].max() < test.variables["time"].min()
    assert len(train.variables) < 33_000
    methods = {name: method for name, method in METHODS.items() if name != "boosting-with-ties"}
    table = compare(train, with_little_history(test, 5), methods)
    rows = {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}
    assert all(rows[name]["ratio_low"] > 1.03 for name in ("no-edges", "logistic", "newest")), rows
    assert (rows["always-yes"]["recall"], rows["always-yes"]["auc"]) == (1, 0.5)
    assert min(rows[name]["auc"] for name in ("tsi-wr", "crf", "svm", "boosting")) > 0.8


def test_ndcg_averages_each_readers_days_with_a_repost():
    rows = pl.DataFrame(
        {
            "reader": [1, 1, 1, 1, 1, 2],
            "post": range(6),
            "time": [0, 0, 0, 90_000, 200_000, 0],
            "label": [0, 0, 1, 1, 0, 0],
        }
    )
    assert ndcg_by_reader(rows, pl.Series([3.0, 2, 1, 0, 0, 0])).rows() == [(1, (0.5 + 1) / 2)]
