import os

import pytest
from hypothesis import settings as hypothesis_settings

from followlens.local.java import ensure_java
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.workers import spark_workers, thread_workers

pytest_plugins = ["tests.support.database"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    """No test sees the developer's settings or home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FOLLOWLENS_")]:
            patch.delenv(name)
        patch.setenv("FOLLOWLENS_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # or the S3 client might ask it
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture
def settings(tmp_path):
    return load_settings(home=tmp_path / "home")


@pytest.fixture
def storage(settings):
    return Storage(settings.storage_uri)


@pytest.fixture(scope="session")
def threads():
    with thread_workers(2) as workers:
        yield workers


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """One real local Spark for the whole session."""
    settings = load_settings(home=tmp_path_factory.mktemp("spark"), workers=2)
    ensure_java(settings)
    with spark_workers(settings) as workers:
        yield workers
