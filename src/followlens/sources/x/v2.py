"""X API v2: response pages, the stream, compliance results, and twarc's flattened tweets."""

import re
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from msgspec import Struct, field

from followlens.lake.schema import handle_id
from followlens.sources.formats import JsonFormat
from followlens.sources.options import NoRecordsError, ReadOptions
from followlens.sources.records import Records
from followlens.sources.x import text as x

_LIST_URL = re.compile(r"/2/users/(\d+)/(following|followers)\b")


class Metrics(Struct, gc=False):
    followers_count: int | None = None


class Twarc(Struct, gc=False):
    url: str = ""


class Entities(Struct, gc=False):
    mentions: "list[Value] | None" = None


class Includes(Struct, gc=False):
    users: "list[Value] | None" = None
    tweets: "list[Value] | None" = None
    posts: "list[Value] | None" = None


class Value(Struct, gc=False):
    """A page, a post, a user or a reference. The API spells some fields in two ways."""

    data: "list[Value] | Value | None" = None
    includes: Includes | None = None
    twarc: Twarc | None = field(default=None, name="__twarc")

    id: str | int | None = None
    type: str | None = None
    text: str | None = None
    note_tweet: "Value | None" = None
    note_post: "Value | None" = None
    author_id: str | int | None = None
    author: "Value | None" = None
    created_at: str | None = None
    lang: str | None = None
    in_reply_to_user_id: str | int | None = None
    referenced_tweets: "list[Value] | None" = None
    referenced_posts: "list[Value] | None" = None
    edit_history_tweet_ids: list[str] | None = None
    edit_history_post_ids: list[str] | None = None
    entities: Entities | None = None

    username: str | None = None
    name: str | None = None
    description: str | None = None
    protected: bool | None = None
    public_metrics: Metrics | None = None

    action: str | None = None
    reason: str | None = None
    tweet_count: int | None = None


def _recognises(value: dict[str, Any]) -> bool:
    data = value.get("data")
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict):
        marks = {"author_id", "username", "tweet_count", "edit_history_tweet_ids"}
        return not marks.isdisjoint(first) or first.keys() == {"id", "text"}
    marks = {"__twarc", "referenced_tweets", "referenced_posts", "note_tweet", "note_post"}
    marks |= {"edit_history_tweet_ids", "public_metrics"}
    nested = any(isinstance(value.get(key), dict | list) for key in marks)
    return nested or (value.get("action") == "delete" and {"id", "reason"} <= value.keys())


def _convert(options: ReadOptions, value: Value, records: Records) -> None:
    if value.twarc and (listed := _LIST_URL.search(value.twarc.url)):
        owner, following = listed[1], listed[2] == "following"
        options = replace(
            options,
            follows_of=owner if following else None,
            followers_of=None if following else owner,
        )
    includes = value.includes or Includes()
    users = {user.id: user for user in includes.users or ()}
    posts = {post.id: post for post in includes.tweets or includes.posts or ()}
    for user in users.values():
        _add_user(user, records)
    by_handle = {(user.username or "").lower(): user.id for user in users.values()}
    for item in value.data if isinstance(value.data, list) else [value.data or value]:
        if item.text is not None:
            _add_post(item, users, posts, by_handle, records)
        elif item.username:
            _add_user(item, records)
            x.add_listed(records, str(item.id), options)
        elif item.action == "delete" and item.id:
            # The results of a compliance job on users look just like those of one on posts.
            reason = "private" if item.reason == "protected" else "deleted"
            records.removal(reason, str(item.id), str(item.id))
        elif item.tweet_count is not None:
            raise NoRecordsError("it holds counts of posts, not the posts.")
        elif item.id:
            records.reject("no 'text' field")
        # Anything else is an empty page or an error report.


def _add_post(
    post: Value,
    users: dict[Any, Value],
    posts: dict[Any, Value],
    by_handle: dict[str, Any],
    records: Records,
) -> None:
    def author_of(item: Value) -> tuple[str | None, bool]:
        if item.author and item.author.id:
            _add_user(item.author, records)
        user = item.author or users.get(item.author_id) or Value()
        return _text(item.author_id or user.id), bool(user.protected)

    account_id, private = author_of(post)
    if not account_id:
        records.reject("no 'author_id' field; ask the API for it")
        return
    named = {
        r.type: posts.get(r.id, r) for r in post.referenced_tweets or post.referenced_posts or ()
    }
    original = named.get("retweeted") or named.get("reposted")
    reply, quote = (None, None) if original else (named.get("replied_to"), named.get("quoted"))
    target, target_private = author_of(original or reply or quote or Value())
    if private or (original and target_private):
        return
    source = original if original and original.text is not None else post
    whole = source.note_tweet or source.note_post or source
    text = whole.text or ""
    entities = whole.entities or source.entities
    mentions = [
        str(
            user.id
            or by_handle.get((user.username or "").lower())
            or handle_id(user.username or "")
        )
        for user in (entities and entities.mentions) or ()
    ]
    repost_of = _text(original and original.id)
    if source is post and (repost := x.split_repost(text)):
        text, repost_of = repost[1], repost_of or x.UNKNOWN_POST
        target = target or (mentions.pop(0) if mentions else handle_id(repost[0]))
    records.post(
        _text(post.id),
        account_id,
        x.unescape(text),
        datetime.fromisoformat(post.created_at) if post.created_at else None,
        post.lang,
        repost_of,
        _text(reply and reply.id),
        _text(quote and quote.id),
        target or _text(reply and post.in_reply_to_user_id),
        mentions,
    )
    for version in post.edit_history_tweet_ids or post.edit_history_post_ids or ():
        if post.id and int(version) < int(post.id):
            records.removal("deleted", post_id=version)


def _text(value: object) -> str | None:
    return str(value) if value else None


def _add_user(user: Value, records: Records) -> None:
    if user.id is None:
        raise ValueError("a user has no 'id' field")
    followers = user.public_metrics.followers_count if user.public_metrics else None
    x.add_profile(
        records, str(user.id), user.username, user.name, user.description, followers, user.protected
    )


FORMAT = JsonFormat(
    "X API v2",
    x.NETWORK,
    _recognises,
    lambda file: partial(_convert, file.options),
    Value,
    stateless=True,
)
