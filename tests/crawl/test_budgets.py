"""Which accounts a crawl picks, and when it stops."""

import threading
import time

import pytest

from followlens.errors import FollowlensError
from followlens.pipeline.crawl import crawl, drop_seeds, list_seeds, seeded_networks
from tests.support.bluesky_server import did


def visited(home, server, *names):
    return home.list_states().keys() == set(map(server.account_id, names))


def test_depth_counts_follows_and_the_seeds_followers(home, server, society):
    society.follow("seed", "near")
    society.follow("near", "far")
    society.follow("far", "beyond")
    society.follow("fan", "seed", "idol")
    society.follow("stranger", "near")
    home.crawl(server, "seed", crawl_depth=1)
    assert visited(home, server, "seed", "near", "fan")
    accounts = home.newest("account")  # an account can be ranked without being crawled
    assert accounts[server.account_id("idol")]["follower_count"] == 1
    assert server.account_id("beyond") not in accounts


def test_budgets_for_posts_follows_and_followers(home, server, society):
    society.follow("seed", *(f"idol{number}" for number in range(5)))
    for number in range(5):
        society.follow(f"fan{number}", "seed")
        society.post("seed", f"post {number}")
    home.crawl(server, "seed", crawl_depth=1, crawl_posts=4, crawl_follows=2, crawl_followers=1)
    assert visited(home, server, "seed", "idol4", "idol3", "fan4")
    assert {row["text"] for row in home.rows("post")} == {f"post {n}" for n in range(1, 5)}
    assert home.list_states()[server.account_id("seed")] == "partial"


def test_a_partial_list_removes_no_follows(home, server, society):
    society.follow("seed", "a", "b", "c")
    home.crawl(server, "seed", crawl_depth=0)
    home.crawl(server, crawl_depth=0, crawl_follows=1)
    assert len(home.follows()) == 3


def test_a_list_that_ends_far_too_early_removes_no_follows(home, bluesky, society):
    society.follow("seed", *(f"idol{number}" for number in range(30)))
    home.crawl(bluesky, "seed", crawl_depth=0)
    empty = 200, {"follows": []}, {}
    bluesky.interfere = lambda request: empty if request.path.endswith("getFollows") else None
    assert home.crawl(bluesky, crawl_depth=0).follow_lists == {"partial": 1}
    assert len(home.follows()) == 30


def test_later_crawls_refresh_the_stalest_and_still_discover(home, bluesky, society):
    for name, other in zip("abcdefg", "bcdefgh", strict=True):
        society.follow(name, other)
    summary = home.crawl(bluesky, "a", crawl_depth=9, crawl_accounts=3)
    assert (summary.visited, summary.stopped_by) == (3, "accounts")
    for expected in ("ad", "be", "cf"):
        bluesky.requests.clear()
        home.crawl(bluesky, crawl_depth=9, crawl_accounts=2)
        feeds = {one.get("actor") for one in bluesky.requests if one.path.endswith("Feed")}
        assert feeds == set(map(did, expected))


def test_the_time_budget_cuts_a_slow_request_short(home, bluesky, society):
    society.follow("seed", "quick", "slow")
    over = threading.Event()
    bluesky.interfere = lambda one: one.get("actor") == did("slow") and over.wait(60) and "drop"
    started = time.monotonic()
    summary = home.crawl(bluesky, "seed", crawl_minutes=2 / 60)
    over.set()
    assert (summary.stopped_by, summary.failed) == ("time", 0)
    assert time.monotonic() - started < 25  # the request's own time-out is 30 s
    assert visited(home, bluesky, "seed", "quick")


def test_failing_accounts_are_counted_and_tried_again_next_time(home, bluesky, society):
    broken = [f"broken{number}" for number in range(4)]
    society.follow("seed", "fine", "garbled", *broken)
    replies = {did(name): (500, b"", {}) for name in broken} | {did("garbled"): (200, b"{", {})}
    bluesky.interfere = lambda request: replies.get(request.get("actor"))
    summary = home.crawl(bluesky, "seed")
    assert summary.failures == {"HTTP 500": 4, "unexpected reply": 1}
    assert visited(home, bluesky, "seed", "fine")
    assert not home.tombstones()
    replies.clear()
    assert home.crawl(bluesky).visited == 7


def test_a_cached_profile_does_not_mask_an_outage(home, bluesky, society):
    society.follow("seed", "other")
    bluesky.interfere = lambda request: None if "actor." in request.path else (502, b"", {})
    with pytest.raises(FollowlensError, match="HTTP 502"):
        home.crawl(bluesky, "seed")


def test_seeds_are_kept_listed_and_dropped(home, bluesky, society):
    society.follow("one", "near1")
    society.follow("two", "near2")
    settings = home.settings(**bluesky.settings)
    assert seeded_networks(settings) == []
    with pytest.raises(FollowlensError, match="--seed"):
        crawl(settings, "bluesky")

    summary = crawl(settings, "bluesky", ["@One.test", did("two"), "typo.test"])
    assert summary.skipped_seeds == {"typo.test": "no such account"}
    assert list_seeds(settings, "bluesky") == [did("two"), "one.test"]
    both = home.settings(mastodon_seeds=["wren@a.example"])
    assert seeded_networks(both) == ["bluesky", "mastodon"]

    drop_seeds(settings, "bluesky", ["one.test"])
    assert crawl(settings, "bluesky").visited == 2
    with pytest.raises(FollowlensError, match="not a stored seed"):
        drop_seeds(settings, "bluesky", ["one.test"])


def test_a_configured_seed_lasts_as_long_as_its_setting(home, bluesky, society):
    society.follow("one", "near1")
    society.follow("two", "near2")
    assert home.crawl(bluesky, "one", bluesky_seeds=["two.test"]).visited == 4
    assert home.crawl(bluesky).visited == 2


def test_unusable_seeds_are_named(home, server):
    with pytest.raises(FollowlensError, match=r"nobody.*no such account"):
        home.crawl(server, "nobody")
    with pytest.raises(FollowlensError, match="'wren' is not a"):
        crawl(home.settings(**server.settings), server.network, ["wren"])


def test_two_crawls_of_a_network_do_not_overlap(home, bluesky):
    with home.database.lock("crawling bluesky"), pytest.raises(FollowlensError, match="busy"):
        home.crawl(bluesky, "seed")


def test_a_tight_budget_goes_to_the_niche_before_celebrities(home, bluesky, society):
    for seed in ("one", "two"):
        society.follow(seed, "celebrity")
    society.follow("one", "expert", "peer")
    for number in range(50):
        society.follow(f"stranger{number}", "celebrity")
    home.crawl(bluesky, "one", "two", crawl_accounts=4)
    assert visited(home, bluesky, "one", "two", "expert", "peer")
