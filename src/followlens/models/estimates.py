"""The paper's equations 4 to 8: counts plus their priors, normalised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from followlens.models.priors import Priors

Floats = NDArray[np.floating[Any]]


def smooth(counts: Any, totals: Any, prior: float, outcomes: int) -> Floats:
    """The posterior mean under a symmetric Dirichlet. A count of 0 gives the prior's floor."""
    return (np.asarray(counts, np.float64) + prior) / (totals + outcomes * prior)


def content_share(topical_links: Any, links: Any, priors: Priors) -> Floats:
    """mu, whose prior need not be symmetric."""
    return (np.asarray(topical_links, np.float64) + priors.rho1) / (links + sum(priors.rho))
