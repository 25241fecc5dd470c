"""Crawls Mastodon, asking each account's home server: no other has its whole follow list."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit
from urllib.robotparser import RobotFileParser

from msgspec import Raw, json

from followlens.catalog.frontier import Target
from followlens.errors import FollowlensError
from followlens.settings.crawl import CrawlSettings
from followlens.sources.crawl.failures import FetchError, ServerDown
from followlens.sources.crawl.found import Found, Profile
from followlens.sources.crawl.http import AGENT, Reply, Server, Wire
from followlens.sources.crawl.network import Visit
from followlens.sources.crawl.paging import Ending, list_state, read_pages
from followlens.sources.mastodon import mapping
from followlens.sources.mastodon.mapping import Account, Status

_PROFILE_PAGE = re.compile(r"https://([^/]+)/(?:@|users/)([^/@]+)/?")
_STATUS_URI = re.compile(r"https://([^/]+)/(?:ap/)?users/[^/]+/statuses/(\w+)", re.ASCII)
# Other software answers 404 for want of this API, which says nothing about the account.
_NOT_FOUND = "Record not found"


class Mastodon:
    name = "mastodon"
    per_request = 1

    def __init__(self, settings: CrawlSettings, wire: Wire | None = None) -> None:
        self.servers: dict[str, Server] = {}
        self._settings = settings
        self._wire = wire or Wire()
        self._robots: dict[str, RobotFileParser] = {}
        self._reading_robots: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def seed_name(self, typed: str) -> str:
        page = _PROFILE_PAGE.fullmatch(typed.strip())
        user, _, host = typed.strip().removeprefix("@").partition("@")
        try:
            if page:
                return mapping.account_id(page[2], page[0])
            return mapping.account_id(user, f"https://{host}")
        except ValueError:
            raise FollowlensError(
                f"{typed!r} is not a Mastodon account. Give user@server, such as "
                "wren@mastodon.social, or the address of its profile page."
            ) from None

    def account_host(self, account_id: str) -> str | None:
        return mapping.host_of(account_id) if mapping.ACCOUNT_ID.fullmatch(account_id) else None

    def post_host(self, post_id: str) -> str | None:
        match = _STATUS_URI.fullmatch(post_id)
        host = self.account_host(f"anyone@{match[1]}") if match else None
        return host if host and self._is_allowed(host) else None

    def server(self, host: str, via: str | None = None) -> Server:
        if via and not self._is_allowed(host):
            host = via.partition("/")[0]
        if not self._is_allowed(host):
            raise FetchError("server is not in mastodon_servers")
        if host not in self.servers:
            settings = self._settings
            url, token = settings.mastodon_urls.get(host), settings.mastodon_tokens.get(host)
            self.servers[host] = Server(
                host,
                url or f"https://{host}",
                settings.mastodon_requests_per_second,
                settings,
                wire=None if url else self._wire,
                token=token.get_secret_value() if token else None,
            )
        return self.servers[host]

    async def find_seed(self, name: str, found: Found) -> str | None:
        server = self.server(mapping.host_of(name))
        account = await self._look_up(Target(name, server.name), server)
        return found.see(mapping.profile(account, server.name)) if account else None

    async def visit(self, target: Target, visit: Visit, followers: int) -> None:
        key, found = target.account_id, visit.found
        server = self.server(target.host, target.via)
        account = await self._see(target, server, found)
        if account is None:
            return
        path = f"/api/v1/accounts/{account.id}"
        follows: list[str] = []
        ending: Ending = "end"
        if not account.hide_collections:
            limit = self._settings.crawl_follows
            follows, ending = await self._list(server, f"{path}/following", limit, found)
            visit.followers, _ = await self._list(server, f"{path}/followers", followers, found)
        found.follows[key] = follows
        found.list_states[key] = _state(account, follows, ending, server.name == target.host)
        if account.indexable is not False:
            visit.mark = await self._read_posts(server, f"{path}/statuses", target, found)

    async def check_profiles(self, targets: Sequence[Target], found: Found) -> None:
        for target in targets:
            await self._see(target, self.server(target.host, target.via), found)

    async def check_posts(self, post_ids: Sequence[str], found: Found) -> None:
        for uri in post_ids:
            server = self.server(self.post_host(uri) or "")
            reply = await self._get(server, f"/api/v1/statuses/{uri.rpartition('/')[2]}")
            if _is_gone(reply) or (reply.status == 404 and reply.error() == {"error": "Not Found"}):
                found.removed_posts[uri] = "deleted"
                continue
            status = reply.json(Status)
            found.see(mapping.profile(status.account, server.name))
            if reason := mapping.withheld(status):
                found.removed_posts[uri] = reason

    def _is_allowed(self, host: str) -> bool:
        return not self._settings.mastodon_servers or host in self._settings.mastodon_servers

    async def _get(self, server: Server, path: str, **query: Any) -> Reply:
        async with self._reading_robots[server.name]:
            if server.name not in self._robots:
                self._robots[server.name] = await _read_robots(server)
        if not self._robots[server.name].can_fetch(AGENT, path):
            raise FetchError("forbidden by robots.txt")
        reply = await server.get(path, **query)
        if reply.status == 401:
            server.give_up("server requires a login")
            raise ServerDown("server requires a login")
        return reply

    async def _look_up(self, target: Target, server: Server) -> Account | None:
        if server.name == target.host:
            user = target.account_id.partition("@")[0]
            reply = await self._get(server, "/api/v1/accounts/lookup", acct=user)
        else:
            local_id = (target.via or "").partition("/")[2]
            reply = await self._get(server, f"/api/v1/accounts/{local_id}")
        if _is_gone(reply):
            return None
        account = reply.json(Account)
        with suppress(ValueError):
            if mapping.account_id(account.username, account.url) == target.account_id:
                return account
        raise FetchError("server answered for another account")

    async def _see(self, target: Target, server: Server, found: Found) -> Account | None:
        """Adds the profile, and returns it if the account may be crawled."""
        account = await self._look_up(target, server)
        gone = Profile(target.account_id, removed="deleted", is_whole=True)
        found.see(profile := mapping.profile(account, server.name) if account else gone)
        return None if profile.removed else account

    async def _pages(
        self, server: Server, path: str, limit: int, size: int, since_id: str | None = None
    ) -> tuple[list[Raw], Ending]:
        async def page(max_id: str | None) -> tuple[list[Raw], str | None]:
            reply = await self._get(server, path, limit=size, max_id=max_id, since_id=since_id)
            entries = reply.json(list[Raw])
            if reply.next_url is None:
                return entries, None
            # Only the cursor is taken from the link, so it cannot lead to another origin.
            cursors = parse_qs(urlsplit(reply.next_url).query).get("max_id")
            if not cursors:
                raise FetchError("unexpected reply")
            return entries, cursors[0]

        return await read_pages(page, limit)

    async def _list(
        self, server: Server, path: str, limit: int, found: Found
    ) -> tuple[list[str], Ending]:
        entries, ending = await self._pages(server, path, limit, 80)
        ids = []
        for raw in entries:
            with suppress(ValueError):  # such as a relay or a blog, without a profile page
                ids.append(found.see(mapping.profile(json.decode(raw, type=Account), server.name)))
        return ids, ending

    async def _read_posts(
        self, server: Server, path: str, target: Target, found: Found
    ) -> str | None:
        """The mark is the newest status's row id, which holds only on the server that gave it."""
        host, _, since_id = (target.mark or "").partition("/")
        since = since_id if host == server.name else None
        entries, ending = await self._pages(server, path, self._settings.crawl_posts, 40, since)
        newest = None
        for raw in entries:
            with suppress(ValueError):
                status = json.decode(raw, type=Status)
                author = mapping.account_id(status.account.username, status.account.url)
                # A server speaks only for the account that was asked about, and its own posts.
                own_uri = server.name != target.host or _is_hosted(status.uri, target.host)
                if author == target.account_id and own_uri:
                    mapping.add_status(found, status, server.name)
                    newest = newest or status.id
        return f"{server.name}/{newest}" if newest and ending != "stuck" else target.mark


async def _read_robots(server: Server) -> RobotFileParser:
    try:
        reply = await server.get("/robots.txt")
    except FetchError as error:  # RFC 9309: while it is unreachable, nothing is allowed
        server.give_up(str(error))
        raise
    robots = RobotFileParser()
    robots.parse(reply.body.decode(errors="replace").splitlines() if reply.status == 200 else [])
    return robots


def _is_hosted(uri: str, host: str) -> bool:
    return uri.startswith((f"https://{host}/", f"tag:{host},"))


def _is_gone(reply: Reply) -> bool:
    return reply.status == 410 or (reply.status == 404 and reply.error().get("error") == _NOT_FOUND)


def _state(account: Account, follows: list[str], ending: Ending, at_home: bool) -> str:
    if account.hide_collections:
        return "hidden"
    if not at_home:
        return "partial"
    # Before 4.3, a hidden list is just an empty one.
    if account.following_count and not follows and ending == "end":
        return "hidden"
    return list_state(len(set(follows)), ending, account.following_count)
