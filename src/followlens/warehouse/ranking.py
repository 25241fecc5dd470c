"""Ranks the rows of a large table of counts within each column, in bounded memory."""

from typing import NamedTuple

import numpy as np

from followlens.models.block import Ints
from followlens.models.estimates import Floats

_CELLS_AT_ONCE = 2_000_000


class Ranked(NamedTuple):
    """One entry for each kept cell, by column and then rank."""

    columns: Ints
    rows: Ints
    counts: Floats
    ranks: Ints


def rank_columns(counts: Floats, floor: float, most: int) -> Ranked:
    """Each column's `most` largest cells of at least `floor`. Ties go to the earlier row."""
    height, width = counts.shape
    floors = np.full(width, floor, counts.dtype)
    parts: list[tuple[Ints, Ints, Floats]] = [
        (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, counts.dtype))
    ]
    step = max(1, _CELLS_AT_ONCE // width)
    for start in range(0, height, step):
        chunk = counts[start : start + step]
        rows, columns = np.nonzero(chunk >= floors)
        parts.append((columns, rows + start, chunk[rows, columns]))
        if sum(len(part[0]) for part in parts) > 2 * most * width:
            best = _best(parts, most)
            parts = [best[:3]]
            last = best.ranks == most
            floors[best.columns[last]] = np.nextafter(best.counts[last], np.inf)
    return _best(parts, most)


def _best(parts: list[tuple[Ints, Ints, Floats]], most: int) -> Ranked:
    columns, rows, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-counts, columns))  # stable, and equal cells arrive in row order
    columns = columns[order]
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(columns, columns)
    kept = ranks <= most
    return Ranked(columns[kept], rows[order[kept]], counts[order[kept]], ranks[kept])
