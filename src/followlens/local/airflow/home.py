"""Airflow's home inside ours: its configuration, its secrets and its database."""

import json
import logging
import os
import secrets
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from followlens.catalog.address import Address, format_url, parse_url
from followlens.catalog.database import Database
from followlens.errors import FollowlensError
from followlens.local.locks import file_lock
from followlens.local.postgres import PrivatePostgres
from followlens.resources import bundled
from followlens.settings import Settings

log = logging.getLogger(__name__)

USER = "admin"
COMMAND = [sys.executable, "-P", "-m", "airflow"]

# AIRFLOW__* variables override these.
_TUNING = {
    "CORE__PARALLELISM": 4,  # each slot is a process
    "CORE__DAGBAG_IMPORT_TIMEOUT": 180,  # training may be using every core
    "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": 240,
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 120,
    "DAG_PROCESSOR__PARSING_PROCESSES": 1,
    "DAG_PROCESSOR__PRINT_STATS_INTERVAL": 0,
    "WORKERS__EXECUTION_API_TIMEOUT": 30,
    "API__INSTANCE_NAME": "followlens",
    "API__ENABLE_SWAGGER_UI": False,  # it loads scripts from another site
    "LOGGING__COLORED_CONSOLE_LOG": False,
    "METRICS__OTEL_ON": False,
    "METRICS__STATSD_ON": False,
    "TRACES__OTEL_ON": False,
}


class AirflowHome:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.private_folder("airflow")
        self.logs = self.folder / "logs"
        self.password_file = self.folder / "passwords.json"
        self.url = f"http://127.0.0.1:{settings.airflow_port}"

    @property
    def password(self) -> str:
        return json.loads(self.password_file.read_text())[USER]

    def prepare(self) -> dict[str, str]:
        """Sets up or upgrades what needs it. Returns the environment for Airflow's commands."""
        self.logs.mkdir(exist_ok=True)
        with file_lock(self.folder / "lock"):
            _write_once(self.password_file, json.dumps({USER: secrets.token_urlsafe(18)}) + "\n")
            _write_once(self.folder / "token.key", secrets.token_urlsafe(64))
            address = self._database()
            environment = self._environment(address)
            self._migrate(address, environment)
        return environment

    def _database(self) -> Address:
        if url := self.settings.airflow_database_url:
            return parse_url(url.get_secret_value())
        address = PrivatePostgres(self.settings).start()
        with Database(address).session() as cursor:
            cursor.execute("SELECT FROM pg_database WHERE datname = 'airflow'")
            if not cursor.rowcount:
                cursor.execute("CREATE DATABASE airflow")
            cursor.execute("REVOKE ALL ON DATABASE airflow FROM PUBLIC")
        return {**address, "dbname": "airflow"}

    def _environment(self, address: Address) -> dict[str, str]:
        url = format_url(address).removeprefix("postgresql")
        # No variable that was meant for another Airflow may open this one up, or redirect it.
        fixed = {
            "DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2{url}",
            "DATABASE__SQL_ALCHEMY_CONN_ASYNC": f"postgresql+psycopg_async{url}",
            "CORE__DAGS_FOLDER": bundled("dags"),
            "CORE__PLUGINS_FOLDER": bundled("plugins"),
            "CORE__LOAD_EXAMPLES": False,
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
            "CORE__EXECUTOR": "LocalExecutor",
            "CORE__HOSTNAME_CALLABLE": f"{__package__}.hostname",
            "CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": False,
            "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": self.password_file,
            "API__HOST": self.settings.airflow_host,
            "API__PORT": self.settings.airflow_port,
            "API_AUTH__JWT_SECRET": (self.folder / "token.key").read_text(),
            "LOGGING__BASE_LOG_FOLDER": self.logs,
            "LOGGING__WORKER_LOG_SERVER_PORT": 0,  # there is none: logs are read from the folder
        }
        unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        return {
            **_variables(_TUNING),
            **os.environ,
            **_variables(fixed),
            "AIRFLOW_HOME": os.fspath(self.folder),
            "AIRFLOW_CONFIG": os.fspath(self.folder / "airflow.cfg"),
            "FOLLOWLENS_HOME": os.fspath(self.settings.home),
            "no_proxy": ",".join(filter(None, [unproxied, "127.0.0.1", "localhost"])),
        }

    def _migrate(self, address: Address, environment: dict[str, str]) -> None:
        """Airflow takes seconds to find that there is nothing to do, so the version is noted."""
        installed, output = version("apache-airflow-core"), self.logs / "migrate.log"
        with Database(address) as database:
            noted = database.query("SELECT obj_description(to_regclass('alembic_version'))")[0][0]
            if noted == installed and (self.folder / "airflow.cfg").exists():
                return
            log.info("Setting up Airflow %s's database", installed)
            with output.open("wb") as file:
                command = [*COMMAND, "db", "migrate"]
                if subprocess.run(command, env=environment, stdout=file, stderr=file).returncode:
                    raise FollowlensError(f"Airflow could not set up its database. See {output}.")
            database.execute("COMMENT ON TABLE alembic_version IS %s", [installed])


def runs_in_own_airflow(settings: Settings) -> bool:
    return os.environ.get("AIRFLOW_HOME") == os.fspath(settings.home / "airflow")


def _variables(options: dict[str, object]) -> dict[str, str]:
    return {f"AIRFLOW__{name}": str(value) for name, value in options.items()}


def _write_once(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    if not path.stat().st_size:
        path.write_text(text)
