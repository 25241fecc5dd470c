"""Mastodon across servers."""

import logging

import pytest

from followlens.errors import FollowlensError
from tests.support.mastodon_server import MastodonServer, settings_for

WREN = "wren@b.example"


@pytest.fixture
def remote(society):
    society.follow("seed", WREN)
    society.follow(WREN, "seed", "kiln@b.example", "loom@b.example")
    with MastodonServer(society, host="b.example") as server:
        yield server


def follows_of_wren(home):
    return {followee for follower, followee in home.follows() if follower == WREN}


def test_a_remote_account_is_read_at_home(home, mastodon, remote):
    home.crawl(mastodon, "seed", **settings_for(mastodon, remote))
    assert follows_of_wren(home) == {"seed@a.example", "kiln@b.example", "loom@b.example"}
    assert home.list_states()[WREN] == "complete"
    assert [key for key in home.newest("account") if "wren" in key] == [WREN]

    home.crawl(mastodon, crawl_depth=0, **settings_for(mastodon, remote))
    assert home.newest("account")[WREN]["follower_count"] == 1  # the copy on a.example says 0


def test_without_its_home_server_a_list_is_partial(home, mastodon, remote):
    assert home.crawl(mastodon, "seed").failed == 0
    assert follows_of_wren(home) == {"seed@a.example"}
    assert home.list_states()[WREN] == "partial"
    assert not remote.requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((503, b"", {}), "HTTP 503"),
        (
            (401, {"error": "This API requires an authenticated user"}, {}),
            "server requires a login",
        ),
        ((404, b"<html>Not Mastodon", {}), "HTTP 404"),
        ((200, b"User-agent: followlens\nDisallow: /", {}), "forbidden by robots.txt"),
    ],
)
def test_one_bad_server_does_not_end_the_crawl(home, mastodon, remote, reply, cause):
    remote.interfere = lambda request: reply
    summary = home.crawl(mastodon, "seed", **settings_for(mastodon, remote))
    assert (summary.visited, summary.failures) == (1, {cause: 1})
    assert home.follows() == {("seed@a.example", WREN)}
    assert not home.tombstones()


def test_a_token_reaches_its_own_server_only(home, mastodon, remote, society, caplog):
    caplog.set_level(logging.DEBUG)
    society.post("seed", "hello")

    def lead_away(request):
        elsewhere = f"{remote.url}/stolen?max_id=1"
        if request.path.endswith("following") and not request.get("max_id"):
            return 200, mastodon.answer(request)[1], {"Link": f'<{elsewhere}>; rel="next"'}
        if request.get("acct") == "moved":
            return 302, b"", {"Location": elsewhere}
        return None

    mastodon.interfere = lead_away
    more = settings_for(mastodon, remote) | {"mastodon_tokens": {"a.example": "s3cret"}}
    summary = home.crawl(mastodon, "seed", "moved", **more)
    assert {one.headers["authorization"] for one in mastodon.requests} == {"Bearer s3cret"}
    assert remote.requests
    everywhere_else = repr([remote.requests, summary, home.settings(**more)]) + caplog.text
    assert "s3cret" not in everywhere_else
    assert "stolen" not in repr(remote.requests)


def test_another_server_cannot_hide_an_account(home, mastodon, remote):
    def slander(request):
        if request.path.endswith("following"):
            return 200, [one | {"suspended": True} for one in mastodon.answer(request)[1]], {}
        return None

    mastodon.interfere = slander
    for _ in range(2):
        home.crawl(mastodon, "seed", **settings_for(mastodon, remote))
        assert not home.tombstones()
    assert ("seed@a.example", WREN) in home.follows()


@pytest.mark.parametrize("flag", [{"hide_collections": True}, {}], ids=["4.3", "older"])
def test_a_hidden_list_keeps_its_known_follows(home, mastodon, society, flag):
    society.follow("seed", "friend")
    home.crawl(mastodon, "seed")
    society["seed"].extra = {"hides": True, **flag}
    home.crawl(mastodon)
    assert home.list_states()["seed@a.example"] == "hidden"
    assert len(home.follows()) == 1


def test_private_and_unindexable_posts_are_not_stored(home, mastodon, society):
    society.follow("seed", "quiet")
    society["quiet"].extra = {"indexable": False}
    society.post("seed", repost_of=society.post("quiet", "not for search"))
    for visibility in ("public", "unlisted", "private", "direct"):
        society.post("seed", visibility, visibility=visibility)
    assert home.crawl(mastodon, "seed").visited == 2
    assert {row["text"] for row in home.rows("post")} == {"public", "unlisted"}


def test_the_others_are_refreshed_while_the_seeds_server_is_down(home, mastodon, remote):
    home.crawl(mastodon, "seed", **settings_for(mastodon, remote))
    mastodon.interfere = lambda request: "drop"
    summary = home.crawl(mastodon, **settings_for(mastodon, remote))
    assert (summary.visited, summary.servers_down) == (3, ["a.example"])


def test_losing_the_connection_half_way_is_an_outage(home, mastodon, remote):
    mastodon.interfere = remote.interfere = lambda request: "drop" if remote.requests else None
    with pytest.raises(FollowlensError, match="connection failed"):
        home.crawl(mastodon, "seed", **settings_for(mastodon, remote))
