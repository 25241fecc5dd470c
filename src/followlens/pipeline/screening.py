"""What tombstones keep out of an imported file, and what the file changes about them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from followlens.catalog import erasures
from followlens.catalog.database import Database
from followlens.catalog.erasures import FORGOTTEN, FORGOTTEN_HANDLE, REVERSIBLE
from followlens.catalog.tombstones import restore
from followlens.lake.erasing import Eraser
from followlens.lake.footprint import footprint
from followlens.storage import Storage

# An account that opted out still posts, so only a crawl can tell that it has opted in again.
_ENDED_BY_POSTING = {"deleted", "suspended", "private"}


class AccountsReturned(Exception):
    """Their tombstones are lifted, and the file must be read again with their records in."""

    def __init__(self, account_ids: set[str]) -> None:
        self.account_ids = account_ids


@dataclass
class Findings:
    """One file's."""

    removals: list[pa.Table] = field(default_factory=list)
    returned: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)  # of accounts that were forgotten by handle
    handles: set[str] = field(default_factory=set)  # of forgotten accounts
    hidden: Counter[str] = field(default_factory=Counter)  # new tombstones by kind


class Screen:
    def __init__(self, database: Database, storage: Storage) -> None:
        self._database, self._storage = database, storage
        self._load()

    def apply(self, kind: str, table: pa.Table, findings: Findings) -> pa.Table:
        if kind == "removal":
            findings.removals.append(table)
        elif kind == "account" and self._forgotten:
            findings.ids |= self._forgotten.ids_behind_handles(table)
            findings.handles |= self._forgotten.handles_of_ids(table)
        elif kind == "post" and self._away:
            findings.returned.update(self._posting_again(table))
        return self.eraser.apply(kind, table)

    def settle(self, findings: Findings, batch: int) -> None:
        """Call once the whole file is known to be good, just before its batch is committed."""
        if findings.returned:
            restore(self._database, findings.returned)
            self._load()
            raise AccountsReturned(findings.returned)
        ids = findings.ids - self._forgotten.account_ids
        if handles := findings.handles - self.eraser.account_ids:
            from followlens.lake.directory import Directory  # Polars is slow to load

            directory, gone = Directory(self._storage), self.eraser.account_ids | ids
            handles = {handle for handle in handles if gone.issuperset(directory.holders(handle))}
            erasures.erase_accounts(self._database, handles, FORGOTTEN_HANDLE)
        if ids:
            erasures.erase_accounts(self._database, ids, FORGOTTEN)
        if ids or handles:
            self._load()
        for (kind, reason), gone in self._removed(findings.removals).items():
            erase = erasures.erase_posts if kind == "post" else erasures.erase_accounts
            findings.hidden += Counter({kind: erase(self._database, gone, reason, batch)})

    def _load(self) -> None:
        accounts = erasures.account_tombstones(self._database)
        self.eraser = Eraser((one.id for one in accounts), erasures.erased_posts(self._database))
        unlinked = [*REVERSIBLE, FORGOTTEN_HANDLE]
        self._forgotten = Eraser(one.id for one in accounts if one.reason not in unlinked)
        self._away = {one.id: one.erased_at for one in accounts if one.reason in _ENDED_BY_POSTING}
        self._away_ids = pa.array(list(self._away), pa.string())

    def _posting_again(self, posts: pa.Table) -> list[str]:
        """A file can be old, so only a post from after the tombstone shows a return."""
        theirs = posts.select(["account_id", "created_at"]).drop_null()
        theirs = theirs.filter(pc.is_in(theirs["account_id"], self._away_ids)).to_pydict()
        now = datetime.now(UTC)
        pairs = zip(theirs["account_id"], theirs["created_at"], strict=True)
        return [key for key, posted_at in pairs if self._away[key] < posted_at <= now]

    def _removed(self, removals: list[pa.Table]) -> dict[tuple[str, str], set[str]]:
        """Ids by kind and reason. One that could be of either kind is an account's if known so."""
        gone: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        either: dict[str, str] = {}
        for row in (row for table in removals for row in table.to_pylist()):
            reason = row["reason"] if row["reason"] in REVERSIBLE else "deleted"
            if row["post_id"]:
                gone["post", reason].add(row["post_id"])
                if row["account_id"] == row["post_id"]:
                    either[row["post_id"]] = reason
            elif row["account_id"] and not row["followee_id"]:
                gone["account", reason].add(row["account_id"])
        for key in footprint(self._storage, Eraser(either)).ids & either.keys() if either else ():
            gone["post", either[key]].remove(key)
            gone["account", either[key]].add(key)
        return gone
