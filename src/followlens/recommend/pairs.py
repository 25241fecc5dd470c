"""Who sways whom, on what: the direct influences worth showing."""

import polars as pl
from polars import col

from followlens.recommend.candidates import best_rows
from followlens.recommend.circle import PAIR, Circle

_MOST_REPOSTED = 100  # (author, topic) rows for a reader
_MOST_IGNORED = 10
_FEWEST_PASSED_OVER = 10


def pair_influence(circle: Circle, now: int) -> pl.DataFrame:
    """The topics in which a reader reposts an author, and its most ignored authors' main ones."""
    written = circle.posts.filter(col("topic") >= 0).group_by("author", "topic").len()
    main = best_rows(written.filter(col("len") >= _FEWEST_PASSED_OVER), "author", 1, "len", "topic")
    known = [circle.reposted_topics, circle.links.join(main, "author")]
    pairs = (
        pl.concat(rows.select(*PAIR, "topic") for rows in known).filter(col("topic") >= 0).unique()
    )
    pairs = pairs.with_columns(now=now)
    value, reposts, passed = circle.influence(*pairs.select("author", "reader", "topic", "now"))
    pairs = pairs.with_columns(influence=value, reposts=reposts, passed_over=passed).drop("now")
    ignored = pairs.filter(col("reposts") == 0, col("passed_over") >= _FEWEST_PASSED_OVER)
    kept = [
        best_rows(
            pairs.filter(col("reposts") > 0),
            "reader",
            _MOST_REPOSTED,
            "influence",
            "author",
            "topic",
        ),
        best_rows(ignored, "reader", _MOST_IGNORED, "passed_over", "author"),
    ]
    return pl.concat(kept).drop("place")
