"""What each nightly run was made from, and when a night last found the same again."""

from datetime import datetime

from followlens.catalog.database import Database
from followlens.catalog.runs import Run


def record(database: Database, run_id: int, digest: str) -> None:
    database.execute(
        "INSERT INTO catalog.run_inputs (run_id, digest) VALUES (%s, %s) ON CONFLICT DO NOTHING",
        [run_id, digest],
    )


def confirm(database: Database, digest: str) -> int | None:
    """The newest run that is no trial, if it was published and made from the same."""
    rows = database.query(
        "UPDATE catalog.run_inputs SET confirmed_at = now() FROM catalog.runs"
        " WHERE run_inputs.run_id = runs.run_id AND digest = %s AND published_at IS NOT NULL"
        " AND runs.run_id = (SELECT max(run_id) FROM catalog.runs WHERE NOT is_trial)"
        " RETURNING runs.run_id",
        [digest],
    )
    return rows[0].run_id if rows else None


def up_to_date_at(database: Database, run: Run) -> datetime:
    """When the run last had everything that the lake had."""
    statement = "SELECT greatest(%s, max(confirmed_at)) FROM catalog.run_inputs WHERE run_id = %s"
    return database.query(statement, [run.started_at, run.run_id])[0][0]
