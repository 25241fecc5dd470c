"""Runs the real `followlens up`, and drives it through Airflow's REST API.

with airflow_up(home, database_url=database.url) as airflow:
    airflow.api.get("/api/v2/dags")  # signed in
    airflow.sign_in(page)  # for a Playwright page
"""

import json
import time
from contextlib import contextmanager

import httpx

from followlens.local.airflow.home import USER, AirflowHome
from followlens.local.postgres import PrivatePostgres
from followlens.settings import load_settings
from tests.support.command import command_line, environment
from tests.support.servers import free_ports, running, wait_until

PATIENCE = 500


class Airflow:
    def __init__(self, url, password, process=None):
        self.url, self.password, self.process = url, password, process
        self.api = httpx.Client(base_url=url, timeout=120, trust_env=False)
        login = self.api.post("/auth/token", json={"username": USER, "password": password})
        self.api.headers["authorization"] = f"Bearer {login.json()['access_token']}"

    def get(self, path, **query):
        return self.api.get(f"/api/v2/{path}", params=query).raise_for_status().json()

    def trigger(self, dag, **params):
        body = {"logical_date": None, "conf": params}
        return self.api.post(f"/api/v2/dags/{dag}/dagRuns", json=body)

    def finished(self, dag, number):
        """Waits for the DAG's run of that number, from 1. Returns it, with its `tasks` by name."""

        def ended():
            runs = self.get(f"dags/{dag}/dagRuns", order_by="id")["dag_runs"][number - 1 :]
            return runs and runs[0]["state"] in ("success", "failed") and runs[0]

        run = wait_until(lambda: ended() or time.sleep(1), PATIENCE)
        tasks = self.get(f"dags/{dag}/dagRuns/{run['dag_run_id']}/taskInstances")["task_instances"]
        return run | {"tasks": {t["rendered_map_index"] or t["task_id"]: t for t in tasks}}

    def sign_in(self, page):
        page.goto(self.url)
        page.fill("input[name=username]", USER)
        page.fill("input[name=password]", self.password)
        page.click("button[type=submit]")
        page.wait_for_url(lambda url: "/auth/" not in url)


def task_log(home, run, task):
    """All its tries' logs."""
    folder = home / "airflow/logs" / f"dag_id={run['dag_id']}" / f"run_id={run['dag_run_id']}"
    return "".join(path.read_text() for path in sorted(folder.glob(f"task_id={task}/**/*.log")))


@contextmanager
def airflow_up(home, **settings):
    """Its output is in `up.log` in the home. No night starts unless `nightly_cron` is given."""
    home.mkdir(exist_ok=True)
    (port,), log = free_ports(1), home / "up.log"
    settings = {"nightly_cron": "0 0 29 2 *"} | settings
    values = {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in settings.items()}
    try:
        with running(command_line("up", "--port", port), log, environment(home, **values)) as up:
            wait_until(lambda: "Sign in" in log.read_text() or up.poll() is not None, PATIENCE)
            assert up.poll() is None, log.read_text()
            own = AirflowHome(load_settings(home=home, airflow_port=port))
            yield Airflow(own.url, own.password, up)
            if up.poll() is None:
                up.terminate()
                up.wait(120)
    finally:
        PrivatePostgres(load_settings(home=home)).stop()
