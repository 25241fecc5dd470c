"""Erases an account for good: works out who is meant, sets the tombstones, then purges."""

import re
from collections import Counter
from dataclasses import dataclass

from followlens.catalog.erasures import forget_account
from followlens.catalog.tombstones import erased_for_good, tombstones
from followlens.errors import FollowlensError
from followlens.lake.directory import Directory
from followlens.lake.erasing import Eraser
from followlens.lake.footprint import footprint, is_named
from followlens.lake.schema import NO_HANDLE, handle_id
from followlens.local.postgres import open_database
from followlens.pipeline.purging import Purge, purge_erased
from followlens.settings import Settings
from followlens.storage import Storage

_LONGEST = 500
_PROFILE_LINKS = {
    r"https?://(?:www\.|mobile\.)?(?:twitter|x)\.com/(\w+)/?(?:\?.*)?": r"@\1",
    r"https?://bsky\.app/profile/([^/?]+)/?": r"\1",
    r"https?://([^/]+)/@(\w+)/?": r"\2@\1",
}
_PUBLISHED = """
    SELECT DISTINCT account_id, handle, name FROM published.accounts
    WHERE account_id = %(given)s OR lower(ltrim(handle, '@')) = lower(ltrim(%(given)s, '@'))
"""


@dataclass(frozen=True)
class Subject:
    account_id: str  # `@handle` if no id is known
    aliases: list[str]  # its `@handles`, and other spellings of those in the lake
    names: list[str]
    counts: Counter[str]  # its records in the lake, by kind
    is_known: bool  # something stored names it
    is_forgotten: bool


def identify(settings: Settings, account: str) -> Subject:
    """`account` is an id, a handle or a profile's link. A number is an id, unless it has an @."""
    given = _plain(account)
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        # A published run may know an account that the lake no longer has.
        directory = Directory(storage, database.query(_PUBLISHED, {"given": given}))
        ids = _ids(directory, given)
        key = ids[0]
        everything = {*ids, *directory.handles(ids)}
        found = footprint(storage, Eraser(everything))
        everything |= found.ids
        frontier = "SELECT FROM catalog.crawl_accounts WHERE account_id = ANY (%s)"
        is_known = bool(
            found.counts
            or key in directory
            or tombstones(database, "account", everything)
            or database.query(frontier, [list(everything)])
            or is_named(storage, Eraser(everything))
        )
        is_forgotten = everything <= erased_for_good(database).keys()
    names = sorted(filter(None, directory.display_names(everything)))
    return Subject(key, sorted(everything - {key}), names, found.counts, is_known, is_forgotten)


def forget(settings: Settings, subject: Subject) -> Purge:
    """Analysts lose the account before anything is purged."""
    with open_database(settings) as database:
        forget_account(database, subject.account_id, subject.aliases)
    return purge_erased(settings, forgotten_only=True)


def _plain(account: str) -> str:
    given = account.strip()
    for link, spelling in _PROFILE_LINKS.items():
        if match := re.fullmatch(link, given, re.IGNORECASE):
            given = match.expand(spelling)
    if not (0 < len(given.lstrip("@")) <= _LONGEST and given.isprintable()):
        raise FollowlensError("That is no account. Give an id, an @handle or a profile's link.")
    if handle_id(given) == NO_HANDLE:
        raise FollowlensError("Many accounts show that handle. Give the account's DID.")
    return given


def _ids(directory: Directory, given: str) -> list[str]:
    """The account's own id first."""
    is_handle = given.startswith("@")
    if given.isdecimal() or given.startswith("did:"):
        return [given]
    holders = [given] if given in directory and not is_handle else directory.holders(given)
    if len(holders) > 1:
        raise FollowlensError(
            f"Several accounts have that handle. Give an id: {', '.join(holders[:5])}."
        )
    if holders:
        # An id can be a handle too, as in an edge list, unless that is another account's.
        is_own = directory.holders(given) in ([], holders)
        return [*holders, handle_id(given)] if is_own else holders
    # Mastodon's ids are addresses.
    return [handle_id(given), *([handle_id(given)[1:]] if "@" in given[1:] else [])]
