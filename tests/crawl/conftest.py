import pytest

from tests.crawl.harness import Home
from tests.support.bluesky_server import BlueskyServer
from tests.support.mastodon_server import MastodonServer
from tests.support.social import Society


@pytest.fixture
def home(tmp_path, database):
    return Home(tmp_path / "home", database)


@pytest.fixture
def society():
    return Society()


@pytest.fixture(params=[BlueskyServer, MastodonServer], ids=["bluesky", "mastodon"])
def server(request, society):
    with request.param(society, page=3) as server:
        yield server


@pytest.fixture
def bluesky(society):
    with BlueskyServer(society, page=3) as server:
        yield server


@pytest.fixture
def mastodon(society):
    with MastodonServer(society, page=3) as server:
        yield server
