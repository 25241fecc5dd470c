import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.models.block import build_block
from followlens.models.counts import States
from followlens.models.likelihood import account_part, shared_part
from followlens.models.priors import Priors
from followlens.models.sampler import Sampler

PRIORS = Priors(alpha=0.7, beta=0.3, gamma=0.15, epsilon=0.5, rho0=0.9, rho1=1.4)


def block_of(words, links):
    """From lists of (account, term) and (follower, followee)."""
    writers, terms = np.array(words, int).reshape(-1, 2).T
    return build_block(writers, terms, np.ones_like(terms), *np.array(links, int).reshape(-1, 2).T)


def pairs(block, uses):
    items = np.repeat(uses.items, np.diff(uses.starts.astype(int)))
    return list(zip(block.accounts[uses.owners].tolist(), items.tolist(), strict=True))


def tallied(sampler, block, states):
    counts = sampler.new_counts()
    counts.tally(block, states)
    counts.add_up()
    return counts


def plain_log_joint(sampler, block, states):
    """The generative process, one draw after another from Polya urns."""
    alpha, beta, gamma, epsilon, *rho = sampler.priors
    seen, total = Counter(), 0.0

    def take(urn, outcome, prior, outcomes):
        nonlocal total
        total += math.log((seen[urn, outcome] + prior) / (seen[urn] + outcomes * prior))
        seen.update([urn, (urn, outcome)])

    for (account, term), z in zip(pairs(block, block.words), states.words, strict=True):
        take(f"theta {account}", z, alpha, sampler.topics)
        take(f"phi {z}", term, beta, sampler.terms)
    for (account, followee), state in zip(pairs(block, block.links), states.links, strict=True):
        x, y = divmod(state, 2)
        take(f"theta {account}", x, alpha, sampler.topics)
        take(f"mu {account}", y, rho[y], sum(rho) / rho[y])
        take(f"sigma {x}" if y else "pi", followee, gamma if y else epsilon, sampler.accounts)
    return total


def test_long_run_frequencies_match_the_exact_posterior():
    block = block_of([(0, 0), (0, 1), (1, 0)], [(0, 1), (0, 2), (1, 2)])
    sampler = Sampler(terms=2, accounts=3, topics=2, priors=PRIORS, seed=1, walkers=1)
    sizes = (2, 2, 2, 4, 4, 4)
    exact = np.zeros(sizes)
    for state in itertools.product(*map(range, sizes)):
        exact[state] = math.exp(plain_log_joint(sampler, block, States(state[:3], state[3:])))
    exact /= exact.sum()

    states, seen, sweeps = sampler.random_states(block, 0), np.zeros(sizes), 50_000
    for sweep in range(1, sweeps + 1):
        sampler.sweep(block, 0, states, tallied(sampler, block, states), range(sweep, sweep + 1))
        seen[*states.words, *states.links] += 1 / sweeps

    # Sampling noise alone is about 0.035 over these 512 outcomes.
    assert np.abs(seen - exact).sum() / 2 < 0.045
    for others in itertools.combinations(range(6), 4):
        assert np.abs(seen.sum(others) - exact.sum(others)).max() < 0.012


def pair_lists(items):
    return st.lists(st.tuples(st.integers(0, 11), st.integers(0, items - 1)), max_size=80)


@given(
    words=pair_lists(15),
    links=pair_lists(12),
    topics=st.sampled_from([1, 2, 7, 300]),
    walkers=st.integers(1, 8),
    sweeps=st.integers(1, 3),
)
def test_any_width_conserves_the_counts(words, links, topics, walkers, sweeps):
    block = block_of(words, links)
    sampler = Sampler(15, 12, topics, PRIORS, seed=3, walkers=walkers)
    states = sampler.random_states(block, 0)
    before = tallied(sampler, block, states)
    table = before.table.copy()
    interests = sampler.sweep(block, 0, states, before, range(1, sweeps + 1))
    counts = tallied(sampler, block, states)

    assert np.array_equal(before.table, table)
    assert np.array_equal(counts.table.sum(axis=1), table.sum(axis=1))
    assert not counts.words[:, topics:].any() and not counts.followees[:, topics + 1 :].any()
    expected = np.zeros_like(interests.topics)
    np.add.at(expected, (block.words.owners, states.words), 1)
    np.add.at(expected, (block.links.owners, states.links // 2), 1)
    assert np.array_equal(interests.topics, expected)
    assert shared_part(counts, PRIORS) + account_part(interests, PRIORS) == pytest.approx(
        plain_log_joint(sampler, block, states)
    )


@given(words=pair_lists(15), links=pair_lists(12))
def test_a_block_sees_its_own_changes_between_syncs(words, links):
    block, sampler = block_of(words, links), Sampler(15, 12, 5, PRIORS, seed=4)
    together, apart = sampler.random_states(block, 0), sampler.random_states(block, 0)
    sampler.sweep(block, 0, together, tallied(sampler, block, together), range(1, 4))
    for sweep in 1, 2, 3:
        sampler.sweep(block, 0, apart, tallied(sampler, block, apart), range(sweep, sweep + 1))
    assert all(map(np.array_equal, together, apart))


@given(words=pair_lists(15), links=pair_lists(12), random=st.randoms())
def test_a_block_holds_its_pairs_whatever_their_order(words, links, random):
    block = block_of(random.sample(words, len(words)), random.sample(links, len(links)))
    assert pairs(block, block.words) == sorted(words, key=lambda pair: pair[::-1])
    assert pairs(block, block.links) == sorted(links, key=lambda pair: pair[::-1])


@given(words=pair_lists(15), links=pair_lists(12), parts=st.integers(1, 5))
def test_recounting_in_parts_and_the_sparse_form_give_the_same_table(words, links, parts):
    block, sampler = block_of(words, links), Sampler(15, 12, 5, PRIORS, seed=5)
    states = sampler.random_states(block, 0)
    whole, in_parts, copy = (
        tallied(sampler, block, states),
        *map(sampler.new_counts, [np.int32] * 2),
    )
    in_parts.table[:] = 9
    for part in range(parts):
        in_parts.recount([(block, states)], part, parts)
    copy.add_sparse(whole.to_sparse())
    assert np.array_equal(in_parts.table, whole.table) and np.array_equal(copy.table, whole.table)
