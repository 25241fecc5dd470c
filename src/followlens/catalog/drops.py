"""The record of the drop folder: each look into it, and what has been imported from it."""

from collections.abc import Mapping

from followlens.catalog.database import Database


def begin(database: Database) -> int:
    return database.query("INSERT INTO catalog.drop_runs DEFAULT VALUES RETURNING drop_id")[0][0]


def finish(database: Database, drop_id: int, counts: Mapping[str, int]) -> None:
    database.execute(
        "UPDATE catalog.drop_runs SET finished_at = now(), posts = %s, follows = %s"
        " WHERE drop_id = %s",
        [counts.get("post", 0), counts.get("follow", 0), drop_id],
    )


def fail(database: Database, drop_id: int, error: str) -> None:
    database.execute("UPDATE catalog.drop_runs SET error = %s WHERE drop_id = %s", [error, drop_id])


def imported(database: Database) -> set[str]:
    return {row[0] for row in database.query("SELECT signature FROM catalog.dropped_entries")}


def remember(database: Database, signature: str) -> None:
    database.execute("INSERT INTO catalog.dropped_entries VALUES (%s)", [signature])
