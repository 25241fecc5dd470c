"""Networks with reposts: a small one written out, and simulated ones."""

from datetime import UTC, datetime, timedelta

from followlens.corpus import build_corpus
from followlens.lake.writer import open_batch
from followlens.settings.corpus import CorpusSettings
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World

START = datetime(2024, 5, 1, tzinfo=UTC)
TEA, BIKES = "oolong tea kettle", "bike chain gear"


def post(id_, account, hour, text=TEA, **fields):
    time = None if hour is None else START + timedelta(hours=hour)
    return {"post_id": id_, "account_id": account, "created_at": time, "text": text, **fields}


def small_network():
    """Bo reposts Al, and Al reposts Cy. Di follows Cy, and posts at hours 25 and 55 only."""
    posts = [
        post("b0", "bo", 0),
        post("a1", "al", 1),
        post("b1", "bo", 2, repost_of="a1"),
        post("c1", "cy", 3),
        post("a2", "al", 4, repost_of="c1", target_account_id="cy"),
        post("a3", "al", 5, "oolong tea leaves"),
        post("b2", "bo", 6, "oolong tea leaves", repost_of="unknown", target_account_id="al"),
        post("b3", "bo", 7, "@Al lovely oolong"),
        post("b4", "bo", 8, reply_to="a3"),
        post("b5", "bo", 9, quote_of="a1"),
        post("d0", "di", 25, BIKES),
        *(post(f"bikes{n}", "cy", 20 + 2 * n, BIKES) for n in range(20)),
        post("d1", "di", 55, BIKES),
        post("c2", "cy", 200),
        post("c3", "cy", 201, '"oolong",\n\\.\nwith @Di'),
        post("a4", "al", 202, repost_of="c2"),
        post("a5", "al", 203),
        post("a6", "al", 204),
        post("b6", "bo", None, repost_of="a6"),
        post("a7", "al", 205, "rare oolong", repost_of="x1", target_account_id="@outsider"),
        post("b7", "bo", 206),
        post("late", "al", 24 * 365 * 200),
    ]
    accounts = [{"account_id": name, "handle": name.title()} for name in ("al", "bo", "cy", "di")]
    return {
        "post": posts,
        "account": accounts,
        "follow": [{"follower_id": "di", "followee_id": "cy"}],
    }


def simulated_corpus(storage, workers, **shape):
    with open_batch(storage, "simulated") as batch:
        for kind, table in records(World(Shape(**shape)), reposts=True):
            batch.add(kind, table)
    return build_corpus(storage, CorpusSettings(), workers)
