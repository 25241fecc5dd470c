"""Two simulated nights through the whole pipeline: the cookbook, example posts and audiences."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from followlens import warehouse
from followlens.catalog import erasures, logins
from followlens.catalog.database import Database
from followlens.catalog.runs import current_run
from followlens.lake.writer import open_batch
from followlens.pipeline.nightly import model_and_publish
from followlens.settings import load_settings
from followlens.simulate import names
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from followlens.storage import Storage
from followlens.training.model import find_model
from followlens.warehouse import audiences
from followlens.warehouse.answers import Answers
from tests.support.database import fresh_database
from tests.support.stored import add_batch

COOKBOOK = (Path(__file__).parents[2] / "docs/cookbook.md").read_text(encoding="utf-8")
SAVING, *RECIPES = re.findall(r"```sql\n(.*?)```", COOKBOOK, re.DOTALL)
WORLD = World(Shape(accounts=700, words=80, follows=30))
RISER = names.account_id(WORLD.influencers(0, 60)[-1])


@pytest.fixture(scope="module")
def home(postgres, tmp_path_factory):
    with fresh_database(postgres) as database:
        settings = load_settings(
            home=tmp_path_factory.mktemp("nights"),
            database_url=database.url,
            engine="threads",
            topics=12,
            sweeps=150,
        )
        storage = Storage(settings.storage_uri)
        with open_batch(storage, "test", None) as batch:
            for kind, table in records(WORLD):
                batch.add(kind, table)
        model_and_publish(settings)
        with Database(logins.analyst_address(database, settings)) as analyst:
            with analyst.session() as cursor:
                cursor.execute(SAVING)
            fans = map(names.account_id, np.flatnonzero(WORLD.home_topics == 0))
            add_batch(storage, follow=[{"follower_id": f, "followee_id": RISER} for f in fans])
            model_and_publish(settings)
            yield settings, storage, database, analyst


@pytest.mark.parametrize("recipe", RECIPES, ids=range(len(RECIPES)))
def test_each_recipe_answers(home, recipe):
    assert Answers(home[-1]).sql(recipe).rows


def test_the_riser_is_the_only_mover_and_is_in_this_weeks_50(home):
    analyst = home[-1]
    assert analyst.query("SELECT account_id FROM analytics.influencer_movers") == [(RISER,)]
    week = analyst.query(RECIPES[0])
    marks = [row.status for row in week]
    assert [row.rank for row in week[:50]] == list(range(1, 51))
    assert marks.count("new") == marks.count("dropped") == len(week) - 50 < 10
    assert RISER in [row.account_id for row in week[:50]]


def test_example_posts_are_on_their_topic_and_go_with_their_tombstones(home):
    *_, database, analyst = home
    statement = """
        SELECT * FROM analytics.topic_posts WHERE topic_id = (
            SELECT topic_id FROM analytics.topics WHERE label LIKE '%jazz%'
            ORDER BY word_share DESC LIMIT 1
        ) ORDER BY rank
    """
    posts = analyst.query(statement)
    assert len({post.account_id for post in posts}) == 10
    for post in posts:
        assert len(set(re.findall(r"\w+", post.text)) & set(names.THEMES[5].split())) >= 4
    erasures.erase_posts(database, [posts[0].post_id], "deleted")
    assert [(p.rank, p.text) for p in analyst.query(statement)] == [
        (post.rank - 1, post.text) for post in posts[1:]
    ]


def test_overlaps_are_exact_or_within_their_margin(home, monkeypatch):
    settings, storage, database, analyst = home
    draw = WORLD.draw()
    best = [*WORLD.celebrities[:6], *WORLD.influencers(1, 4)]
    fans = {names.account_id(n): set(draw.followers[draw.followees == n]) for n in best}

    def errors():
        for a, b in itertools.combinations(fans, 2):
            (row,) = analyst.query("SELECT * FROM analytics.audience_overlap(%s, %s)", [a, b])
            yield abs(row.shared_followers - len(fans[a] & fans[b])), row.margin

    assert set(errors()) == {(0, 0)}
    monkeypatch.setattr(audiences, "MOST_KEPT", 10_000)
    database.execute("UPDATE catalog.runs SET is_loaded = false WHERE run_id = 2")
    warehouse.load_run(database, storage, settings, find_model(storage, 2))
    assert current_run(database).is_loaded
    ((kept,),) = database.query("SELECT sum(cardinality(places)) FROM published.audiences_2")
    assert kept < 10_500
    error, margin = np.array(list(errors())).T
    assert error.any()
    assert np.mean(error <= margin) >= 0.9
