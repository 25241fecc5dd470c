"""Describes each (reader, post) by what was known before the post, and ties it to others."""

from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.recommend.candidates import VARIABLE, Candidates, best_rows
from followlens.recommend.circle import PAIR, Circle
from followlens.recommend.history import MENTION, QUOTE, REPLY, REPOST
from followlens.recommend.job import DAY
from followlens.recommend.ledger import Entries, Ledger

# The paper's attributes, and some further ones. Each is about 1 in size.
GROUPS = {
    "GN": ["engagement", "appeal"],
    "RN": ["replies"],
    "CN": ["quotes"],
    "FN": ["reposts", "repost_share", "repost_recency"],
    "MN": ["mentions", "names_reader", "names_friend"],
    "TP": ["topic_match"],
    "KW": ["keyword_match", "keyword_recency"],
    "age": ["age"],
    "direct": ["direct"],
    "indirect": ["indirect"],
    "other": [
        *["follows", "act_recency", "returned", "return_recency", "repost_habit", "history"],
        *["is_reply", "is_second_hand", "has_link", "length", "named"],
    ],
}
ATTRIBUTES = [name for names in GROUPS.values() for name in names]
# An edge to a repost that has already happened has one open end, so it is summed into that end.
CLAMPED_TIES = ["echoes", "echo_influence", "echo_recency", "spread", "fellows"]
_FELLOWS = 10  # a post's first reposters
_TIES = 3  # from a reader to its sources, for one post


class Examples(NamedTuple):
    variables: pl.DataFrame  # reader, post, the features, and the facts behind a reason
    ties: pl.DataFrame  # reader, post, source, strength


def describe(circle: Circle, posts: pl.DataFrame, candidates: Candidates) -> Examples:
    rows = candidates.variables.join(posts, "post").sort("reader", "author", "time", "post")
    brief = posts.select("post", "author", "topic", "time")
    paths = _swayed(circle, candidates.paths.join(brief, "post"))
    # Social balance: a friend's friend is a friend, and a friend's foe a foe.
    onward = circle.influence(*paths.select("author", "source", "topic", "time")).value
    paths = paths.with_columns(strength=col("sway") * onward)
    echoes = _swayed(circle, candidates.echoes.join(brief, "post"))

    by_path = paths.sort("strength", "source").group_by(VARIABLE)
    by_echo = echoes.sort("sway", "source").group_by(VARIABLE)
    rows = (
        rows.with_columns(
            **_pair_features(circle, rows),
            **_reader_features(circle, rows),
            **_spread_features(circle, rows),
        )
        .join(
            by_path.agg(indirect=pl.sum("strength").tanh(), via=pl.last("source")), VARIABLE, "left"
        )
        .join(
            by_echo.agg(
                echoes=pl.len().log1p(),
                echo_influence=pl.sum("sway").log1p(),
                echo_recency=(1 + pl.min("silence") / 3600).pow(-0.5),
                echo=pl.last("source"),
            ),
            VARIABLE,
            "left",
        )
        .with_columns(
            col("engagement", "length").log1p(),
            appeal=((col("reposted") + 0.5) / (col("written") + 10)).log(),
            age=((col("moment") - col("time")) / 3600).log1p(),
            named=col("named").list.len().log1p(),
            repost_share=col("reposts").exp() / (col("all_reposts") + 10),
        )
    )
    features = col(*ATTRIBUTES, *CLAMPED_TIES).cast(pl.Float32).fill_null(0)
    facts = ["author", "topic", "time", "moment", "via", "echo", "all_reposts"]
    ties = best_rows(paths, VARIABLE, _TIES, "strength", "source")
    return Examples(
        rows.select(*VARIABLE, *facts, features), ties.select(*VARIABLE, "source", "strength")
    )


def _swayed(circle: Circle, ties: pl.DataFrame) -> pl.DataFrame:
    sway = circle.influence(*ties.select("source", "reader", "topic", "time")).value
    return ties.with_columns(sway=sway.clip(0))


