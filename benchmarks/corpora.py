"""What the training benchmarks share: the home's newest corpus, variants of it, and timed runs."""

import dataclasses
import time
import uuid
from contextlib import contextmanager

import numpy as np

from followlens.blocks import corpus as stored
from followlens.models.block import build_block
from followlens.settings import load_settings
from followlens.settings.training import ModelSettings
from followlens.storage import Storage
from followlens.training.loop import train
from followlens.training.model import MODELS
from followlens.training.plan import make_plan

RUN_ID = 1_000_000  # far from the home's own runs
PLANTED_RUN_ID = RUN_ID - 1


def open_home():
    storage = Storage(load_settings().storage_uri)
    return storage, stored.newest_corpus(storage)


def read_pairs(storage, corpus, side):
    """The (accounts, items) of every token or link, as `side` is "words" or "links"."""
    parts = []
    for number in range(corpus.block_count):
        block = stored.read_block(storage, corpus.corpus_id, number)
        items, starts, owners = getattr(block, side)
        parts.append([block.accounts[owners], items.repeat(np.diff(starts))])
    return np.concatenate(parts, axis=1)


@contextmanager
def variant(storage, corpus, words=None, links=None, blocks=None):
    """A passing corpus with the same terms and accounts, and these pairs."""
    words, links = (np.zeros((2, 0), np.int32) if p is None else p for p in (words, links))
    samples = sum(np.bincount(p[0], minlength=corpus.account_count) for p in (words, links))
    copy = dataclasses.replace(
        corpus,
        corpus_id=f"benchmark-{uuid.uuid4().hex}",
        token_count=words.shape[1],
        link_count=links.shape[1],
        boundaries=stored.plan_blocks(samples, blocks),
    )
    try:
        for number in range(copy.block_count):
            low, high = copy.boundaries[number : number + 2]
            own_words, own_links = (p[:, (low <= p[0]) & (p[0] < high)] for p in (words, links))
            block = build_block(*own_words, np.ones_like(own_words[0]), *own_links)
            stored.write_block(storage, copy.corpus_id, number, block)
        for path in stored.accounts_path, stored.vocabulary_path:
            storage.copy(path(corpus.corpus_id), path(copy.corpus_id))
        yield copy
    finally:
        storage.delete(f"{stored.CORPORA}/{copy.corpus_id}")


def timed_run(storage, corpus, workers, run_id=RUN_ID, base=None, checkpoint_every=10, **settings):
    """The model, the seconds from the start to the end of each sweep, and the seconds in all."""
    plan, times = make_plan(run_id, corpus, ModelSettings(**settings), base), {}
    storage.delete(f"{MODELS}/{run_id}")
    start = time.perf_counter()

    def note(progress):
        times[progress.sweep] = time.perf_counter() - start

    model = train(storage, plan, workers, checkpoint_every, note)
    return model, times, time.perf_counter() - start
