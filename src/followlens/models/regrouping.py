"""Finds a topic to free, and a better use for it.

Gibbs sampling moves one word at a time, so it cannot empty a topic or found one. A chain of warm
starts would keep its duplicates for ever, and leave a new subject spread over the old topics.
Gains and losses are in the log marginal likelihood of the topics' words and followees.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from followlens.models.block import Block, Ints
from followlens.models.counts import Counts, States
from followlens.models.estimates import Floats
from followlens.models.priors import Priors

_MARGIN = 1.5  # how many times over a gain must repay the loss
# Smaller gains are not worth a topic's id.
_LEAST_SURGE = 0.125  # for each sample of an average topic
_LEAST_SPLIT = 0.005  # for each sample of the corpus
_SURGE = 3  # times its expected uses, for a term to be taken for part of a new subject
_PAIRS = 10  # merges whose loss is worked out exactly
_STEPS = 8
_ROWS_AT_ONCE = 20_000


class Regrouping(NamedTuple):
    """Topic `freed` is merged into `heir`, and then starts again with `terms`."""

    freed: int
    heir: int
    source: int | None  # the topic that is split, or None for a subject that is new
    terms: Ints
    shares: Floats  # of each term's uses in the source; or with no source, its number of uses

    def apply_to_counts(self, counts: Counts) -> None:
        counts.table[:, self.heir] += counts.table[:, self.freed]
        counts.table[:, self.freed] = 0
        if self.source is None:
            counts.words[self.terms, self.freed] = np.rint(self.shares)
        else:
            moved = np.rint(counts.words[self.terms, self.source] * self.shares).astype(np.int32)
            counts.words[self.terms, self.freed] = moved
            counts.words[self.terms, self.source] -= moved
            # Both start with the same followees, and part as the accounts do.
            counts.followees[:, self.freed] = counts.followees[:, self.source] // 2
            counts.followees[:, self.source] -= counts.followees[:, self.freed]
        counts.add_up()

    def apply_to_interests(self, topics: Floats) -> None:
        topics[:, self.heir] += topics[:, self.freed]
        topics[:, self.freed] = 0
        if self.source is not None:
            topics[:, self.source] /= 2
            topics[:, self.freed] = topics[:, self.source]


def propose(
    counts: Counts,
    uses: Ints,
    sample: Sequence[tuple[Block, States]],
    priors: Priors,
) -> Regrouping | None:
    """`counts` are the earlier model's, `uses` each term's today, and `sample` some of today's
    blocks with states drawn from those counts."""
    if counts.topics < 2 or not uses.any():
        return None
    loss, freed, heir = _cheapest_merge(counts, priors)
    cost, samples = _MARGIN * max(loss, 0), uses.sum() + counts.followee_totals.sum()
    # A surge goes first: tomorrow its terms are no longer new.
    gain, terms, shares = _surge(counts, uses, priors.beta)
    if gain > cost + _LEAST_SURGE * samples / counts.topics:
        return Regrouping(freed, heir, None, terms, shares)
    best, best_gain = None, cost + _LEAST_SPLIT * samples
    scale = uses.sum() / max(1, sum(len(states.words) for _, states in sample))
    for topic, written in enumerate(_by_topic(sample, counts.topics, len(uses))):
        if topic not in (freed, heir) and written.nnz:
            gain, terms, shares = _split(written, priors.beta)
            if gain * scale > best_gain:
                best, best_gain = Regrouping(freed, heir, topic, terms, shares), gain * scale
    return best


def _evidence(counts: Floats | Ints, prior: float, outcomes: int) -> float:
    """Of one topic's counts, under a symmetric Dirichlet."""
    used, mass = counts[counts > 0], prior * outcomes
    cells = (gammaln(used + prior) - gammaln(prior)).sum()
    return float(cells + gammaln(mass) - gammaln(used.sum() + mass))


