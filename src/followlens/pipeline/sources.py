"""The sources of a night's data: the seeded networks, and the drop folder."""

import logging
from collections.abc import Sequence

from followlens.pipeline.crawl import crawl, seeded_networks
from followlens.pipeline.drop_folder import import_dropped
from followlens.settings import Settings

log = logging.getLogger(__name__)

FILES = "files"


def list_sources(settings: Settings) -> list[str]:
    return [*seeded_networks(settings), FILES]


def fetch_source(settings: Settings, source: str, seeds: Sequence[str] = ()) -> None:
    log.info(import_dropped(settings) if source == FILES else crawl(settings, source, seeds))
