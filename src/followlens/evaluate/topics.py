"""Topics judged without labels: whether their words go together, and recur with another seed."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from followlens.blocks.corpus import Corpus, posts_folder, read_block, vocabulary_path
from followlens.models.estimates import Floats
from followlens.storage import Storage
from followlens.training.model import TopicCounts
from followlens.warehouse.ranking import rank_columns
from followlens.warehouse.tables import LEAST_COUNT

TOP = 10
_ENOUGH_USES = 20_000_000  # of terms in documents, to count which go together


class Tops(NamedTuple):
    """Each topic's first words and influencers, as rows of ones."""

    words: csr_array
    influencers: csr_array

    @classmethod
    def of(cls, counts: TopicCounts) -> "Tops":
        return cls(_top(counts.words), _top(counts.followees))


def documents(storage: Storage, corpus: Corpus) -> csr_array:
    """Which terms each post has, or each account where the text came counted."""
    vocabulary = pl.DataFrame(storage.read_table(vocabulary_path(corpus.corpus_id), ["term"]))
    folder, found, count = posts_folder(corpus.corpus_id), [], 0
    names = storage.names(folder) if corpus.post_count else []
    for part in range(len(names) or corpus.block_count):
        if names:
            posts = pl.DataFrame(storage.read_table(f"{folder}/{names[part]}", ["terms"]))
            uses = posts.select(term=pl.col("terms").str.split(" ")).with_row_index("row")
            uses = uses.explode("term").join(vocabulary.with_row_index("number"), "term")
            rows, terms, size = uses["row"].to_numpy(), uses["number"].to_numpy(), len(posts)
        else:
            accounts, (items, starts, rows), _ = read_block(storage, corpus.corpus_id, part)
            terms, size = items.repeat(np.diff(starts)), len(accounts)
        found.append((rows.astype(np.int64) + count, terms))
        count += size
        if sum(len(rows) for rows, _ in found) > _ENOUGH_USES:
            break
    rows, terms = map(np.concatenate, zip(*found, strict=True))
    uses = csr_array((np.ones(len(rows), np.float32), (rows, terms)), (count, corpus.term_count))
    return uses[np.flatnonzero(np.diff(uses.indptr))].sign()


def coherence(words: csr_array, documents: csr_array) -> float | None:
    """The mean NPMI of pairs of a topic's words: -1 if never together, 0 by chance, 1 if always."""
    by_term, topics = documents.tocsc(), []
    for top in np.split(words.indices, words.indptr[1:-1]):
        if len(top) > 1:
            together = (by_term[:, top].T @ by_term[:, top]).toarray() / documents.shape[0]
            first, second = np.triu_indices(len(top), 1)
            both, alone = together[first, second].astype(np.float64), together.diagonal()
            with np.errstate(divide="ignore", invalid="ignore"):
                npmi = np.log(both / (alone[first] * alone[second])) / -np.log(both)
            topics.append(np.select([both == 0, both == 1], [-1, 1], npmi).mean())
    return float(np.mean(topics)) if topics else None


def stability(tops: Sequence[csr_array]) -> float | None:
    """The share of the top items that two seeds agree on, with their topics matched one to one."""
    shares = []
    for one, other in combinations(tops, 2):
        shared = (one @ other.T).toarray()
        if most := max(one.nnz, other.nnz):
            shares.append(shared[linear_sum_assignment(shared, maximize=True)].sum() / most)
    return float(np.mean(shares)) if shares else None


def _top(counts: Floats) -> csr_array:
    top = rank_columns(counts, LEAST_COUNT, TOP)
    return csr_array((np.ones(len(top.rows)), (top.columns, top.rows)), counts.shape[::-1])
