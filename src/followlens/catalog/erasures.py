"""Tombstones for accounts and posts that must never be used or shown again.

A trigger takes an erased account out of every loaded run in the tombstone's own transaction.
"""

from collections.abc import Iterable

from followlens.catalog.database import Database

# The crawler lifts these when an account returns. Any other reason replaces them for good.
REVERSIBLE = ["deleted", "suspended", "opted_out"]


def erase_accounts(database: Database, account_ids: Iterable[str], reason: str) -> int:
    """Returns how many tombstones are new or changed."""
    return _erase(database, "account", account_ids, reason)


def erase_posts(database: Database, post_ids: Iterable[str], reason: str) -> int:
    """Returns how many tombstones are new or changed."""
    return _erase(database, "post", post_ids, reason)


def erased_accounts(database: Database) -> list[str]:
    return _erased(database, "account")


def erased_posts(database: Database) -> list[str]:
    return _erased(database, "post")


def _erase(database: Database, kind: str, ids: Iterable[str], reason: str) -> int:
    return database.execute(
        "INSERT INTO catalog.erasures (kind, id, reason)"
        " SELECT %s, unnest(%s::text[]), %s"
        " ON CONFLICT (kind, id) DO UPDATE SET reason = excluded.reason"
        " WHERE erasures.reason = ANY (%s) AND erasures.reason <> excluded.reason",
        [kind, sorted(set(ids)), reason, REVERSIBLE],
    )


def _erased(database: Database, kind: str) -> list[str]:
    rows = database.query("SELECT id FROM catalog.erasures WHERE kind = %s ORDER BY id", [kind])
    return [row.id for row in rows]
