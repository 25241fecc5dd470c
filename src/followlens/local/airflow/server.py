"""Starts, watches and stops Airflow's three processes.

`airflow standalone` would also open log servers on every interface.
"""

import fcntl
import logging
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import Any, NoReturn

import httpx
import psutil

from followlens.errors import FollowlensError
from followlens.local.airflow import DAG_IDS, INGEST
from followlens.local.airflow.home import COMMAND, USER, AirflowHome
from followlens.local.airflow.lifeline import end_with_this_process

log = logging.getLogger(__name__)

_COMPONENTS = {"api-server": [], "dag-processor": [], "scheduler": ["--skip-serve-logs"]}
_START_SECONDS = 600
_STOP_SECONDS = 30
_LOG_DAYS = 30
_LOG_BYTES = 50_000_000  # of one component's


class Server:
    def __init__(self, home: AirflowHome) -> None:
        self._home = home
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    @contextmanager
    def running(self) -> Iterator[datetime | None]:
        """Yields the time of the next ingestion, or None if it is paused."""
        with ExitStack() as stack:
            stack.enter_context(self._alone())
            self._check_port()
            environment = self._home.prepare()
            log.info("Starting Airflow")
            for name in _COMPONENTS:
                stack.callback(_stop, self._start(name, environment))
            yield self._wait_until_ready()

    def watch(self) -> NoReturn:
        """Raises if a component ends, so that a service manager can start them all again."""
        while True:
            self._trim_logs()
            for _ in range(3600):
                self._check_alive()
                time.sleep(1)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with (self._home.folder / "up.lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FollowlensError("`followlens up` is already running for this home.") from None
            yield

    def _check_port(self) -> None:
        settings = self._home.settings
        try:
            socket.create_server((settings.airflow_host, settings.airflow_port)).close()
        except OSError as error:
            raise FollowlensError(
                f"Cannot listen on port {settings.airflow_port}: {os.strerror(error.errno or 0)}. "
                "Choose another with --port."
            ) from None

    def _start(self, name: str, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        with (self._home.logs / f"{name}.log").open("ab") as output:
            process = subprocess.Popen(
                [*COMMAND, name, *_COMPONENTS[name]],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,  # Ctrl-C reaches only us, and we stop them in order
            )
        end_with_this_process(process.pid, "TERM")
        self._processes[name] = process
        return process

    def _check_alive(self) -> None:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise FollowlensError(f"Airflow's {name} ended. See {self._home.logs / name}.log.")

    def _wait_until_ready(self) -> datetime | None:
        started, deadline = time.time(), time.monotonic() + _START_SECONDS
        with httpx.Client(base_url=self._home.url, timeout=60, trust_env=False) as api:
            while time.monotonic() < deadline:
                self._check_alive()
                with suppress(httpx.TransportError):
                    if ingest := self._parsed_ingest(api, started):
                        due = ingest["next_dagrun_run_after"]
                        return None if ingest["is_paused"] else _time(due or started)
                time.sleep(0.5)
        raise FollowlensError(f"Airflow did not start in time. See the logs in {self._home.logs}.")

    def _parsed_ingest(self, api: httpx.Client, since: float) -> dict[str, Any] | None:
        """The ingestion DAG, once the scheduler runs and every DAG has been read anew."""
        if "authorization" not in api.headers:
            login = {"username": USER, "password": self._home.password}
            token = _body(api.post("/auth/token", json=login))["access_token"]
            api.headers["authorization"] = f"Bearer {token}"
        for error in _body(api.get("/api/v2/importErrors"))["import_errors"]:
            if _time(error["timestamp"]) > _time(since):
                cause = error["stack_trace"].strip().splitlines()[-1]
                if "AirflowTimetableInvalid" in cause:
                    cause += "\nWrite nightly_cron in cron's five fields, such as '0 1 * * *'."
                raise FollowlensError(f"Airflow cannot load {error['filename']}: {cause}")
        parsed = {
            dag["dag_id"]: dag
            for dag in _body(api.get("/api/v2/dags"))["dags"]
            if _time(dag["last_parsed_time"] or 0) > _time(since)
        }
        health = _body(api.get("/api/v2/monitor/health"))
        is_ready = parsed.keys() >= set(DAG_IDS) and health["scheduler"]["status"] == "healthy"
        return parsed[INGEST] if is_ready else None

    def _trim_logs(self) -> None:
        """Airflow never deletes a log."""
        oldest = time.time() - _LOG_DAYS * 86_400
        for path in sorted(self._home.logs.rglob("*"), reverse=True):
            with suppress(OSError):  # such as a folder that is not empty
                if path.stem in _COMPONENTS and path.is_file():
                    if path.stat().st_size > _LOG_BYTES:
                        path.write_bytes(b"")
                elif path.stat().st_mtime < oldest:
                    path.rmdir() if path.is_dir() else path.unlink()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """A scheduler would wait for its tasks. They are killed, and the next start resumes them."""
    if process.poll() is not None:
        return
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_STOP_SECONDS)
    process.kill()


def _body(reply: httpx.Response) -> dict[str, Any]:
    if not reply.is_success:
        raise FollowlensError(
            f"Airflow answered {reply.url.path} with status {reply.status_code}. "
            "See airflow/logs/api-server.log in the home."
        )
    return reply.json()


def _time(value: str | float) -> datetime:
    parsed = datetime.fromisoformat if isinstance(value, str) else datetime.fromtimestamp
    return parsed(value).astimezone()  # type: ignore[arg-type]
