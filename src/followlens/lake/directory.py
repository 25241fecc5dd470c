"""Who the lake's account records say has which handle and name."""

from collections.abc import Collection, Iterable
from typing import Any

import polars as pl
from polars import col

from followlens.lake.batches import list_files
from followlens.lake.schema import NO_HANDLE, handle_id
from followlens.storage import Storage

_COLUMNS: dict[str, Any] = dict.fromkeys(["account_id", "handle", "name"], pl.String)
_COLUMNS["batch"] = pl.Int64
_ID, _HANDLE = col("account_id"), col("handle")


class Directory:
    """Handles are spelled `@handle`. `older` has ids, handles and names from outside the lake."""

    def __init__(self, storage: Storage, older: Iterable[tuple[str, str, str]] = ()) -> None:
        seen = pl.DataFrame([(*row, 0) for row in older], _COLUMNS, orient="row")
        for file in list_files(storage, "account"):
            rows = pl.DataFrame(storage.read_table(file.path, list(_COLUMNS)))
            seen = pl.concat([seen, rows]).group_by("account_id", "handle", "name").max()
        handle = "@" + _HANDLE.str.strip_prefix("@").str.to_lowercase()
        self._seen = seen.with_columns(handle=handle.replace(NO_HANDLE, None)).sort("batch", _ID)
        self._named = self._seen.drop_nulls("handle").filter(~_ID.str.starts_with("@"))

    def __contains__(self, account_id: str) -> bool:
        return account_id in self._seen["account_id"]

    def holders(self, handle: str) -> list[str]:
        """The accounts whose newest handle it is; or else the one that had it last."""
        had = self._named.filter(handle=handle_id(handle))["account_id"].to_list()
        newest = self._named.filter(_ID.is_in(had)).unique("account_id", keep="last")
        return sorted(newest.filter(handle=handle_id(handle))["account_id"]) or had[-1:]

    def handles(self, account_ids: Collection[str]) -> set[str]:
        """All that these accounts have had, but for those that passed on to someone else."""
        last = self._named.unique("handle", keep="last")
        return set(last.filter(_ID.is_in(account_ids))["handle"])

    def display_names(self, account_ids: Collection[str]) -> set[str]:
        return set(self._seen.filter(_ID.is_in(account_ids))["name"].drop_nulls())
