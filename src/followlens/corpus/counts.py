"""Counts each account's terms, and chooses the vocabulary."""

from dataclasses import dataclass
from math import ceil, log10, sqrt

import polars as pl
from polars import col

from followlens.blocks.corpus import posts_folder
from followlens.corpus import history
from followlens.corpus.context import Job
from followlens.models.block import MAX_ACCOUNT_SAMPLES
from followlens.settings.corpus import CorpusSettings
from followlens.text.stopwords import universal_stop_words
from followlens.text.terms import MAX_TERM_LENGTH, spell_terms

_MOST = MAX_ACCOUNT_SAMPLES // 2  # tokens of one account, and as many links
MOST_SEARCHED = 1_000_000  # terms; those outside the vocabulary are the rare ones


@dataclass(frozen=True)
class CutOffs:
    posts: int
    accounts: int
    terms: int


def cut_offs(settings: CorpusSettings, posts: int, writers: int) -> CutOffs:
    """From everything in a tiny corpus up to the paper's 50 posts at 25 million."""
    return CutOffs(
        settings.min_term_posts or min(50, max(1, ceil(sqrt(posts) / 100))),
        settings.min_term_accounts or min(5, int(log10(max(writers, 10)))),
        settings.max_terms,
    )


def count_part(job: Job, part: int) -> tuple[int, int]:
    """Keeps the part's counts of all terms, its follows and its activity.

    Returns its posts (a counted term stands for one) and its accounts that have terms.
    """
    posts = history.current_posts(job, part)
    job.storage.write_table(f"{posts_folder(job.corpus_id)}/{part:05}.parquet", posts.to_arrow())
    counted = history.current_terms(job, part)
    counts = _written_counts(posts)
    if len(counted):
        counts = pl.concat([counts, _given_counts(job, counted)], how="vertical_relaxed")
        counts = counts.group_by("account_id", "term").sum()
    unwanted = col("term").is_in([*job.stop_words, *job.identities().gone_mentions])
    if not job.mention_terms:
        unwanted |= col("term").str.starts_with("@")
    total = col("count").sum().over("account_id").clip(lower_bound=_MOST)
    counts = counts.filter(~unwanted).with_columns(col("count") * _MOST // total)
    counts = counts.filter(col("count") > 0)
    job.put(f"counts/{part}", counts.drop("posts"))
    usage = counts.group_by("term").agg(col("count", "posts").sum(), accounts=pl.len())
    job.exchange("usage").write(part, usage, col("term"))

    follows = history.current_follows(job, part)
    if len(follows) > _MOST and follows["account_id"].unique_counts().gt(_MOST).any():
        follows = follows.sort("followee_id").group_by("account_id").head(_MOST)
    job.put(f"follows/{part}", follows)
    followers = follows.group_by(account_id="followee_id").agg(followers=pl.len())
    job.exchange("followers").write(part, followers, col("account_id"))

    activity = posts.group_by("account_id").agg(
        post_count=pl.len(), last_post_at=col("created_at").max()
    )
    job.put(f"activity/{part}", activity)
    return len(posts) + len(counted), counts["account_id"].n_unique()


def _written_counts(posts: pl.DataFrame) -> pl.DataFrame:
    uses = posts.select("account_id", term=col("terms").str.split(" ")).with_row_index("post")
    return (
        uses.explode("term")
        .filter(col("term") != "")
        .with_columns(first=pl.struct("post", "term").is_first_distinct())
        .group_by("account_id", "term")
        .agg(count=pl.len().cast(pl.Int64), posts=col("first").sum().cast(pl.Int64))
    )


def _given_counts(job: Job, counted: pl.DataFrame) -> pl.DataFrame:
    count = col("count").fill_null(1).clip(0, MAX_ACCOUNT_SAMPLES)
    return (
        counted.select("account_id", term=spell_terms(counted["term"]), count=count)
        .select("account_id", "term", "count", posts="count")
        .filter(
            col("term").str.len_chars().is_between(1, MAX_TERM_LENGTH),
            ~col("term").is_in(universal_stop_words() - set(job.keep_words)),
        )
    )


def frequent_terms(job: Job, cut: CutOffs, part: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The part's candidates for the vocabulary, and how many of all its terms have each count."""
    usage = _usage(job, part)
    frequent = usage.filter(col("posts") >= cut.posts, col("accounts") >= cut.accounts)
    return most_used(frequent, cut), usage.group_by("count").len()


def searched_terms(job: Job, histogram: pl.DataFrame, part: int) -> pl.DataFrame:
    """The part's share of the most used terms. Those with equal counts stay or go together."""
    totals = histogram.group_by("count").sum().sort("count", descending=True)
    too_many = totals.filter(col("len").cum_sum() > MOST_SEARCHED)["count"]
    return _usage(job, part).filter(col("count") > (too_many.max() or 0))


def _usage(job: Job, part: int) -> pl.DataFrame:
    usage = job.exchange("usage").read(
        part, term=pl.String, count=pl.Int64, posts=pl.Int64, accounts=pl.Int64
    )
    return usage.group_by("term").sum()


def most_used(usage: pl.DataFrame, cut: CutOffs) -> pl.DataFrame:
    return usage.sort("accounts", "count", "term", descending=[True, True, False]).head(cut.terms)
