"""A task's settings: followlens's own, with the database and Spark from Airflow's Connections."""

import os
from typing import Any
from urllib.parse import unquote, urlsplit

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from followlens.catalog.address import format_url, parse_url
from followlens.errors import FollowlensError
from followlens.local.airflow.home import runs_in_own_airflow
from followlens.settings import Settings, load_settings

DATABASE = "followlens_db"
SPARK = "followlens_spark"

_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options")


def task_settings(**flags: Any) -> Settings:
    """In another Airflow than that of `followlens up`, Connections stand in for unset settings.

    They go into the environment, which the task's Spark job inherits: never into its command.
    """
    settings = load_settings()
    if not runs_in_own_airflow(settings):
        if not settings.database_url:
            os.environ["FOLLOWLENS_DATABASE_URL"] = database_url(_connection(DATABASE))
        if not settings.spark_master:
            os.environ["FOLLOWLENS_SPARK_MASTER"] = spark_master(_connection(SPARK))
    settings = load_settings(**flags)
    for secret in filter(None, _secrets(settings)):
        mask_secret(secret)
    return settings


def database_url(connection: Connection) -> str:
    address = {
        "host": connection.host,
        "port": connection.port,
        "user": connection.login,
        "password": connection.password,
        "dbname": connection.schema,
    } | {name: connection.extra_dejson.get(name) for name in _LIBPQ_EXTRAS}
    return format_url({name: str(value) for name, value in address.items() if value})


def spark_master(connection: Connection) -> str:
    """As the Spark provider reads it: the scheme may be part of the host."""
    master = connection.host or ""
    if not connection.port:
        return master
    return f"{'' if '://' in master else 'spark://'}{master}:{connection.port}"


def _connection(name: str) -> Connection:
    try:
        return Connection.get(name)
    except AirflowNotFoundException:
        raise FollowlensError(
            f"Airflow has no connection named {name}. Add it: see docs/deployment.md."
        ) from None


def _secrets(settings: Settings) -> list[str]:
    found = [*settings.mastodon_tokens.values(), settings.notify_url]
    secrets = [secret.get_secret_value() for secret in found if secret]
    if settings.database_url:
        secrets.append(parse_url(settings.database_url.get_secret_value()).get("password", ""))
    key = urlsplit(settings.storage_root or "").password or ""
    return [*secrets, key, unquote(key)]
