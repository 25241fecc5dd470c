"""A log-linear graph of binary variables, trained by loopy belief propagation.

    log p(y) = sum_i y_i attributes[i].w  +  sum_e y_a y_b ties[e].v  -  log Z

One vector holds w and then v. This form spans the same models as one that rewards agreement,
and it is better conditioned when nearly every variable is 0.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.linalg import block_diag
from scipy.optimize import minimize

from followlens.models.block import Ints
from followlens.models.estimates import Floats

UNKNOWN = -1
MAX_DEGREE = 24  # with the two limits below, odds cannot overflow
_MAX_FIELD = 40.0
_MAX_COUPLING = 12.0
_TOLERANCE = 1e-7  # of a message's relative change
_MAX_SWEEPS = 60
_MAX_STEPS = 60


class Graph(NamedTuple):
    """It is fastest when each connected part's variables, and its edges, are next to each other."""

    attributes: Floats  # (N, F) float64
    ends: Ints  # (E, 2) int64
    ties: Floats  # (E, G) float64
    importance: Floats  # (N,) how many a sampled variable stands for; equal across an edge


class Beliefs(NamedTuple):
    variables: Floats  # (N,) the chance of 1
    edges: Floats  # (E,) the chance that both ends are 1
    log_partition: float  # Bethe's estimate, which is exact on a forest


def infer(graph: Graph, weights: Floats, labels: Ints | None = None) -> Beliefs:
    """Clamps the variables whose label is 0 or 1."""
    size, split = graph.attributes.shape
    labels = np.full(size, UNKNOWN, np.int8) if labels is None else labels.astype(np.int8)
    fields = (graph.attributes @ weights[:split]).clip(-_MAX_FIELD, _MAX_FIELD)
    couplings = (graph.ties @ weights[split:]).clip(-_MAX_COUPLING, _MAX_COUPLING)
    return Beliefs(*_propagate(fields, graph.ends, couplings, labels, graph.importance))


def log_likelihood(graph: Graph, weights: Floats, labels: Ints) -> tuple[float, Floats]:
    """Of the known labels, with the unknown ones summed out; and its gradient."""
    clamped, free = infer(graph, weights, labels), infer(graph, weights)
    by_variable = (clamped.variables - free.variables) * graph.importance
    by_edge = (clamped.edges - free.edges) * graph.importance[graph.ends[:, 0]]
    gradient = np.concatenate([by_variable @ graph.attributes, by_edge @ graph.ties])
    return clamped.log_partition - free.log_partition, gradient


def train(graph: Graph, labels: Ints, prior: Floats) -> Floats:
    """The likeliest weights under a unit Gaussian around `prior`."""
    # Whitening by the curvature at the prior saves L-BFGS most of its steps.
    start = infer(graph, prior)
    known = graph.importance * (labels != UNKNOWN)
    curvature = block_diag(
        _covariance(graph.attributes, start.variables, known),
        _covariance(graph.ties, start.edges, known[graph.ends[:, 0]]),
    )
    basis = np.linalg.inv(np.linalg.cholesky(curvature + np.eye(len(prior)))).T

    def loss(position: Floats) -> tuple[float, Floats]:
        shift = basis @ position
        value, gradient = log_likelihood(graph, prior + shift, labels)
        return float(shift @ shift) / 2 - value, (shift - gradient) @ basis

    # In these units a gradient of 0.01 is about a hundredth of a standard error.
    options = {"maxiter": _MAX_STEPS, "maxfun": 2 * _MAX_STEPS, "gtol": 0.01, "ftol": 1e-8}
    best = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", options=options)
    return prior + basis @ best.x


def _covariance(features: Floats, chances: Floats, counts: Floats) -> Floats:
    return (features.T * (counts * chances * (1 - chances))) @ features


@njit(cache=True, nogil=True, error_model="numpy")
def _propagate(
    fields: Floats, ends: Ints, couplings: Floats, labels: Ints, importance: Floats
) -> tuple[Floats, Floats, float]:
    """Beliefs and messages are odds, so a sweep needs no exp or log."""
    odds, factors = np.exp(fields), np.exp(couplings)
    for e in range(len(ends)):
        for side in range(2):
            if labels[ends[e, side]] == 1:
                odds[ends[e, 1 - side]] *= factors[e]
    messages = np.ones((len(ends), 2))
    first = 0
    for last in _part_ends(ends):
        for _ in range(_MAX_SWEEPS):
            if _sweep(odds, messages, ends, factors, labels, first, last) < _TOLERANCE:
                break
        first = last

    total, chances, both = 0.0, np.empty(len(odds)), np.empty(len(ends))
    for i in range(len(odds)):
        is_open = labels[i] == UNKNOWN
        chances[i] = odds[i] / (1 + odds[i]) if is_open else labels[i]
        total += importance[i] * (np.log1p(odds[i]) if is_open else labels[i] * fields[i])
    for e in range(len(ends)):
        a, b = ends[e, 0], ends[e, 1]
        if labels[a] == UNKNOWN and labels[b] == UNKNOWN:
            x, y = odds[a] / messages[e, 0], odds[b] / messages[e, 1]
            mass = 1 + x + y + x * y * factors[e]
            both[e] = x * y * factors[e] / mass
            total += importance[a] * np.log(mass / (1 + odds[a]) / (1 + odds[b]))
        else:
            both[e] = chances[a] * chances[b]
            if labels[a] == 1 and labels[b] == 1:
                total += importance[a] * couplings[e]
    return chances, both, total


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    odds: Floats, messages: Floats, ends: Ints, factors: Floats, labels: Ints, first: int, last: int
) -> float:
    """Renews both messages of each open edge in turn, and returns the largest change."""
    change = 0.0
    for e in range(first, last):
        a, b = ends[e, 0], ends[e, 1]
        if labels[a] == UNKNOWN and labels[b] == UNKNOWN:
            x, y = odds[a] / messages[e, 0], odds[b] / messages[e, 1]
            to_a, to_b = (1 + y * factors[e]) / (1 + y), (1 + x * factors[e]) / (1 + x)
            change = max(change, abs(to_a / messages[e, 0] - 1), abs(to_b / messages[e, 1] - 1))
            messages[e, 0], messages[e, 1] = to_a, to_b
            odds[a], odds[b] = x * to_a, y * to_b
    return change


@njit(cache=True, nogil=True)
def _part_ends(ends: Ints) -> list[int]:
    """Cuts the edges into runs that share no variable, so that each converges while in cache."""
    lowest = np.full(len(ends) + 1, np.iinfo(np.int64).max)
    for e in range(len(ends) - 1, -1, -1):
        lowest[e] = min(lowest[e + 1], ends[e, 0], ends[e, 1])
    cuts, highest = [0], -1
    for e in range(len(ends)):
        highest = max(highest, ends[e, 0], ends[e, 1])
        if highest < lowest[e + 1]:
            cuts.append(e + 1)
    return cuts
