"""Turns the corpus into who wrote what, and who reposted, answered, quoted or mentioned whom.

In each act the `reader` is the account that acts, and the `author` the one that it acts towards.
"""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from polars import col

from followlens.blocks.corpus import accounts_path, read_block
from followlens.models.block import Block, Ints
from followlens.recommend.content import CONTENT, TopicModel, describe_content
from followlens.recommend.job import KEY, Job, key
from followlens.recommend.ledger import Ledger
from followlens.sources.x.text import UNKNOWN_POST
from followlens.workers import Workers

REPOST, REPLY, QUOTE, MENTION = range(4)
_MOST_NAMED = 20  # accounts in one post
_COPY_LENGTH = 60  # of the text by which a repost with no id finds its original; it may be cut

ACT: dict[str, Any] = {"reader": KEY, "author": KEY, "kind": pl.Int32, "time": pl.Int64}
FOLLOW: dict[str, Any] = {"reader": KEY, "author": KEY}
TIMELINE: dict[str, Any] = {"reader": KEY, "time": pl.Int64, "is_repost": pl.Boolean, **CONTENT}
_POST: dict[str, Any] = {
    "post": KEY,
    "author": KEY,
    "time": pl.Int64,
    "named": pl.List(KEY),
    "is_reply": pl.Boolean,
    "has_link": pl.Boolean,
    # Known only from reposts. Such a post dates from the first of them.
    "is_second_hand": pl.Boolean,
    **CONTENT,
}


def build_history(job: Job, topics: TopicModel, workers: Workers) -> pl.DataFrame:
    """Returns the accounts, in the column `reader`.

    `first` and `last` bound their dated posts, and `is_linked` says whether they follow or act
    towards anyone.
    """
    workers.map(partial(_digest, job, topics), job.parts)
    workers.map(partial(_send_follows, job), range(job.corpus.block_count))
    workers.map(partial(_link, job), job.parts)
    return pl.concat(workers.map(partial(_describe, job), job.parts)).sort("reader")


def read_accounts(job: Job, *columns: str) -> pl.DataFrame:
    path = accounts_path(job.corpus.corpus_id)
    accounts = pl.DataFrame(job.storage.read_table(path, ["account_id", *columns]))
    return accounts.with_columns(account=key("account_id"))


def post_key() -> pl.Expr:
    return pl.coalesce(key("post_id"), pl.struct("account_id", "created_at", "text").hash())


def _digest(job: Job, topics: TopicModel, part: int) -> None:
    posts = job.read_posts(part)
    is_repost = col("repost_of").is_not_null()
    original = pl.coalesce("repost_of", "reply_to", "quote_of")
    writer = pl.when(is_repost).then("target_account_id").otherwise("account_id")
    opening = col("text").str.slice(0, _COPY_LENGTH).str.strip_chars()
    rows = posts.select(
        reader=key("account_id"),
        post=post_key(),
        time=job.seconds(),
        kind=pl.when(is_repost)
        .then(REPOST)
        .when(col("reply_to").is_not_null())
        .then(REPLY)
        .when(col("quote_of").is_not_null())
        .then(QUOTE)
        # A table may name whom a post answers without naming the post.
        .when(col("target_account_id").is_not_null())
        .then(REPLY),
        original=key(original.replace(UNKNOWN_POST, None)),
        author=key("target_account_id"),
        copy=key(writer + " " + opening),
        is_repost=is_repost,
        is_reply=col("reply_to").is_not_null(),
        has_link=col("text").str.contains("https?://").fill_null(False),
        named=_mentioned(job, posts).list.head(_MOST_NAMED),
    ).hstack(describe_content(topics, posts["terms"]))
    job.share("digest", part, rows)
    written = rows.filter(~col("is_repost"), col("time") > 0)
    job.share("written", part, written.select("post", "copy", "reader", "time", "topic"))
    targets = posts.select(account_id=col("target_account_id").drop_nulls().unique())
    job.share("targets", part, targets.with_columns(account=key("account_id")))


def _mentioned(job: Job, posts: pl.DataFrame) -> pl.Series:
    """Where the source lists no mentions, the handles in the text stand in."""
    mentions = posts["mentions"]
    if mentions.has_nulls():
        accounts = read_accounts(job, "handle").drop_nulls()
        handle = "@" + col("handle").str.strip_prefix("@").str.to_lowercase()
        accounts = accounts.with_columns(handle=handle).unique("handle", keep="none")
        ids = pl.element().replace_strict(accounts["handle"], accounts["account_id"], default=None)
        written = col("terms").str.extract_all(r"@\S+").list.eval(ids).list.drop_nulls()
        mentions = posts.select(pl.coalesce("mentions", written.cast(mentions.dtype))).to_series()
    return mentions.list.eval(pl.element().hash()).list.unique(maintain_order=True)


