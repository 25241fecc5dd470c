"""Belief propagation and its gradient, against enumeration and finite differences."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from followlens.models.factor_graph import MAX_DEGREE, UNKNOWN, Graph, infer, log_likelihood, train

seeds = st.integers(0, 10**6)


def random_graph(seed, size, extra_edges=0):
    """A tree, with its edges in any order, and some further edges; then weights and labels."""
    random = np.random.default_rng(seed)
    tree = [(int(random.integers(b)), b) for b in range(1, size)]
    others = [pair for pair in itertools.combinations(range(size), 2) if pair not in tree]
    ends = np.array(tree + list(random.permutation(others)[:extra_edges]), np.int64).reshape(-1, 2)
    ties = random.uniform(-1, 1, (len(ends), 2))
    graph = Graph(random.normal(size=(size, 3)), random.permutation(ends), ties, np.ones(size))
    return graph, random.uniform(-1, 1, 5), random.choice([UNKNOWN, UNKNOWN, 0, 1], size)


def enumerated(graph, weights, labels):
    states = np.array(list(itertools.product([0, 1], repeat=len(labels))))
    states = states[((states == labels) | (labels == UNKNOWN)).all(axis=1)]
    both = states[:, graph.ends[:, 0]] * states[:, graph.ends[:, 1]]
    energy = np.hstack([states @ graph.attributes, both @ graph.ties]) @ weights
    return softmax(energy) @ states, softmax(energy) @ both, logsumexp(energy)


@pytest.mark.parametrize(("extra_edges", "scale", "error"), [(0, 3, 1e-6), (5, 1, 0.01)])
@given(seed=seeds, size=st.integers(1, 10))
def test_beliefs_are_exact_on_trees_and_close_with_loops(extra_edges, scale, error, seed, size):
    graph, weights, labels = random_graph(seed, size, extra_edges)
    for known in labels, np.full(size, UNKNOWN):
        found, exact = (
            infer(graph, scale * weights, known),
            enumerated(graph, scale * weights, known),
        )
        assert found.variables == pytest.approx(exact[0], abs=error)
        assert found.edges == pytest.approx(exact[1], abs=2 * error)
        assert found.log_partition == pytest.approx(exact[2], abs=3 * error)


@given(seed=seeds, extra_edges=st.sampled_from([0, 6]))
def test_the_gradient_matches_finite_differences(seed, extra_edges):
    graph, weights, labels = random_graph(seed, 9, extra_edges)
    graph = graph._replace(importance=np.full(9, 2.5))
    slopes = [
        (
            log_likelihood(graph, weights + h, labels)[0]
            - log_likelihood(graph, weights - h, labels)[0]
        )
        / 2e-4
        for h in 1e-4 * np.eye(5)
    ]
    assert log_likelihood(graph, weights, labels)[1] == pytest.approx(slopes, abs=1e-4)


def test_training_recovers_planted_weights_with_a_third_of_the_labels_unknown():
    random, pairs, planted = np.random.default_rng(0), 20_000, np.array([-2.0, 1.0, 1.5])
    attributes = np.column_stack([np.ones(2 * pairs), random.normal(size=2 * pairs)])
    a, b = (attributes @ planted[:2]).reshape(pairs, 2).T
    energies = np.column_stack([0 * a, a, b, a + b + planted[2]])
    states = (energies + random.gumbel(size=energies.shape)).argmax(axis=1)
    labels = np.column_stack([states % 2, states // 2]).ravel()
    labels[random.random(len(labels)) < 1 / 3] = UNKNOWN
    ends = np.arange(2 * pairs).reshape(pairs, 2)
    graph = Graph(attributes, ends, np.ones((pairs, 1)), np.ones(2 * pairs))
    assert train(graph, labels, np.zeros(3)) == pytest.approx(planted, abs=0.12)


def test_extreme_weights_on_a_hub_stay_finite():
    ends = np.column_stack([np.zeros(MAX_DEGREE, np.int64), 1 + np.arange(MAX_DEGREE)])
    graph = Graph(np.ones((30, 1)), ends, np.ones((MAX_DEGREE, 1)), np.ones(30))
    for weights in [1e3, 1e3], [-1e3, 1e3], [1e3, -1e3]:
        assert all(np.isfinite(part).all() for part in infer(graph, np.array(weights)))
