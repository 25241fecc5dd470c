"""Purges the stored copies of what has a tombstone.

Every step can be repeated, and a tombstone is marked as purged only after all of them, so whatever
a kill or a busy stage leaves undone is done by the next call.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from followlens.catalog import erasures
from followlens.catalog.database import Database, DatabaseError
from followlens.catalog.erasures import REVERSIBLE, Tombstone
from followlens.errors import FollowlensError
from followlens.lake import leases, rewrite
from followlens.local.postgres import open_database
from followlens.pipeline import locks
from followlens.settings import Settings
from followlens.storage import Storage

log = logging.getLogger(__name__)

CRAWLS = ["crawling bluesky", "crawling mastodon"]
# Those that read the lake, or use corpora, checkpoints, models or scratch.
STAGES = [locks.CORPUS, locks.TRAINING, "making recommendations"]


@dataclass
class Purge:
    accounts: int = 0
    posts: int = 0
    waits_for: list[str] = field(default_factory=list)  # what kept it from being finished


def purge_erased(settings: Settings, *, forgotten_only: bool = False) -> Purge:
    """Purges forgotten accounts, and the networks' removals when a batch of them is due."""
    days = None if forgotten_only else settings.purge_after_days
    with open_database(settings) as database:
        if not _due(database, days):
            return Purge()
        with database.lock("purging", wait=True):
            outcome = _purge(database, Storage(settings.storage_uri), settings, days)
    if outcome.waits_for:
        log.info("A purge is unfinished while busy with %s", " and ".join(outcome.waits_for))
    return outcome


def _due(database: Database, days: float | None) -> list[Tombstone]:
    batch = [] if days is None else erasures.unpurged_batch(database, days)
    return erasures.unpurged_for_good(database) + batch


def _purge(database: Database, storage: Storage, settings: Settings, days: float | None) -> Purge:
    from followlens.pipeline import scrubbing  # slow to load, and seldom needed

    due, started = _due(database, days), time.time()
    # A writer that began before the tombstones could add to the lake after it is purged.
    with _locked(database, CRAWLS) as writers:
        pass
    if leases.writers(storage):
        writers.append("importing")
    if writers:  # which may also be bringing a hidden account back
        due = [one for one in due if one.reason not in REVERSIBLE]
    if not due:
        return Purge(waits_for=writers)
    accounts, posts = ([one.id for one in due if one.kind == kind] for kind in ("account", "post"))
    outcome = Purge(len(accounts), len(posts), writers)
    with _locked(database, STAGES) as busy:
        outcome.waits_for += busy
        if busy:
            return outcome
        log.info("Purging the stored copies of what was erased")
        eraser = rewrite.eraser_for(storage, accounts, posts)
        words = scrubbing.own_words(storage, settings, eraser)
        with database.lock("publishing", wait=True):
            scrubbing.scrub_models(storage, eraser, words)
            scrubbing.scrub_database(database, eraser, words, due)
        scrubbing.drop_corpora(storage, due)
        # The lake goes last, since it is what tells the accounts' handles, names and words.
        rewrite.purge(storage, eraser)
        scrubbing.drop_stale_terms(storage, settings)
    if not outcome.waits_for:
        scrubbing.drop_leftovers(database, storage, started)
        erasures.mark_purged(database, due)
    return outcome


@contextmanager
def _locked(database: Database, names: list[str]) -> Iterator[list[str]]:
    """Takes the locks that are free, and gives the names of the others."""
    with ExitStack() as stack:
        busy = []
        for name in names:
            try:
                stack.enter_context(database.lock(name))
            except DatabaseError:
                raise
            except FollowlensError:
                busy.append(name)
        yield busy
