"""Trials too long for every run: `LONG_TESTS=1 pytest tests/airflow/test_long.py`.

They need `chromium` and `uv` on PATH.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from followlens.catalog.database import Database
from followlens.local.airflow import INGEST, MODEL
from followlens.local.java import ensure_java
from followlens.local.postgres import PrivatePostgres
from followlens.settings import load_settings
from tests.airflow import network
from tests.airflow.test_nights import states
from tests.support.airflow import PATIENCE, Airflow, airflow_up, task_log
from tests.support.servers import LOOPBACK, free_ports, running, wait_until

pytestmark = [
    pytest.mark.skipif(not os.environ.get("LONG_TESTS"), reason="LONG_TESTS is not set"),
    pytest.mark.timeout(1800),
]
CURRENT = "SELECT engine, topics FROM analytics.runs WHERE is_current"


def test_the_form_starts_a_trial_that_outlasts_a_restart(tmp_path, database):
    home = tmp_path / "home"
    network.write_files(home / "inbox")
    own = {"database_url": database.url, "engine": "threads"}
    with airflow_up(home, **own) as airflow, sync_playwright() as playwright:
        airflow.trigger(INGEST).raise_for_status()
        assert states(airflow.finished(MODEL, 1))["publish"] == "success"
        offline = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[offline]
        )
        page = browser.new_page()
        page.set_default_timeout(PATIENCE * 200)
        airflow.sign_in(page)
        page.goto(f"{airflow.url}/dags/{MODEL}")
        page.get_by_role("button", name="Trigger").first.click()
        page.fill("input[name=element_topics]", "3")
        page.fill("input[name=element_sweeps]", "20000")
        page.get_by_role("dialog").get_by_role("button", name="Trigger").last.click()
        page.wait_for_url("**/runs/**")
        browser.close()
        wait_until(lambda: any(home.glob("storage/checkpoints/2/*/manifest.json")), PATIENCE)
    with airflow_up(home, **own) as airflow:
        trial = airflow.finished(MODEL, 2)
    assert (trial["triggered_by"], trial["state"]) == ("ui", "success")
    assert "Resuming" in task_log(home, trial, "train")
    runs = "SELECT is_current, is_trial, topics = 3 FROM analytics.runs ORDER BY run_id"
    assert database.query(runs) == [(True, False, False), (False, True, True)]


@contextmanager
def postgres_on_tcp(home, port, password, script):
    """Stands in for the image: a superuser with a password, and the file's first statements."""
    server = PrivatePostgres(load_settings(home=home, database_port=port))
    try:
        with Database(server.start()) as database:
            with database.session() as cursor:
                cursor.execute("ALTER ROLE followlens PASSWORD %s", [password])
                for statement in script.strip().splitlines():
                    cursor.execute(statement)
            yield database
    finally:
        server.stop()


def test_the_compose_topology_as_processes_and_another_airflow_on_it(compose, tmp_path, request):
    ensure_java(load_settings())
    ports = dict(zip(["5432", "7077", "8080", "8081"], map(str, free_ports(4)), strict=True))
    swaps = {f":{old}": f":{new}" for old, new in ports.items()}
    swaps |= {f'"{old}"': f'"{new}"' for old, new in ports.items()} | {'"8082"': '"0"'}
    swaps |= {"@postgres": f"@{LOOPBACK}", "//spark-master": f"//{LOOPBACK}", "0.0.0.0": LOOPBACK}
    swaps |= {'"--host", "spark-master"': f'"--host", "{LOOPBACK}"'}
    swaps |= {f'"{top}/': f'"{tmp_path}/' for top in ("/data", "/etc", "/home")}
    text = json.dumps(compose())
    for old, new in swaps.items():
        text = text.replace(old, new)
    services, configs = (json.loads(text)[key] for key in ("services", "configs"))
    (tmp_path / "spark").mkdir()
    (tmp_path / "spark/spark-defaults.conf").write_text(configs["spark"]["content"])
    network.write_files(tmp_path / "inbox", reposts=True)
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    machine = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SPARK_LOCAL_IP": LOOPBACK,
        "FOLLOWLENS_HOME": str(tmp_path / "home"),
        "FOLLOWLENS_NIGHTLY_CRON": "0 0 29 2 *",
        "FOLLOWLENS_SWEEPS": "4",
        "FOLLOWLENS_BLOCKS": "4",
        "FOLLOWLENS_TASK_RETRIES": "0",
    }

    def start(name, copy=""):
        service, log = services[name], tmp_path / f"{name}{copy}.log"
        command = [
            f"{part}{copy}" if part.endswith("/work") else part for part in service["command"]
        ]
        return running(command, log, machine | service["environment"])

    def is_healthy(name):
        check = services[name]["healthcheck"]["test"][1:]
        return not subprocess.run(check, stdout=subprocess.DEVNULL).returncode

    with ExitStack() as stack:
        script = configs["databases"]["content"]
        database = stack.enter_context(
            postgres_on_tcp(tmp_path / "pg", ports["5432"], password, script)
        )
        stack.enter_context(start("spark-master"))
        wait_until(lambda: is_healthy("spark-master"), PATIENCE)
        for copy in range(services["spark-worker"]["scale"]):
            stack.enter_context(start("spark-worker", copy))
        with start("airflow"):
            wait_until(lambda: "Sign in" in (tmp_path / "airflow.log").read_text(), PATIENCE)
            assert is_healthy("airflow")
            login = json.loads((tmp_path / "home/airflow/passwords.json").read_text())
            airflow = Airflow(f"http://{LOOPBACK}:{ports['8080']}", login["admin"])
            airflow.trigger(INGEST).raise_for_status()
            assert set(states(airflow.finished(MODEL, 1)).values()) == {"success"}
        assert database.query(CURRENT)[0].engine == "spark"
        assert database.query("SELECT FROM analytics.recommended_posts")
        assert all(any((tmp_path / f"followlens/work{n}").glob("app-*")) for n in range(2))

        # Another Airflow, set up as docs/deployment.md says, uses the same servers.
        site, theirs = tmp_path / "site", tmp_path / "theirs"
        install = ["uv", "pip", "install", "--no-deps", "--python", sys.executable, "--target"]
        subprocess.run([*install, site, request.config.rootpath], check=True)
        shutil.copytree(site / "followlens/bundled/dags", theirs / "dags")
        variables = machine | {
            "PYTHONPATH": str(site),
            "AIRFLOW_HOME": str(theirs),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "SPARK_CONF_DIR": str(tmp_path / "spark"),
            "FOLLOWLENS_STORAGE_ROOT": str(tmp_path / "storage"),
        }
        url = f"postgres://followlens:{password}@{LOOPBACK}:{ports['5432']}/followlens"
        spark = f"--conn-type spark --conn-host spark://{LOOPBACK} --conn-port {ports['7077']}"
        for command in (
            "db migrate",
            f"connections add followlens_db --conn-uri {url}",
            f"connections add followlens_spark {spark}",
            f'dags test {MODEL} --conf {{"topics":3,"publish":true}}',
        ):
            done = subprocess.run(
                ["airflow", *command.split()], env=variables, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
        assert password not in done.stdout + done.stderr
        assert database.query(CURRENT) == [("spark", 3)]
