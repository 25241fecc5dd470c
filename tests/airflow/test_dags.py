"""The DAG files, as Airflow parses them."""

import json
import subprocess
import sys

from followlens.local.airflow import DAG_IDS
from followlens.resources import bundled
from tests.support.command import environment

PARSE = """
import json, runpy, sys
from pathlib import Path

import psycopg2

def refuse(*_, **__):
    raise AssertionError("a DAG file opened a connection")

psycopg2.connect = refuse
sys.addaudithook(lambda event, _: event in ("socket.connect", "sqlite3.connect") and refuse())
dags = [runpy.run_path(str(path))["dag"] for path in Path(sys.argv[1]).glob("*.py")]
for dag in dags:
    assert dag.doc_md and dag.max_active_runs == 1 and not dag.catchup
    assert [task.task_id for task in dag.leaves] == ["report"]
    assert all(dag.params.get_param(name).description for name in dag.params)
heavy = {"numba", "polars", "pyspark", "scipy", "sklearn"} & set(sys.modules)
print(json.dumps([sorted(dag.dag_id for dag in dags), sorted(heavy)]))
"""


def test_parsing_opens_no_connection_and_loads_nothing_heavy(tmp_path):
    done = subprocess.run(
        [sys.executable, "-P", "-c", PARSE, bundled("dags")],
        env=environment(tmp_path / "home") | {"AIRFLOW_HOME": str(tmp_path / "airflow")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == [sorted(DAG_IDS), []]
    assert not (tmp_path / "home").exists()
