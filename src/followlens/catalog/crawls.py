"""The record of crawls, their stored seeds, and what analysts can see of their results."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from psycopg2.sql import SQL, Identifier

from followlens.catalog.database import Database

_SHOWN = {
    "account_id": ("topic_influencers", "popular_accounts"),
    "post_id": ("topic_posts", "recommended_posts"),
}


class Crawl(NamedTuple):
    crawl_id: int
    started_at: datetime
    attempted_at: datetime  # later than the start, when it was resumed
    visited: int


def begin(database: Database, network: str) -> Crawl:
    """Resumes the last crawl if it was cut short this same night, or else starts one."""
    columns = "crawl_id, started_at, now() AS attempted_at, visited"
    rows = database.query(
        "UPDATE catalog.crawl_runs SET error = NULL, failed = 0"
        " WHERE crawl_id = (SELECT max(crawl_id) FROM catalog.crawl_runs WHERE network = %s)"
        " AND finished_at IS NULL AND started_at > now() - interval '12 hours'"
        f" RETURNING {columns}",
        [network],
    ) or database.query(
        f"INSERT INTO catalog.crawl_runs (network) VALUES (%s) RETURNING {columns}", [network]
    )
    return Crawl(*rows[0])


def finish(database: Database, crawl: Crawl) -> None:
    statement = "UPDATE catalog.crawl_runs SET finished_at = now() WHERE crawl_id = %s"
    database.execute(statement, [crawl.crawl_id])


def fail(database: Database, crawl: Crawl, error: str) -> None:
    statement = "UPDATE catalog.crawl_runs SET error = %s WHERE crawl_id = %s"
    database.execute(statement, [error, crawl.crawl_id])


def stored_seeds(database: Database, network: str) -> list[str]:
    rows = database.query(
        "SELECT seed FROM catalog.crawl_accounts WHERE network = %s AND seed IS NOT NULL"
        " ORDER BY seed",
        [network],
    )
    return [row.seed for row in rows]


def drop_seeds(database: Database, network: str, names: Iterable[str]) -> None:
    database.execute(
        "UPDATE catalog.crawl_accounts SET seed = NULL WHERE network = %s AND seed = ANY (%s)",
        [network, list(names)],
    )


def shown_ids(database: Database, column: str) -> set[str]:
    """Every `account_id` that is ranked, or every `post_id` that is displayed."""
    views = database.query(
        "SELECT table_name FROM information_schema.columns"
        " WHERE table_schema = 'analytics' AND table_name IN %s AND column_name = %s",
        [_SHOWN[column], column],
    )
    statement = SQL("SELECT DISTINCT {0} FROM {1} WHERE {0} IS NOT NULL")
    return {
        row[0]
        for (view,) in views
        for row in database.query(
            statement.format(Identifier(column), Identifier("analytics", view))
        )
    }
