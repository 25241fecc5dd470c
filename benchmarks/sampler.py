"""Whole training runs against tomotopy's LDA, on the tokens of the home's newest corpus.

followlens's time is all of `train`: first states, merging, averaging, checkpoints and storing the
model. tomotopy's is its sweeps alone. Both have the same tokens and fixed priors, and one formula
scores both.
"""

import argparse
import time
import warnings

import numpy as np
import tomotopy

from benchmarks.corpora import open_home, read_pairs, timed_run, variant
from followlens.models.likelihood import log_evidence
from followlens.settings.training import ModelSettings
from followlens.workers import thread_workers

ALPHA, BETA = ModelSettings().alpha, ModelSettings().beta


def run_tomotopy(words, terms, topics, sweeps, cores, seed):
    """Its seconds, and its log joint per token."""
    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    accounts, tokens = words[:, np.argsort(words[0], kind="stable")]
    names, random = np.array([str(t) for t in range(terms)], object), np.random.default_rng(seed)
    for document in np.split(tokens, np.flatnonzero(np.diff(accounts)) + 1):
        model.add_doc(names[random.permutation(document)].tolist())
    model.train(0, workers=cores)
    start = time.perf_counter()
    model.train(sweeps, workers=cores)
    seconds = time.perf_counter() - start

    by_word, by_account = np.zeros((terms, topics), int), np.zeros((len(model.docs), topics), int)
    for row, document in zip(by_account, model.docs, strict=True):
        np.add.at(by_word, (document.words, document.topics), 1)
        np.add.at(row, document.topics, 1)
    log_joint = log_evidence(by_word, by_word.sum(axis=0), BETA, terms)
    log_joint += log_evidence(by_account, by_account.sum(axis=1), ALPHA, topics)
    return seconds, log_joint / len(tokens)


def compare(storage, corpus, words, workers, topics, sweeps, seed):
    """Returns tomotopy's seconds and log joint."""
    theirs, target = run_tomotopy(words, corpus.term_count, topics, sweeps, workers.slots, seed)
    model, _, ours = timed_run(storage, corpus, workers, topics=topics, sweeps=sweeps, seed=seed)
    samples = corpus.sample_count * sweeps / 1e6
    print(
        f"  seed {seed}: words {samples / ours:.1f}M/s, tomotopy {samples / theirs:.1f}M/s:"
        f" {theirs / ours:.2f}x. Log joint {model.log_likelihood:.4f} against {target:.4f}"
    )
    return theirs, target


def race(storage, corpus, workers, topics, sweeps, peers):
    """A seed means nothing across programs, so the seeds' means are compared."""
    runs = [
        timed_run(storage, corpus, workers, topics=topics, sweeps=sweeps * 3 // 2, seed=seed)
        for seed in range(len(peers))
    ]
    theirs, target = np.mean(peers, axis=0)
    for sweep, value in np.mean([model.trace for model, *_ in runs], axis=0):
        if value >= target:
            share = np.mean([times[sweep] for _, times, _ in runs]) / theirs
            print(
                f"  reaches tomotopy's {target:.4f} at sweep {sweep:.0f}: {share:.2f} of its time"
            )
            return
    print(f"  is short of tomotopy's {target:.4f} after {sweep:.0f} sweeps: {value:.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, nargs="+", default=[100])
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--sweeps", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--race", action="store_true", help="time reaching tomotopy's log joint")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The training result may differ")

    sweeps, (storage, whole) = options.sweeps, open_home()
    words, links = (read_pairs(storage, whole, side) for side in ("words", "links"))
    print(f"{whole.token_count:,} tokens, {whole.term_count:,} terms, {whole.link_count:,} links")
    with variant(storage, whole, words) as text, variant(storage, whole, links=links) as graph:
        for topics in options.topics:
            for cores in options.cores:
                print(f"{topics} topics, {cores} cores, {sweeps} sweeps")
                with thread_workers(cores) as workers:
                    timed_run(storage, graph, workers, topics=topics, sweeps=1)  # compiles
                    peers = [
                        compare(storage, text, words, workers, topics, sweeps, seed)
                        for seed in range(options.seeds)
                    ]
                    if options.race:
                        race(storage, text, workers, topics, sweeps, peers)
                    for name, corpus in ("links alone", graph), ("words and links", whole):
                        *_, seconds = timed_run(
                            storage, corpus, workers, topics=topics, sweeps=sweeps
                        )
                        print(f"  {name}: {corpus.sample_count * sweeps / seconds / 1e6:.1f}M/s")


if __name__ == "__main__":
    main()
