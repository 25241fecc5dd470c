"""The crawl stage: from seed accounts on a live network into the lake."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from followlens.catalog import crawls
from followlens.catalog.database import Database
from followlens.errors import FollowlensError
from followlens.lake.rewrite import compact
from followlens.local.postgres import open_database
from followlens.settings import Settings
from followlens.sources.bluesky.crawler import Bluesky
from followlens.sources.crawl.loop import CrawlLoop
from followlens.sources.crawl.network import Network
from followlens.sources.crawl.summary import CrawlSummary
from followlens.sources.mastodon.crawler import Mastodon
from followlens.storage import Storage

log = logging.getLogger(__name__)

NETWORKS: dict[str, Callable[[Settings], Network]] = {"bluesky": Bluesky, "mastodon": Mastodon}


def crawl(settings: Settings, network: str, seeds: Sequence[str] = ()) -> CrawlSummary:
    """Crawls from `seeds`, which are kept for later crawls, and the stored and configured ones.

    The budgets are the `crawl_*` settings. An outage raises FollowlensError, after saving what
    was fetched.
    """
    source = _source(settings, network)
    new = [source.seed_name(seed) for seed in seeds]
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database, database.lock(f"crawling {network}"):
        if not (new or _seeds(settings, database, source) or settings.crawl_accounts == 0):
            raise FollowlensError(
                f"There are no {network} seeds yet. Name accounts to start from with --seed."
            )
        run = crawls.begin(database, network)
        if run.visited:
            log.info(f"Resuming the {network} crawl after {run.visited:,} accounts")
        loop = CrawlLoop(settings, database, storage, source, run)
        try:
            summary = asyncio.run(loop.run(new, _configured(settings, source)))
        except FollowlensError as error:
            crawls.fail(database, run, str(error))
            raise
        crawls.finish(database, run)
    compact(storage)
    return summary


def seeded_networks(settings: Settings) -> list[str]:
    """The networks that a nightly run should crawl."""
    with open_database(settings) as database:
        return [
            network
            for network in NETWORKS
            if getattr(settings, f"{network}_seeds") or crawls.stored_seeds(database, network)
        ]


def list_seeds(settings: Settings, network: str) -> list[str]:
    with open_database(settings) as database:
        return _seeds(settings, database, _source(settings, network))


def drop_seeds(settings: Settings, network: str, seeds: Sequence[str]) -> None:
    """Later crawls no longer start from these. What was crawled stays in the lake."""
    source = _source(settings, network)
    names = [source.seed_name(seed) for seed in seeds]
    with open_database(settings) as database:
        stored = crawls.stored_seeds(database, network)
        if unknown := [name for name in names if name not in stored]:
            raise FollowlensError(
                f"{unknown[0]} is not a stored seed. See `followlens crawl {network} "
                f"--list-seeds`; those in the {network}_seeds setting are removed there."
            )
        crawls.drop_seeds(database, network, names)


def _source(settings: Settings, network: str) -> Network:
    if network not in NETWORKS:
        raise FollowlensError(f"Cannot crawl {network!r}. Choose {' or '.join(NETWORKS)}.")
    return NETWORKS[network](settings)


def _configured(settings: Settings, source: Network) -> list[str]:
    return [source.seed_name(seed) for seed in getattr(settings, f"{source.name}_seeds")]


def _seeds(settings: Settings, database: Database, source: Network) -> list[str]:
    return sorted({*crawls.stored_seeds(database, source.name), *_configured(settings, source)})
