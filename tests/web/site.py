"""Two nights of a simulated network whose text looks like markup and formulas."""

import csv
import io
from collections import defaultdict
from html.parser import HTMLParser
from types import SimpleNamespace

import polars as pl
import pyarrow as pa

from followlens.pipeline.ingest import import_paths
from followlens.pipeline.nightly import model_and_publish
from followlens.pipeline.recommend import make_recommendations
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from followlens.warehouse.answers import Answers

WORLD = World(Shape(accounts=400, topics=4, terms=120, words=60, follows=15, celebrities=3))

MARKUP = '=1+1"><u>x</u>'
HANDLE = "=1+1<u>h</u>"
ESCAPE = "\x1b[2J\u202e"


def build(settings, database, folder):
    """The `star` has the odd handle, and the `riser` gains its followers on the second night."""
    pieces = defaultdict(list)
    for kind, table in records(WORLD, reposts=True):
        pieces[kind].append(table)
    accounts, posts, follows = (
        pl.DataFrame(pa.concat_tables(pieces[kind], promote_options="default"))
        for kind in ("account", "post", "follow")
    )
    by_followers = follows.group_by("followee_id").len().sort("len", "followee_id")["followee_id"]
    star, riser = by_followers[-5], by_followers[len(by_followers) // 2]
    is_star = pl.col("account_id") == star
    accounts.with_columns(
        handle=pl.when(is_star).then(pl.lit(HANDLE)).otherwise("handle"),
        name=pl.lit(MARKUP + ESCAPE),
        bio=pl.lit(MARKUP + "\nsecond line, é"),
        profile_url=pl.lit("javascript:void(0)"),
    ).write_parquet(folder / "accounts.parquet")
    posts.with_columns(text=MARKUP + " " + pl.col("text")).write_parquet(folder / "posts.parquet")
    follows.write_parquet(folder / "follows.parquet")
    import_paths(settings, [folder])
    model_and_publish(settings)
    database.query("SELECT analytics.save_search(%s, 'coffee')", ["=1+1<u>"])

    fans = follows.filter(pl.col("followee_id") == star).with_columns(followee_id=pl.lit(riser))
    fans.write_parquet(folder / "more-follows.parquet")
    import_paths(settings, [folder])
    model_and_publish(settings)
    make_recommendations(settings)

    answers = Answers(database)
    topic = answers.account_topics(star).rows[0][2]
    database.execute(
        "UPDATE catalog.topic_names SET label = %s WHERE topic_id = %s", [MARKUP, topic]
    )
    (reader,) = database.query("SELECT min(account_id) FROM analytics.recommended_posts")[0]
    return SimpleNamespace(
        settings=settings,
        database=database,
        answers=answers,
        star=star,
        riser=riser,
        reader=reader,
        topic=topic,
    )


class Html(HTMLParser):
    """Checks while it reads that users' text stayed text, and that nothing would be fetched."""

    def __init__(self, source):
        super().__init__()
        self.text, self.links, self.ids = "", [], set()
        assert not set(ESCAPE[0] + ESCAPE[-1]) & set(source)
        assert "url(" not in source and "@import" not in source
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        assert tag not in ("u", "script") and "src" not in attributes
        self.ids.add(attributes.get("id"))
        if tag == "link":
            assert attributes["href"].startswith("data:")
        elif "href" in attributes:
            assert not attributes["href"].startswith("javascript:")
            self.links.append(attributes["href"])

    def handle_data(self, data):
        self.text += data


def read_csv(content):
    """Checks that no cell is a formula."""
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    for cell in {cell for row in rows for cell in row.values()}:
        assert ESCAPE[0] not in cell
        if cell.lstrip().startswith(tuple("=+-@")):
            float(cell)
    return rows
