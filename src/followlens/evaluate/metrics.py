"""Scores of rankings, and bootstrap intervals for their means."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from followlens.models.block import Ints
from followlens.models.estimates import Floats

_RESAMPLES = 1000
_ENDS = [2.5, 97.5]


def average_precision(hits: NDArray[np.bool_], answers: Ints, k: int) -> Floats:
    """For each query: `hits[q, r]` says that rank r is one of its `answers[q]` right answers."""
    hits = hits[:, :k]
    precision = hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)
    return (precision * hits).sum(1) / np.minimum(answers, k)


def interval(scores: ArrayLike, groups: ArrayLike | None = None) -> tuple[float, float]:
    """95% bounds on the mean. Scores of one group are not independent, so are drawn together."""
    return ratio_interval(scores, np.ones(np.shape(scores)), groups)


def ratio_interval(
    scores: ArrayLike, reference: ArrayLike, groups: ArrayLike | None = None
) -> tuple[float, float]:
    """95% bounds on the ratio of two means over the same queries. NaN where it has no value."""
    labels = np.arange(np.size(scores)) if groups is None else groups
    numbers = np.unique(labels, return_inverse=True)[1]
    sums = np.array([np.bincount(numbers, np.asarray(s, float)) for s in (scores, reference)])
    random, size = np.random.default_rng(0), sums.shape[1]
    draws = np.array([sums[:, random.integers(size, size=size)].sum(1) for _ in range(_RESAMPLES)])
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = np.percentile(draws[:, 0] / draws[:, 1], _ENDS, method="nearest")
    return float(low), float(high)
