"""Recognises a model's topics among earlier ones, by the words and accounts that mark them."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from followlens.models.block import Ints
from followlens.models.estimates import Floats

LEAST_LIKENESS = 0.5
# Every topic has this much of one shared mark, so that those with next to nothing are alike.
_EMPTINESS = 5.0


def mark_weights(counts: Floats, totals: Floats) -> Floats:
    """An item's uses in a topic, discounted by the share of its uses that fall elsewhere."""
    return counts * counts / totals


def likeness(topics: sparse.csr_array, others: sparse.csr_array) -> Floats:
    """The Bhattacharyya coefficient, from 0 to 1, of each pair of rows of mark weights."""
    sizes = np.outer(topics.sum(axis=1) + _EMPTINESS, others.sum(axis=1) + _EMPTINESS)
    return ((topics.sqrt() @ others.sqrt().T).toarray() + _EMPTINESS) / np.sqrt(sizes)


def match_topics(alike: Floats, favour: Floats) -> Ints:
    """Each row's column, or -1. No column is taken twice.

    `favour` settles close calls, and never pairs topics that are not alike enough.
    """
    worth = np.where(alike >= LEAST_LIKENESS, alike - LEAST_LIKENESS + favour + 1e-9, 0)
    # Squared, so that one clear match outweighs two doubtful ones.
    rows, columns = linear_sum_assignment(worth**2, maximize=True)
    matches = np.full(len(alike), -1)
    matches[rows] = np.where(worth[rows, columns] > 0, columns, -1)
    return matches
