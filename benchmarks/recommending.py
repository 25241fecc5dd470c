"""Trains the factor graph at multiples of the paper's size, beside logistic regression.

python -m benchmarks.recommending [--scales 1 10]

Labels are drawn from planted weights by Gibbs sampling. Logistic regression is scikit-learn's,
on the same attributes and the known labels, with no edges.
"""

import argparse
import time

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from followlens.models.factor_graph import UNKNOWN, Graph, train

VARIABLES, EDGES, KNOWN = 457_369, 1_551_621, 292_316
ATTRIBUTES, READERS_A_POST = 30, 100


def planted(scale):
    random = np.random.default_rng(0)
    size, count = int(VARIABLES * scale), int(EDGES * scale)
    attributes = random.standard_normal((size, ATTRIBUTES))
    attributes[:, 0] = 1
    a = np.sort(random.integers(size - size % READERS_A_POST, size=count))
    place = a % READERS_A_POST
    b = a - place + (place + random.integers(1, READERS_A_POST, size=count)) % READERS_A_POST
    ties = np.column_stack([np.ones(count), random.uniform(-1, 1, count)])
    weights = np.array([-2.5, *random.normal(0, 0.25, ATTRIBUTES - 1), 0.4, 0.5])
    fields, couplings = attributes @ weights[:-2], ties @ weights[-2:]
    labels = random.random(size) < expit(fields)
    for step in range(24):  # a quarter of the variables at a time, so few neighbours move together
        pull = np.bincount(a, couplings * labels[b], size) + np.bincount(
            b, couplings * labels[a], size
        )
        part = slice(step % 4, None, 4)
        labels[part] = random.random(len(labels[part])) < expit(fields[part] + pull[part])
    labels = np.where(random.random(size) < KNOWN / VARIABLES, labels, UNKNOWN)
    return Graph(attributes, np.column_stack([a, b]), ties, np.ones(size)), labels, weights


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=float, nargs="+", default=[1, 10])
    prior = np.zeros(ATTRIBUTES + 2)
    scales = parser.parse_args().scales
    train(*planted(0.001)[:2], prior)  # compiles
    for scale in scales:
        graph, labels, weights = planted(scale)
        found, seconds = timed(train, graph, labels, prior)
        known = labels != UNKNOWN
        _, peer = timed(LogisticRegression().fit, graph.attributes[known], labels[known])
        print(
            f"{len(labels):,} variables, {len(graph.ends):,} edges: {seconds:.1f} s of CPU, "
            f"{seconds / peer:.1f}x logistic regression's time; "
            f"largest error in a weight {np.abs(found - weights).max():.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
