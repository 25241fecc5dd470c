"""What is remembered from run to run: which led to which, ranks, movers and saved searches."""

import logging

import psycopg2
import pyarrow.compute as pc
from psycopg2.extras import Json

from followlens.catalog.database import Cursor
from followlens.storage import Storage
from followlens.training.model import Model, model_path

log = logging.getLogger(__name__)

_PREVIOUS = """(
    SELECT CASE WHEN is_trial THEN previous_run_id ELSE run_id END
    FROM catalog.current_run JOIN catalog.runs USING (run_id)
    JOIN history.runs AS own USING (run_id)
)"""


def start(cursor: Cursor, storage: Storage, model: Model) -> None:
    """Enters a run that is being loaded."""
    following = storage.read_table(model_path(model.run_id, "accounts.parquet"), ["following"])[0]
    cursor.execute(
        "INSERT INTO history.runs (run_id, previous_run_id, follower_total, trace)"
        f" VALUES (%s, {_PREVIOUS}, %s, %s) ON CONFLICT DO NOTHING",
        [model.run_id, pc.sum(pc.greater(following, 0)).as_py() or 0, Json(model.trace)],
    )


def descend(cursor: Cursor, run_id: int) -> bool:
    """Makes the run follow on from the current one. False if it was published before."""
    cursor.execute(
        f"UPDATE history.runs SET previous_run_id = {_PREVIOUS} WHERE run_id IN"
        " (SELECT run_id FROM catalog.runs WHERE run_id = %s AND published_at IS NULL)",
        [run_id],
    )
    is_unpublished = cursor.rowcount > 0
    cursor.execute(
        "UPDATE catalog.topic_names AS own SET since_run_id = coalesce(("
        " SELECT since_run_id FROM catalog.topic_names AS earlier"
        " JOIN history.runs ON earlier.run_id = previous_run_id"
        " WHERE runs.run_id = own.run_id AND topic_id = own.topic_id"
        "), run_id) WHERE run_id = %s AND (%s OR since_run_id IS NULL)",
        [run_id, is_unpublished],
    )
    return is_unpublished


def remove_erased(cursor: Cursor) -> None:
    """For a run that is being loaded, before its erased accounts' own rows go."""
    # The first call takes the erasures' lock, so that the second misses no tombstone.
    cursor.execute(
        "SELECT published.remove_traces('{}', '{}');"
        "SELECT published.remove_traces("
        " array(SELECT id FROM catalog.erasures WHERE kind = 'account' AND id IN ("
        "  SELECT account_id FROM published.accounts"
        "  UNION ALL SELECT account_id FROM published.signatures)),"
        " array(SELECT id FROM catalog.erasures"
        "  WHERE kind = 'post' AND id IN (SELECT post_id FROM published.topic_posts)))"
    )


def record(cursor: Cursor, run_id: int) -> None:
    """Call in the transaction that makes the run current, before the pointer moves."""
    cursor.execute(
        "SET LOCAL statement_timeout = 0; SET LOCAL jit = off; SET LOCAL followlens.run_id = %s;"
        "SELECT published.remove_traces('{}', '{}')",  # so that no erasure runs meanwhile
        [run_id],
    )
    if descend(cursor, run_id):
        cursor.execute(
            "SELECT published.record_ranks(run_id),"
            " published.record_movers(run_id, previous_run_id) FROM history.runs WHERE run_id = %s",
            [run_id],
        )
    cursor.execute("SELECT search_id, search_name FROM history.searches ORDER BY search_id")
    for search_id, name in cursor.fetchall():
        try:
            cursor.execute(
                "SAVEPOINT search; SELECT published.record_search(%s); RELEASE search", [search_id]
            )
        except psycopg2.Error as error:
            cursor.execute("ROLLBACK TO search; RELEASE search")
            log.warning("The saved search %r failed: %s", name, error.diag.message_primary)
    cursor.execute("SELECT published.thin_history()")
