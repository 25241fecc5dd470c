"""Paging, pacing, reply limits and the guard against private addresses."""

import asyncio
import gzip
import ipaddress
import time

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.errors import FollowlensError
from followlens.settings import load_settings
from followlens.settings.crawl import CrawlSettings
from followlens.sources.crawl.addresses import is_public
from followlens.sources.crawl.failures import FetchError
from followlens.sources.crawl.found import Found
from followlens.sources.crawl.http import MAX_REPLY_BYTES, Server, Wire
from followlens.sources.crawl.pacing import LONGEST_PAUSE, Pace
from followlens.sources.crawl.paging import list_state, read_pages
from followlens.sources.mastodon.crawler import Mastodon

PUBLIC = "93.184.215.14"  # only ever handed to a mock transport
QUICK = CrawlSettings(crawl_backoff_seconds=0, mastodon_requests_per_second=1e6)


def pages(by_cursor, limit=1000):
    async def fetch(cursor):
        return by_cursor(cursor)

    return asyncio.run(read_pages(fetch, limit))


def test_an_empty_page_is_not_the_end():
    replies = {None: (["a"], "c1"), "c1": ([], "c2"), "c2": (["b"], None)}
    assert pages(replies.get) == (["a", "b"], "end")


@pytest.mark.parametrize(
    "reply",
    [
        lambda cursor: (["a"], "c1"),
        lambda cursor: (["a"], "c2" if cursor == "c1" else "c1"),
        lambda cursor: ([], f"{cursor}+") if cursor else (["a"], "c"),
    ],
    ids=["same", "cycle", "empty for ever"],
)
def test_a_cursor_that_leads_nowhere_gives_a_partial_list(reply):
    items, ending = pages(reply)
    assert set(items) == {"a"}
    assert list_state(1, ending, claimed=1) == "partial"


@given(st.lists(st.lists(st.integers(), max_size=4), min_size=1, max_size=9), st.integers(1, 30))
def test_a_list_is_called_whole_only_if_it_is(chunks, limit):
    def reply(cursor):
        number = int(cursor or 0)
        return chunks[number], str(number + 1) if number + 1 < len(chunks) else None

    everything = [item for chunk in chunks for item in chunk]
    items, ending = pages(reply, limit)
    assert items == everything[:limit]
    assert len(everything) == limit or (ending == "end") == (len(everything) < limit)


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "Thu, 01 Jan 2026 00:00:09 GMT"}, 9),
        (429, {"RateLimit-Reset": "1767225630"}, 30),
        (200, {"RateLimit-Remaining": "0", "RateLimit-Reset": "1767225630"}, 30),
        (200, {"RateLimit-Remaining": "99", "RateLimit-Reset": "1767225630"}, 0),
        (200, {"X-RateLimit-Remaining": "1", "X-RateLimit-Reset": "2026-01-01T00:05:00.0Z"}, 300),
        (429, {"X-RateLimit-Reset": "2025-01-01T00:00:00Z"}, 2),
        (429, {"Retry-After": "soon"}, 2),
        (429, {"Retry-After": "9" * 5000}, LONGEST_PAUSE),
    ],
)
def test_pauses_go_by_the_servers_own_clock(status, headers, pause):
    headers = httpx.Headers(headers | {"Date": "Thu, 01 Jan 2026 00:00:00 GMT"})
    assert Pace(10, connections=4).observe(status, headers, backoff=2) == pause


def fake_wire(addresses, handler):
    async def resolver(host):
        return addresses(host)

    return Wire(resolver, lambda: httpx.MockTransport(handler))


def test_concurrent_requests_keep_to_the_rate_and_share_a_pause():
    times = []

    def handler(request):
        times.append(time.monotonic())
        return httpx.Response(429 if len(times) == 1 else 200)

    async def burst():
        wire = fake_wire(lambda host: [PUBLIC], handler)
        settings = CrawlSettings(crawl_backoff_seconds=0.2)
        server = Server("a.example", "https://a.example", 50, settings, wire=wire)
        await asyncio.gather(*(server.get("/") for _ in range(6)))

    asyncio.run(burst())
    assert times[1] - times[0] >= 0.2
    assert times[-1] - times[0] >= 0.2 + 5 / 50


def test_a_reply_that_unpacks_to_too_much_is_refused():
    packed = httpx.ByteStream(gzip.compress(b" " * (MAX_REPLY_BYTES + 1), 1))
    reply = httpx.Response(200, stream=packed, headers={"Content-Encoding": "gzip"})
    wire = fake_wire(lambda host: [PUBLIC], lambda request: reply)
    with pytest.raises(FetchError, match="too large"):
        asyncio.run(Server("a.example", "https://a.example", 1, QUICK, wire=wire).get("/"))


@pytest.mark.parametrize(
    "addresses",
    [
        *([one] for one in ("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1")),
        *([one] for one in ("0.0.0.0", "224.0.0.1", "::1", "::", "fd00::1", "fe80::1", "fec0::1")),
        [PUBLIC, "10.1.2.3"],
    ],
    ids=str,
)
def test_a_crawled_host_never_leads_to_a_private_address(addresses):
    sent = []
    network = Mastodon(QUICK, fake_wire(lambda host: addresses, sent.append))
    with pytest.raises(FetchError, match="private address"):
        asyncio.run(network.find_seed("wren@inside.example", Found()))
    assert not sent


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_make_it_public(address):
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | (int(address) << 80)]
    for form in forms:
        assert is_public(str(ipaddress.ip_address(form))) == is_public(str(address))


def test_the_checked_address_is_the_one_connected_to():
    answers, sent = iter([[PUBLIC], ["10.1.2.3"]]), []

    def handler(request):
        sent.append((request.url.host, request.headers["host"], request.extensions["sni_hostname"]))
        return httpx.Response(404, json={"error": "Record not found"})

    network = Mastodon(QUICK, fake_wire(lambda host: next(answers), handler))
    assert asyncio.run(network.find_seed("wren@b.example", Found())) is None
    assert sent == [(PUBLIC, "b.example", "b.example")] * 2


@pytest.mark.parametrize(
    "bad",
    [
        {"bluesky_url": "appview.example"},
        {"mastodon_servers": ["https://a.example"]},
        {"mastodon_tokens": {"a.example": "s3cret\n"}},
    ],
)
def test_bad_settings_are_named_without_their_values(bad):
    with pytest.raises(FollowlensError, match=next(iter(bad))) as error:
        load_settings(**bad)
    assert "s3cret" not in str(error.value)


def test_a_malformed_host_name_costs_only_its_account():
    wire = fake_wire(lambda host: [PUBLIC], lambda request: httpx.Response(404))
    with pytest.raises(FetchError):
        asyncio.run(Mastodon(QUICK, wire).find_seed("wren@xn--a.example", Found()))
