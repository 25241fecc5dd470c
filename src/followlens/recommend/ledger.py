"""Counts events strictly before a time. Features see history only through this."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from followlens.models.block import Ints

Column = pl.Series | Ints
_TIME_BITS = 32
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Ledger:
    """The `time` of each event, filed under its values in the columns `keys`."""

    def __init__(self, events: pl.DataFrame, *keys: str) -> None:
        self._keys, ranks = np.unique(_mix(events.select(keys)), return_inverse=True)
        # Entry 0 belongs to no key, so that there is always an entry before a key's first.
        entries = (ranks + 1) << _TIME_BITS | events["time"].to_numpy()
        self._entries = np.sort(np.append(entries, 0))
        self._starts = np.cumsum([1, *np.bincount(ranks)])
        self._keys = np.append(self._keys, np.iinfo(np.uint64).max)

    def find(self, *keys: Column) -> "Entries":
        mixed = _mix(keys)
        ranks = np.searchsorted(self._keys, mixed)
        found = np.flatnonzero(self._keys[ranks] == mixed)
        return Entries(self._entries, len(mixed), found, ranks[found], self._starts[ranks[found]])


class Entries:
    """The events under each of some keys. Times are one for each key, or one for all."""

    def __init__(self, entries: Ints, size: int, found: Ints, ranks: Ints, starts: Ints) -> None:
        self._entries, self._size, self._found = entries, size, found
        self._floors, self._starts = (ranks + 1) << _TIME_BITS, starts

    def count(self, before: Column | int) -> Ints:
        return self._spread(self._ends(before) - self._starts)

    def last(self, before: Column | int) -> Ints:
        """The latest event's time, or 0."""
        return self._spread((self._entries[self._ends(before) - 1] - self._floors).clip(0))

    def first(self, before: Column | int) -> Ints:
        """The earliest event's time, or 0."""
        times = self._entries[self._starts] - self._floors
        return self._spread(times * (self._ends(before) > self._starts))

    def _ends(self, before: Column | int) -> Ints:
        times = np.broadcast_to(np.asarray(before), self._size)[self._found]
        return np.searchsorted(self._entries, self._floors + times)

    def _spread(self, values: Ints) -> Ints:
        result = np.zeros(self._size, np.int64)
        result[self._found] = values
        return result


def _mix(columns: Iterable[Column]) -> NDArray[np.uint64]:
    mixed, *others = (np.asarray(column).astype(np.uint64) for column in columns)
    for other in others:
        mixed = (mixed ^ mixed >> np.uint64(29)) * _MIXER + other
    return mixed
