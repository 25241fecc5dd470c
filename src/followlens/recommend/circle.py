"""Some readers' circle: their own history, and that of the accounts one and two steps away."""

from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.recommend.history import ACT, FOLLOW, TIMELINE
from followlens.recommend.job import Job
from followlens.recommend.ledger import Column, Ledger

PAIR = ["reader", "author"]
_PASS = 0.02  # of a repost: readers pass over most of what even their favourites write
_OTHER_TOPICS = 0.2  # how much they count, since a short post's topic is uncertain


class Influence(NamedTuple):
    value: Floats  # in (-1, 1)
    reposts: Ints  # these two count the topic alone
    passed_over: Ints


class Circle:
    def __init__(self, job: Job, readers: pl.Series) -> None:
        """The readers must all belong to one part."""
        part, wanted = readers[0] % len(job.parts), readers.implode()
        is_ours = col("reader").is_in(wanted)
        self.readers = readers
        self.timeline = job.receive("timeline", part, TIMELINE).filter(is_ours)
        self.given = job.receive("given", part, ACT).filter(is_ours)
        self.received = job.receive("received", part, ACT).filter(col("author").is_in(wanted))
        # Follows have no time, so they count as older than any post.
        follows = job.receive("follows", part, FOLLOW).filter(is_ours).with_columns(time=0)
        self.links = (
            pl.concat([follows, self.given.select(follows.columns)], how="vertical_relaxed")
            .group_by(PAIR)
            .agg(since=pl.min("time"))
        )

        near = pl.concat([readers, self.links["author"]])
        reposts = job.gather("reposts", reader=near)
        self.reposted = reposts.drop_nulls("post").group_by("reader", "post").agg(pl.min("time"))
        dated = reposts.filter(col("time") > 0)
        credited = dated.drop_nulls("author")
        self.reposted_topics = credited.filter(is_ours).select(*PAIR, "topic")
        # Whom the readers repost, and whom those repost in turn.
        firsts = credited.group_by(PAIR).agg(since=pl.min("time"))
        sources = firsts.filter(is_ours)["author"].implode()
        self.favourites = firsts.filter(is_ours | col("reader").is_in(sources))
        posts = job.gather("posts", author=pl.concat([near, credited["author"]]))
        self.posts = posts.sort("time", "author", "post").unique(
            "post", keep="first", maintain_order=True
        )

        spread = job.gather("reposts", post=self.posts["post"]).filter(col("time") > 0)
        self.spread = spread.group_by("post", "reader").agg(pl.min("time"))

        own = self.posts.filter(~col("is_second_hand")).select(reader="author", time="time")
        self.activity = Ledger(pl.concat([own, dated.select(own.columns)]), "reader")
        self.acts = Ledger(self.given, *PAIR)
        self.reposts = Ledger(credited, *PAIR)
        self._topic_reposts = Ledger(credited, *PAIR, "topic")
        self._written = Ledger(self.posts, "author")
        self._topic_written = Ledger(self.posts, "author", "topic")

    def influence(self, author: Column, reader: Column, topic: Column, at: Column) -> Influence:
        """Direct influence: reposts, against the posts passed over, before the time `at`."""
        timeline = self.activity.find(reader)
        start, end = timeline.first(at), timeline.last(at)
        counts = []
        for reposts, written in (
            (
                self._topic_reposts.find(reader, author, topic),
                self._topic_written.find(author, topic),
            ),
            (self.reposts.find(reader, author), self._written.find(author)),
        ):
            taken = reposts.count(at)
            counts.append(
                np.array([taken, (written.count(end) - written.count(start) - taken).clip(0)])
            )
        in_topic, in_all = counts
        taken, passed = in_topic + _OTHER_TOPICS * (in_all - in_topic).clip(0)
        return Influence((taken - _PASS * passed) / (taken + _PASS * passed + 1), *in_topic)
