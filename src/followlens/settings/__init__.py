"""One flat, typed settings object, assembled from a group of fields per stage."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from followlens.errors import FollowlensError
from followlens.settings.corpus import CorpusSettings
from followlens.settings.crawl import CrawlSettings
from followlens.settings.database import DatabaseSettings
from followlens.settings.operations import OperationsSettings
from followlens.settings.recommend import RecommendSettings
from followlens.settings.search import SearchSettings
from followlens.settings.spark import SparkSettings
from followlens.settings.training import TrainingSettings

FILE_NAME = "followlens.toml"
DEFAULT_HOME = Path("~/.followlens")
_PATHS = {"home", "storage_root", "drop_folder", "java_home", "postgres_bin"}


class Settings(
    BaseSettings,
    CorpusSettings,
    CrawlSettings,
    DatabaseSettings,
    OperationsSettings,
    SearchSettings,
    RecommendSettings,
    SparkSettings,
    TrainingSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="FOLLOWLENS_",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
    )

    home: Path = Field(DEFAULT_HOME, description="The folder that holds all local state.")
    storage_root: str | None = Field(
        None,
        description="Folder or `s3://` URI for the lake, corpora, checkpoints and models. "
        "Unset: `storage` in the home.",
    )

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    def private_folder(self, name: str) -> Path:
        """A folder in the home, made if need be, that other users cannot read."""
        folder = self.home / name
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise FollowlensError(
                f"Cannot make {folder}: {error.strerror}. Set FOLLOWLENS_HOME to a folder that "
                "you can write to."
            ) from None
        return folder

    @property
    def storage_uri(self) -> str:
        if not self.storage_root:
            return os.fspath(self.private_folder("storage"))
        from followlens.storage import Storage  # Arrow is too slow to load for every command

        Storage(self.storage_root).claim()
        return self.storage_root


def load_settings(**flags: Any) -> Settings:
    """Flags (None means not given) beat variables, then `./followlens.toml`, then the home's."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        values = _read_file(Path(FILE_NAME)) | EnvSettingsSource(Settings)() | given
        home = Path(str(values.get("home", DEFAULT_HOME))).expanduser()
        values = _read_file(home / FILE_NAME) | values
        values["home"] = home
        return Settings(**values)
    except ValidationError as error:
        raise FollowlensError(_explain(error)) from None
    except RuntimeError:
        raise FollowlensError("The home starts with the ~ of an unknown user.") from None
    except ValueError as error:  # a variable that should hold a JSON list does not
        raise FollowlensError(f"Bad FOLLOWLENS_* variable: {error}. Write it as JSON.") from None


def _read_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise FollowlensError(f"{path} is not valid TOML: {error}.") from None
    # A relative path means the same wherever the command runs.
    for name in _PATHS & values.keys():
        if isinstance(values[name], str) and "://" not in values[name]:
            values[name] = os.fspath(path.absolute().parent / Path(values[name]).expanduser())
    return values


def _explain(error: ValidationError) -> str:
    # Values are left out: one could be a password.
    problem = error.errors()[0]
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        return f"Unknown setting '{name}' in {FILE_NAME}. See docs/settings.md for the names."
    return (
        f"Bad value for '{name}': {problem['msg'].removeprefix('Value error, ')}. "
        f"Correct the option, FOLLOWLENS_{name.upper()} or {FILE_NAME}."
    )
