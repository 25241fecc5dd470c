"""Which ids mean the same account, and which accounts are gone."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from polars import col

from followlens.storage import Storage
from followlens.text.terms import spell_terms


@dataclass(frozen=True)
class Identities:
    aliases: pl.DataFrame  # alias, real
    gone: pl.Series  # ids of erased and removed accounts
    gone_mentions: pl.Series  # their `@handle` terms

    def resolve(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        for name in columns:
            # A bare id can be a handle in any letter case.
            key = col(name).str.to_lowercase().alias("alias")
            found = rows.select(key).join(self.aliases, "alias", "left", maintain_order="left")
            rows = rows.with_columns(found["real"].fill_null(rows[name]).alias(name))
        return rows

    def resolve_each(self, column: str) -> pl.Expr:
        """For a column of lists. Gone accounts are left out."""
        each = pl.element()
        real = each.str.to_lowercase().replace_strict(
            self.aliases["alias"], self.aliases["real"], default=each, return_dtype=pl.String
        )
        return col(column).list.eval(real).list.eval(each.filter(~each.is_in(self.gone.implode())))

    def is_gone(self, column: str) -> pl.Expr:
        return col(column).is_in(self.gone.implode()).fill_null(False)

    def save(self, storage: Storage, folder: str) -> None:
        tables = self.aliases, self.gone.to_frame("id"), self.gone_mentions.to_frame("term")
        for number, table in enumerate(tables):
            storage.write_table(f"{folder}/{number}", table.to_arrow(), durable=False)

    @classmethod
    def load(cls, storage: Storage, folder: str) -> "Identities":
        aliases, gone, terms = (pl.DataFrame(storage.read_table(f"{folder}/{n}")) for n in range(3))
        return cls(aliases, gone["id"], terms["term"])


def find_identities(
    storage: Storage, accounts: Sequence[str], removals: Sequence[str], erased: frozenset[str]
) -> Identities:
    """Reads the lake's account and removal files one at a time."""
    seen = pl.DataFrame(schema={"account_id": pl.String, "handle": pl.String, "batch": pl.Int64})
    for path in accounts:
        rows = pl.DataFrame(storage.read_table(path, seen.columns))
        rows = rows.with_columns(col("handle").str.strip_prefix("@").str.to_lowercase())
        seen = pl.concat([seen, rows]).group_by("account_id", "handle").max()
    removed = seen.select("account_id", "batch").clear()
    for path in removals:
        rows = pl.DataFrame(storage.read_table(path))
        rows = rows.filter(col("post_id").is_null(), col("followee_id").is_null())
        removed = pl.concat([removed, rows.select(removed.columns)]).group_by("account_id").max()

    named = seen.drop_nulls("handle").filter(~col("account_id").str.starts_with("@"))
    current = named.sort("batch", "handle").unique("account_id", keep="last")
    nobody = pl.Series(dtype=pl.String)
    joined = Identities(_aliases(current, seen["account_id"]), nobody, nobody)

    # A file that only names a handle is no sign that the account is back.
    real = joined.resolve(seen, "account_id")["account_id"] == seen["account_id"]
    fresh = seen.filter(real).group_by("account_id").agg(fresh=col("batch").max())
    removed = joined.resolve(removed, "account_id").join(fresh, "account_id", "left")
    still_out = removed.filter(col("batch") >= col("fresh").fill_null(0))["account_id"]
    asked = pl.DataFrame({"account_id": sorted(erased)}, {"account_id": pl.String})
    gone = pl.concat([still_out, joined.resolve(asked, "account_id")["account_id"]]).drop_nulls()

    is_gone = col("account_id").is_in(gone.implode())
    former = named.filter(is_gone).join(current.filter(~is_gone), "handle", "anti")
    handles = pl.concat([former["handle"], current.filter(is_gone)["handle"]])
    gone = pl.concat([gone, asked["account_id"], "@" + handles]).unique()
    bare = gone.filter(gone.str.contains("^@|^[A-Za-z0-9_]*[A-Za-z]")).str.strip_prefix("@")
    return Identities(joined.aliases, gone, spell_terms("@" + bare))


def _aliases(current: pl.DataFrame, recorded: pl.Series) -> pl.DataFrame:
    """`@handle`, and a bare handle that is nobody's id, mean the one account with that handle."""
    sole = current.filter(col("handle").is_unique()).select("handle", real="account_id")
    bare = sole.filter(
        ~col("handle").is_in(recorded.str.to_lowercase().implode()),
        col("handle").str.contains("[^0-9]"),
    )
    # Where the ids are themselves handles, `@x` means the account `x`.
    own = (
        recorded.unique()
        .to_frame("real")
        .select(handle=col("real").str.to_lowercase(), real="real")
        .filter(col("handle").is_unique(), col("handle").str.contains("^[0-9_]*[a-z][a-z0-9_.]*$"))
        .join(current, "handle", "anti")
    )
    marked = pl.concat([sole, own]).with_columns(handle="@" + col("handle"))
    return pl.concat([marked, bare]).rename({"handle": "alias"})
