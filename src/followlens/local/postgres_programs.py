"""Finds or installs Postgres's server programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from followlens.errors import FollowlensError
from followlens.local import conda
from followlens.settings import Settings

_OLDEST = 14
_INSTALLED = 17


def find_programs(settings: Settings, major: int | None) -> Path:
    """The folder of `initdb`. Data that exists needs the `major` version that made it."""
    wanted = f"Postgres {major}" if major else f"Postgres {_OLDEST} or later"
    remedy = (
        f"Install {wanted} and set FOLLOWLENS_POSTGRES_BIN to its bin folder, "
        "or set FOLLOWLENS_DATABASE_URL."
    )

    def suits(folder: Path) -> bool:
        return _major(folder) == major if major else _major(folder) >= _OLDEST

    if settings.postgres_bin:
        folder = settings.postgres_bin.expanduser().absolute()
        if not suits(folder):
            raise FollowlensError(f"There is no {wanted} in {folder}. {remedy}")
        return folder
    return next(filter(suits, _system_folders()), None) or (
        conda.install(settings, "postgresql", major or _INSTALLED, remedy) / "bin"
    )


def _system_folders() -> Iterator[Path]:
    if pg_config := shutil.which("pg_config"):
        yield Path(_output(pg_config, "--bindir").strip())
    if initdb := shutil.which("initdb"):
        yield Path(initdb).resolve().parent
    for pattern in "lib/postgresql/*/bin", "pgsql-*/bin":
        yield from sorted(Path("/usr").glob(pattern), reverse=True)


def _major(folder: Path) -> int:
    """0 if the server is missing, as it is where only the client is installed."""
    if not all(os.access(folder / name, os.X_OK) for name in ("initdb", "pg_ctl", "postgres")):
        return 0
    version = re.search(r"\) (\d+)", _output(folder / "postgres", "--version"))
    return int(version[1]) if version else 0


def _output(program: str | Path, option: str) -> str:
    return subprocess.run([program, option], capture_output=True, text=True).stdout
