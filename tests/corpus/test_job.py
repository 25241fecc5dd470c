import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from followlens.blocks import corpus as stored
from followlens.blocks.scratch import SCRATCH
from followlens.corpus import build_corpus, cache, corpus_id_for, job
from followlens.errors import FollowlensError
from followlens.lake.batches import read_contents, write_index
from followlens.lake.schema import SCHEMAS
from followlens.lake.writer import open_batch
from followlens.models.block import MAX_ACCOUNT_SAMPLES
from followlens.storage import Storage


def add(storage, **records):
    """One batch. A tuple gives a record's first columns."""
    with open_batch(storage, "test") as batch:
        for kind, rows in records.items():
            names = SCHEMAS[kind].names
            rows = [r if isinstance(r, dict) else dict(zip(names, r, strict=False)) for r in rows]
            batch.add(kind, pa.Table.from_pylist(rows, SCHEMAS[kind]))


def contents(storage, corpus):
    """The words, links and accounts as training reads them."""
    accounts = storage.read_table(stored.accounts_path(corpus.corpus_id)).to_pylist()
    ids = [account["account_id"] for account in accounts]
    terms = storage.read_table(stored.vocabulary_path(corpus.corpus_id))["term"].to_pylist()
    assert ids == sorted(ids) and terms == sorted(terms)
    words, links = Counter(), Counter()
    for number in range(corpus.block_count):
        block = stored.read_block(storage, corpus.corpus_id, number)
        for found, uses, names in (words, block.words, terms), (links, block.links, ids):
            items = np.repeat(uses.items, np.diff(uses.starts))
            owners = block.accounts[uses.owners]
            found.update(f"{ids[o]} {names[i]}" for o, i in zip(owners, items, strict=True))
    assert (words.total(), links.total()) == (corpus.token_count, corpus.link_count)
    return words, sorted(links.elements()), dict(zip(ids, accounts, strict=True))


@pytest.fixture
def build(storage, settings, threads):
    def build(erased=(), **changes):
        chosen = settings.model_copy(update=changes)
        return contents(storage, build_corpus(storage, chosen, threads, frozenset(erased)))

    return build


def test_accounts_without_text_or_follows_keep_their_rows(storage, build):
    posts = [("1", "u1", "rye loaf"), ("2", "u2", "the of"), ("3", "u3", "gear chain")]
    add(storage, post=posts, follow=[("u2", "u1"), ("u2", "u2"), ("u2", "u5")], account=[("u4",)])
    words, links, accounts = build()
    assert set(words) == {"u1 rye", "u1 loaf", "u3 gear", "u3 chain"}
    assert links == ["u2 u1", "u2 u5"]
    assert [row["followers"] for row in accounts.values()] == [1, 0, 0, 0, 1]


def test_duplicates_go_and_the_latest_wins(storage, build):
    add(storage, post=[("1", "a", "tea"), (None, "a", "jam")], account=[("a", "old", "Ann")])
    add(storage, post=[("1", "a", "rye"), (None, "a", "jam")], account=[("a", "new")])
    words, links, accounts = build()
    assert (words, links) == ({"a rye": 1, "a jam": 1}, [])
    assert (accounts["a"]["handle"], accounts["a"]["name"]) == ("new", "Ann")


def test_follow_history(storage, build):
    add(storage, follow=[(a, b) for a in "abc" for b in "xy"])
    lists = [("a", "complete"), ("b", "partial")]
    add(storage, follow=[("a", "x"), ("b", "x")], follow_list=lists, removal=[("c", None, "x")])
    assert build()[1] == ["a x", "b x", "b y", "c y"]
    add(storage, follow=[("c", "x")])
    assert "c x" in build()[1]


def test_removed_posts_and_accounts_take_their_reposts_along(storage, build):
    posts = [("1", "a", "tea"), ("2", "b", "jam"), ("3", "c", "rye @Bob")]
    reposts = [("4", "c", "tea", None, None, "1"), ("5", "c", "jam", None, None, "2")]
    add(storage, post=[*posts, *reposts, ("6", "c", "RT @bob: figs")], follow=[("c", "b")])
    add(storage, account=[("b", "Bob")])
    add(storage, removal=[("a", "1"), ("b",)])
    assert build()[:2] == ({"c rye": 1}, [])
    add(storage, post=posts[:1], account=[("b",)])
    assert {"a tea", "c tea", "b jam", "c @bob"} <= set(build()[0])
    words, links, accounts = build(erased={"b"})
    assert (set(words), links, set(accounts)) == ({"a tea", "c tea", "c rye"}, [], {"a", "c"})


