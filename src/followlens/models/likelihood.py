"""The log joint probability of the words, links and hidden variables, parameters summed out."""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from followlens.models.counts import Counts
from followlens.models.priors import Priors
from followlens.models.sampler import Interests

_SMALL = 512  # counts below this are most of a table, and are looked up


def shared_part(counts: Counts, priors: Priors) -> float:
    """The terms of phi, sigma and pi."""
    k, terms, accounts = counts.topics, len(counts.words), len(counts.followees)
    return (
        log_evidence(counts.words, counts.word_totals, priors.beta, terms)
        + log_evidence(counts.followees[:, :k], counts.followee_totals[:k], priors.gamma, accounts)
        + log_evidence(counts.followees[:, k], counts.followee_totals[k:], priors.epsilon, accounts)
    )


def account_part(interests: Interests, priors: Priors) -> float:
    """One block's terms of theta and mu."""
    topics, reasons = interests
    theta = log_evidence(
        topics, topics.sum(axis=1, dtype=np.float64), priors.alpha, topics.shape[1]
    )
    mu = sum(
        _log_rising(links, rho) for links, rho in zip(reasons.T, priors.rho, strict=True) if rho
    )
    return theta + mu - _log_rising(reasons.sum(axis=1), sum(priors.rho))


def log_evidence(counts: NDArray[Any], totals: NDArray[Any], prior: float, outcomes: int) -> float:
    """Of sequences of `totals` draws from Dirichlet-multinomials that gave these counts."""
    if not outcomes:
        return 0.0
    return _log_rising(counts, prior) - _log_rising(totals, prior * outcomes)


def _log_rising(counts: NDArray[Any], start: float) -> float:
    """The sum over the counts of log(start * (start + 1) * ... * (start + count - 1))."""
    return _sum_log_rising(
        np.atleast_2d(counts.astype(np.int64) if counts.ndim == 1 else counts), start
    )


@njit(cache=True, nogil=True)
def _sum_log_rising(table: NDArray[Any], start: float) -> float:
    origin, total = math.lgamma(start), 0.0
    known = np.empty(min(table.size, _SMALL))
    for count in range(len(known)):
        known[count] = math.lgamma(start + count) - origin
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            count = int(table[row, column])
            total += known[count] if count < len(known) else math.lgamma(start + count) - origin
    return total
