"""The log joint probability of the words, links and hidden variables, parameters summed out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from followlens.models.counts import Counts
from followlens.models.priors import Priors
from followlens.models.sampler import Interests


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
    return sum(
        log_evidence(counts, counts.sum(axis=1, dtype=np.float64), prior, counts.shape[1])
        for counts, prior in ((interests.topics, priors.alpha), (interests.reasons, priors.rho))
    )


def log_evidence(counts: NDArray[Any], totals: NDArray[Any], prior: float, outcomes: int) -> float:
    """Of sequences of `totals` draws from Dirichlet-multinomials that gave these counts."""
    return _log_rising(counts, prior) - _log_rising(totals, prior * outcomes)


def _log_rising(counts: NDArray[Any], start: float) -> float:
    used = counts[counts > 0].astype(np.float64)
    return float(np.sum(gammaln(used + start) - gammaln(start)))
