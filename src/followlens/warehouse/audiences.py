"""A bounded sample of each account's followers, from which overlaps can be told.

All accounts are shuffled once, and an account keeps the followers whose place is below its cut.
Of two samples, the part below the lower cut is then a fair sample of both audiences.
"""

from collections.abc import Iterator

import numpy as np

from followlens.blocks.corpus import find_corpus, read_block
from followlens.models.block import Ints
from followlens.storage import Storage
from followlens.training.model import Model, model_path
from followlens.warehouse.tables import Batch, array_literals

# The function's comment and docs/topics.md state these.
MOST_ACCOUNTS = 200_000
MOST_KEPT = 10_000_000  # followers of all accounts together
LARGEST_SAMPLE = 4096

_ACCOUNTS_AT_ONCE = 10_000


def audiences(storage: Storage, model: Model) -> Iterator[Batch]:
    """None if the run's corpus is gone."""
    corpus = find_corpus(storage, model.corpus.corpus_id)
    if corpus is None:
        return
    table = storage.read_table(model_path(model.run_id, "accounts.parquet"), ["followers"])
    cuts = _cuts(table[0].fill_null(0).to_numpy())
    places = np.random.default_rng(0).permutation(len(cuts)).astype(np.int32)
    kept = [np.empty(0, np.int64)]
    for number in range(corpus.block_count):
        block = read_block(storage, corpus.corpus_id, number)
        followees = block.links.items.repeat(np.diff(block.links.starts))
        followers = places[block.accounts][block.links.owners]
        is_kept = followers < cuts[followees]
        kept.append(followees[is_kept].astype(np.int64) << 32 | followers[is_kept])
    pairs = np.sort(np.concatenate(kept))
    accounts = np.flatnonzero(cuts)
    for start in range(0, len(accounts), _ACCOUNTS_AT_ONCE):
        some = accounts[start : start + _ACCOUNTS_AT_ONCE]
        offsets = np.searchsorted(pairs, np.append(some, some[-1] + 1) << 32)
        sample = pairs[offsets[0] : offsets[-1]] & 0xFFFFFFFF
        yield {
            "account": some,
            "cut": cuts[some],
            "places": array_literals(offsets - offsets[0], sample),
        }


def _cuts(followers: Ints) -> Ints:
    """For the largest samples that fit. 0 for an account that gets none."""
    chosen = np.argsort(-followers, kind="stable")[:MOST_ACCOUNTS]
    chosen = chosen[followers[chosen] > 0]
    size = LARGEST_SAMPLE
    while np.minimum(followers[chosen], size).sum() > MOST_KEPT:
        size = size * 7 // 8
    cuts = np.zeros(len(followers), np.int32)
    cuts[chosen] = np.ceil(len(followers) * np.minimum(1, size / followers[chosen]))
    return cuts
