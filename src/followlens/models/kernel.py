"""The collapsed Gibbs kernel: one pass over a block's words or links (equations 1 to 3).

A word's state is its topic z. A link's is `2 * x + y`: its topic, and whether it is topical.
Tables have a column per topic, then one for links that are not topical, then padding.

Numba's cache watches only this file: touch it after a change to `vectors`.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, njit, uint64

from followlens.models.block import Ints, Uses
from followlens.models.estimates import Floats
from followlens.models.vectors import LANES, Shape, copy_row, draw, fill_uniforms, prefetch


class Columns(NamedTuple):
    """One float32 per table column. An item's weight is `(count + prior) / (total + mass)`."""

    prior: Floats
    totals: Floats
    mass: Floats


@njit(cache=True, nogil=True, error_model="numpy")
def resample(
    shape: Shape,
    uses: Uses,
    states: Ints,
    table: Ints,
    columns: Columns,
    topic_count: int,
    mix: Floats,
    reasons: Floats | None,
    scratch: Floats,
    walkers: int,
    generator: Ints,
    counted: bool,
) -> None:
    """Draws a new state for each use, updating `states`, `mix`, `reasons` and `columns.totals`.

    table     (items * width) the shared counts. Only read: each row is worked on in a copy.
    mix       (accounts * width) each account's topic counts plus alpha; zero in other columns
    reasons   (accounts * 2) each account's links by y, plus rho; None for words
    scratch   (2, LANES * width)
    walkers   1 to LANES
    counted   False if the old states are not in the counts, as at a warm start

    The walkers step together, each through an item of its own. That leaves one use per walker
    out of the counts; with one walker the chain is exact. The float32 working counts last for one
    pass only: the true counts are always tallied from the states.
    """
    items, starts, owners = uses
    prior, totals, mass = columns
    rows, sums = scratch[0], scratch[1]
    width, topics = uint64(len(shape) * LANES), uint64(topic_count)
    zero, one, two, lanes = uint64(0), uint64(1), uint64(2), uint64(LANES)
    item_count = uint64(len(items))

    # Per walker: where its account's row starts in `mix`, its use, and the end of its item.
    walk = np.zeros(3 * LANES, np.uint64)
    use_of, end_of = lanes, two * lanes
    picks = np.zeros(2 * LANES, np.int32)
    uniforms, lifts = np.zeros(LANES, np.float32), np.zeros(LANES, np.float32)

    def count(walker: int, use: int, state: int, change: float) -> None:
        topic = column = state
        if reasons is not None:
            topic, topical = state >> one, state & one
            column = topics + topical * (topic - topics)
            reasons[two * uint64(owners[use]) + topical] += change
        mix[walk[walker] + topic] += change
        rows[walker * width + column] += change
        totals[column] += change

    def share(walker: int, column: int) -> float:
        return rows[walker * width + column] / (totals[column] + mass[column])

    next_item, active = zero, uint64(walkers)
    while True:
        walker = zero
        while walker < active:
            use = walk[use_of + walker]
            if use == walk[end_of + walker]:
                if next_item == item_count:  # the last walker takes this one's place
                    active -= one
                    walk[use_of + walker] = walk[use_of + active]
                    walk[end_of + walker] = walk[end_of + active]
                    for column in range(width):
                        rows[walker * width + column] = rows[active * width + column]
                    continue
                copy_row(
                    shape, table, uint64(items[next_item]) * width, prior, rows, walker * width
                )
                walk[use_of + walker] = use = uint64(starts[next_item])
                next_item += one
                walk[end_of + walker] = starts[next_item]
                ahead = min(next_item + two, item_count - one)
                prefetch(shape, table, uint64(items[ahead]) * width)
                prefetch(shape, mix, uint64(owners[uint64(starts[ahead])]) * width)
            walk[walker] = uint64(owners[use]) * width
            if counted:
                count(walker, use, uint64(states[use]), float32(-1))
            walker += one
        if not active:
            break

        fill_uniforms(generator, uniforms)
        if reasons is None:
            draw(shape, mix, walk, rows, totals, mass, None, uniforms, sums, picks)
        else:
            # All 2K outcomes share a normaliser: draw x with y summed out, then y given x.
            for walker in range(active):
                at = two * uint64(owners[walk[use_of + walker]])
                lifts[walker] = reasons[at] / reasons[at + one] * share(walker, topics)
            draw(shape, mix, walk, rows, totals, mass, lifts, uniforms, sums, picks)
            fill_uniforms(generator, uniforms)

        for walker in range(active):
            use = walk[use_of + walker]
            state = min(uint64(picks[walker]), topics - one)
            if reasons is not None:
                topical = uniforms[walker] * (share(walker, state) + lifts[walker]) >= lifts[walker]
                state = two * state + uint64(topical)
            states[use] = state
            count(walker, use, state, float32(1))
            walk[use_of + walker] = use + one
