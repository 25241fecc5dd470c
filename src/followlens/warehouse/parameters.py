"""A model's parameters in full, under the ids that analysts know.

The stored model keeps an erased account until the next purge, so only the accounts and terms that
the run still has in Postgres get a row. Each method yields an empty table, and then the rows.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from followlens.catalog.database import Cursor
from followlens.models.block import Ints
from followlens.models.estimates import Floats, content_share, smooth
from followlens.storage import Storage
from followlens.training.model import (
    AccountCounts,
    Model,
    model_path,
    read_account_counts,
    read_topic_counts,
)

_CELLS_AT_ONCE = 2_000_000
_NAMES = ["account_id", "handle"]


class Parameters:
    def __init__(self, cursor: Cursor, storage: Storage, model: Model) -> None:
        self._cursor, self._storage, self._model = cursor, storage, model
        self._priors = model.priors
        self._counts = read_topic_counts(storage, model.run_id)
        self._step = max(1, _CELLS_AT_ONCE // model.topics)
        self._accounts = self._table("accounts", [*_NAMES, "following"])
        self._names = self._accounts.select(_NAMES)
        cursor.execute(
            "SELECT 'topic_' || topic_id, topic_number FROM catalog.topic_names"
            " WHERE run_id = %s ORDER BY topic_id",
            [model.run_id],
        )
        self._topics: dict[str, int] = dict(cursor.fetchall())

    def phi(self) -> Iterator[pa.Table]:
        words = self._table("vocabulary", ["term"]).rename_columns(["word"])
        published = set(self._published("term", "terms"))
        is_kept = np.array([word in published for word in words["word"].to_pylist()], bool)
        return self._by_column(words, is_kept, self._counts.words, self._priors.beta, self._topics)

    def sigma(self) -> Iterator[pa.Table]:
        counts, prior = self._counts.followees, self._priors.gamma
        return self._by_column(self._names, self._is_kept, counts, prior, self._topics)

    def pi(self) -> Iterator[pa.Table]:
        counts, prior = self._counts.popularity[:, None], self._priors.epsilon
        return self._by_column(self._names, self._is_kept, counts, prior, {"popularity": 0})

    def theta(self) -> Iterator[pa.Table]:
        yield _empty(self._names, self._topics)
        for block, rows in self._active():
            counts = block.topics[rows]
            totals = counts.sum(1, np.float64, keepdims=True)
            theta = smooth(counts, totals, self._priors.alpha, self._model.topics)
            yield _joined(self._names.take(block.accounts[rows]), theta, self._topics)

    def mu(self) -> Iterator[pa.Table]:
        columns, following = {"content_share": 0}, self._accounts["following"].to_numpy()
        yield _empty(self._names, columns)
        for block, rows in self._active():
            rows = rows[following[block.accounts[rows]] > 0]
            accounts = block.accounts[rows]
            mu = content_share(block.topical_links[rows], following[accounts], self._priors)
            yield _joined(self._names.take(accounts), mu[:, None], columns)

    def _by_column(
        self, names: pa.Table, is_kept: Any, counts: Floats, prior: float, columns: dict[str, int]
    ) -> Iterator[pa.Table]:
        """For parameters of which each column adds up to 1."""
        yield _empty(names, columns)
        totals = counts.sum(0, np.float64)
        for rows in self._pieces(is_kept):
            values = smooth(counts[rows], totals, prior, len(counts))
            yield _joined(names.take(rows), values, columns)

    def _active(self) -> Iterator[tuple[AccountCounts, Ints]]:
        for number in range(self._model.corpus.block_count):
            block = read_account_counts(self._storage, self._model.run_id, number)
            for rows in self._pieces(self._is_kept[block.accounts]):
                yield block, rows

    def _pieces(self, is_kept: Any) -> Iterator[Ints]:
        rows = np.flatnonzero(is_kept)
        return (rows[start : start + self._step] for start in range(0, len(rows), self._step))

    @cached_property
    def _is_kept(self) -> Any:
        """By account number."""
        return np.isin(np.arange(len(self._accounts)), self._published("account", "accounts"))

    def _published(self, column: str, table: str) -> list[Any]:
        self._cursor.execute(
            f"SELECT json_agg({column}) FROM published.{table} WHERE run_id = %s",
            [self._model.run_id],
        )
        return self._cursor.fetchall()[0][0] or []

    def _table(self, name: str, columns: list[str]) -> pa.Table:
        path = model_path(self._model.run_id, f"{name}.parquet")
        table = self._storage.read_table(path, columns).combine_chunks()
        kinds = {c: pa.int64() if c == "following" else pa.string() for c in columns}
        return table.select(columns).cast(pa.schema(kinds))


def _joined(names: pa.Table, values: Floats, columns: dict[str, int]) -> pa.Table:
    """The counts are stored in single precision, so more digits would be noise."""
    by_column = values.T[list(columns.values())].astype(np.float32, order="C")
    return pa.table([*names.columns, *by_column], [*names.column_names, *columns])


def _empty(names: pa.Table, columns: dict[str, int]) -> pa.Table:
    return _joined(names[:0], np.empty((0, max(columns.values()) + 1)), columns)
