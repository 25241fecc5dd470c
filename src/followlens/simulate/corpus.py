"""Writes a simulated world straight to blocks, at sizes that would be slow to spell out."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from followlens.blocks import corpus as stored
from followlens.models.block import Ints, build_block
from followlens.simulate import names
from followlens.simulate.world import Draw, World
from followlens.storage import Storage
from followlens.workers import ThreadWorkers


def write_corpus(
    storage: Storage,
    world: World,
    workers: ThreadWorkers,
    corpus_id: str = "simulated",
    blocks: int | None = None,
    on_draw: Callable[[int, Draw], None] | None = None,
) -> stored.Corpus:
    """Keeps the world's own term and account numbers. `on_draw` sees each block's planted draw."""
    shape = world.shape
    boundaries = stored.plan_blocks(world.word_counts + world.follow_counts, blocks)

    def write(number: int) -> tuple[Ints, Ints, Ints]:
        start, stop = boundaries[number : number + 2]
        draw = world.draw(start, stop)
        once = np.ones(len(draw.terms), np.int32)
        block = build_block(draw.writers, draw.terms, once, draw.followers, draw.followees)
        stored.write_block(storage, corpus_id, number, block)
        if on_draw:
            on_draw(number, draw)
        following = np.bincount(draw.followers - start, minlength=stop - start)
        return np.bincount(draw.terms, minlength=shape.terms), following, draw.followees.copy()

    term_counts, following, followees = zip(
        *workers.map(write, range(len(boundaries) - 1)), strict=True
    )
    followers = np.bincount(np.concatenate(followees), minlength=shape.accounts)
    vocabulary = {"term": names.vocabulary(world), "count": sum(term_counts)}
    accounts = {name: pa.nulls(shape.accounts) for name in stored.ACCOUNTS.names} | {
        "account_id": [names.account_id(account) for account in range(shape.accounts)],
        "handle": names.handles(world),
        "followers": followers,
        "following": np.concatenate(following),
        "post_count": np.zeros(shape.accounts, np.int64),
        "token_count": world.word_counts,
    }
    storage.write_table(stored.vocabulary_path(corpus_id), pa.table(vocabulary, stored.VOCABULARY))
    storage.write_table(stored.accounts_path(corpus_id), pa.table(accounts).cast(stored.ACCOUNTS))
    corpus = stored.Corpus(
        corpus_id,
        shape.accounts,
        shape.terms,
        post_count=0,
        token_count=int(world.word_counts.sum()),
        link_count=int(followers.sum()),
        boundaries=boundaries,
        data_through=None,
    )
    stored.commit_corpus(storage, corpus)
    return corpus
