"""Every stage against a real S3-style store, with Spark's executors doing their own reading."""

import json

import pytest

from followlens.errors import FollowlensError
from followlens.storage import Storage
from followlens.training.loop import train
from tests.pipeline.test_commands import FOLLOWS, POSTS
from tests.support.command import followlens
from tests.support.servers import object_store
from tests.support.training import Stop, digest, plan_for, small_corpus, stop_at


@pytest.fixture(scope="module")
def root(tmp_path_factory, pytestconfig):
    with object_store(tmp_path_factory.mktemp("store"), pytestconfig.cache.mkdir("tools")) as uri:
        yield uri


def test_spark_resumes_in_a_bucket_to_the_result_of_a_folder(root, storage, threads, spark):
    local = train(storage, plan_for(small_corpus(storage, threads), sweeps=5), threads)
    bucket = Storage(root.replace("/followlens?", "/training?"))
    plan = plan_for(small_corpus(bucket, threads), sweeps=5)
    with pytest.raises(Stop):
        train(bucket, plan, spark, 2, stop_at(3))
    seen = []
    remote = train(bucket, plan, spark, 2, lambda progress: seen.append(progress.sweep))
    assert seen == [3, 4, 5]
    assert digest(bucket, remote) == digest(storage, local)


def test_the_main_job(root, tmp_path, database):
    (tmp_path / "posts.csv").write_text(POSTS)
    (tmp_path / "follows.csv").write_text(FOLLOWS)
    home, settings = tmp_path / "home", {"storage_root": root, "database_url": database.url}
    followlens(home, "run", *tmp_path.glob("*.csv"), "--topics", 2, engine="threads", **settings)
    found = followlens(home, "search", "rye", "--format", "json", **settings)
    assert json.loads(found.stdout)[0]["account_id"] == "u1"
    assert Storage(root).names("models") == ["1"] and not (home / "storage").exists()


def test_a_failed_write_leaves_the_old_file(root, storage):
    for store in Storage(root), storage:
        store.write_manifest("note.json", 2, {"n": 1})
        with pytest.raises(Stop), store.create("note.json") as stream:
            stream.write(b"half")
            raise Stop
        assert store.read_manifest("note.json", 2) == {"n": 1}
        with pytest.raises(FollowlensError, match="newer followlens"):
            store.read_manifest("note.json", 1)
