"""After a crawl, the lake equals the server's network, whatever happened on the way."""

import json
import random
import subprocess
import threading
import time
from collections import Counter

import pytest

from followlens.catalog.frontier import Frontier
from followlens.errors import FollowlensError
from tests.support.command import command_line, environment, followlens

NAMES = [f"u{number}" for number in range(16)]


@pytest.fixture(autouse=True)
def populated(society):
    rng = random.Random(1)
    for name, neighbour in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
        others = [other for other in NAMES if other not in (name, neighbour)]
        society.follow(name, neighbour, *rng.sample(others, rng.randint(0, 5)))
    for number in range(70):
        name = rng.choice(NAMES)
        earlier = [post for post in society.posts.values() if not post.repost_of]
        other = rng.choice(earlier) if earlier else None
        if other and number % 5 == 0:
            society.post(name, repost_of=other)
        elif other and number % 5 == 1:
            society.post(name, f"é reply {number}", reply_to=other, mentions=[other.author])
        else:
            society.post(name, f"tea & <cake> {number}")
    society.follow("u0", "gone1", "gone2", "gone3", "gone4", "gone5", "gone6", "shy")
    for number in range(1, 7):  # enough in a row to empty a page
        society[f"gone{number}"].state = ["deleted", "suspended", "deactivated"][number % 3]
    society["shy"].opted_out = True
    society.follow("shy", "u0")
    society.post("u1", repost_of=society.post("shy", "leave me be"))


def assert_lake_equals_network(home, server, society):
    key = server.account_id
    follows = {(key(a), key(b)) for a in NAMES for b in society[a].follows if b in NAMES}
    assert home.follows() == follows
    assert home.list_states() == {key(name): "complete" for name in NAMES}
    counts = {id_: row["follower_count"] for id_, row in home.newest("account").items()}
    assert counts == {key(name): len(society[name].followers) for name in NAMES}
    stored = home.newest("post", "post_id")
    posts = [post for post in society.posts.values() if (post.repost_of or post).author in NAMES]
    assert stored.keys() == set(map(server.post_id, posts))
    for post in posts:
        row, other = stored[server.post_id(post)], post.repost_of or post.reply_to
        assert row["account_id"] == key(post.author)
        assert row["text"].partition(" @")[0] == (post.repost_of or post).text
        assert row["created_at"].isoformat()[:19] == post.time[:19]
        assert row["repost_of"] == (post.repost_of and server.post_id(post.repost_of))
        assert row["target_account_id"] == (other and key(other.author))
        assert row["mentions"] == list(map(key, post.mentions))


def assert_nothing_is_stored_twice(home):
    assert len(home.rows("post")) == len(home.newest("post", "post_id"))
    assert len(home.rows("follow")) == len(home.follows())


def test_through_rate_limits_errors_hangups_and_time_outs(home, server, society):
    seen, served = Counter(), Counter()
    faults = {
        1: (429, {"error": "Too many requests"}, {"Retry-After": 0}),
        2: (502, b"<html>Bad gateway", {}),
        3: (500, {"error": "UpstreamFailure"}, {}),
        4: "drop",
    }

    def interfere(request):
        asked = request.path + repr(request.query)
        seen[asked] += 1
        if seen[asked] > 1:
            return None
        if len(seen) == 12:
            time.sleep(1.5)
        served[len(seen) % 7] += 1
        return faults.get(len(seen) % 7)

    server.interfere = interfere
    summary = home.crawl(server, "u0", crawl_depth=20, crawl_timeout_seconds=1)
    assert all(served[fault] for fault in faults)
    assert (summary.visited, summary.failed, summary.stopped_by) == (16, 0, "done")
    assert_lake_equals_network(home, server, society)
    assert_nothing_is_stored_twice(home)
    assert "shy" not in home.everything_but_removals()


def test_a_killed_command_resumes(home, server, society):
    variables = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in server.settings.items()
    } | {"database_url": home.database.url, "crawl_batch_accounts": 3}
    arguments = ["crawl", server.network, "--depth", 20]
    half_way, killed = threading.Event(), threading.Event()

    def stall(request):
        if len(server.requests) > 55:
            half_way.set()
            killed.wait(60)

    server.interfere = stall
    command = command_line(*arguments, "--seed", server.seed("u0"))
    with subprocess.Popen(command, env=environment(home.path, **variables)) as process:
        half_way.wait(60)
        process.kill()
    killed.set()
    before = len(home.list_states())
    assert 0 < before < 16

    done = followlens(home.path, *arguments, **variables)
    assert f"Crawled {16 - before} {server.network} accounts" in done.stdout
    assert_lake_equals_network(home, server, society)
    assert_nothing_is_stored_twice(home)


def test_a_kill_between_the_lake_and_the_frontier(home, bluesky, society, monkeypatch):
    record = Frontier.record

    def die(frontier, progress):
        if len(progress.marks) > 1:
            raise KeyboardInterrupt
        record(frontier, progress)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Frontier, "record", die)
        home.crawl(bluesky, "u0", crawl_depth=20)
    home.crawl(bluesky, crawl_depth=20)
    assert_lake_equals_network(home, bluesky, society)


def test_an_outage_fails_the_crawl_and_a_retry_completes_it(home, server, society):
    server.interfere = lambda request: (503, b"", {}) if len(server.requests) > 50 else None
    with pytest.raises(FollowlensError, match="HTTP 503"):
        home.crawl(server, "u0", crawl_depth=20)
    assert "HTTP 503" in home.database.query("SELECT error FROM catalog.crawl_runs")[0].error

    server.interfere = lambda request: None
    home.crawl(server, crawl_depth=20)
    assert_lake_equals_network(home, server, society)
    assert_nothing_is_stored_twice(home)
    assert home.database.query("SELECT visited, error FROM catalog.crawl_runs") == [(16, None)]


def test_the_next_night_fetches_what_is_new_and_notices_unfollows(home, server, society):
    home.crawl(server, "u0", crawl_depth=20)
    first = len(server.requests)
    society.follow("u2", "u1")
    society.unfollow("u0", "u1")
    for number in range(4):
        society.post("u3", f"news {number}")

    summary = home.crawl(server, crawl_depth=20)
    assert (summary.visited, summary.posts) == (16, 4)
    feeds = [one for one in server.requests[first:] if one.path.endswith(("Feed", "statuses"))]
    assert len(feeds) == 17  # one page each, and a second for the busy account
    assert_lake_equals_network(home, server, society)
