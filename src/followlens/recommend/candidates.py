"""Chooses the posts to score for each reader, a day's posts at a time."""

from typing import NamedTuple

import polars as pl
from polars import col

from followlens.recommend.circle import PAIR, Circle
from followlens.recommend.job import DAY

VARIABLE = ["reader", "post"]
_SOURCES = 8  # of the accounts that a reader reposts, those that pass influence on
_FAVOURITES = 20  # of the authors that a source reposts
_AUTHOR_POSTS = 50  # in a day, so that a flood costs little


class Candidates(NamedTuple):
    variables: pl.DataFrame  # reader, post, follows, names_reader
    paths: pl.DataFrame  # reader, post, source: the reader reposts the source, and it the author
    echoes: pl.DataFrame  # and `silence`: the reader listens to the source, which has reposted it


def choose_candidates(circle: Circle, posts: pl.DataFrame, cap: int) -> Candidates:
    """`posts` are some of the circle's, each with the `moment` at which it is scored.

    Only those with `is_kept` are returned, but all compete for a day's `cap` places.
    """
    days = posts.with_columns(day=col("time") // DAY).partition_by("day", as_dict=True)
    found = [_on_day(circle, rows, day * DAY, cap) for (day,), rows in days.items()]
    return Candidates(*map(pl.concat, zip(*found or [_on_day(circle, posts, 0, cap)], strict=True)))


def _on_day(circle: Circle, posts: pl.DataFrame, dawn: int, cap: int) -> Candidates:
    posts = posts.filter(
        col("time").rank("ordinal", descending=True).over("author") <= _AUTHOR_POSTS
    )
    brief = posts.select("post", "author", "time")
    is_earlier = col("since") < col("time")

    links = circle.links.join(brief, "author", "semi")
    acts = circle.acts.find(links["reader"], links["author"]).count(dawn)
    direct = links.with_columns(acts=acts).join(brief, "author").filter(is_earlier)

    favourites = _favourites(circle, dawn)
    sources = favourites.filter(
        col("place") < _SOURCES, col("reader").is_in(circle.readers.implode())
    )
    sources = sources.select("reader", "since", source="author")
    onward = favourites.select("author", "since", source="reader").join(brief, "author")
    paths = sources.join(onward.filter(is_earlier).drop("since"), "source").filter(is_earlier)

    done = (
        circle.reposted.rename({"time": "reposted_at"})
        .join(posts.select("post", "time", "moment"), "post")
        .filter(col("reposted_at") < col("moment"))
    )
    echoes = done.filter(col("reposted_at") > 0).rename({"reader": "author"})
    echoes = echoes.join(circle.links, "author").filter(is_earlier).rename({"author": "source"})

    routes = [
        direct.select(*VARIABLE, closeness=1 + 2 * col("acts").log1p(), follows=col("since") == 0),
        paths.select(*VARIABLE, closeness=pl.lit(0.5, pl.Float64), follows=False),
        echoes.select(*VARIABLE, closeness=pl.lit(1.5, pl.Float64), follows=False),
    ]
    named = posts.select("post", reader="named").explode("reader").with_columns(names_reader=True)
    appeal = ((col("reposted") + 0.5) / (col("written") + 10)).log() / 2
    variables = (
        pl.concat(routes)
        .group_by(VARIABLE)
        .agg(col("closeness").sum().round(6), col("follows").any())
        .join(done, VARIABLE, "anti")
        .join(posts.select("post", "author", "is_kept", appeal=appeal), "post")
        .filter(col("reader") != col("author"))
        .join(named, VARIABLE, "left")
        .with_columns(col("names_reader").fill_null(False))
    )
    promise = col("closeness") + col("appeal") + 3 * col("names_reader")
    variables = best_rows(variables.with_columns(promise=promise), "reader", cap, "promise", "post")
    variables = variables.filter("is_kept").select(*VARIABLE, "follows", "names_reader")
    paths = paths.select(*VARIABLE, "source")
    echoes = echoes.select(*VARIABLE, "source", silence=col("moment") - col("reposted_at"))
    return Candidates(
        variables, *(ties.join(variables, VARIABLE, "semi") for ties in (paths, echoes))
    )


def _favourites(circle: Circle, dawn: int) -> pl.DataFrame:
    """Those first reposted during the day join the end, so that they displace nobody earlier."""
    pairs = circle.favourites.filter(col("since") < dawn + DAY)
    reposts = circle.reposts.find(*pairs.select(PAIR)).count(dawn)
    pairs = pairs.with_columns(reposts=reposts, seniority=-col("since"))
    return best_rows(pairs, "reader", _FAVOURITES, "reposts", "seniority", "author")


def best_rows(rows: pl.DataFrame, group: str | list[str], count: int, *by: str) -> pl.DataFrame:
    """Each group's rows with the highest values, and their `place` from 0."""
    placed = rows.sort(by, descending=True).with_columns(place=pl.int_range(pl.len()).over(group))
    return placed.filter(col("place") < count)
