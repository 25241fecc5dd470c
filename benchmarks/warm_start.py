"""How soon a warm start reaches a cold run's log joint, after 2% of the data is new.

Yesterday's corpus is the home's newest without 1% of its accounts, and 1% of the others' words
and follows.
"""

import argparse

import numpy as np

from benchmarks.corpora import RUN_ID, open_home, read_pairs, timed_run, variant
from followlens.settings import load_settings
from followlens.workers import local_cores, thread_workers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int)
    topics = parser.parse_args().topics

    storage, today = open_home()
    random = np.random.default_rng(0)
    is_old = random.random(today.account_count) >= 0.01
    older = [
        pairs[:, is_old[pairs[0]] & (random.random(pairs.shape[1]) >= 0.01)]
        for pairs in (read_pairs(storage, today, side) for side in ("words", "links"))
    ]
    with (
        variant(storage, today, *older) as yesterday,
        thread_workers(local_cores(load_settings())) as workers,
    ):
        base, *_ = timed_run(storage, yesterday, workers, RUN_ID + 1, topics=topics)
        cold, *_ = timed_run(storage, today, workers, topics=topics)
        warm, *_ = timed_run(storage, today, workers, base=base)
    reached = next((sweep for sweep, value in warm.trace if value >= cold.log_likelihood), None)
    print(f"{1 - yesterday.sample_count / today.sample_count:.1%} of the samples are new")
    for name, model in ("yesterday", base), ("cold", cold), ("warm", warm):
        print(f"{name}: {model.log_likelihood:.4f} after {model.sweeps} sweeps")
    print(f"The warm run reaches the cold one's at sweep {reached}")


if __name__ == "__main__":
    main()
