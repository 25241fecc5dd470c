import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy import stats

from followlens.models.vectors import (
    GENERATOR_WORDS,
    LANES,
    draw,
    fill_uniforms,
    padded,
    shape_of,
)


@njit
def fast_draws(shape, mix, starts, rows, totals, mass, lifts, uniforms):
    picks = np.zeros(2 * LANES, np.int32)
    draw(shape, mix, starts, rows, totals, mass, lifts, uniforms, np.empty_like(rows), picks)
    return picks[:LANES]


@njit
def many_uniforms(generator, rounds):
    values = np.empty((rounds, LANES), np.float32)
    for row in values:
        fill_uniforms(generator, row)
    return values


def check_against_the_plain_formula(topics, seed, lifted):
    random, width = np.random.default_rng(seed), padded(topics + 1)
    mix = np.zeros((LANES, width), np.float32)
    mix[:, :topics] = random.poisson(random.exponential(3, (LANES, topics))) + 0.1
    rows = (random.poisson(random.exponential(9, (LANES, width))) + 0.01).astype(np.float32)
    totals, mass = random.uniform(1, 1000, (2, width)).astype(np.float32)
    lifts = random.uniform(0, 0.05, LANES).astype(np.float32) if lifted else None
    accounts = random.permutation(LANES)
    uniforms = np.array([0, 1 - 2**-24, *random.random(LANES - 2)], np.float32)

    starts = (accounts * width).astype(np.uint64)
    picks = fast_draws(
        shape_of(width), mix.ravel(), starts, rows.ravel(), totals, mass, lifts, uniforms
    )

    plain = mix[accounts] * (
        rows / (totals.astype(float) + mass) + (lifts[:, None] if lifted else 0)
    )
    # The fast draw lays the topics along [0, 1) lane by lane.
    order = np.arange(width).reshape(-1, LANES).T.ravel()
    for weights, uniform, pick in zip(plain, uniforms, picks, strict=True):
        end = (np.cumsum(weights[order]) / weights.sum())[order == pick][0]
        assert end - weights[pick] / weights.sum() - 1e-5 <= uniform <= end + 1e-5
        assert pick < topics or uniform > 1 - 1e-6


@given(topics=st.integers(1, 39), seed=st.integers(0, 2**32))
def test_the_fast_draw_matches_the_plain_formula(topics, seed):
    check_against_the_plain_formula(topics, seed, lifted=False)


@pytest.mark.parametrize("topics", [1, 8, 100, 1000])
def test_the_fast_draw_of_a_link_matches_too(topics):
    for seed in range(50):
        check_against_the_plain_formula(topics, seed, lifted=True)


def test_the_generator_is_xoshiro128_plus():
    generator = np.random.SeedSequence(1).generate_state(GENERATOR_WORDS)
    a, b, c, d = map(int, generator[::LANES])
    for value in many_uniforms(generator, 20)[:, 0]:
        assert value == ((a + d) % 2**32 >> 8) / 2**24
        c, d = c ^ a, d ^ b
        a, b, c, d = a ^ d, b ^ c, c ^ (b << 9) % 2**32, (d << 11) % 2**32 | d >> 21


def test_uniforms_are_uniform_and_lanes_independent():
    values = many_uniforms(np.random.SeedSequence(2).generate_state(GENERATOR_WORDS), 20_000)
    assert values.min() >= 0 and values.max() < 1
    assert stats.kstest(values.ravel(), "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef(values.T) - np.eye(LANES)).max() < 0.03
