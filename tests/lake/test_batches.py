import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from followlens.errors import FollowlensError
from followlens.lake import files, leases, rewrite
from followlens.lake.batches import list_batches, list_files
from followlens.lake.schema import SCHEMAS
from followlens.lake.writer import open_batch
from tests.support.stored import add_batch, stored, stored_bytes


def follows(*followers):
    return [{"follower_id": str(follower), "followee_id": "0"} for follower in followers]


def followers(storage):
    return sorted(int(row["follower_id"]) for row in stored(storage, "follow"))


def test_a_batch_appears_only_when_it_ends_well(storage):
    with open_batch(storage, "good") as batch:
        batch.add("follow", pa.Table.from_pylist(follows(1)))
        assert list_batches(storage) == []
    with pytest.raises(KeyboardInterrupt), open_batch(storage, "interrupted") as batch:
        batch.add("follow", pa.Table.from_pylist(follows(2)))
        raise KeyboardInterrupt
    with open_batch(storage, "empty"):
        pass
    assert [(b.source, b.counts) for b in list_batches(storage)] == [("good", {"follow": 1})]
    assert followers(storage) == [1]


def test_missing_columns_are_null_and_nul_is_a_space(storage):
    post = {"account_id": "1", "text": "a\0b", "mentions": ["x\0y"]}
    batch = add_batch(storage, account=[{"account_id": "1", "bio": "tea\0pots"}], post=[post])
    blank = dict.fromkeys(SCHEMAS["account"].names)
    assert stored(storage, "account") == [
        blank | {"account_id": "1", "bio": "tea pots", "batch": batch}
    ]
    assert [(p["text"], p["mentions"]) for p in stored(storage, "post")] == [("a b", ["x y"])]


def test_files_are_bounded(storage, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", 4)
    add_batch(storage, follow=follows(*range(10)))
    assert [file.rows for file in list_files(storage, "follow")] == [4, 4, 2]


def test_later_batches_are_greater_even_if_the_clock_goes_back(storage, monkeypatch):
    first = add_batch(storage, follow=follows(1))
    monkeypatch.setattr("time.time_ns", lambda: 5)
    assert add_batch(storage, follow=follows(2)) > first


def test_writers_readers_and_compactions_run_together(storage, monkeypatch):
    monkeypatch.setattr(rewrite, "SMALL_FILES", 2)

    def work(number):
        add_batch(storage, follow=follows(number))
        rewrite.compact(storage)
        seen = followers(storage)
        assert number in seen and len(seen) == len(set(seen))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))
    rewrite.compact(storage)
    assert followers(storage) == list(range(24))
    assert len(list_files(storage, "follow")) == 1


def test_undo_works_after_compaction_and_old_files_outlast_a_reader(storage, monkeypatch):
    batches = [add_batch(storage, follow=follows(n)) for n in range(rewrite.SMALL_FILES)]
    listed = list_files(storage, "follow")
    assert rewrite.compact(storage) == len(batches)
    rewrite.undo(storage, batches[3])
    assert followers(storage) == [n for n in range(len(batches)) if n != 3]
    assert batches[3] not in [batch.id for batch in list_batches(storage)]
    assert all(storage.exists(file.path) for file in listed)
    with pytest.raises(FollowlensError, match="no batch"):
        rewrite.undo(storage, batches[3])
    monkeypatch.setattr(rewrite, "GRACE_SECONDS", 0)
    rewrite.compact(storage)
    assert not any(storage.exists(file.path) for file in listed)


def test_a_second_rewriter_is_kept_out(storage):
    for number in range(rewrite.SMALL_FILES):
        add_batch(storage, follow=follows(number))
    with leases.rewriting(storage, patience=0):
        assert rewrite.compact(storage) == 0


KILLED_WRITER = """
import os, sys, pyarrow as pa
from followlens.lake.rejects import BadRow
from followlens.lake.writer import open_batch
from followlens.storage import Storage
with open_batch(Storage(sys.argv[1]), "killed") as batch:
    batch.add("follow", pa.table({"follower_id": ["wren"], "followee_id": ["0"]}))
    batch.reject(BadRow(1, "bad", "wren"))
    batch.finish()
    os._exit(9)
"""


def test_a_killed_writers_files_are_swept_and_a_live_ones_are_not(storage):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, storage.uri], env=os.environ)
    assert b"wren" in stored_bytes(storage) and followers(storage) == []
    with open_batch(storage, "live") as batch:
        batch.add("follow", pa.Table.from_pylist(follows(1)))
        batch.finish()
        rewrite.compact(storage)
    assert b"wren" not in stored_bytes(storage)
    assert followers(storage) == [1]


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("x", None, True),
        ("x", "bluesky", True),
        ("x", "weibo", False),
        ("tencent-weibo", "x", False),
        (None, "tencent-weibo", False),
    ],
)
def test_ids_that_could_collide_are_not_merged(storage, first, second, merged):
    add_batch(storage, network=first, follow=follows(1))
    if merged:
        add_batch(storage, network=second, follow=follows(2))
    else:
        with pytest.raises(FollowlensError, match="could collide"):
            add_batch(storage, network=second, follow=follows(2))
    assert followers(storage) == ([1, 2] if merged else [1])


@pytest.mark.parametrize("failure", [OSError("longer than asked for"), ValueError("cut short")])
def test_a_manifest_that_changes_under_its_reader_is_read_again(storage, monkeypatch, failure):
    add_batch(storage, follow=follows(1))
    rewrite.compact(storage)
    read = storage.read_manifest

    def fail_once(*_):
        monkeypatch.setattr(storage, "read_manifest", read)
        raise failure

    monkeypatch.setattr(storage, "read_manifest", fail_once)
    assert followers(storage) == [1]
