"""Settings that say which Postgres to use."""

from pathlib import Path

from pydantic import BaseModel, Field, SecretStr


class DatabaseSettings(BaseModel):
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` URL. Unset: a private Postgres in the home."
    )
    database_port: int | None = Field(
        None,
        ge=1024,
        le=65535,
        description="Opens the private Postgres to analysts' logins on this port of 127.0.0.1. "
        "Unset: a private socket only.",
    )
    postgres_bin: Path | None = Field(
        None,
        description="The folder with `initdb` and `pg_ctl`. Unset: the system's, or one "
        "installed on first use.",
    )
    loaded_runs: int = Field(
        3, ge=1, le=100, description="How many published runs stay in Postgres for `rollback`."
    )
    analyst_statement_seconds: int = Field(
        120, ge=1, le=86_400, description="An analyst's query is cancelled after this long."
    )
    analyst_idle_seconds: int = Field(
        600,
        ge=1,
        le=86_400,
        description="An analyst's session is closed after idling this long inside a transaction.",
    )
