"""Reads the archive that Mastodon exports for an account: ActivityPub's actor and outbox."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, convert

from followlens.sources.crawl.found import Found, Post, Profile, parse_time, read_each
from followlens.sources.formats import Convert
from followlens.sources.inputs import InputFile
from followlens.sources.mastodon import mapping
from followlens.sources.mastodon.markup import plain_text
from followlens.sources.options import NoRecordsError, RefusedError
from followlens.sources.records import Records

_EVERYONE = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_ACTOR_TYPES = ("Person", "Service", "Application", "Group", "Organization")
_USER_IN_URI = re.compile(r"https?://[^/]+/(?:users/|@)([^/]+)")


class _Actor(Struct, rename="camel"):
    id: str
    type: str
    preferred_username: str
    url: str | None = None
    name: str | None = None
    summary: str | None = None
    discoverable: bool | None = None


class _Tag(Struct):
    type: str
    name: str = ""
    href: str = ""


class _Note(Struct, rename="camel"):
    id: str
    content: str | None = None
    summary: str | None = None
    content_map: dict[str, str] = {}
    in_reply_to: str | None = None
    quote: str | None = None
    tag: list[_Tag] = []


class _Activity(Struct):
    id: str
    type: str
    actor: str
    object: _Note | str
    published: str | None = None
    to: list[str] = []
    cc: list[str] = []


def is_actor(value: dict[str, Any]) -> bool:
    return value.get("type") in _ACTOR_TYPES and "preferredUsername" in value


def is_outbox(value: dict[str, Any]) -> bool:
    """The archive's likes and bookmarks are collections too, but of bare addresses."""
    items = value.get("orderedItems")
    return isinstance(items, list) and any(isinstance(item, dict) for item in items[:1])


def read_actor(value: dict[str, Any], records: Records) -> None:
    found = Found()
    found.see(_profile(convert(value, _Actor)))
    found.write(records)


def start_outbox(file: InputFile) -> Convert:
    owner = None
    if beside := file.sibling("actor.json"):
        try:
            owner = _profile(msgspec.json.decode(beside.read(), type=_Actor))
        except ValueError as error:
            raise RefusedError(
                f"the actor.json beside it is damaged ({error}). Export the archive again."
            ) from None

    def read_activity(value: Any, records: Records) -> None:
        activity = convert(value, _Activity)
        if activity.type in ("Create", "Announce") and _EVERYONE & {*activity.to, *activity.cc}:
            author = owner.account_id if owner else _account_in(activity.actor)
            if author is None:
                raise ValueError("the outbox does not name its user; put actor.json beside it")
            found = Found()
            found.add(_post(activity, author))
            found.write(records)

    if owner and owner.removed:
        raise NoRecordsError("its owner has opted out of discovery, so no post is taken.")
    return lambda value, records: read_each(value["orderedItems"], read_activity, records)


def _profile(actor: _Actor) -> Profile:
    key = mapping.account_id(actor.preferred_username, actor.id)
    bio = plain_text(actor.summary or "")
    return Profile(
        key,
        key,
        actor.name or None,
        bio or None,
        profile_url=actor.url,
        is_bot=actor.type in ("Service", "Application"),
        removed="opted_out" if mapping.has_opted_out(bio, actor.discoverable) else None,
    )


def _post(activity: _Activity, author: str) -> Post:
    at = parse_time(activity.published)
    note = activity.object
    if isinstance(note, str) or activity.type == "Announce":  # a boost comes without its text
        uri = note if isinstance(note, str) else note.id
        return Post(activity.id, author, "", at, repost_of=uri, target_account_id=_account_in(uri))
    mentioned: dict[str, str] = {}
    for tag in note.tag:
        if tag.type == "Mention":
            with suppress(ValueError):
                user = tag.name.lstrip("@").partition("@")[0]
                key = mapping.account_id(user, tag.href)
                # The tag names the actor, while the text links to the profile page.
                mentioned |= {tag.href: key, f"https://{mapping.host_of(key)}/@{user}": key}
    emoji = [tag.name for tag in note.tag if tag.type == "Emoji"]
    body = plain_text(note.content or "", mentioned, emoji)
    return Post(
        note.id,
        author,
        "\n".join(filter(None, (note.summary, body))),
        at,
        lang=next(iter(note.content_map), None),
        reply_to=note.in_reply_to,
        quote_of=note.quote,
        target_account_id=_account_in(note.in_reply_to or note.quote or ""),
        mentions=list(mentioned.values()),
    )


def _account_in(uri: str) -> str | None:
    with suppress(ValueError):
        if match := _USER_IN_URI.match(uri):
            return mapping.account_id(match[1], uri)
    return None