def _cheapest_merge(counts: Counts, priors: Priors) -> tuple[float, int, int]:
    """The loss, the smaller topic and the larger. A duplicate or an empty topic costs nothing."""
    k = counts.topics
    overlap = np.zeros((k, k))
    for start in range(0, len(counts.table), _ROWS_AT_ONCE):
        roots = sparse.csr_array(counts.table[start : start + _ROWS_AT_ONCE, :k]).sqrt()
        overlap += (roots.T @ roots).toarray()
    sizes = np.diag(overlap) + 1
    small, large = np.nonzero(np.less.outer(*[sizes.argsort(kind="stable").argsort()] * 2))
    unlike = 1 - overlap[small, large] / np.sqrt(sizes[small] * sizes[large])
    rough = unlike * sizes[small] * np.log1p(sizes[large] / sizes[small]) ** 0.5

    def loss(one: int, other: int) -> float:
        total = 0.0
        for table, prior in (counts.words, priors.beta), (counts.followees, priors.gamma):
            a, b = table[:, one], table[:, other]
            apart = _evidence(a, prior, len(a)) + _evidence(b, prior, len(a))
            total += apart - _evidence(a + b, prior, len(a))
        return total

    tried = np.argsort(rough, kind="stable")[:_PAIRS]
    pairs = zip(small[tried].tolist(), large[tried].tolist(), strict=True)
    return min((loss(one, other), one, other) for one, other in pairs)


def _surge(counts: Counts, uses: Ints, beta: float) -> tuple[float, Ints, Floats]:
    """The gain from a topic for the terms that are suddenly common, those terms and their uses."""
    before = counts.words.sum(axis=1)
    known = before > 0
    expected = before * (np.median(uses[known] / before[known]) if known.any() else 0)
    terms = np.flatnonzero(uses > _SURGE * (expected + _SURGE))
    extra = uses[terms] - expected[terms]
    # Otherwise they would lodge in a topic of the usual size.
    host = np.array([counts.word_totals.sum() / counts.topics, extra.sum()])
    return _parting(host, beta * len(uses)), terms, extra


def _parting(sizes: Floats, mass: float) -> float:
    """The gain from parting two groups of uses that share no term."""
    return float(gammaln(sizes.sum() + mass) + gammaln(mass) - gammaln(sizes + mass).sum())


def _by_topic(
    sample: Sequence[tuple[Block, States]], topics: int, terms: int
) -> list[sparse.csr_array]:
    """For each topic, how often each account wrote each term in it."""
    parts: list[list[sparse.csr_array]] = [[] for _ in range(topics)]
    for block, states in sample:
        items = block.words.items.repeat(np.diff(block.words.starts))
        order = np.argsort(states.words, kind="stable")
        ends = np.searchsorted(states.words[order], np.arange(1, topics))
        for part, own in zip(parts, np.split(order, ends), strict=True):
            writers, rows = np.unique(block.words.owners[own], return_inverse=True)
            cells = np.ones(len(own)), (rows, items[own])
            part.append(sparse.csr_array(cells, (len(writers), terms)))
    return [sparse.vstack(part, "csr") for part in parts]


def _split(written: sparse.csr_array, beta: float) -> tuple[float, Ints, Floats]:
    """Parts a topic's writers in two. Returns the gain, its terms and the smaller part's shares."""
    outcomes = written.shape[1]
    terms = np.unique(written.indices)
    written = written[:, terms]
    totals, lengths = written.sum(axis=0), written.sum(axis=1)
    # The first axis of a correspondence analysis, by power iteration.
    axis = np.random.default_rng(0).standard_normal(len(lengths))
    for _ in range(3 * _STEPS):
        axis = written @ (axis @ written / (totals + _STEPS)) / lengths
        axis -= np.average(axis, weights=lengths)
        axis /= np.abs(axis).max() or 1
    leaves = axis > 0
    for _ in range(_STEPS):
        part = leaves @ written
        phi = [(own + beta) / (own.sum() + beta * outcomes) for own in (part, totals - part)]
        leaves = written @ np.log(phi[0] / phi[1]) > 0
    part = leaves @ written
    if 2 * part.sum() > totals.sum():
        part = totals - part
    sides = np.bincount(leaves, minlength=2)
    gain = sum(_evidence(own, beta, outcomes) for own in (part, totals - part))
    gain += xlogy(sides, sides / sides.sum()).sum() - _evidence(totals, beta, outcomes)
    return gain, terms, part / totals
