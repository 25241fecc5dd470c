"""X's account archive. Only the parts named here are read: never messages, circles or likes."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from followlens.sources.formats import Convert, JsonFormat
from followlens.sources.inputs import InputFile
from followlens.sources.json_values import objects
from followlens.sources.options import NoRecordsError, RefusedError
from followlens.sources.records import Records
from followlens.sources.x import text as x
from followlens.sources.x import v1

_PARTS = {"account", "tweet", "tweets", "deleted_tweet", "deleted_tweets", "following", "follower"}


def archive_format(part: str) -> JsonFormat:
    """For a file that assigns to `window.YTD.<part>`."""
    if part not in _PARTS:
        raise NoRecordsError("a part of an X archive with no public posts or follows.")
    return JsonFormat("X archive", x.NETWORK, lambda _: True, lambda file: _start(file, part))


def _start(file: InputFile, part: str) -> Convert:
    owner = _owner(file if part == "account" else file.sibling("account.js"))
    author = v1.User(id_str=owner["accountId"])
    profile = next(_entries(file.sibling("profile.js"), "profile"), {})
    notes = _long_texts(file)
    if part.startswith("tweet") and _is_protected(file):
        raise NoRecordsError("the account is protected, so its posts are for followers only.")

    def convert(value: dict[str, Any], records: Records) -> None:
        if part == "account":
            bio = profile.get("description", {}).get("bio")
            name = owner.get("accountDisplayName")
            x.add_profile(records, author.key(), owner["username"], name, bio)
        elif part == "following":
            records.follow(author.key(), value[part]["accountId"])
        elif part == "follower":
            records.follow(value[part]["accountId"], author.key())
        else:
            tweet = msgspec.convert(value.get("tweet", value), v1.Value, strict=False)
            if part.startswith("deleted"):
                records.removal("deleted", post_id=tweet.key())
                return
            note = notes.get(v1.parse_time(tweet.created_at)) if tweet.created_at else None
            if note and note[:20] in x.unescape(tweet.full_text or ""):
                tweet.note_tweet = v1.Extended(text=note.replace("&", "&amp;"))
            v1.add_tweet(tweet, author, records)

    return convert


def _owner(account_file: InputFile | None) -> dict[str, Any]:
    owner = next(_entries(account_file, "account"), {})
    if not isinstance(owner.get("accountId"), str):
        raise RefusedError(
            "its owner is named in account.js, which is not beside it. Import the whole archive."
        )
    return owner


def _long_texts(file: InputFile) -> dict[datetime, str]:
    """A long post is cut short among the tweets. Only its time ties it to its whole text."""
    return {
        datetime.fromisoformat(note["createdAt"]).replace(microsecond=0): note["core"]["text"]
        for note in _entries(file.sibling("note-tweet.js"), "noteTweet")
        if "createdAt" in note and "text" in note.get("core", {})
    }


def _is_protected(file: InputFile) -> bool:
    changes = _entries(file.sibling("protected-history.js"), "protectedHistory")
    latest: dict[str, Any] = max(changes, key=lambda c: c.get("protectedAt", ""), default={})
    return str(latest.get("action")).lower() == "protect"


def _entries(file: InputFile | None, key: str) -> Iterator[dict[str, Any]]:
    for item in objects(file) if file else ():
        if isinstance(item, tuple) and isinstance(item[1].get(key), dict):
            yield item[1][key]
