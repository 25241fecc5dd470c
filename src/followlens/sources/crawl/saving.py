"""Saves finished work: tombstones first, then one lake batch, then the frontier.

A kill between two steps makes the next crawl fetch that batch again. Records are keyed by their
ids and a follow list replaces the one before, so a repeat changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from followlens.catalog import erasures
from followlens.catalog.database import Database
from followlens.catalog.frontier import Frontier, Progress, Target
from followlens.catalog.tombstones import erased_for_good, restore, tombstones
from followlens.lake.erasing import Eraser
from followlens.lake.schema import handle_id
from followlens.lake.writer import open_batch
from followlens.sources.crawl.found import Found
from followlens.sources.crawl.network import Network, Visit
from followlens.sources.crawl.summary import CrawlSummary, count
from followlens.sources.records import Records
from followlens.storage import Storage


@dataclass
class Job:
    """One visit, or one check of several profiles or posts, and what came of it."""

    host: str
    visiting: Target | None = None
    profiles: Sequence[Target] = ()
    posts: Sequence[str] = ()
    result: Visit = field(default_factory=Visit)
    failure: str | None = None

    @property
    def account_ids(self) -> list[str]:
        return [target.account_id for target in (self.visiting, *self.profiles) if target]

    @property
    def via(self) -> str | None:
        return next((target.via for target in (self.visiting, *self.profiles) if target), None)


@dataclass
class Saver:
    database: Database
    storage: Storage
    network: Network
    frontier: Frontier
    summary: CrawlSummary

    def save(self, jobs: Sequence[Job]) -> None:
        found, progress = Found(), Progress()
        for job in jobs:
            if job.failure:
                ids = [*job.account_ids, *job.posts]
                progress.failed.update(ids)
                count(self.summary.failures, job.failure, len(ids))
            else:
                found.merge(job.result.found)
                progress.checked |= dict.fromkeys(job.account_ids)
                progress.checked_posts.update(job.posts)
        for profile in found.profiles.values():
            host = self.network.account_host(profile.account_id) or ""
            progress.met[profile.account_id] = host, profile.via
            if profile.is_whole:
                progress.checked[profile.account_id] = profile.follower_count
        eraser = self._eraser(found)
        self._drop_hearsay(found, progress)
        hidden = self._apply_removals(found, progress)
        for job in jobs:
            if job.visiting and not job.failure and job.visiting.account_id not in hidden:
                _add_links(progress, job.visiting, job.result)
        self._write(found, hidden, eraser, progress)
        self.frontier.record(progress)
        self.summary.visited += len(progress.marks)
        self.summary.profiles += len(progress.checked)

    def _eraser(self, found: Found) -> Eraser:
        """An account that was erased by its handle alone gets a tombstone for its id too."""
        erased = erased_for_good(self.database)
        for key, profile in found.profiles.items():
            if key not in erased and (reason := erased.get(handle_id(profile.handle or key))):
                erasures.erase_accounts(self.database, [key], reason)
        return Eraser(erased)

    def _drop_hearsay(self, found: Found, progress: Progress) -> None:
        """A list entry or a remote copy never replaces a profile that was fetched itself."""
        passing = found.profiles.keys() - progress.checked.keys()
        for account_id in self.frontier.with_own_profile(passing):
            if found.profiles.pop(account_id).removed:
                progress.doubted.add(account_id)

    def _apply_removals(self, found: Found, progress: Progress) -> set[str]:
        """Hides and restores accounts, hides posts, and returns who must not be stored."""
        named = {key for post in found.posts.values() for key in post.mentions}
        named.update(filter(None, (post.target_account_id for post in found.posts.values())))
        before = tombstones(self.database, "account", named | progress.met.keys())
        removed = found.removed_accounts()
        progress.hidden = removed.keys() - before.keys()
        for reason in set(removed.values()):
            if ids := [key for key in progress.hidden if removed[key] == reason]:
                self.summary.hidden += erasures.erase_accounts(self.database, ids, reason)
        for reason in set(found.removed_posts.values()):
            ids = [key for key, why in found.removed_posts.items() if why == reason]
            self.summary.removed_posts += erasures.erase_posts(self.database, ids, reason)

        seen_alive = (before.keys() & progress.met.keys()) - removed.keys()
        back = restore(self.database, seen_alive & progress.checked.keys())
        self.summary.restored += len(back)
        progress.doubted |= seen_alive - back
        for account_id in before.keys() - back:  # not even its removal is written again
            found.profiles.pop(account_id, None)
        return (before.keys() - back) | removed.keys()

    def _write(self, found: Found, hidden: set[str], eraser: Eraser, progress: Progress) -> None:
        originals = {post.repost_of for post in found.posts.values() if post.repost_of}
        if erased := tombstones(self.database, "post", originals | found.posts.keys()):
            found.posts = {
                key: post
                for key, post in found.posts.items()
                if key not in erased and post.repost_of not in erased
            }
        records = Records()
        found.write(records, hidden)
        name = self.network.name
        with open_batch(self.storage, f"crawl {name}", name) as batch:
            for kind, table in records.drain():
                batch.add(kind, eraser.apply(kind, table))
        progress.posts, progress.follows = batch.counts["post"], batch.counts["follow"]
        self.summary.posts += progress.posts
        self.summary.follows += progress.follows
        for account_id, state in found.list_states.items():
            if account_id not in hidden:
                count(self.summary.follow_lists, state)


def _add_links(progress: Progress, target: Target, visit: Visit) -> None:
    progress.marks[target.account_id] = visit.mark
    depth = (target.depth or 0) + 1
    followees = visit.found.follows.get(target.account_id, [])
    for account_id in (*set(followees), *set(visit.followers)):
        progress.depths[account_id] = min(depth, progress.depths.get(account_id, depth))
        progress.links[account_id] += target.is_new  # a refresh must not count its links again
