import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.catalog import erasures, runs
from followlens.catalog.address import format_url, parse_url
from followlens.catalog.database import Database
from followlens.catalog.schema import migrate
from followlens.errors import FollowlensError
from followlens.resources import bundled
from tests.support.command import followlens
from tests.support.database import fresh_database

words = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)


@given(words, words, st.sampled_from(["db.example", "/run/my socket", "::1"]))
def test_urls_round_trip(user, password, host):
    address = {"user": user, "password": password, "host": host, "port": "5", "dbname": "a b"}
    assert parse_url(format_url(address)) == address


@pytest.mark.parametrize(
    "url",
    ["postgresql://u:hun@ter2@h/d", "postgresql://u:hun/ter2@h/d", "postgresql://u:ter2%zz@h/d"],
)
def test_a_malformed_url_is_refused_without_its_password(url):
    with pytest.raises(FollowlensError, match="not valid") as error:
        parse_url(url)
    assert "ter2" not in str(error.value)


def test_an_unreachable_database_is_explained_without_its_password(tmp_path):
    url = f"postgresql+psycopg2://u:hunter2@/d?host={tmp_path}"
    done = followlens(tmp_path, "topics", database_url=url, check=False)
    assert done.returncode == 1
    assert "Cannot reach the database" in done.stderr
    assert "hunter2" not in done.stderr


def test_a_lock_is_refused_at_once_and_freed_afterwards(database):
    with database.lock("training"):
        with pytest.raises(FollowlensError, match="busy with training"), database.lock("training"):
            pass
        with database.lock("crawling"):
            pass
    with database.lock("training"):
        pass


def test_a_connection_that_the_server_closed_is_replaced(database, postgres):
    pid = database.query("SELECT pg_backend_pid()")[0][0]
    postgres.query("SELECT pg_terminate_backend(%s, 5000)", [pid])
    assert database.query("SELECT pg_backend_pid()")[0][0] != pid


def test_two_commands_can_migrate_at_once(postgres):
    with fresh_database(postgres, "") as database, ThreadPoolExecutor(2) as pool:
        list(pool.map(migrate, [database, Database(database.address)]))
        assert database.query("SELECT * FROM analytics.topics") == []


def test_a_database_that_is_not_utf8_is_refused(postgres):
    options = "TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'"
    with (
        fresh_database(postgres, options) as database,
        pytest.raises(FollowlensError, match="UTF8"),
    ):
        migrate(database)


def test_changed_files_are_applied_and_users_own_views_survive(database, tmp_path):
    folder = shutil.copytree(bundled("sql"), tmp_path / "sql")
    database.execute("CREATE VIEW analytics.mine AS SELECT label FROM analytics.topics")
    extra = folder / "analytics/extra.sql"
    for column in "a", "b":
        extra.write_text(f"CREATE OR REPLACE VIEW analytics.extra AS SELECT 1 AS {column}")
        migrate(database, folder)
        assert database.query(f"SELECT {column} FROM analytics.extra") == [(1,)]
    extra.write_text("CREATE OR REPLACE VIEW analytics.extra AS SELECT nonsense")
    with pytest.raises(FollowlensError, match="nonsense"):
        migrate(database, folder)
    assert database.query("SELECT b FROM analytics.extra") == [(1,)]
    migrate(database)
    assert database.query("SELECT to_regclass('analytics.extra')") == [(None,)]
    assert database.query("SELECT * FROM analytics.mine") == []


def test_every_view_column_and_function_has_a_comment(database):
    assert not database.query("""
        SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = oid
        WHERE relnamespace = 'analytics'::regnamespace
            AND (obj_description(oid, 'pg_class') IS NULL OR col_description(oid, attnum) IS NULL)
        UNION ALL SELECT proname, NULL FROM pg_proc
        WHERE pronamespace::regnamespace::text IN ('analytics', 'published', 'methods')
            AND obj_description(oid, 'pg_proc') IS NULL
    """)


def test_a_run_is_found_by_its_fingerprint(database):
    runs.start_run(database, "c", "same", {})
    newer = runs.start_run(database, "c", "same", {"seed": 2**62}, is_trial=True)
    runs.update_run(database, newer.run_id, "failed", "out of memory", topics=7)
    found = runs.find_run(database, "same")
    assert (found.run_id, found.status, found.topics) == (newer.run_id, "failed", 7)
    assert (found.settings, found.is_trial) == ({"seed": 2**62}, True)
    assert runs.update_run(database, newer.run_id, "trained").reason is None
    assert runs.find_run(database, "other") is None
    assert runs.current_run(database) is None


def test_a_lasting_tombstone_replaces_a_reversible_one_but_not_the_reverse(database):
    assert erasures.erase_accounts(database, ["a", "a", "b"], "suspended") == 2
    assert erasures.erase_accounts(database, ["a"], "forgotten") == 1
    assert erasures.erase_accounts(database, ["a", "b"], "suspended") == 0
    erasures.erase_posts(database, ["p"], "deleted")
    assert erasures.erased_accounts(database) == ["a", "b"]
    assert erasures.erased_posts(database) == ["p"]
