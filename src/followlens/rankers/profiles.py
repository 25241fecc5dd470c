"""Each term's rarity, and each account's most telling terms: the query that stands for it."""

import numpy as np

from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.rankers.best import Best
from followlens.rankers.files import ACCOUNT_TERMS, write_lists
from followlens.rankers.usage import Job

MOST_TERMS = 60  # of an account; published.query_weights keeps as many of a query
_LONE_TERM = 1e-3  # a term that nobody else uses finds nobody else, so it comes last


def count_users(job: Job, blocks: range) -> Ints:
    users = np.zeros(job.term_count, np.int64)
    for block in blocks:
        for pairs in job.pairs(block):
            users += np.bincount(pairs.terms, minlength=job.term_count)
    return users


def rarity(users: Ints, writers: int) -> Floats:
    """Inverse document frequency, with accounts as documents. Always positive."""
    return np.log((max(writers, users.max(initial=0)) + 1) / (users + 0.5)).astype(np.float32)


def describe_block(job: Job, block: int) -> Floats:
    """Stores the accounts' terms. Returns the lengths of their vectors of sqrt(count) x rarity."""
    first, end = job.corpus.boundaries[block : block + 2]
    terms = job.get("terms")
    telling = terms["rarity"] * np.where(terms["users"] > 1, 1, _LONE_TERM).astype(np.float32)
    squares, best = np.zeros(end - first), Best(np.full(end - first, MOST_TERMS))
    for numbers, accounts, counts in job.pairs(block):
        rows = accounts - np.int32(first)
        squares += np.bincount(rows, counts * terms["rarity"][numbers] ** 2, end - first)
        best.offer(rows, numbers, np.sqrt(counts) * telling[numbers])
    kept = best.entries()
    uses = np.rint((kept.values / telling[kept.ids]) ** 2)
    kept = kept._replace(groups=kept.groups + first)
    write_lists(job.storage, job.run_id, ACCOUNT_TERMS, block, kept, uses)
    return np.sqrt(squares)
