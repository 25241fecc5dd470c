import json
import os
import secrets
import shutil
import subprocess

import pytest

from followlens.local.conda import install
from followlens.settings import load_settings


@pytest.fixture
def settings(tmp_path, database):
    return load_settings(home=tmp_path / "home", database_url=database.url, engine="threads")


@pytest.fixture(scope="session")
def compose(request, tmp_path_factory):
    """Returns what `docker compose config` makes of the file, with new secrets in `.env`."""
    programs = load_settings(home=request.config.cache.mkdir("programs"))
    prefix = install(programs, "docker-compose", 5, "The Compose tests need it.")
    program = next(path for path in prefix.rglob("docker-compose") if path.is_file())

    def resolve(without=None):
        folder = tmp_path_factory.mktemp("compose")
        shutil.copy(request.config.rootpath / "docker-compose.yml", folder)
        names = {"POSTGRES_PASSWORD", "SPARK_SECRET"} - {without}
        (folder / ".env").write_text("".join(f"{n}={secrets.token_hex(24)}\n" for n in names))
        command = [program, "config", "--format", "json"]
        variables = {"HOME": str(folder), "PATH": os.defpath}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(done.stderr)
        return json.loads(done.stdout)

    return resolve
