"""What the crawl loop needs from a network."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from followlens.catalog.frontier import Target
from followlens.sources.crawl.found import Found
from followlens.sources.crawl.http import Server


@dataclass
class Visit:
    found: Found = field(default_factory=Found)
    mark: str | None = None  # where the next visit stops reading posts
    followers: list[str] = field(default_factory=list)


class Network(Protocol):
    """The coroutines raise FetchError. An account that is gone is a profile with `removed` set."""

    name: str
    per_request: int  # profiles or posts that one check can ask for
    servers: dict[str, Server]

    def seed_name(self, typed: str) -> str:
        """The one spelling of a seed. Raises FollowlensError if it cannot name an account."""

    def account_host(self, account_id: str) -> str | None:
        """None for an id from another network."""

    def post_host(self, post_id: str) -> str | None:
        """None for a post that cannot be checked here."""

    def server(self, host: str, via: str | None = None) -> Server:
        """The server to ask about what lives on `host`."""

    async def find_seed(self, name: str, found: Found) -> str | None:
        """The account's id, or None if no account has the name."""

    async def visit(self, target: Target, visit: Visit, followers: int) -> None:
        """The profile, follows and new posts, and a sample of up to `followers` followers."""

    async def check_profiles(self, targets: Sequence[Target], found: Found) -> None: ...

    async def check_posts(self, post_ids: Sequence[str], found: Found) -> None: ...
