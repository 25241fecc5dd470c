"""What a reader yields, and a collector for readers that work record by record."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import pyarrow as pa

from followlens.lake.rejects import BadRow
from followlens.lake.schema import SCHEMAS

Part = tuple[str, pa.Table] | BadRow


class Records:
    """Gathers records and hands them over as tables."""

    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[Any, ...]]] = {kind: [] for kind in SCHEMAS}
        self.rejections: list[str] = []

    def reject(self, cause: str) -> None:
        """Passes over one bad entry of a value, such as a page, whose other entries are kept."""
        self.rejections.append(cause)

    def post(
        self,
        post_id: str | None,
        account_id: str,
        text: str,
        created_at: datetime | None = None,
        lang: str | None = None,
        repost_of: str | None = None,
        reply_to: str | None = None,
        quote_of: str | None = None,
        target_account_id: str | None = None,
        mentions: Sequence[str] | None = None,
    ) -> None:
        links = (repost_of, reply_to, quote_of, target_account_id, mentions)
        self._rows["post"].append((post_id, account_id, text, created_at, lang, *links))

    def follow(self, follower_id: str, followee_id: str) -> None:
        self._rows["follow"].append((follower_id, followee_id))

    def account(
        self,
        account_id: str,
        handle: str | None = None,
        name: str | None = None,
        bio: str | None = None,
        follower_count: int | None = None,
        profile_url: str | None = None,
        is_bot: bool | None = None,
    ) -> None:
        row = (account_id, handle, name, bio, follower_count, profile_url, is_bot)
        self._rows["account"].append(row)

    def term(self, account_id: str, term: str, count: int) -> None:
        self._rows["term"].append((account_id, term, count))

    def follow_list(self, account_id: str, state: str) -> None:
        self._rows["follow_list"].append((account_id, state))

    def removal(
        self,
        reason: str,
        account_id: str | None = None,
        post_id: str | None = None,
        followee_id: str | None = None,
    ) -> None:
        self._rows["removal"].append((account_id, post_id, followee_id, reason))

    def add(self, kind: str, **columns: Any) -> None:
        self._rows[kind].append(tuple(columns.get(name) for name in SCHEMAS[kind].names))

    def __len__(self) -> int:
        return sum(map(len, self._rows.values()))

    def mark(self) -> tuple[int, ...]:
        return tuple(map(len, self._rows.values()))

    def split_off(self, mark: tuple[int, ...]) -> "Records":
        """Takes out what was added since the mark."""
        taken = Records()
        for (kind, rows), start in zip(self._rows.items(), mark, strict=True):
            taken._rows[kind] = rows[start:]
            del rows[start:]
        return taken

    def drain(self) -> list[tuple[str, pa.Table]]:
        """Empties the collector, unless a value of the wrong type makes it raise."""
        tables = list(_tables(self._rows))
        self._rows = {kind: [] for kind in SCHEMAS}
        return tables


def _tables(gathered: dict[str, list[tuple[Any, ...]]]) -> Iterator[tuple[str, pa.Table]]:
    for kind, rows in gathered.items():
        if kind == "account":  # every post repeats its author's profile
            rows = list(dict.fromkeys(reversed(rows)))[::-1]
        if rows:
            columns = zip(zip(*rows, strict=True), SCHEMAS[kind], strict=True)
            arrays = [pa.array(values, field.type) for values, field in columns]
            yield kind, pa.table(arrays, SCHEMAS[kind])
