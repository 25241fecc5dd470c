"""Writes a simulated corpus with the proportions of the FLDA paper's Twitter crawl to the home.

With `--planted`, also stores the planted assignments as a model, for `benchmarks.scale` to start
from: its tables are then as sparse as a converged run's.
"""

import argparse
import threading

import numpy as np

from benchmarks.corpora import PLANTED_RUN_ID
from followlens.settings import load_settings
from followlens.simulate.corpus import write_corpus
from followlens.simulate.world import Shape, World
from followlens.storage import Storage
from followlens.training import model as stored
from followlens.training.plan import priors_of
from followlens.workers import local_cores, thread_workers

TOPICS = 100


def paper_shape(scale):
    """At scale 1: 1.76M accounts, 159K terms, 2,363M words, and 183M links without repeats."""
    accounts = round(1_760_000 * scale)
    return Shape(accounts, TOPICS, 159_000, words=1343, follows=120, celebrities=accounts // 1000)


class Planted:
    def __init__(self, storage, shape):
        self.storage, self.lock = storage, threading.Lock()
        self.words = np.zeros((shape.terms, TOPICS), np.int32)
        self.links = np.zeros((shape.accounts, TOPICS + 1), np.int32)

    def add(self, number, draw):
        columns = np.where(draw.topical, draw.link_topics, TOPICS)
        with self.lock:
            np.add.at(self.words.ravel(), draw.terms * TOPICS + draw.word_topics, np.int32(1))
            np.add.at(self.links.ravel(), draw.followees * (TOPICS + 1) + columns, np.int32(1))
        first, size = draw.writers[0], draw.writers[-1] + 1 - draw.writers[0]
        cells = np.concatenate([draw.writers, draw.followers]) - first
        cells = cells * TOPICS + np.concatenate([draw.word_topics, draw.link_topics])
        counts = stored.AccountCounts(
            np.arange(first, first + size),
            np.bincount(cells, minlength=size * TOPICS).reshape(size, TOPICS).astype(np.float32),
            np.bincount(draw.followers - first, draw.topical, size),
        )
        stored.write_account_counts(self.storage, PLANTED_RUN_ID, number, counts)

    def store(self, corpus, settings):
        counts = stored.TopicCounts(self.words, self.links[:, :TOPICS], self.links[:, TOPICS])
        stored.write_topic_counts(self.storage, PLANTED_RUN_ID, counts)
        stored.copy_names(self.storage, corpus, PLANTED_RUN_ID)
        facts = TOPICS, 0, settings.seed, priors_of(settings), "planted", None, 0.0, []
        stored.commit_model(self.storage, stored.Model(PLANTED_RUN_ID, corpus, *facts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float, help="1 is the paper's size")
    parser.add_argument("--planted", action="store_true")
    options, settings = parser.parse_args(), load_settings()
    storage, shape = Storage(settings.storage_uri), paper_shape(options.scale)
    planted = Planted(storage, shape) if options.planted else None
    with thread_workers(local_cores(settings)) as workers:
        arguments = f"simulated-{options.scale}", settings.blocks, planted and planted.add
        corpus = write_corpus(storage, World(shape), workers, *arguments)
    if planted:
        planted.store(corpus, settings)
    print(
        f"{corpus.account_count:,} accounts, {corpus.token_count:,} tokens,"
        f" {corpus.link_count:,} links, {corpus.block_count} blocks"
    )


if __name__ == "__main__":
    main()
