"""One seed gives the same published tables, wherever it runs and whatever goes wrong."""

import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from followlens.pipeline.publishing import publish_run
from followlens.resources import bundled
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.workers import spark_environment, spark_properties
from tests.support import faults
from tests.support.command import command_line, environment
from tests.support.database import fresh_database
from tests.support.servers import spark_cluster
from tests.support.training import small_corpus

TRAIN = ["--topics", "10", "--sweeps", "9", "--seed", "7"]
VIEWS = [
    "topics",
    "topic_words",
    "topic_influencers",
    "popular_accounts",
    "accounts",
    "account_topics",
]


class Home:
    def __init__(self, folder, database, threads):
        self.folder, self.database = folder, database
        self.settings = load_settings(home=folder, database_url=database.url)
        small_corpus(Storage(self.settings.storage_uri), threads)
        self.checkpoints = folder / "storage/checkpoints/1"

    def call(self, command, variables=None, **settings):
        env = environment(
            self.folder, database_url=self.database.url, checkpoint_every=2, **settings
        )
        env |= variables or {}
        return subprocess.run([*command, *TRAIN], env=env, capture_output=True, text=True)

    def train(self, variables=None, **settings):
        done = self.call(command_line("train"), variables, **settings)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def train_with(self, fault, variables=None, **settings):
        return self.call([sys.executable, faults.__file__, fault, "train"], variables, **settings)

    @property
    def engine(self):
        return self.database.query("SELECT engine FROM analytics.runs")[0].engine

    def published(self):
        publish_run(self.settings)
        row = "(to_jsonb(v) - 'since')::text"  # the time at which a topic was first published
        queries = [f"SELECT {row} FROM analytics.{view} AS v ORDER BY 1" for view in VIEWS]
        queries.append("SELECT sweeps, log_likelihood, content_share FROM analytics.runs")
        return [list(map(tuple, self.database.query(query))) for query in queries]


@pytest.fixture(scope="module")
def expected(tmp_path_factory, postgres, threads):
    with fresh_database(postgres) as database:
        home = Home(tmp_path_factory.mktemp("undisturbed"), database, threads)
        home.train(workers=1)
        tables = home.published()
    assert all(tables)
    return tables


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with spark_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def home(tmp_path, database, threads):
    return Home(tmp_path / "home", database, threads)


def test_two_threads(home, expected):
    home.train(workers=2)
    assert home.published() == expected
    assert home.engine == "threads"
    assert not home.checkpoints.exists()


def test_a_processor_without_wide_vectors(home, expected, tmp_path):
    name = "x86-64" if platform.machine() == "x86_64" else "generic"
    home.train({"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)})
    assert home.published() == expected


def test_local_spark_with_a_task_run_twice(home, expected):
    done = home.train_with("task_run_twice", engine="spark")
    assert done.returncode == 0, done.stderr
    assert home.published() == expected
    assert home.engine == "spark"


def test_spark_submit_to_a_cluster(home, expected, cluster):
    settings = load_settings(home=home.folder, spark_master=cluster.master)
    submit = [shutil.which("spark-submit", path=Path(sys.executable).parent)]
    submit += [f"--conf={key}={value}" for key, value in spark_properties(settings).items()]
    done = home.call([*submit, bundled("jobs") / "train.py"], spark_environment(settings))
    assert done.returncode == 0, done.stdout + done.stderr
    assert home.published() == expected
    assert home.engine == "spark"


def test_an_executor_killed(home, expected, cluster):
    workers = {"WORKER_PIDS": " ".join(map(str, cluster.worker_pids))}
    done = home.train_with("executor_killed", workers, spark_master=cluster.master)
    assert done.returncode == 0 and "killed an executor" in done.stderr, done.stderr
    assert home.published() == expected


@pytest.mark.parametrize(
    ("fault", "first", "second"),
    [
        ("killed_mid_sweep", "threads", "spark"),
        ("killed_in_checkpoint", "threads", "threads"),
        ("spark_driver_killed", "spark", "threads"),
    ],
)
def test_the_driver_killed(home, expected, fault, first, second):
    assert home.train_with(fault, engine=first).returncode == -signal.SIGKILL
    assert "from its checkpoint at sweep 4" in home.train(engine=second)
    assert home.published() == expected


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "file"),
    [(truncate, "block-00001.arrow"), (truncate, "manifest.json"), (flip_a_bit, "counts.arrow")],
)
def test_the_newest_checkpoint_damaged(home, expected, damage, file):
    home.train_with("killed_mid_sweep")
    damage(home.checkpoints / "0000004" / file)
    log = home.train()
    assert "sweep 4: it is damaged" in log and "from its checkpoint at sweep 2" in log
    assert home.published() == expected


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_the_disk_full(home, expected):
    done = home.train_with("disk_full")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "No space left on device" in done.stderr
    assert "from its checkpoint at sweep 4" in home.train()
    assert home.published() == expected
