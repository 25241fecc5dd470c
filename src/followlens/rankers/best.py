"""Keeps the few best entries of many groups while any number of entries stream past."""

from typing import NamedTuple

import numpy as np
from numba import njit

from followlens.models.block import Ints
from followlens.models.estimates import Floats

_LAST_ID = 2**31 - 1


class Entries(NamedTuple):
    """By group, and then best first. Ties go to the lower id."""

    groups: Ints
    ids: Ints
    values: Floats


class Best:
    """A heap for each group, whose keys hold a positive float32's bits above the id's."""

    def __init__(self, sizes: Ints) -> None:
        self.starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        self.keys = np.zeros(self.starts[-1], np.int64)

    def offer(self, groups: Ints, ids: Ints, values: Floats) -> None:
        """Values that are not positive are ignored."""
        bits = values.astype(np.float32, copy=False).view(np.int32)
        _offer(self.keys, self.starts, groups, ids, bits)

    def entries(self) -> Entries:
        """Ends the offers."""
        _drain(self.keys, self.starts)
        groups = np.arange(len(self.starts) - 1, dtype=np.int32).repeat(np.diff(self.starts))
        groups, keys = groups[self.keys > 0], self.keys[self.keys > 0]
        values = (keys >> 32).astype(np.int32).view(np.float32)
        return Entries(groups, _LAST_ID - keys.astype(np.int32), values)


@njit(cache=True, nogil=True)
def _offer(keys: Ints, starts: Ints, groups: Ints, ids: Ints, bits: Ints) -> None:
    for n in range(len(groups)):
        start, end = starts[groups[n]], starts[groups[n] + 1]
        key = np.int64(bits[n]) << 32 | (_LAST_ID - np.int64(ids[n]))
        if bits[n] > 0 and start < end and key > keys[start]:
            _replace_least(keys, start, end - start, key)


@njit(cache=True, nogil=True)
def _drain(keys: Ints, starts: Ints) -> None:
    for group in range(len(starts) - 1):
        start = starts[group]
        for size in range(starts[group + 1] - start - 1, 0, -1):
            last, keys[start + size] = keys[start + size], keys[start]
            _replace_least(keys, start, size, last)


@njit(cache=True, nogil=True)
def _replace_least(keys: Ints, start: int, size: int, key: np.int64) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and keys[start + child + 1] < keys[start + child]:
            child += 1
        if keys[start + child] >= key:
            break
        keys[start + place] = keys[start + child]
        place = child
    keys[start + place] = key