def test_handles_join_real_ids_unless_ambiguous(storage, build):
    add(storage, account=[("1", "Ann"), ("2", "twin"), ("3", "Twin"), ("@ann", "Ann")])
    add(storage, follow=[("@ann", "@twin"), ("1", "@twin"), ("@ann", "1"), ("2", "ANN")])
    assert build()[1] == ["1 @twin", "2 1"]


def test_counted_terms_are_folded_capped_and_not_doubled(storage, build):
    terms = [("a", "#Tea", 2), ("a", "tea", 1), ("a", "101", 4), ("a", "Oat milk", 1)]
    terms += [("a", "#1", 1), ("a", "The", 1)]
    add(storage, term=terms)
    add(storage, term=terms)
    assert build()[0] == {"a tea": 3, "a 101": 4, "a oat milk": 1, "a #1": 1}


def test_no_account_outgrows_the_sampler(storage, settings, threads):
    add(storage, term=[("a", "tea", 2**62), ("a", "jam", 2**62)])
    assert 0 < build_corpus(storage, settings, threads).token_count <= MAX_ACCOUNT_SAMPLES


def test_settings_choose_the_terms(storage, build):
    old = datetime.now(UTC) - timedelta(days=9)
    add(storage, post=[("1", "a", "tea tea tea jam", old), ("2", "b", "jam WHO @ann")])
    assert set(build(window_days=5)[0]) == {"b jam", "b @ann"}
    assert set(build(min_term_posts=2)[0]) == {"a jam", "b jam"}
    chosen = build(stop_words=["Jam"], keep_words=["WHO"], mention_terms=False)
    assert set(chosen[0]) == {"a tea", "b who"}


def test_nothing_to_model_is_a_clear_error(storage, build):
    with pytest.raises(FollowlensError, match="lake is empty"):
        build()
    add(storage, post=[("1", "a", "the of"), ("2", "a", None)])
    with pytest.raises(FollowlensError, match="no usable words"):
        build()


def test_work_is_not_repeated(storage, settings, threads, monkeypatch):
    add(storage, post=[("1", "a", "tea")])
    first = build_corpus(storage, settings, threads)
    assert corpus_id_for(storage, settings) == first.corpus_id
    assert build_corpus(storage, settings, None) == first

    tokenized, real = [], cache.post_terms
    monkeypatch.setattr(cache, "post_terms", lambda t, *a: tokenized.extend(t) or real(t, *a))
    add(storage, post=[("2", "a", "jam")])
    assert build_corpus(storage, settings, threads).token_count == 2
    assert tokenized == ["jam"]

    lake = read_contents(storage)
    del lake.files[0]
    write_index(storage, lake)
    build_corpus(storage, settings, threads)
    assert len(storage.names(cache.CACHE)) == 1
    assert not storage.names(SCRATCH)


def test_workers_parts_and_order_change_nothing(tmp_path, settings, threads, spark, monkeypatch):
    pick = random.Random(0)
    posts = [(str(n), f"u{n % 40}", f"w{pick.randrange(30)} tea") for n in range(300)]
    follows = [(f"u{pick.randrange(50)}", f"u{pick.randrange(60)}") for _ in range(300)]
    settings = settings.model_copy(update={"blocks": 3})
    one, other = Storage(tmp_path / "one"), Storage(tmp_path / "other")
    add(one, post=posts, follow=follows)
    add(other, post=posts[100:][::-1], follow=follows[::-1])
    add(other, post=posts[:150])
    first = build_corpus(one, settings, threads)
    monkeypatch.setattr(job, "POSTS_PER_PART", 150)
    second = build_corpus(other, settings, spark)
    assert contents(one, first) == contents(other, second)
    for number in range(3):
        files = [
            storage.open(stored.block_path(corpus.corpus_id, number)).read()
            for storage, corpus in ((one, first), (other, second))
        ]
        assert files[0] == files[1]


def test_terms_outside_the_vocabulary_are_kept_up_to_a_limit(
    storage, settings, threads, monkeypatch
):
    monkeypatch.setattr("followlens.corpus.counts.MOST_SEARCHED", 3)
    add(storage, post=[("1", "a", "rye rye jam jam fig"), ("2", "b", "rye tea")])
    chosen = settings.model_copy(update={"min_term_accounts": 2})
    corpus_id = build_corpus(storage, chosen, threads).corpus_id
    assert storage.read_table(stored.rare_terms_path(corpus_id))["term"].to_pylist() == ["jam"]
    block = stored.read_block(storage, corpus_id, 0, rare=True)
    assert block.accounts[block.words.owners].tolist() == [0, 0]
