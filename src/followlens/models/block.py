"""A block: some accounts' words and links, laid out for the sampler."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]

# The sampler holds an account's counts in float32, which is exact only so far.
MAX_ACCOUNT_SAMPLES = 2**21


class Uses(NamedTuple):
    """A block's tokens or links, grouped by item: by word, or by followee.

    `items[i]` is used by the accounts `owners[starts[i] : starts[i + 1]]`, once per entry.
    Grouping this way lets the sampler visit each row of the big shared tables once, in order.
    """

    items: Ints  # ascending term or account numbers
    starts: Ints
    owners: Ints  # positions in `Block.accounts`


class Block(NamedTuple):
    accounts: Ints  # ascending numbers of the accounts that have a word or a link here
    words: Uses
    links: Uses


def build_block(
    writers: Ints, terms: Ints, counts: Ints, followers: Ints, followees: Ints
) -> Block:
    """`writers[i]` wrote `terms[i]` `counts[i]` times, and `followers[j]` follows `followees[j]`.

    All are corpus-wide numbers. Pairs may repeat, and their order does not change the block.
    """
    active = np.zeros(1 + int(max(writers.max(initial=0), followers.max(initial=0))), np.bool_)
    active[writers] = active[followers] = True
    accounts = np.flatnonzero(active).astype(np.int32)
    position = (np.cumsum(active) - 1).astype(index_type(len(accounts), np.uint16))
    once = np.ones(len(followers), np.int32)
    return Block(
        accounts,
        _group(position[writers], terms, counts),
        _group(position[followers], followees, once),
    )


def index_type(size: int, least: type[np.integer[Any]] = np.uint8) -> np.dtype[np.integer[Any]]:
    """The smallest type that counts below `size`. A `least` spares Numba compiling for each."""
    return np.promote_types(np.min_scalar_type(max(size - 1, 0)), least)


def _group(owners: Ints, items: Ints, counts: Ints) -> Uses:
    totals = np.bincount(items, weights=counts).astype(np.int64)
    used = np.flatnonzero(totals).astype(np.int32)
    ends = np.cumsum(totals)
    grouped = np.empty(totals.sum(), owners.dtype)
    by_owner = np.argsort(owners, kind="stable")
    _scatter(
        by_owner, owners, items.astype(np.int32), counts.astype(np.int32), ends - totals, grouped
    )
    starts = np.concatenate([[0], ends[used]])
    return Uses(used, starts.astype(index_type(len(grouped) + 1, np.uint32)), grouped)


@njit(cache=True, nogil=True)
def _scatter(
    order: Ints, owners: Ints, items: Ints, counts: Ints, cursors: Ints, grouped: Ints
) -> None:
    for pair in order:
        item = items[pair]
        for _ in range(counts[pair]):
            grouped[cursors[item]] = owners[pair]
            cursors[item] += 1
