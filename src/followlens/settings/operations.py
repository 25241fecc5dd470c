"""Settings of the nightly schedule, its alerts, and the Airflow that `followlens up` starts."""

from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, SecretStr, field_validator


class OperationsSettings(BaseModel):
    nightly_cron: str = Field(
        "0 1 * * *", description="When ingestion starts, in cron's notation. The model follows it."
    )
    nightly_timezone: str = Field(
        "UTC", description="The time zone of `nightly_cron`, such as `Europe/Paris`."
    )
    drop_folder: Path | None = Field(
        None, description="New files in it are imported each night. Unset: `inbox` in the home."
    )
    task_retries: int = Field(2, ge=0, le=100, description="Further tries of a failed task.")
    task_retry_seconds: int = Field(120, ge=0, le=86_400, description="Wait before each retry.")
    task_timeout_hours: float = Field(
        12,
        gt=0,
        le=1_000,
        description="One try of a task is stopped after this long. A crawl has its own budget.",
    )
    purge_after_days: float = Field(
        7,
        ge=0,
        le=3_650,
        description="Deleted posts and deleted, suspended or opted-out accounts are hidden at "
        "once, and purged within this many days.",
    )
    overdue_hours: float = Field(
        36, gt=0, le=100_000, description="The age of data or model that fails `status --check`."
    )
    notify_url: SecretStr | None = Field(
        None, description='A webhook that is sent `{"text": MESSAGE}` when a DAG run fails.'
    )
    notify_command: list[str] = Field(
        [],
        description="A program and its arguments, run when a DAG run fails, with the message on "
        "standard input.",
    )
    airflow_host: str = Field(
        "127.0.0.1",
        pattern=r"^(127\.0\.0\.1|0\.0\.0\.0)$",
        description="The address that `followlens up` listens on. `0.0.0.0` is for containers.",
    )
    airflow_port: int = Field(8080, ge=1, le=65535, description="The port of `followlens up`.")
    airflow_database_url: SecretStr | None = Field(
        None,
        description="A `postgresql://` URL of a separate database for Airflow's own tables. "
        "Unset: one in the private Postgres.",
    )

    @field_validator("nightly_timezone")
    @classmethod
    def _time_zone(cls, name: str) -> str:
        try:
            return name if name == "UTC" else ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("a time zone is named like Europe/Paris") from None

    @field_validator("notify_url")
    @classmethod
    def _webhook(cls, url: SecretStr | None) -> SecretStr | None:
        if url and urlsplit(url.get_secret_value()).scheme not in ("http", "https"):
            raise ValueError("a webhook's URL starts with https:// or http://")
        return url
