"""Held-out follows: can an account's words find the accounts that it follows?"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from followlens.blocks import corpus as stored
from followlens.blocks.corpus import Corpus
from followlens.evaluate.questions import Question, sample
from followlens.models.block import Uses
from followlens.storage import Storage

HELD_OUT = 0.1


def hold_out(
    storage: Storage, corpus: Corpus, corpus_id: str, most: int
) -> tuple[Corpus, list[Question]]:
    """Copies the corpus without a tenth of its writers' follows, and asks for those.

    The copy has no manifest, so no other stage can take it for a corpus.
    """
    accounts = storage.read_table(stored.accounts_path(corpus.corpus_id))
    writes = accounts["token_count"].to_numpy() > 0
    counts = {name: accounts[name].to_numpy().copy() for name in ("following", "followers")}
    has_rare = storage.exists(stored.rare_terms_path(corpus.corpus_id))
    random = np.random.default_rng(0)
    # More than are needed, since some will have no follow held out.
    asked = random.permutation(np.flatnonzero(writes & (counts["following"] > 0)))[: 10 * most]
    follows: defaultdict[tuple[int, bool], list[int]] = defaultdict(list)
    for number in range(corpus.block_count):
        block = stored.read_block(storage, corpus.corpus_id, number)
        items, starts, owners = block.links
        followers, followees = block.accounts[owners], items.repeat(np.diff(starts))
        held = writes[followers] & (random.random(len(owners)) < HELD_OUT)
        np.subtract.at(counts["following"], followers[held], 1)
        np.subtract.at(counts["followers"], followees[held], 1)
        for link in np.flatnonzero(np.isin(followers, asked)):
            follows[int(followers[link]), bool(held[link])].append(int(followees[link]))
        left, firsts = np.unique(followees[~held], return_index=True)
        links = Uses(left, np.append(firsts, np.sum(~held)).astype(starts.dtype), owners[~held])
        stored.write_block(storage, corpus_id, number, block._replace(links=links))
        if has_rare:
            paths = (stored.block_path(c, number, rare=True) for c in (corpus.corpus_id, corpus_id))
            storage.copy(*paths)

    for path in [stored.vocabulary_path, stored.rare_terms_path][: 1 + has_rare]:
        storage.copy(path(corpus.corpus_id), path(corpus_id))
    columns = {name: counts.get(name, accounts[name]) for name in accounts.column_names}
    storage.write_table(stored.accounts_path(corpus_id), pa.table(columns, accounts.schema))

    def ids(numbers: list[int]) -> frozenset[str]:
        return frozenset(accounts["account_id"].take(np.array(numbers, int)).to_pylist())

    questions = []
    for account in sample(sorted(account for account, is_held in follows if is_held), most):
        (own,) = ids([account])
        right, known = ids(follows[account, True]), ids(follows[account, False])
        questions.append(Question("similar_accounts", own, right, own, ignored=known))
    kept = int(counts["following"].sum())
    return replace(corpus, corpus_id=corpus_id, link_count=kept), questions
