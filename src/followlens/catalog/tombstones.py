"""Looks up tombstones for a crawl, and lifts those of accounts that are back."""

from collections.abc import Iterable

from followlens.catalog.database import Database
from followlens.catalog.erasures import REVERSIBLE


def tombstones(database: Database, kind: str, ids: Iterable[str]) -> dict[str, str]:
    """The reason for each of these accounts or posts that is hidden or erased."""
    return dict(
        database.query(
            "SELECT id, reason FROM catalog.erasures WHERE kind = %s AND id = ANY (%s)",
            [kind, list(ids)],
        )
    )


def restore(database: Database, account_ids: Iterable[str]) -> set[str]:
    """Lifts the tombstones that a network caused, never those of a user. Returns whose."""
    rows = database.query(
        "DELETE FROM catalog.erasures"
        " WHERE kind = 'account' AND id = ANY (%s) AND reason = ANY (%s) RETURNING id",
        [list(account_ids), REVERSIBLE],
    )
    return {row.id for row in rows}


def erased_for_good(database: Database) -> dict[str, str]:
    """The reason for each account that a user erased, by id or by `@handle`."""
    return dict(
        database.query(
            "SELECT id, reason FROM catalog.erasures WHERE kind = 'account' AND reason <> ALL (%s)",
            [REVERSIBLE],
        )
    )