def _pair_features(circle: Circle, rows: pl.DataFrame) -> dict[str, Floats]:
    reader, author, topic, time = (a.to_numpy() for a in rows.select(*PAIR, "topic", "time"))
    kinds = {"replies": REPLY, "quotes": QUOTE, "mentions": MENTION}
    acts = {name: Ledger(circle.given.filter(kind=kind), *PAIR) for name, kind in kinds.items()}
    acts |= {"reposts": circle.reposts, "returned": Ledger(circle.received, "author", "reader")}
    found = {name: ledger.find(reader, author) for name, ledger in acts.items()}
    named = rows.select("reader", "named", "time").with_row_index().explode("named").drop_nulls()
    friends = circle.acts.find(named["reader"], named["named"]).count(named["time"])
    return {name: np.log1p(entries.count(time)) for name, entries in found.items()} | {
        "repost_recency": _recency(found["reposts"], time),
        "act_recency": _recency(circle.acts.find(reader, author), time),
        "return_recency": _recency(found["returned"], time),
        "names_friend": np.log1p(np.bincount(named["index"], friends, len(rows))),
        "direct": circle.influence(author, reader, topic, time).value,
    }


def _reader_features(circle: Circle, rows: pl.DataFrame) -> dict[str, Floats]:
    reader, time = rows["reader"].to_numpy(), rows["time"].to_numpy()
    posts = circle.activity.find(reader).count(time)
    reposts = Ledger(circle.given.filter(kind=REPOST), "reader").find(reader).count(time)

    def earlier_uses(events: pl.DataFrame, kind: str) -> list[tuple[Entries, Floats]]:
        """The reader's posts with each of the post's topics or keywords, and that one's weight."""
        ledger = Ledger(events.filter(col("item") >= 0), "reader", "item")
        items, weights = rows[f"{kind}s"].to_numpy().T, rows[f"{kind}_weights"].to_numpy().T
        return [(ledger.find(reader, item), w) for item, w in zip(items, weights, strict=True)]

    timeline = circle.timeline
    topics = earlier_uses(timeline.select("reader", "time", item="topic"), "topic")
    words = earlier_uses(
        timeline.select("reader", "time", item="keywords").explode("item"), "keyword"
    )
    in_topic = [weight * uses.count(time) / (posts + 5) for uses, weight in topics]
    in_words = [weight * np.log1p(100 * uses.count(time) / (posts + 5)) for uses, weight in words]
    return {
        "topic_match": np.sqrt(np.sum(in_topic, axis=0)),
        "keyword_match": np.sum(in_words, axis=0),
        "keyword_recency": np.max([_recency(uses, time) for uses, _ in words], axis=0),
        "repost_habit": np.log((reposts + 0.5) / (posts + 5)),
        "history": np.log1p(posts),
        "all_reposts": reposts.astype(np.float64),
    }


def _spread_features(circle: Circle, rows: pl.DataFrame) -> dict[str, Floats]:
    """Ties to everyone who has reposted the post, and to those who reposted alike before it."""
    firsts = best_rows(
        circle.spread.with_columns(lead=-col("time")), "post", _FELLOWS, "lead", "reader"
    )
    firsts = firsts.select("post", fellow="reader", reposted_at="time")
    ours = circle.spread.filter(col("reader").is_in(circle.readers.implode())).join(firsts, "post")
    alike = Ledger(
        ours.with_columns(time=pl.max_horizontal("time", "reposted_at")), "reader", "fellow"
    )
    seen = rows.select(*VARIABLE, "time", "moment").with_row_index().join(firsts, "post")
    seen = seen.filter(col("reposted_at") < col("moment"))
    shared = alike.find(seen["reader"], seen["fellow"]).count(seen["time"])
    return {
        "spread": np.log1p(Ledger(circle.spread, "post").find(rows["post"]).count(rows["moment"])),
        "fellows": np.log1p(np.bincount(seen["index"], shared, len(rows))),
    }


def _recency(entries: Entries, time: Ints) -> Floats:
    last = entries.last(time)
    return (last > 0) / np.sqrt(1 + (time - last) / DAY)
