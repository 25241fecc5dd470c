"""Labelled examples from the past, each post seen at one moment of its life.

Reposts before that moment are known, as they are on the night that a post is recommended. The
label says whether the reader reposted it afterwards.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
import polars as pl
from polars import col

from followlens.models.factor_graph import UNKNOWN
from followlens.recommend.candidates import VARIABLE, choose_candidates
from followlens.recommend.circle import Circle
from followlens.recommend.features import Examples, describe
from followlens.recommend.job import DAY, Job
from followlens.workers import Workers

_YOUNGEST = 60  # seconds
_SAMPLED_READERS = 700  # from each of three kinds
_READERS_AT_ONCE = 1000


def sample_readers(job: Job, accounts: pl.DataFrame, start: int, until: int) -> pl.DataFrame:
    """Some active accounts, some that repost, and some that those repost, so that ties form."""
    active = accounts.filter("is_linked", col("last") >= start, col("first") < until)
    if len(active) <= 3 * _SAMPLED_READERS:
        return active
    is_dated = col("time").is_between(1, until, "left")
    reposting = [job.piece("reposts", n).filter(is_dated)["reader"].unique() for n in job.parts]
    # Accounts come in order of hash, so the first are a fair sample.
    reposters = active.filter(col("reader").is_in(pl.concat(reposting).implode()))
    reposters = reposters.tail(_SAMPLED_READERS)
    authors = job.gather("reposts", reader=reposters["reader"]).filter(is_dated)["author"]
    sources = active.join(authors.value_counts(), left_on="reader", right_on="author")
    sources = sources.top_k(_SAMPLED_READERS, by=["count", "reader"]).drop("count")
    return pl.concat([active.head(_SAMPLED_READERS), reposters, sources]).unique().sort("reader")


def training_examples(job: Job, accounts: pl.DataFrame, until: int, workers: Workers) -> Examples:
    """Knows nothing from `until` on. Whole posts are sampled, since no edge leaves a post."""
    settings = job.settings
    start = until - settings.recommend_training_days * DAY
    readers = sample_readers(job, accounts, start, until)
    if readers.is_empty():  # any account yields the columns
        readers = accounts.head(1)
    reposts = job.gather("reposts", reader=readers["reader"])
    wanted = reposts.filter(col("time").is_between(start, until, "left"))["post"].drop_nulls()
    # Posts that nobody here reposted are many and alike, so few of them stand for the rest.
    most = len(readers) * settings.recommend_training_days * settings.recommend_candidates
    rate = min(1.0, max(0.02, settings.recommend_sample / max(most, 1)))
    task = partial(_examples, job, (start, until), (wanted.unique(), rate))
    found = joined(workers.map(task, reader_groups(job, readers["reader"])))
    return _trimmed(found, settings.recommend_sample)


def all_examples(job: Job, readers: pl.Series, span: tuple[int, int], workers: Workers) -> Examples:
    task = partial(_examples, job, span, (readers.clear(), 1.0))
    return joined(workers.map(task, reader_groups(job, readers)))


def reader_groups(job: Job, readers: pl.Series) -> list[pl.Series]:
    parts = readers.to_frame("reader").group_by(part=col("reader") % len(job.parts)).agg("reader")
    return [
        group.sort().slice(start, _READERS_AT_ONCE)
        for group in parts.sort("part")["reader"]
        for start in range(0, len(group), _READERS_AT_ONCE)
    ]


def joined(pieces: Iterable[Examples]) -> Examples:
    return Examples(*map(pl.concat, zip(*pieces, strict=True)))


def chance(column: str, stream: int) -> pl.Expr:
    """A number in [0, 1) that the column's value decides."""
    return col(column).hash(stream) // 2**11 / 2**53


def _examples(
    job: Job, span: tuple[int, int], sampling: tuple[pl.Series, float], readers: pl.Series
) -> Examples:
    (start, until), (wanted, rate), circle = span, sampling, Circle(job, readers)
    # Most reposts come early, so ages are spread evenly in their logarithm.
    oldest = (job.settings.recommend_days + 1) * DAY
    age = _YOUNGEST * (chance("post", 1) * np.log(oldest / _YOUNGEST)).exp()
    rates = pl.when(col("post").is_in(wanted.implode())).then(1.0).otherwise(rate)
    posts = circle.posts.with_columns(
        moment=col("time") + age.cast(pl.Int64), is_kept=chance("post", 2) < rates
    ).filter(col("time") >= start, col("moment") < until)
    candidates = choose_candidates(circle, posts, job.settings.recommend_candidates)
    rows, ties = describe(circle, posts, candidates)

    reposted = circle.reposted.filter(col("time") < until).select(*VARIABLE, is_reposted=True)
    rows = rows.join(reposted, VARIABLE, "left")
    # Outside its timeline, a reader may have reposted anything. Known reposts there are left
    # out too, or they would be the only labels.
    timeline = circle.activity.find(rows["reader"])
    is_covered = (timeline.count(rows["time"]) > 0) & (
        timeline.last(until) >= rows["moment"].to_numpy()
    )
    label = np.where(is_covered, rows["is_reposted"].is_not_null(), UNKNOWN).astype(np.int8)
    return Examples(rows.drop("is_reposted").with_columns(label=label, importance=1 / rates), ties)


def _trimmed(examples: Examples, most: int) -> Examples:
    """Drops the unknown variables that bear on nothing, and then whole posts."""
    rows, ties = examples
    ends = pl.concat([ties.select(VARIABLE), ties.select(reader="source", post="post")])
    unknown = rows.filter(label=UNKNOWN).join(ends, VARIABLE, "semi")
    rows = pl.concat([rows.filter(col("label") != UNKNOWN), unknown])
    rows = rows.with_columns(has_repost=(col("label") == 1).any().over("post"))
    reposted = int(rows["has_repost"].sum())
    first = min(reposted, max(most * 2 // 3, most - len(rows) + reposted))
    rates = first / max(reposted, 1), min(1.0, (most - first) / max(len(rows) - reposted, 1))
    rate = pl.when("has_repost").then(rates[0]).otherwise(rates[1])
    rows = rows.filter(chance("post", 3) < rate).with_columns(col("importance") / rate)
    return Examples(
        rows.drop("has_repost").sort("post", "reader"), ties.join(rows, VARIABLE, "semi")
    )
