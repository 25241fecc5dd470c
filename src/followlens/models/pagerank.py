"""One topic's PageRank over the follow graph, with the steps of TSPR or of TwitterRank."""

import numpy as np
from scipy.sparse import csr_array

from followlens.models.estimates import Floats

DAMPING = 0.85
_MOST_STEPS = 200


def pagerank(steps: csr_array, teleport: Floats, tolerance: float = 1e-4) -> Floats:
    """`steps[i, j]` is the chance of going from i to j. What a row lacks of 1 teleports too."""
    total = teleport.sum(dtype=np.float64)
    if not total:
        return np.zeros(len(teleport))
    rank = teleport = teleport / total
    for _ in range(_MOST_STEPS):
        before, rank = rank, DAMPING * (steps.T @ rank)
        rank += (1 - rank.sum()) * teleport
        if np.abs(rank - before).sum() < tolerance:
            break
    return rank


def even_steps(follows: csr_array) -> csr_array:
    """TSPR: to each followee alike."""
    following = np.diff(follows.indptr)
    return _weighed(follows, np.repeat(1 / np.maximum(following, 1), following))


def twitterrank_steps(follows: csr_array, posts: Floats, interest: Floats) -> csr_array:
    """By the followee's share of the posts received, times the likeness of the two interests."""
    following, followees = np.diff(follows.indptr), follows.indices
    received = _weighed(follows, posts[followees]).sum(axis=1)
    share = posts[followees] / np.repeat(np.maximum(received, 1), following)
    likeness = 1 - np.abs(np.repeat(interest, following) - interest[followees])
    return _weighed(follows, share * likeness)


def _weighed(follows: csr_array, weights: Floats) -> csr_array:
    return csr_array((weights, follows.indices, follows.indptr), follows.shape)
