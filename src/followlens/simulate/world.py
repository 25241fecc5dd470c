"""Planted FLDA parameters, and draws of words and follows from them, as arrays of numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from followlens.models.block import Ints

_CHUNK = 256  # accounts with one random stream, so that any range gives the same draws
_COMMON_WORDS = 0.15  # of each topic's phi, the part that is Zipfian over all words
_CELEBRITY_SHARE = 0.7  # of pi; the rest is Zipfian over all accounts
_ACTIVITY_SPREAD = 1.0  # of the log-normal numbers of words and follows
_MU_STRENGTH = 8


@dataclass(frozen=True)
class Shape:
    accounts: int = 2000
    topics: int = 10
    terms: int = 300
    words: float = 150  # an account's mean
    follows: float = 40  # likewise, before repeats are dropped
    celebrities: int = 10
    content_share: float = 0.8  # the mean of mu
    alpha: float = 0.1
    seed: int = 0


class Draw(NamedTuple):
    """Both groups are in order of account, and then of topic."""

    writers: Ints
    terms: Ints
    word_topics: Ints
    followers: Ints
    followees: Ints
    link_topics: Ints
    topical: Ints  # y


class World:
    """Each term and account has a home topic and a Zipfian rank there, so no table is dense."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        random = np.random.default_rng(shape.seed)
        # Both orders are best first; position p is at home in topic p % topics.
        self.term_order = random.permutation(shape.terms).astype(np.int32)
        accounts = random.permutation(shape.accounts).astype(np.int32)
        self.celebrities, self.account_order = np.split(accounts, [shape.celebrities])
        self.home_topics = random.integers(shape.topics, size=shape.accounts)
        self.home_topics[self.account_order] = np.arange(len(self.account_order)) % shape.topics
        self.word_counts = _activity(random, shape.words, shape.accounts)
        self.follow_counts = _activity(random, shape.follows, shape.accounts)

    def top_terms(self, topic: int, count: int) -> Ints:
        return self.term_order[topic :: self.shape.topics][:count]

    def influencers(self, topic: int, count: int) -> Ints:
        return self.account_order[topic :: self.shape.topics][:count]

    def draw(self, start: int = 0, stop: int | None = None) -> Draw:
        """What the accounts from `start` up to `stop` write and whom they follow."""
        stop = self.shape.accounts if stop is None else stop
        chunks = [self._draw_chunk(n) for n in range(start // _CHUNK, -(-stop // _CHUNK))]
        whole = Draw(*map(np.concatenate, zip(*chunks, strict=True)))
        words = slice(*np.searchsorted(whole.writers, [start, stop]))
        links = slice(*np.searchsorted(whole.followers, [start, stop]))
        return Draw(*(a[words] for a in whole[:3]), *(a[links] for a in whole[3:]))

    def _draw_chunk(self, chunk: int) -> Draw:
        shape = self.shape
        random = np.random.default_rng([shape.seed, 1 + chunk])
        first = chunk * _CHUNK
        accounts = np.arange(first, min(first + _CHUNK, shape.accounts), dtype=np.int32)
        theta = random.dirichlet(np.full(shape.topics, shape.alpha), len(accounts))
        # An account is followed for the topic that it cares about most.
        rows, top, home = accounts - first, theta.argmax(axis=1), self.home_topics[accounts]
        theta[rows, top], theta[rows, home] = theta[rows, home], theta[rows, top]

        def topics_of(counts: Ints) -> tuple[Ints, Ints]:
            topics = np.tile(np.arange(shape.topics, dtype=np.int32), len(accounts))
            return accounts.repeat(counts), topics.repeat(random.multinomial(counts, theta).ravel())

        writers, word_topics = topics_of(self.word_counts[accounts])
        common = random.random(len(writers), np.float32) < _COMMON_WORDS
        terms = self._pick(random, self.term_order, word_topics, common)

        followers, link_topics = topics_of(self.follow_counts[accounts])
        share = shape.content_share
        mu = random.beta(share * _MU_STRENGTH, (1 - share) * _MU_STRENGTH + 1e-9, len(accounts))
        topical = random.random(len(followers)) < mu[followers - first]
        followees = self._pick(random, self.account_order, link_topics, ~topical)
        if shape.celebrities:
            famous = ~topical & (random.random(len(followers)) < _CELEBRITY_SHARE)
            followees[famous] = random.choice(self.celebrities, np.count_nonzero(famous))
        pairs = followers.astype(np.int64) * shape.accounts + followees
        kept = np.sort(np.unique(pairs, return_index=True)[1])
        kept = kept[followers[kept] != followees[kept]]
        links = followers, followees, link_topics, topical.astype(np.int32)
        return Draw(writers, terms, word_topics, *(array[kept] for array in links))

    def _pick(
        self, random: np.random.Generator, order: Ints, topics: Ints, anywhere: NDArray[np.bool_]
    ) -> Ints:
        """An item at home in each topic, or where `anywhere` is set, one of all the items."""
        k = self.shape.topics
        at_home = -(-(len(order) - np.arange(k)) // k)
        positions = topics + k * _zipf(random, at_home[topics], len(topics))
        positions[anywhere] = _zipf(random, len(order), int(anywhere.sum()))
        return order[positions]


def _activity(random: np.random.Generator, mean: float, size: int) -> Ints:
    weights = random.lognormal(0, _ACTIVITY_SPREAD, size)
    return np.rint(weights * mean / weights.mean()).astype(np.int64)


def _zipf(random: np.random.Generator, ranks: int | Ints, size: int) -> Ints:
    """Ranks from 0, with probability close to proportional to 1 / (rank + 1.5)."""
    return np.exp(random.random(size) * np.log(ranks + 1)).astype(np.int32) - 1
