"""Reads saved Mastodon statuses and accounts, and lists every Mastodon format."""

from typing import Any

from msgspec import convert

from followlens.sources.crawl.found import Found, read_each
from followlens.sources.formats import JsonFormat
from followlens.sources.mastodon import archive, mapping
from followlens.sources.records import Records

# A thread's context, and search results.
_LISTS = ("ancestors", "descendants", "statuses", "accounts")


def is_response(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    firsts = [value[key][0] for key in _LISTS if isinstance(value.get(key), list) and value[key]]
    is_status = {"account", "content", "visibility"} <= value.keys()
    return is_status or {"acct", "username", "url"} <= value.keys() or any(map(is_response, firsts))


def read_response(value: dict[str, Any], records: Records) -> None:
    found = Found()
    if "account" in value:
        mapping.add_status(found, convert(value, mapping.Status))
    elif "acct" in value:
        found.see(mapping.profile(convert(value, mapping.Account)))
    elif lists := [value[key] for key in _LISTS if key in value]:
        read_each((entry for entries in lists for entry in entries), read_response, records)
    else:
        raise ValueError("not a Mastodon status or account")
    found.write(records)


FORMATS = [
    JsonFormat("Mastodon API", "mastodon", is_response, lambda _: read_response),
    JsonFormat("Mastodon archive", "mastodon", archive.is_outbox, archive.start_outbox),
    JsonFormat("Mastodon actor", "mastodon", archive.is_actor, lambda _: archive.read_actor),
]
