"""Settings that say which Postgres to use."""

from pydantic import BaseModel, Field, SecretStr


class DatabaseSettings(BaseModel):
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` URL. Unset: a private Postgres in the home."
    )
