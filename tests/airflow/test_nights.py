"""`followlens up`, with its real scheduler, through a few nights of a local Bluesky network."""

import os
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import psutil
import pytest

from followlens.local.airflow import INGEST, MODEL, UPKEEP
from followlens.pipeline.scheduled import deliver_run
from followlens.pipeline.training import choose_run, train_run
from followlens.settings import load_settings
from followlens.warehouse.answers import Answers
from tests.airflow import network
from tests.support.airflow import PATIENCE, airflow_up, task_log
from tests.support.bluesky_server import BlueskyServer, did, handle
from tests.support.command import followlens
from tests.support.servers import wait_until

SECRET = "kept-out-of-every-log"
MODEL_SETTINGS = {"topics": 4, "sweeps": 20, "checkpoint_every": 2, "blocks": 2}


def states(run):
    return {name: task["state"] for name, task in run["tasks"].items()}


def tables(database, run_id):
    views = "topic_influencers", "topic_words", "popular_accounts", "account_topics"
    ask = Answers(database, run_id).sql
    return [sorted(map(repr, ask(f"SELECT * FROM analytics.{view}").rows)) for view in views]


def kill_training_task(airflow, home):
    """As the kernel does when memory runs out: the task alone, with no chance to clean up."""
    wait_until(lambda: any(home.glob("storage/checkpoints/1/**/*.json")), PATIENCE)
    for process in airflow.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "java":
                assert SECRET not in " ".join(process.cmdline())
                process.parent().kill()
                return
    raise AssertionError("Training ended before it could be killed")


@pytest.mark.timeout(1800)  # on a busy machine
def test_nights(tmp_path, database):
    home, notices, society = tmp_path / "home", tmp_path / "notices", network.society()
    star, *others = sorted(society.accounts, key=lambda name: -len(society[name].followers))
    own = MODEL_SETTINGS | {"database_url": f"{database.url}&password={SECRET}"}
    with (
        BlueskyServer(society) as server,
        airflow_up(
            home,
            **own | server.settings,
            nightly_cron=f"{datetime.now(UTC):%M %H} * * *",
            bluesky_seeds=[handle(star)],
            engine="spark",
            spark_conf={"spark.hadoop.fs.s3a.access.key": SECRET},
            task_retries=1,
            task_retry_seconds=0,
            notify_command=["tee", "-a", str(notices)],
        ) as airflow,
    ):
        # The first night is the scheduler's own, and its training is killed.
        kill_training_task(airflow, home)
        assert airflow.finished(INGEST, 1)["run_type"] == "scheduled"
        first = airflow.finished(MODEL, 1)
        assert (first["state"], first["tasks"]["train"]["try_number"]) == ("success", 2)
        log = task_log(home, first, "train")
        assert "Resuming" in log and "Sweep 20/20" in log
        assert not notices.exists()

        # The second is triggered with a new seed, and one of its sources fails.
        assert airflow.trigger(INGEST, crawl_depth=-1).status_code == 400
        assert airflow.trigger(INGEST, bluesky_seeds=["two words"]).status_code == 400
        assert airflow.trigger(MODEL, engine="--help").status_code == 400
        settings = load_settings(home=home, engine="threads", **own)
        calm = train_run(settings, choose_run(settings, fresh=True, trial=True).run_id)
        deliver_run(settings, calm.run_id)
        assert all(tables(database, 1)) and tables(database, 1) == tables(database, calm.run_id)
        for name in others:
            society.follow(name, "riser")
        (home / "inbox/notes.txt").write_text("No records here.")
        os.utime(home / "inbox/notes.txt", (0, 0))
        airflow.trigger(INGEST, bluesky_seeds=[handle("riser")], crawl_depth=1).raise_for_status()
        ingest = airflow.finished(INGEST, 2)
        assert ingest["state"] == states(ingest)["files"] == "failed"
        assert states(ingest)["bluesky"] == "success"
        assert notices.read_text().count(f"{INGEST} failed") == 1
        assert "notes.txt" in notices.read_text()
        assert airflow.finished(MODEL, 2)["state"] == "success"
        assert database.query(
            "SELECT run_id, engine, warm_start FROM analytics.runs WHERE is_current"
        ) == [(3, "spark", 1)]
        ranked = "SELECT FROM analytics.topic_influencers WHERE account_id = %s"
        assert database.query(ranked, [did("riser")])
        sources = "SELECT source, failures FROM analytics.sources ORDER BY 1"
        assert database.query(sources) == [("bluesky", 0), ("files", 2)]

        # With nothing new, nothing is trained.
        airflow.trigger(MODEL).raise_for_status()
        quiet = airflow.finished(MODEL, 3)
        assert (quiet["state"], states(quiet)["train"]) == ("success", "skipped")
        assert airflow.finished(UPKEEP, 1)["state"] == "success"

        assert httpx.get(f"{airflow.url}/api/v2/dags", trust_env=False).status_code == 401
        assert "already running" in followlens(home, "up", check=False).stderr
        family = airflow.process.children(recursive=True)
        assert listeners(family) == {airflow.url.removeprefix("http://")}
        airflow.process.terminate()
        assert airflow.process.wait(120) == 0
        wait_until(lambda: not any(map(is_alive, family)))

    written = [home / "up.log", notices, *(home / "airflow/logs").rglob("*.log")]
    for secret in SECRET, airflow.password:
        assert not [path for path in written if secret in path.read_text()]
        assert secret not in repr(first)  # rendered fields included


def listeners(processes):
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found |= {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
    return {f"{host}:{port}" for host, port in found}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
