"""Replays the lake's history: what is left once duplicates and removals are taken out."""

from typing import Any

import polars as pl
from polars import col

from followlens.corpus.cache import cached_terms
from followlens.corpus.context import TIME, Job
from followlens.lake.batches import LakeFile

_POST: dict[str, Any] = {
    "post_id": pl.String,
    "account_id": pl.String,
    "created_at": TIME,
    "repost_of": pl.String,
    "reply_to": pl.String,
    "quote_of": pl.String,
    "target_account_id": pl.String,
    "mentions": pl.List(pl.String),
    "text": pl.String,
    "terms": pl.String,
}
_FOLLOW: dict[str, Any] = {"account_id": pl.String, "followee_id": pl.String, "batch": pl.Int64}
_ACCOUNT = col("account_id")


def spread_file(job: Job, numbered: tuple[int, LakeFile]) -> None:
    """Sends a lake file's posts to parts by post, and its other records by account."""
    number, file = numbered
    who = job.identities()
    rows = pl.DataFrame(job.storage.read_table(file.path))
    if file.kind == "post":
        rows = who.resolve(rows, "account_id", "target_account_id")
        reposted = col("text").str.extract(r"^RT (@\w+)").str.to_lowercase()
        rows = rows.with_columns(
            terms=cached_terms(job.storage, file.path, rows, job.keep_words),
            mentions=who.resolve_each("mentions"),
            copy_key=pl.when(col("post_id").is_null()).then(col("text").hash()),
            is_gone=who.is_gone("account_id")
            | (col("repost_of").is_not_null() & who.is_gone("target_account_id"))
            | reposted.is_in(who.gone_mentions.implode()).fill_null(False),
        ).select(*_POST, "copy_key", "is_gone", "batch")
        unnamed = _ACCOUNT + col("copy_key").cast(pl.String).fill_null("")
        job.exchange("post").write(number, rows, pl.coalesce("post_id", unnamed))
        return

    rows = who.resolve(rows.rename({"follower_id": "account_id"}, strict=False), "account_id")
    if file.kind == "removal":
        deleted = rows.select("post_id", "batch").drop_nulls()
        job.exchange("deleted").write(number, deleted, col("post_id"))
        rows = rows.filter(col("post_id").is_null()).select(list(_FOLLOW)).drop_nulls()
    if "followee_id" in rows.columns:
        rows = who.resolve(rows, "followee_id")
        rows = rows.filter(~who.is_gone("followee_id"), col("followee_id") != _ACCOUNT)
    job.exchange(file.kind).write(number, rows.filter(~who.is_gone("account_id")), _ACCOUNT)


def settle_posts(job: Job, part: int) -> None:
    """Keeps each post's latest copy and sends it on by account."""
    posts = job.exchange("post").read(
        part, **_POST, copy_key=pl.UInt64, is_gone=pl.Boolean, batch=pl.Int64
    )
    unnamed = posts.filter(col("post_id").is_null())
    named = posts.drop_nulls("post_id")
    repeated = named["post_id"].is_duplicated()
    order = ["batch", "is_gone", *_POST]  # total, so that ties do not depend on row order
    posts = pl.concat(
        [
            named.filter(~repeated),
            named.filter(repeated).sort(order).unique("post_id", keep="last"),
            unnamed.sort(order).unique(["account_id", "created_at", "copy_key"], keep="last"),
        ]
    )
    deleted = job.exchange("deleted").read(part, post_id=pl.String, batch=pl.Int64)
    deleted = deleted.group_by("post_id").agg(deleted=col("batch").max())
    posts = posts.join(deleted, "post_id", "full", coalesce=True)
    is_gone = col("is_gone").fill_null(True) | (col("deleted") >= col("batch")).fill_null(False)
    gone = posts.filter(is_gone).select("post_id").drop_nulls()
    job.exchange("gone", 1).write(part, gone, col("post_id"))
    posts = posts.filter(~is_gone)
    if job.since:
        posts = posts.filter((col("created_at") >= job.since).fill_null(True))
    job.exchange("settled").write(part, posts.select(list(_POST)), _ACCOUNT)


def current_posts(job: Job, part: int) -> pl.DataFrame:
    """The part's accounts' posts, each once, with ids and space-separated `terms`."""
    posts = job.exchange("settled").read(part, **_POST)
    originals = posts.select(post_id="repost_of").drop_nulls()
    gone = [piece.join(originals, "post_id", "semi") for piece in job.exchange("gone").pieces(0)]
    lost = pl.concat([originals.clear(), *gone])["post_id"]
    return posts.filter(~col("repost_of").is_in(lost.implode()).fill_null(False))


def current_follows(job: Job, part: int) -> pl.DataFrame:
    pair = ["account_id", "followee_id"]
    follows = job.exchange("follow").read(part, **_FOLLOW).group_by(pair).max()
    unfollows = job.exchange("removal").read(part, **_FOLLOW)
    lists = job.exchange("follow_list").read(
        part, account_id=pl.String, state=pl.String, batch=pl.Int64
    )
    complete = lists.filter(state="complete").group_by(_ACCOUNT).agg(listed=col("batch").max())
    return (
        follows.join(complete, "account_id", "left")
        .join(unfollows.group_by(pair).agg(ended=col("batch").max()), pair, "left")
        .filter(
            col("batch") >= col("listed").fill_null(0), col("batch") > col("ended").fill_null(-1)
        )
        .select(pair)
    )


def current_terms(job: Job, part: int) -> pl.DataFrame:
    """Counted terms. A later batch's figure for an account and term replaces an earlier one."""
    terms = job.exchange("term").read(
        part, account_id=pl.String, term=pl.String, count=pl.Int64, batch=pl.Int64
    )
    return terms.filter(col("batch") == col("batch").max().over("account_id", "term")).drop("batch")


def current_profiles(job: Job, part: int) -> pl.DataFrame:
    """Each field's latest value that is not null."""
    fields: dict[str, Any] = dict.fromkeys(["handle", "name", "bio", "profile_url"], pl.String)
    fields |= {"follower_count": pl.Int64, "is_bot": pl.Boolean}
    records = job.exchange("account").read(part, account_id=pl.String, batch=pl.Int64, **fields)
    latest = col(list(fields)).drop_nulls().last()
    return records.sort("batch", *fields).group_by(_ACCOUNT).agg(latest)