def follows_in(block: Block) -> tuple[Ints, Ints]:
    """The numbers of each link's follower and followee."""
    links = block.links
    counts: Any = np.diff(links.starts.astype(np.int64))
    return block.accounts[links.owners], links.items.repeat(counts)


def _send_follows(job: Job, number: int) -> None:
    followers, followees = follows_in(read_block(job.storage, job.corpus.corpus_id, number))
    keys = read_accounts(job)["account"].to_numpy()
    follows = pl.DataFrame({"reader": keys[followers], "author": keys[followees]})
    job.send("follows", number, follows, "reader")


def _link(job: Job, part: int) -> None:
    """Finds the post that each repost, reply and quote names, and sends everything by account."""
    rows = _with_originals(job, job.piece("digest", part))
    reposts = rows.filter(col("is_repost"), col("author").ne_missing(col("reader")))
    # One with no time is kept too: the post must still not be recommended to its reader.
    job.share("reposts", part, reposts.select("reader", "author", "time", "topic", post="original"))

    rows = rows.filter(col("time") > 0)
    job.send("timeline", part, rows.select(list(TIMELINE)), "reader")
    own = rows.filter(~col("is_repost"))
    mentions = own.select("reader", "author", "time", "named").explode("named")
    mentions = mentions.filter(col("named").ne_missing(col("author")))
    mentions = mentions.with_columns(author="named", kind=MENTION)
    acts = pl.concat([rows.select(list(ACT)), mentions.select(list(ACT))]).drop_nulls()
    acts = acts.filter(col("reader") != col("author"))
    job.send("given", part, acts, "reader")
    job.send("received", part, acts, "author")

    named = pl.concat_list("named", "author").list.drop_nulls().list.unique(maintain_order=True)
    own = own.with_columns(author="reader", named=named, is_second_hand=False)
    copies = rows.filter(col("is_repost"), ~col("is_found")).drop_nulls(["original", "author"])
    copies = copies.with_columns(post="original", is_second_hand=True)
    job.send("authored", part, pl.concat([own, copies]).select(list(_POST)), "author")


def _with_originals(job: Job, rows: pl.DataFrame) -> pl.DataFrame:
    is_unnamed = col("is_repost") & col("original").is_null()
    copies = rows.filter(is_unnamed)["copy"]
    written = job.gather("written", post=rows["original"], copy=copies).sort("time", "post")
    by_text = written.select("copy", by_text="post", written_at="time")
    latest = pl.when(col("time") > 0).then("time").otherwise(job.started)
    unnamed = (
        rows.filter(is_unnamed)
        .with_columns(written_at=latest)
        .sort("written_at")
        .join_asof(by_text, on="written_at", by="copy", check_sortedness=False)
    )
    rows = pl.concat(
        [rows.filter(~is_unnamed), unnamed.with_columns(original="by_text").select(rows.columns)]
    )
    found = written.select(original="post", writer="reader", its_topic="topic").unique("original")
    return rows.join(found, "original", "left").with_columns(
        author=pl.coalesce("writer", "author"),
        topic=pl.coalesce(pl.when("is_repost").then("its_topic"), "topic"),
        is_found=col("writer").is_not_null(),
    )


def _describe(job: Job, part: int) -> pl.DataFrame:
    """Shares the part's authors' posts, each with its author's record up to then."""
    posts = job.receive("authored", part, _POST).sort("time", "post", "length", "topic")
    posts = posts.unique("post", keep="first", maintain_order=True)
    received = job.receive("received", part, ACT)

    def so_far(events: pl.DataFrame) -> pl.Series:
        return pl.Series(Ledger(events, "author").find(posts["author"]).count(posts["time"]))

    described = posts.with_columns(
        engagement=so_far(received),
        reposted=so_far(received.filter(kind=REPOST)),
        written=so_far(posts),
    )
    job.share("posts", part, described)

    linked = [job.receive(name, part, {"reader": KEY}) for name in ("follows", "given")]
    timeline = job.receive("timeline", part, {"reader": KEY, "time": pl.Int64})
    spans = timeline.group_by("reader").agg(first=pl.min("time"), last=pl.max("time"))
    accounts = pl.concat(linked).unique().with_columns(is_linked=True)
    accounts = accounts.join(spans, "reader", "full", coalesce=True)
    return accounts.with_columns(col("is_linked").fill_null(False))
