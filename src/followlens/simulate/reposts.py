"""Reposts and replies with planted influence, direct and indirect.

A few of each account's follows make it a fan, in that follow's topic. A fan reposts some of what
its idol writes in the topic, and, hours later, much of what its idol reposts.
"""

import numpy as np
import polars as pl
from polars import col

_FANS = 0.12  # of follows
_DIRECT = 0.1  # a typical fan's chance of reposting a post in its topic
_INDIRECT = 0.8  # and of reposting a repost
_OFF_TOPIC = 0.15  # times either
_REPLY = 0.02
_STEPS = 2  # that a repost is passed on
_PROMPTLY = 1800  # median seconds from a post to a fan's response
_LATER = 8 * 3600  # and from a repost


def respond(posts: pl.DataFrame, follows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Post records. Both inputs are records too, with a `topic` each."""
    random = np.random.default_rng([seed, 0, 0, 1])
    fans = follows.filter(random.random(len(follows)) < _FANS).rename({"topic": "passion"})
    # Eagerness varies widely, so that many readers have little history.
    readers = fans["follower_id"].rank("dense").to_numpy()
    fans = fans.with_columns(eagerness=random.lognormal(-0.5, 1, len(fans) + 1)[readers])
    shown = posts.rename({"post_id": "original"}).with_columns(target_account_id="account_id")

    def responses(seen: pl.DataFrame, rate: float, delay: int) -> pl.DataFrame:
        rows = seen.join(
            fans, left_on="account_id", right_on="followee_id", maintain_order="left_right"
        )
        interest = pl.when(col("topic") == col("passion")).then(1).otherwise(_OFF_TOPIC)
        rows = rows.filter(
            pl.Series(random.random(len(rows))) < rate * interest * col("eagerness"),
            col("follower_id") != col("target_account_id"),
        )
        delays = pl.Series(1 + delay * random.lognormal(0, 1.5, len(rows))).cast(pl.Int64)
        later = col("created_at") + pl.duration(seconds=pl.lit(delays))
        return rows.with_columns(account_id="follower_id", created_at=later).select(seen.columns)

    waves = [responses(shown, _DIRECT, _PROMPTLY)]
    for _ in range(_STEPS):
        waves.append(responses(waves[-1], _INDIRECT, _LATER))
    reposts = pl.concat(waves).sort("created_at", maintain_order=True)
    reposts = reposts.unique(["account_id", "original"], keep="first", maintain_order=True)
    replies = responses(shown, _REPLY, _PROMPTLY).with_columns(text=pl.lit("What about this"))
    both = [reposts.rename({"original": "repost_of"}), replies.rename({"original": "reply_to"})]
    rows = pl.concat(both, how="diagonal").drop("topic")
    return rows.with_columns(post_id=pl.format("{}-r{}", "account_id", pl.int_range(pl.len())))
