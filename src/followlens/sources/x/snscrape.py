"""snscrape's JSON Lines for Twitter: tweets and users."""

from datetime import datetime
from typing import Any

from followlens.sources.formats import JsonFormat
from followlens.sources.records import Records
from followlens.sources.x import text as x


def _recognises(value: dict[str, Any]) -> bool:
    # Releases before 0.4 wrote no type.
    typed = str(value.get("_type")).startswith("snscrape.modules.twitter.")
    return typed or ("renderedContent" in value and isinstance(value.get("user"), dict))


def _convert(value: dict[str, Any], records: Records) -> None:
    if "username" in value:
        _add_user(value, records)
        return
    original = value.get("retweetedTweet")
    quote = None if original else value.get("quotedTweet")
    named = (original or quote or {}).get("user")
    target = (not original and value.get("inReplyToUser")) or named
    for user in filter(None, [value["user"], named]):
        _add_user(user, records)
    if value["user"].get("protected") or (original and named and named.get("protected")):
        return
    source = original if original and "user" in original else value  # else a bare reference
    records.post(
        _id(value),
        str(value["user"]["id"]),
        x.unescape(source["rawContent"] if "rawContent" in source else source["content"]),
        datetime.fromisoformat(value["date"]),
        value.get("lang"),
        _id(original),
        str(value["inReplyToTweetId"]) if value.get("inReplyToTweetId") else None,
        _id(quote),
        _id(target),
        [str(user["id"]) for user in source.get("mentionedUsers") or ()],
    )


def _id(item: dict[str, Any] | None) -> str | None:
    return str(item["id"]) if item else None


def _add_user(user: dict[str, Any], records: Records) -> None:
    x.add_profile(
        records,
        str(user["id"]),
        user["username"],
        user.get("displayname"),
        user.get("rawDescription") or user.get("description"),
        user.get("followersCount"),
        user.get("protected"),
    )


FORMAT = JsonFormat("snscrape", x.NETWORK, _recognises, lambda _: _convert, stateless=True)
