import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.blocks.corpus import Corpus, block_path, plan_blocks
from followlens.errors import FollowlensError
from followlens.simulate.corpus import write_corpus
from followlens.simulate.world import Shape, World
from followlens.training.loop import train
from followlens.training.memory import check_memory
from followlens.training.model import find_model
from tests.support.training import Stop, digest, plan_for, small_corpus, stop_at


def test_a_model_reads_back_as_written(storage, threads):
    model = train(storage, plan_for(small_corpus(storage, threads)), threads)
    assert find_model(storage, model.run_id) == model


def test_spark_syncs_as_threads_do_and_its_files_do_not_pile_up(storage, threads, spark):
    corpus, kept = small_corpus(storage, threads), []
    local = train(storage, plan_for(corpus, sweeps=25, sync_every=3), threads)
    plan = plan_for(corpus, 2, sweeps=25, sync_every=3)
    remote = train(storage, plan, spark, 5, lambda _: kept.append(storage.names("checkpoints/2")))
    assert digest(storage, remote) == digest(storage, local)
    assert max(map(len, kept)) == 3


def test_seeds_differ(storage, threads):
    corpus = small_corpus(storage, threads)
    one, two = (train(storage, plan_for(corpus, n, seed=n), threads) for n in (1, 2))
    assert digest(storage, one) != digest(storage, two)


def test_a_checkpoint_of_other_settings_is_not_resumed(storage, threads, caplog):
    corpus = small_corpus(storage, threads)
    with pytest.raises(Stop):
        train(storage, plan_for(corpus, seed=1), threads, 2, stop_at(9))
    assert storage.names("checkpoints/1") == ["0000006", "0000008"]
    model = train(storage, plan_for(corpus, seed=2), threads, 2)
    assert "other settings" in caplog.text
    assert digest(storage, model) == digest(
        storage, train(storage, plan_for(corpus, 2, seed=2), threads)
    )


@pytest.mark.parametrize("shape", [{"words": 0}, {"follows": 0}])
def test_only_follows_or_only_words(storage, threads, shape):
    corpus = write_corpus(storage, World(Shape(accounts=200, **shape)), threads)
    model = train(storage, plan_for(corpus), threads)
    assert model.trace[-1][1] > model.trace[0][1]
    assert 0 <= model.content_share <= 1


def test_a_damaged_corpus_is_named(storage, threads):
    corpus = small_corpus(storage, threads)
    storage.write_manifest(block_path(corpus.corpus_id, 1), 1, {})
    with pytest.raises(FollowlensError, match=f"damaged. Delete .*{corpus.corpus_id} "):
        train(storage, plan_for(corpus), threads)


@given(
    sweeps=st.integers(1, 60),
    sync=st.integers(1, 12),
    share=st.floats(0, 1),
    every=st.integers(1, 12),
)
def test_steps_cover_the_sweeps_and_resume_from_any_checkpoint(sweeps, sync, share, every):
    corpus = Corpus("c", 1, 1, 1, 1, 1, [0, 1], None)
    plan = plan_for(corpus, sweeps=sweeps, sync_every=sync, averaged_share=share)
    steps = list(plan.steps(every))
    assert [step.start for step in steps] == [None, *(step.end for step in steps[:-1])]
    assert steps[-1].end == sweeps and steps[-1].average and steps[-1].measure
    assert plan.averaged_steps == sum(step.average for step in steps)
    for place, step in enumerate(steps):
        assert not step.checkpoint or list(plan.steps(every, step.end)) == steps[place + 1 :]


@given(samples=st.lists(st.integers(0, 1000), min_size=1), blocks=st.integers(1, 9))
def test_blocks_are_balanced_to_within_an_account(samples, blocks):
    bounds = plan_blocks(np.array(samples), blocks)
    assert bounds[0] == 0 and bounds[-1] == len(samples) and len(bounds) <= blocks + 1
    assert np.add.reduceat(samples, bounds[:-1]).max() <= sum(samples) / blocks + max(samples)


def test_a_run_too_large_for_memory_is_refused_with_advice(settings, storage, threads):
    corpus = small_corpus(storage, threads)
    check_memory(storage, plan_for(corpus), settings, on_spark=False)
    huge = dataclasses.replace(corpus, account_count=10**10)
    with pytest.raises(FollowlensError, match=r"needs about .* GB.*fewer --topics"):
        check_memory(storage, plan_for(huge), settings, on_spark=False)
