"""Predicts the newest reposts from the earlier ones."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col
from sklearn.metrics import roc_auc_score

from followlens.catalog.database import Rows
from followlens.errors import FollowlensError
from followlens.evaluate.metrics import interval, ratio_interval
from followlens.models.estimates import Floats
from followlens.models.factor_graph import UNKNOWN
from followlens.recommend.baselines import SHIPPED, Method
from followlens.recommend.earlier_topics import train_until
from followlens.recommend.examples import all_examples, sample_readers, training_examples
from followlens.recommend.features import Examples
from followlens.recommend.history import build_history
from followlens.recommend.job import DAY, Job
from followlens.settings.training import ModelSettings
from followlens.workers import Workers

log = logging.getLogger(__name__)

_DEPTH = 10
_FEWEST_REPOSTS = 10  # on each side of the split


def split_examples(
    job: Job, topics: ModelSettings, workers: Workers, test_share: float
) -> tuple[Examples, Examples]:
    """Splits the reposts of the last `recommend_training_days` by time."""
    times = (
        pl.concat(
            job.read_posts(part, ["repost_of", "created_at"]).drop_nulls().select(job.seconds())
            for part in job.parts
        )
        .to_series()
        .to_numpy()
    )
    recent = times[times > max(0, times.max() - job.settings.recommend_training_days * DAY)]
    split = int(np.quantile(recent, 1 - test_share))
    log.info(
        f"Training on what came before {datetime.fromtimestamp(split, UTC):%Y-%m-%d %H:%M} UTC"
    )
    accounts = build_history(job, train_until(job, split, topics, workers), workers)
    train = training_examples(job, accounts, split, workers)
    _require_reposts(train, "before")
    readers = sample_readers(job, accounts, split, job.started)["reader"]
    if readers.is_empty():
        readers = accounts["reader"].head(1)
    end = 1 + accounts.select(pl.max("last")).item()
    rows, ties = all_examples(job, readers, (split, end), workers)
    test = Examples(rows.sort("post", "reader"), ties)
    _require_reposts(test, "after")
    return train, test


def _require_reposts(examples: Examples, side: str) -> None:
    reposts, passed = ((examples.variables["label"] == label).sum() for label in (1, 0))
    if min(reposts, passed) < _FEWEST_REPOSTS:
        raise FollowlensError(
            f"Too little to evaluate: {side} the split, readers reposted {reposts} of their "
            f"candidates and passed over {passed}. Import more timelines, or change --test-share."
        )
    log.info(f"{side.capitalize()} the split: {reposts:,} reposts, {passed:,} posts passed over")


def with_little_history(test: Examples, most: int) -> Examples:
    """Judges only readers with few reposts before the split. The others stay in the graph."""
    is_judged = col("all_reposts").min().over("reader") <= most
    label = pl.when(is_judged).then("label").otherwise(UNKNOWN)
    test = test._replace(variables=test.variables.with_columns(label))
    _require_reposts(test, "with little history after")
    return test


def compare(train: Examples, test: Examples, methods: Mapping[str, Method]) -> Rows:
    """Intervals are of 95%, from resampling readers. A ratio is tsi-wr's NDCG over the method's."""
    known = train.variables.filter(col("label") >= 0)
    rate = np.average(known["label"].to_numpy(), weights=known["importance"].to_numpy())
    is_known = test.variables["label"].to_numpy() >= 0
    judged = test.variables.filter(is_known).select("reader", "post", "time", "label")
    rows, gains = [], {}
    for name, method in methods.items():
        log.info("Scoring with %s", name)
        scores = method(train, test)[is_known]
        gains[name] = ndcg_by_reader(judged, scores)["ndcg"].to_numpy()
        row = {"method": name, **_verdicts(judged["label"].to_numpy() == 1, scores, rate)}
        rows.append(row | _intervals(gains[name], gains[SHIPPED]))
    return Rows(list(rows[0]), [tuple(row.values()) for row in rows])


def _verdicts(truth: NDArray[np.bool_], scores: Floats, rate: float) -> dict[str, float]:
    """A method says yes to its best posts, as large a share as was reposted before the split."""
    yes = scores >= np.quantile(scores, 1 - rate)
    hits = np.count_nonzero(yes & truth)
    return {
        "accuracy": float(np.mean(yes == truth)),
        "precision": float(hits / yes.sum()),
        "recall": float(hits / truth.sum()),
        "f1": float(2 * hits / (yes.sum() + truth.sum())),
        "auc": float(roc_auc_score(truth, scores)),
    }


def ndcg_by_reader(rows: pl.DataFrame, scores: Floats) -> pl.DataFrame:
    """Ranks each day's candidates, and averages over the days on which the reader reposted one.

    Equal scores fall in an order that has nothing to do with the labels.
    """
    feed = ["reader", "day"]
    rows = rows.with_columns(score=scores, day=col("time") // DAY)
    rows = rows.filter(col("label").max().over(feed) == 1)
    place = pl.int_range(pl.len())
    discount = (place < _DEPTH) / (place + 2).log(2)
    ndcg = (col("label") * discount).sum() / ((place < col("label").sum()) * discount).sum()
    feeds = rows.sort("score", "post", descending=True).group_by(feed).agg(ndcg=ndcg)
    return feeds.sort(feed).group_by("reader", maintain_order=True).agg(pl.mean("ndcg"))


def _intervals(gains: Floats, shipped: Floats) -> dict[str, float | None]:
    ratio = shipped.mean() / gains.mean() if gains.any() else np.nan
    values = gains.mean(), *interval(gains), ratio, *ratio_interval(shipped, gains)
    names = ["ndcg_at_10", "ndcg_low", "ndcg_high", "ratio", "ratio_low", "ratio_high"]
    return {
        name: float(v) if np.isfinite(v) else None for name, v in zip(names, values, strict=True)
    }
