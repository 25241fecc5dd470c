"""A simulated world as the records that a crawl would give."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pyarrow as pa

from followlens.lake.schema import SCHEMAS
from followlens.models.block import Ints
from followlens.simulate import names
from followlens.simulate.reposts import respond
from followlens.simulate.world import Draw, World

LAST_DAY = datetime(2026, 1, 31, tzinfo=UTC)
_SPAN = timedelta(days=30)
_ACCOUNTS_AT_ONCE = 8192
_WORDS_A_POST = 6
# Stop words only, so that the corpus holds exactly the drawn words.
_OPENINGS = ["", "All about ", "More on ", "This is the ", "And then the ", "What about "]
_JOINS = [" ", ", ", " and ", " with ", " for the ", " "]


def records(
    world: World, last_day: datetime = LAST_DAY, *, reposts: bool = False
) -> Iterator[tuple[str, pa.Table]]:
    """(kind, table) pairs in pieces of bounded size. Posts span the 30 days to `last_day`.

    With `reposts`, a last piece has the reposts and replies, for which the rest stays in memory.
    """
    written, followed = [], []
    ids = pl.Series([names.account_id(account) for account in range(world.shape.accounts)])
    words = pl.Series(names.vocabulary(world))
    yield "account", _table("account", _accounts(world, ids))
    for start in range(0, len(ids), _ACCOUNTS_AT_ONCE):
        draw = world.draw(start, min(start + _ACCOUNTS_AT_ONCE, len(ids)))
        random = np.random.default_rng([world.shape.seed, 0, start])
        posts = _posts(draw, ids, words, random, last_day)
        yield "post", _table("post", posts.drop("topic"))
        follows = pl.DataFrame(
            {"follower_id": ids[draw.followers], "followee_id": ids[draw.followees]}
        )
        yield "follow", _table("follow", follows)
        if reposts:
            written.append(posts)
            followed.append(follows.with_columns(topic=draw.link_topics))
    if reposts:
        responses = respond(pl.concat(written), pl.concat(followed), world.shape.seed)
        yield "post", _table("post", responses.filter(pl.col("created_at") <= last_day))


def _accounts(world: World, ids: pl.Series) -> pl.DataFrame:
    name = pl.col("handle").str.replace_all(r"\d", "").str.replace("_", " ").str.to_titlecase()
    accounts = pl.DataFrame({"account_id": ids, "handle": names.handles(world)})
    return accounts.with_columns(name=name, bio=pl.lit("A simulated account"))


def _posts(
    draw: Draw, ids: pl.Series, words: pl.Series, random: np.random.Generator, last_day: datetime
) -> pl.DataFrame:
    """An account's words come in order of topic, so most posts keep to one."""
    place = _place_in_run(draw.writers)
    opens = place % _WORDS_A_POST == 0
    before = random.integers(len(_JOINS), size=len(place)) + opens * len(_JOINS)
    pieces = {
        "account_id": ids[draw.writers],
        "topic": draw.word_topics,
        "number": place // _WORDS_A_POST,
        "text": pl.Series(_JOINS + _OPENINGS)[before] + words[draw.terms],
    }
    posts = pl.DataFrame(pieces).group_by("account_id", "number", maintain_order=True)
    joined = posts.agg(pl.col("text").str.join(), pl.first("topic"))
    ages = pl.Series(random.integers(_SPAN // timedelta(seconds=1), size=len(joined)))
    return joined.with_columns(
        post_id=pl.format("{}-{}", "account_id", "number"),
        created_at=last_day - pl.duration(seconds=pl.lit(ages)),
    ).drop("number")


def _place_in_run(values: Ints) -> Ints:
    return np.arange(len(values)) - np.searchsorted(values, values)


def _table(kind: str, frame: pl.DataFrame) -> pa.Table:
    return frame.to_arrow().cast(pa.schema([SCHEMAS[kind].field(name) for name in frame.columns]))
