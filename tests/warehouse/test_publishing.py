import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from followlens import warehouse
from followlens.catalog.database import Database
from followlens.catalog.erasures import erase_accounts
from followlens.catalog.logins import analyst_address
from followlens.catalog.runs import current_run
from followlens.errors import FollowlensError
from followlens.training.model import model_path
from followlens.warehouse import partitions as warehouse_partitions
from followlens.warehouse import ranking
from followlens.warehouse.answers import Answers
from tests.support.models import small_model, write_model

TOP = "SELECT topic_followers FROM analytics.topic_influencers WHERE topic_id = 1 AND rank = 1"


@pytest.fixture
def publish(database, storage, settings):
    """Run n of a test has the scale n, so its top influencer has 9n topic followers."""

    def publish(scale=1, action=warehouse.publish, **profiles):
        return action(
            database, storage, settings, small_model(database, storage, scale, **profiles)
        )

    return publish


def partitions(database):
    rows = database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'published'")
    return {int(name.rpartition("_")[2]) for (name,) in rows if name[-1].isdigit()}


@given(
    arrays(
        np.float32, array_shapes(min_dims=2, max_dims=2, max_side=30), elements=st.integers(0, 5)
    ),
    st.integers(1, 4),
)
def test_ranking_in_chunks_equals_a_plain_sort(counts, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "_CELLS_AT_ONCE", 8)
        ranked = ranking.rank_columns(counts, 2, most)
    expected = [
        (k, row, -negated, rank)
        for k, column in enumerate(counts.T)
        for rank, (negated, row) in enumerate(
            sorted((-c, r) for r, c in enumerate(column))[:most], 1
        )
        if -negated >= 2
    ]
    assert list(zip(*ranked, strict=True)) == expected


def test_the_views_hold_the_papers_estimates(database, publish):
    run = publish()
    assert (run.status, run.is_current, run.topics) == ("published", True, 2)

    def values(columns, source):
        return database.query(f"SELECT {columns} FROM analytics.{source}")

    def near(value):
        return pytest.approx(value, rel=1e-6)

    sigma = [(count + 0.05) / (20.1 + 6 * 0.05) for count in (9, 5, 5, 1)]
    assert values(
        "account_id, influence", "topic_influencers WHERE topic_id = 1 ORDER BY rank"
    ) == [(f"id{n}", near(value)) for n, value in zip((0, 1, 2, 5), sigma, strict=True)]
    assert values("word, probability", "topic_words WHERE topic_id = 2 AND rank = 1") == [
        ("bike", near(60.01 / 100.06))
    ]
    assert values("popularity", "popular_accounts WHERE rank = 1") == [(near(10.2 / 27.3),)]
    assert values("content_share", "accounts ORDER BY account_id")[4:] == [(near(4 / 6),), (None,)]
    assert values("interest, influence", "account_topics WHERE topic_id = 1 ORDER BY account_id")[
        ::5
    ] == [(near(2.1 / 6.2), near(sigma[0])), (None, near(sigma[3]))]
    assert values("label, top_words, word_share", "topics WHERE topic_id = 1") == [
        ("tea, oolong, green", "tea, @user1, oolong, green", near(125 / 225))
    ]


def test_any_text_arrives_as_it_was(database, publish):
    bios = ['a,"b"\r\nc', "\n\\.\n", "", None, "tea\0pots", "\\N 茶"]
    publish(bio=bios)
    stored = database.query("SELECT bio FROM analytics.accounts ORDER BY account_id")
    assert [bio for (bio,) in stored] == [bio and bio.replace("\0", " ") for bio in bios]


def test_a_model_without_follows_or_with_one_topic_publishes(database, storage, settings):
    model = write_model(database, storage, ["tea"], [[3]], np.zeros((2, 1)))
    warehouse.publish(database, storage, settings, model)
    assert Answers(database).search("tea").rows == []
    assert Answers(database).query_topics("tea").rows == [(1, "tea", 1.0)]


def test_a_loaded_run_is_seen_only_by_a_session_that_asks(database, publish):
    publish()
    trial = publish(2, warehouse.load_run)
    assert Answers(database, trial.run_id).sql(TOP).rows == [(18,)]
    assert Answers(database).sql(TOP).rows == [(9,)]
    with pytest.raises(FollowlensError, match="Run 7 is not loaded"):
        Answers(database, 7).topics()
    with pytest.raises(FollowlensError, match="never published"):
        warehouse.rollback(database, trial.run_id)


