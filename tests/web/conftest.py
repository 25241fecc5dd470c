import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from followlens.settings import load_settings
from tests.support.database import fresh_database
from tests.web.site import WORLD, build


@pytest.fixture(scope="session")
def site(postgres, tmp_path_factory):
    """Shared, so tests only read it."""
    with fresh_database(postgres) as database:
        settings = load_settings(
            home=tmp_path_factory.mktemp("site"),
            database_url=database.url,
            engine="threads",
            topics=WORLD.shape.topics,
            sweeps=60,
        )
        yield build(settings, database, tmp_path_factory.mktemp("input"))


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
