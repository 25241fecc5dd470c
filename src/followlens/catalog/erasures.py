"""Tombstones for accounts and posts that must not be used or shown.

A trigger takes an erased account out of every loaded run in the tombstone's own transaction.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from followlens.catalog.database import Database

# A network's reasons, which are lifted when an account returns. Any other replaces them for good.
REVERSIBLE = ["deleted", "suspended", "opted_out", "private"]
FORGOTTEN = "forgotten"
# For the handle of an account whose id is known. Whoever has that handle next is someone else.
FORGOTTEN_HANDLE = "handle_of_a_forgotten_account"


class Tombstone(NamedTuple):
    kind: str
    id: str
    reason: str
    erased_at: datetime


def erase_accounts(
    database: Database, account_ids: Iterable[str], reason: str, batch: int | None = None
) -> int:
    """Returns how many tombstones are new or changed. `batch` is the import that brought them."""
    return _erase(database, "account", dict.fromkeys(account_ids, reason), batch)


def erase_posts(
    database: Database, post_ids: Iterable[str], reason: str, batch: int | None = None
) -> int:
    """Returns how many tombstones are new or changed."""
    return _erase(database, "post", dict.fromkeys(post_ids, reason), batch)


def forget_account(database: Database, account_id: str, handles: Iterable[str]) -> None:
    reasons = dict.fromkeys(handles, FORGOTTEN_HANDLE) | {account_id: FORGOTTEN}
    _erase(database, "account", reasons, None)


def erased_accounts(database: Database) -> list[str]:
    return _erased(database, "account")


def erased_posts(database: Database) -> list[str]:
    return _erased(database, "post")


def account_tombstones(database: Database) -> list[Tombstone]:
    return _select(database, "kind = 'account'")


def lift_imported(database: Database, batch: int) -> int:
    return database.execute("DELETE FROM catalog.erasures WHERE batch = %s", [batch])


def unpurged_for_good(database: Database) -> list[Tombstone]:
    return _select(database, "purged_at IS NULL AND reason <> ALL (%s)", REVERSIBLE)


def unpurged_batch(database: Database, days: float) -> list[Tombstone]:
    """None until the oldest has waited `days`, and then all that have waited half as long.

    A purge reads the whole lake, so it should be rare, and a deactivation is often brief.
    """
    waited = "purged_at IS NULL AND erased_at <= now() - %s * interval '1 day'"
    return _select(
        database,
        f"reason = ANY (%s) AND {waited} AND EXISTS (SELECT FROM catalog.erasures WHERE {waited})",
        REVERSIBLE,
        days / 2,
        days,
    )


def mark_purged(database: Database, purged: Sequence[Tombstone]) -> None:
    """A tombstone that has changed since it was read stays due."""
    database.execute(
        "UPDATE catalog.erasures SET purged_at = now()"
        " FROM unnest(%s::text[], %s::text[], %s::text[], %s::timestamptz[]) AS done (k, i, r, at)"
        " WHERE (kind, id, reason, erased_at) = (k, i, r, at)",
        [list(column) for column in zip(*purged, strict=True)],
    )


def _erase(database: Database, kind: str, reasons: dict[str, str], batch: int | None) -> int:
    # A file may be old, so it changes no reason. What two sources report, no undo lifts.
    return database.execute(
        "INSERT INTO catalog.erasures AS old (kind, batch, id, reason)"
        " SELECT %s, %s, * FROM unnest(%s::text[], %s::text[]) ORDER BY 3"
        " ON CONFLICT (kind, id) DO UPDATE SET batch = NULL, purged_at = NULL,"
        " reason = CASE WHEN excluded.batch IS NULL THEN excluded.reason ELSE old.reason END"
        " WHERE old.reason = ANY (%s) AND (old.batch <> excluded.batch"
        " OR (excluded.batch IS NULL AND old.reason <> excluded.reason))",
        [kind, batch, list(reasons), list(reasons.values()), REVERSIBLE],
    )


def _erased(database: Database, kind: str) -> list[str]:
    rows = database.query("SELECT id FROM catalog.erasures WHERE kind = %s ORDER BY id", [kind])
    return [row.id for row in rows]


def _select(database: Database, condition: str, *parameters: object) -> list[Tombstone]:
    statement = f"SELECT kind, id, reason, erased_at FROM catalog.erasures WHERE {condition}"
    return [Tombstone(*row) for row in database.query(statement, parameters)]