def test_rollback_steps_back_through_the_runs_that_are_kept(database, publish):
    for scale in 1, 2, 3, 4:
        publish(scale)
    assert partitions(database) == {2, 3, 4}
    assert [warehouse.rollback(database).run_id for _ in range(2)] == [3, 2]
    assert database.query(TOP) == [(18,)]
    with pytest.raises(FollowlensError, match="nothing to go back to"):
        warehouse.rollback(database)
    with pytest.raises(FollowlensError, match="no longer loaded"):
        warehouse.rollback(database, 1)
    assert warehouse.drop_old_runs(database, 1) == [3]
    assert partitions(database) == {2, 4}


def test_an_erased_account_is_gone_from_every_run_without_a_gap(database, publish):
    def check():
        for view in "topic_influencers", "popular_accounts", "accounts", "account_topics":
            assert not database.query(f"SELECT FROM analytics.{view} WHERE account_id = 'id1'")
        for source in "topic_influencers WHERE topic_id = 1", "search_influencers('tea', 3)":
            ranks = database.query(f"SELECT rank, account_id FROM analytics.{source} ORDER BY 1")
            assert ranks[:3] == [(1, "id0"), (2, "id2"), (3, "id5")]
        for source in "popular_accounts", "topic_words WHERE topic_id = 1":
            assert database.query(f"SELECT max(rank) = count(*) FROM analytics.{source}")[0][0]
        assert "user1" not in str(Answers(database).topics())
        assert Answers(database).search("@user1").rows == []

    publish(), publish(2)
    erase_accounts(database, ["id1"], "forgotten")
    check()
    warehouse.rollback(database)
    check()
    publish(3)
    check()


def test_an_open_transaction_keeps_its_run_and_stalls_nothing(database, publish):
    publish()
    with closing(database.connect()) as connection, connection.cursor() as reader:
        reader.execute(f"PREPARE top AS {TOP}; EXECUTE top")
        publish(2), publish(3)
        assert warehouse.drop_old_runs(database, 1) == [2]
        for statement in "EXECUTE top", TOP:
            reader.execute(statement)
            assert reader.fetchall() == [(9,)]
        connection.commit()
        reader.execute("EXECUTE top")
        assert reader.fetchall() == [(27,)]
    assert warehouse.drop_old_runs(database, 1) == [1]
    assert partitions(database) == {3}


def test_an_analyst_sees_no_error_wait_or_mix(database, storage, settings, publish):
    """Through publishes, a failed publish, a rollback and the dropping of old runs."""
    publish()
    address = {**analyst_address(database, settings), "options": "-c lock_timeout=1"}
    done, seen = threading.Event(), set()

    def read():
        with Database(address) as analyst:
            while not done.is_set():
                with analyst.transaction() as cursor:
                    cursor.execute("SELECT run_id FROM runs WHERE is_current")
                    ((run_id,),) = cursor.fetchall()
                    for statement in TOP, "SELECT supporters FROM search_influencers('tea', 1)":
                        cursor.execute(statement)
                        assert cursor.fetchall() == [(9 * run_id,)]
                seen.add(run_id)

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            publish(2)
            broken = small_model(database, storage, 3)
            storage.delete(model_path(broken.run_id, "blocks/00001.arrow"))
            with pytest.raises(OSError):
                warehouse.publish(database, storage, settings, broken)
            assert current_run(database).run_id == 2
            warehouse.rollback(database)
            publish(4), publish(5)
            warehouse.drop_old_runs(database, 1)
        finally:
            done.set()
        reader.result()
    assert seen >= {1, 2, 4, 5}
    warehouse.drop_old_runs(database, 1)
    assert partitions(database) == {5}


def test_an_erasure_during_a_load_is_not_missed(database, storage, settings, monkeypatch):
    model = small_model(database, storage)
    fill = warehouse_partitions.fill

    def fill_and_erase(cursor, table, *arguments):
        fill(cursor, table, *arguments)
        if table == "influence":
            erase_accounts(database, ["id0"], "forgotten")

    monkeypatch.setattr(warehouse_partitions, "fill", fill_and_erase)
    warehouse.publish(database, storage, settings, model)
    assert database.query(TOP) == [(5,)]
