"""A model's parameters as rows of the `published` tables, cut at the floors that follow."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from followlens.errors import FollowlensError
from followlens.models.block import Ints
from followlens.models.estimates import Floats, content_share, smooth
from followlens.storage import Storage
from followlens.text.folding import folding_table, word_pattern
from followlens.training.model import (
    AccountCounts,
    Model,
    model_path,
    read_account_counts,
    read_topic_counts,
)
from followlens.warehouse.ranking import Ranked, rank_columns

# The views' comments and docs/sql.md state these.
LEAST_COUNT = 0.2  # follows or uses, averaged over sweeps
MOST_INFLUENCERS = 20_000  # of a topic
MOST_POPULAR = 100_000
MOST_WORDS = 1_000  # of a topic
LEAST_INTEREST = 0.01
MOST_INTERESTS = 20  # of an account

_CELLS_AT_ONCE = 1_000_000

Batch = Mapping[str, Any]  # columns of equal length


class RunTables:
    def __init__(self, storage: Storage, model: Model) -> None:
        self._storage = storage
        self._model = model
        self._priors = model.priors
        self._counts = read_topic_counts(storage, model.run_id)
        vocabulary = storage.read_table(model_path(model.run_id, "vocabulary.parquet"), ["term"])
        self._terms = vocabulary["term"].combine_chunks().cast(pa.string())
        self._word_totals = self._sums(self._counts.words, axis=0)
        self._link_totals = self._sums(self._counts.followees, axis=0)
        self._step = max(1, _CELLS_AT_ONCE // model.topics)

    def batches(self, topic_ids: Ints) -> dict[str, Iterator[Batch]]:
        """By table. `topic_ids` gives each topic number's public id."""
        influence = rank_columns(self._counts.followees, LEAST_COUNT, MOST_INFLUENCERS)
        return {
            "accounts": self._accounts(),
            "topics": self._topics(topic_ids),
            "topic_words": self._topic_words(topic_ids),
            "folding": iter([folding_table().to_pydict()]),
            "word_patterns": iter([{"pattern": [word_pattern()]}]),
            "influence": self._influence(influence, topic_ids),
            "popularity": self._popularity(),
            "interests": self._interests(influence, topic_ids),
        }

    def _accounts(self) -> Iterator[Batch]:
        topical_links = np.zeros(len(self._counts.followees))
        for block in self._blocks():
            topical_links[block.accounts] = block.topical_links
        start = 0
        with self._storage.open(model_path(self._model.run_id, "accounts.parquet")) as source:
            for batch in pq.ParquetFile(source).iter_batches():
                numbers = np.arange(start, start + len(batch))
                following = batch["following"].to_numpy()
                mu = content_share(topical_links[numbers], following, self._priors)
                yield {
                    **dict(zip(batch.column_names, batch.columns, strict=True)),
                    "account": numbers,
                    "content_share": pa.array(mu, mask=following == 0),
                }
                start += len(batch)

    def _topics(self, topic_ids: Ints) -> Iterator[Batch]:
        yield {
            "topic_id": topic_ids,
            "alpha": np.full(len(topic_ids), self._priors.alpha),
            "word_share": self._word_totals / (self._word_totals.sum() or 1),
            "link_share": self._link_totals / (self._link_totals.sum() or 1),
        }

    def _topic_words(self, topic_ids: Ints) -> Iterator[Batch]:
        top = self._top_words
        yield {
            "topic_id": topic_ids[top.columns],
            "rank": top.ranks,
            "word": self._terms.take(top.rows),
            "probability": self._phi(top.counts, top.columns),
        }

    def _influence(self, top: Ranked, topic_ids: Ints) -> Iterator[Batch]:
        yield {
            "topic_id": topic_ids[top.columns],
            "rank": top.ranks,
            "account": top.rows,
            "influence": self._sigma(top),
            "topic_followers": top.counts.astype(np.float64).round(2),
        }

    def _popularity(self) -> Iterator[Batch]:
        counts = self._counts.popularity
        top = rank_columns(counts[:, None], LEAST_COUNT, MOST_POPULAR)
        pi = smooth(top.counts, self._sums(counts, axis=0), self._priors.epsilon, len(counts))
        yield {"rank": top.ranks, "account": top.rows, "popularity": pi}

    def _interests(self, top: Ranked, topic_ids: Ints) -> Iterator[Batch]:
        order = np.argsort(top.rows, kind="stable")
        ranked, topics, sigma = top.rows[order], top.columns[order], self._sigma(top)[order]
        is_silent = np.ones(len(ranked), bool)  # the account is in no block
        for block in self._blocks():
            for start in range(0, len(block.accounts), self._step):
                accounts = block.accounts[start : start + self._step]
                counts = block.topics[start : start + self._step]
                totals = self._sums(counts, axis=1)[:, None]
                theta = smooth(counts, totals, self._priors.alpha, self._model.topics)

                near = np.arange(*np.searchsorted(ranked, [accounts[0], accounts[-1] + 1]))
                near = near[np.isin(ranked[near], accounts)]
                is_silent[near] = False
                influence = np.zeros(theta.shape)
                influence[np.searchsorted(accounts, ranked[near]), topics[near]] = sigma[near]

                cells = np.nonzero(_is_main_interest(counts, theta) | (influence > 0))
                yield {
                    "account": accounts[cells[0]],
                    "topic_id": topic_ids[cells[1]],
                    "interest": theta[cells],
                    "influence": pa.array(influence[cells], mask=influence[cells] == 0),
                }
        yield {
            "account": ranked[is_silent],
            "topic_id": topic_ids[topics[is_silent]],
            "influence": sigma[is_silent],
        }

    @cached_property
    def _top_words(self) -> Ranked:
        return rank_columns(self._counts.words, LEAST_COUNT, MOST_WORDS)

    def _phi(self, counts: Floats, topics: Ints) -> Floats:
        return smooth(counts, self._word_totals[topics], self._priors.beta, len(self._terms))

    def _sigma(self, top: Ranked) -> Floats:
        totals = self._link_totals[top.columns]
        return smooth(top.counts, totals, self._priors.gamma, len(self._counts.followees))

    def _blocks(self) -> Iterator[AccountCounts]:
        for number in range(self._model.corpus.block_count):
            yield read_account_counts(self._storage, self._model.run_id, number)

    def _sums(self, counts: Floats, axis: int) -> Floats:
        sums = counts.sum(axis, dtype=np.float64)
        if not np.isfinite(sums).all():
            raise FollowlensError(
                f"The model of run {self._model.run_id} is damaged: some counts are not finite. "
                "Train again with --fresh."
            )
        return sums


def _is_main_interest(counts: Floats, theta: Floats) -> Any:
    least: Any = 0
    if counts.shape[1] > MOST_INTERESTS:
        least = np.partition(counts, -MOST_INTERESTS - 1)[:, -MOST_INTERESTS - 1, None]
    return (counts > least) & (theta >= LEAST_INTEREST)


def array_literals(offsets: Ints, values: Ints | Floats) -> pa.Array:
    lists = pa.LargeListArray.from_arrays(offsets, pa.array(values).cast(pa.string()))
    return pc.binary_join_element_wise("{", pc.binary_join(lists, ","), "}", "")
