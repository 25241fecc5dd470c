"""The counts that all blocks share. They are always tallied afresh from the blocks' states."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from followlens.models.block import Block, Ints, Uses, index_type
from followlens.models.vectors import aligned_zeros, padded


class States(NamedTuple):
    """A block's hidden variables, in the order of its uses. See `kernel` for the coding."""

    words: Ints
    links: Ints


class Sparse(NamedTuple):
    """A table's cells that are not zero."""

    cells: Ints  # positions in the flattened table
    values: NDArray[Any]


class Counts:
    """One table with a row per term and then per account. Column `topics` holds popularity."""

    def __init__(
        self, terms: int, accounts: int, topics: int, dtype: type[np.generic] = np.int32
    ) -> None:
        self.topics = topics
        self.table = aligned_zeros(terms + accounts, padded(topics + 1), dtype)
        self.words, self.followees = self.table[:terms], self.table[terms:]
        # Column sums, as of the last `add_up`.
        self.word_totals, self.followee_totals = np.zeros((2, self.table.shape[1]), np.int64)

    def tally(self, block: Block, states: States, sign: int = 1) -> None:
        _tally(block.words, states.words, self.words, None, sign, 0, len(self.words))
        _tally(block.links, states.links, self.followees, self.topics, sign, 0, len(self.followees))

    def recount(self, blocks: Iterable[tuple[Block, States]], part: int, parts: int) -> None:
        """Counts one part of the rows from scratch. Different parts may run at once."""
        words, followees = (_part(table, part, parts) for table in (self.words, self.followees))
        self.words[slice(*words)] = self.followees[slice(*followees)] = 0
        for block, states in blocks:
            _tally(block.words, states.words, self.words, None, 1, *words)
            _tally(block.links, states.links, self.followees, self.topics, 1, *followees)

    def add_up(self) -> None:
        self.word_totals, self.followee_totals = _totals(self.words), _totals(self.followees)

    def add(self, other: "Counts") -> None:
        _add_dense(self.table.ravel(), other.table.ravel())

    def add_sparse(self, other: Sparse) -> None:
        _add_sparse(self.table.ravel(), *other)

    def to_sparse(self) -> Sparse:
        size = np.count_nonzero(self.table)
        # One spare place lets the loop write every cell without a branch.
        cells = np.empty(size + 1, index_type(self.table.size, np.uint32))
        values = np.empty(size + 1, self.table.dtype)
        _compress(self.table.ravel(), cells, values)
        return Sparse(cells[:size], values[:size])


def _part(table: Ints, part: int, parts: int) -> tuple[int, int]:
    return len(table) * part // parts, len(table) * (part + 1) // parts


@njit(cache=True, nogil=True)
def _tally(
    uses: Uses, states: Ints, table: Ints, popular: int | None, sign: int, low: int, high: int
) -> None:
    """Adds the uses of the items from `low` up to `high`. `popular` is None for words."""
    items, starts, _ = uses
    for i in range(np.searchsorted(items, low), np.searchsorted(items, high)):
        item = uint64(items[i])
        for use in range(uint64(starts[i]), uint64(starts[i + 1])):
            column = np.int64(states[use])
            if popular is not None:
                column = popular + (column & 1) * ((column >> 1) - popular)
            table[item, uint64(column)] += sign


@njit(cache=True, nogil=True)
def _totals(table: Ints) -> Ints:
    totals = np.zeros(table.shape[1], np.int64)
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            totals[column] += table[row, column]
    return totals


@njit(cache=True, nogil=True)
def _add_dense(sums: NDArray[np.float32], counts: Ints) -> None:
    for cell in range(len(sums)):
        sums[cell] += np.float32(counts[cell])


@njit(cache=True, nogil=True)
def _add_sparse(table: NDArray[Any], cells: Ints, values: NDArray[Any]) -> None:
    for i in range(len(cells)):
        table[cells[i]] += values[i]


@njit(cache=True, nogil=True)
def _compress(table: NDArray[Any], cells: Ints, values: NDArray[Any]) -> None:
    size = uint64(0)
    for cell in range(len(table)):
        cells[size], values[size] = cell, table[cell]
        size += uint64(table[cell] != 0)
