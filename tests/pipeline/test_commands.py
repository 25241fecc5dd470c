"""The main job from the command line, as a user runs it."""

import json

import pytest

from tests.support.command import followlens
from tests.support.database import fresh_database

POSTS = """account_id,text
u1,rye loaf and rye starter
u2,the of
u3,gear chain and gear cassette
u5,rye starter loaf
u6,chain cassette gear
"""
FOLLOWS = "follower_id,followee_id\nu2,u1\nu5,u1\nu6,u3\nu3,u4\n"


def test_the_demo_runs_on_spark_and_leaves_the_users_own_state_alone(tmp_path):
    nowhere = "postgresql://nobody@127.0.0.1:1/none"
    shown = followlens(tmp_path, "demo", database_url=nowhere).stdout
    assert "simulated" in shown
    topics, influencers, popular, found = shown.split("\n\n")[1:5]
    assert "espresso" in topics and "telescope" in topics
    assert influencers.count(" coffee_") == 5
    assert popular.count(" famous_") == 3
    assert found.count(" baking_") == 5
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


@pytest.fixture(scope="module")
def call(tmp_path_factory, postgres):
    """Calls the command in a home where a tiny network is published."""
    folder = tmp_path_factory.mktemp("commands")
    (folder / "posts.csv").write_text(POSTS)
    (folder / "follows.csv").write_text(FOLLOWS)
    with fresh_database(postgres) as database:

        def call(*arguments, **options):
            settings = {"database_url": database.url, "engine": "threads"}
            return followlens(folder / "home", *arguments, **settings | options)

        call("run", folder / "posts.csv", folder / "follows.csv", "--topics", 2, "--sweeps", 200)
        yield call


def rows(call, *arguments):
    return json.loads(call(*arguments, "--format", "json").stdout)


def test_accounts_without_words_or_follows_keep_their_own_rows(call):
    accounts = rows(call, "sql", "SELECT * FROM analytics.accounts ORDER BY account_id")
    assert [(a["account_id"], a["followers"], a["following"]) for a in accounts] == [
        ("u1", 2, 0), ("u2", 0, 1), ("u3", 1, 1), ("u4", 1, 0), ("u5", 0, 1), ("u6", 0, 1),
    ]  # fmt: skip
    assert all(0 <= account["content_share"] <= 1 for account in accounts if account["following"])
    assert rows(call, "search", "RYE")[0]["account_id"] == "u1"


@pytest.mark.parametrize(
    ("content", "options", "settings", "message"),
    [
        ("", [], {}, "empty"),
        ("account_id,likes\nu1,3\n", [], {}, "text"),
        (POSTS, ["--topics", 0], {}, "topics"),
        (POSTS, ["--engine", "gpu"], {}, "--engine"),
        (POSTS, [], {"database_url": "postgresql://me:hush@127.0.0.1:1/db"}, "Cannot reach"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(
    call, tmp_path, content, options, settings, message
):
    (tmp_path / "posts.csv").write_text(content)
    done = call("run", tmp_path / "posts.csv", *options, check=False, **settings)
    assert done.returncode and message in done.stderr and "hush" not in done.stderr
    assert [(run["run_id"], run["is_current"]) for run in rows(call, "status")] == [(1, True)]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("corpus", "import"),
        ("train", "no corpus"),
        ("publish", "No run"),
        ("rollback", "No earlier"),
    ],
)
def test_a_stage_with_nothing_to_work_on_says_so(tmp_path, database, command, message):
    done = followlens(tmp_path, command, check=False, database_url=database.url)
    assert done.returncode == 1 and message in done.stderr


def test_follows_alone_give_a_model_for_every_method(tmp_path, database):
    (tmp_path / "follows.csv").write_text(FOLLOWS)
    arguments = "run", tmp_path / "follows.csv", "--methods", "all", "--sweeps", 20
    done = followlens(tmp_path / "home", *arguments, engine="threads", database_url=database.url)
    assert "is current" in done.stdout
