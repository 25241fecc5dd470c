"""Features and labels say what happened, and nothing of what came later."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars import col
from polars.testing import assert_frame_equal

from followlens.corpus import build_corpus
from followlens.recommend.candidates import VARIABLE, choose_candidates
from followlens.recommend.circle import Circle
from followlens.recommend.earlier_topics import train_until
from followlens.recommend.examples import all_examples, joined, reader_groups, training_examples
from followlens.recommend.features import ATTRIBUTES, describe
from followlens.recommend.history import build_history
from followlens.recommend.job import DAY, open_job
from followlens.recommend.ledger import Ledger
from followlens.settings.corpus import CorpusSettings
from followlens.settings.recommend import RecommendSettings
from followlens.settings.training import ModelSettings
from followlens.simulate.records import LAST_DAY
from followlens.training.model import read_topic_counts
from tests.support.reposting import simulated_corpus, small_network
from tests.support.stored import add_batch

TOPICS = ModelSettings(topics=2, sweeps=20)
small = st.integers(0, 3)


@given(st.lists(st.tuples(small, small, st.integers(1, 9))), small, small, st.integers(0, 10))
def test_a_ledger_sees_only_earlier_events(events, a, b, before):
    table = pl.DataFrame(events, dict.fromkeys(["a", "b", "time"], pl.Int64), orient="row")
    found = Ledger(table, "a", "b").find(np.array([a]), np.array([b]))
    times = [time for *keys, time in events if keys == [a, b] and time < before]
    assert found.count(before) == len(times)
    assert (found.first(before), found.last(before)) == (
        min(times, default=0),
        max(times, default=0),
    )


def key(name):
    return pl.Series([name]).hash()[0]


def at_birth(job, accounts, cap=10_000):
    """Every candidate, scored the second that it was written."""
    found = []
    for readers in reader_groups(job, accounts["reader"]):
        circle = Circle(job, readers)
        posts = circle.posts.with_columns(moment="time", is_kept=True)
        found.append(describe(circle, posts, choose_candidates(circle, posts, cap)))
    return joined(found)


def test_the_small_networks_features_and_labels(storage, threads):
    add_batch(storage, **small_network())
    with open_job(
        storage, build_corpus(storage, CorpusSettings(), threads), RecommendSettings()
    ) as job:
        accounts = build_history(job, train_until(job, job.started, TOPICS, threads), threads)
        rows, ties = at_birth(job, accounts)
        capped = at_birth(job, accounts, cap=2).variables
        labelled = all_examples(job, accounts["reader"], (0, job.started), threads).variables

    def row(reader, post):
        return rows.filter(reader=key(reader), post=key(post)).row(0, named=True)

    counts = [
        np.expm1(row("bo", "a5")[name])
        for name in ("reposts", "replies", "quotes", "mentions", "engagement")
    ]
    assert counts == pytest.approx([2, 1, 1, 1, 5])
    assert np.expm1(row("bo", "a3")["reposts"]) == pytest.approx(1)  # not yet its own repost
    assert row("bo", "a5")["direct"] > 0.5 > 0 > row("di", "bikes19")["direct"] > -1
    assert row("bo", "a5")["keyword_match"] > 0 == row("di", "c2")["keyword_match"]
    assert row("di", "bikes19")["topic_match"] > row("di", "c2")["topic_match"]
    assert row("bo", "c2")["indirect"] > 0 and row("bo", "c2")["via"] == key("al")
    assert ties.filter(reader=key("bo"), post=key("c2"))["source"].to_list() == [key("al")]
    assert row("di", "c3")["names_reader"] == 1
    assert capped.group_by("reader", col("time") // DAY).len()["len"].max() == 2

    first, last = accounts.filter(reader=key("di")).select("first", "last").row(0)
    seen = labelled.filter(reader=key("di"))
    within = (seen["time"] > first) & (seen["moment"] <= last)
    assert within.any() and seen["label"].to_list() == [0 if is_in else -1 for is_in in within]
    assert not storage.exists(job.scratch) and not storage.names("cache/jobs")


def test_nothing_sees_the_future(storage, threads):
    """Cutting off the later posts changes no earlier topic, feature, tie or training label."""
    corpus = simulated_corpus(storage, threads, accounts=80, words=150, follows=40)
    settings, cut = (
        RecommendSettings(recommend_training_days=4),
        LAST_DAY - timedelta(days=22, hours=9),
    )
    until, results = int(cut.timestamp()), []
    for is_cut in False, True:
        with open_job(storage, corpus, settings) as job:
            for part, path in enumerate(job.files):
                posts = job.read_posts(part).filter(
                    col("created_at") < cut + timedelta(0 if is_cut else 3)
                )
                storage.write_table(path, posts.to_arrow())
            topics = train_until(job, until, TOPICS, threads)
            accounts = build_history(job, topics, threads)
            rows, ties = at_birth(job, accounts)
            rows = rows.filter(col("time") < until)
            training = training_examples(job, accounts, until, threads)
            words = pl.DataFrame(read_topic_counts(topics.storage, 0).words)
            results.append([words, rows, ties.join(rows, VARIABLE, "semi"), *training])
    for whole, earlier in zip(*results, strict=True):
        assert len(whole) > 3
        assert_frame_equal(whole, earlier, check_row_order=False)
    varied = {name for name in ATTRIBUTES if rows[name].n_unique() > 1}
    assert varied >= {"reposts", "replies", "direct", "indirect", "topic_match", "keyword_recency"}
