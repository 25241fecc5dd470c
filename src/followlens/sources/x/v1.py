"""Twitter API v1.1: tweets, searches, the stream, users and lists of ids."""

from datetime import datetime
from functools import partial
from typing import Any

from msgspec import Struct

from followlens.lake.schema import handle_id
from followlens.sources.formats import JsonFormat
from followlens.sources.options import NoRecordsError, ReadOptions
from followlens.sources.records import Records
from followlens.sources.x import text as x

_MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)  # noqa: SIM905
}


class Identified(Struct, gc=False):
    id_str: str | None = None
    id: int | str | float | None = None

    def key(self) -> str:
        if self.id_str:
            return self.id_str
        if self.id is None or isinstance(self.id, float):
            raise ValueError("an id is missing, or was turned into a float and lost digits")
        return str(self.id)


class User(Identified, gc=False):
    screen_name: str | None = None
    name: str | None = None
    description: str | None = None
    followers_count: int | None = None
    protected: bool | None = None


class Entities(Struct, gc=False):
    user_mentions: list[User] | None = None


class Extended(Struct, gc=False):
    full_text: str | None = None
    text: str | None = None
    entities: Entities | None = None


class Deleted(Struct, gc=False):
    status: Identified | None = None


class Value(User, gc=False):
    """A tweet, or whatever else the API sends: one shape lets a file be decoded in one pass."""

    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extended | None = None
    note_tweet: Extended | None = None
    entities: Entities | None = None
    user: User | None = None
    created_at: str | None = None
    lang: str | None = None
    retweeted_status: "Value | None" = None
    quoted_status: "Value | None" = None
    quoted_status_id_str: str | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | str | float | None = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_user_id: int | str | float | None = None

    statuses: "list[Value] | None" = None
    users: list[User] | None = None
    ids: list[int | str] | None = None
    delete: Deleted | None = None
    recipient_id: int | str | None = None  # of a direct message


def _recognises(value: dict[str, Any]) -> bool:
    user = value.get("user")
    is_tweet = isinstance(user, dict) and not {"id_str", "screen_name"}.isdisjoint(user)
    return (
        (is_tweet and not {"text", "full_text"}.isdisjoint(value))
        or isinstance(value.get("retweeted_status"), dict)
        or {"id_str", "screen_name", "friends_count"} <= value.keys()
        or (isinstance(value.get("statuses"), list) and "search_metadata" in value)
        or ("next_cursor" in value and not {"ids", "users"}.isdisjoint(value))
        or (isinstance(value.get("delete"), dict) and "status" in value["delete"])
        or ("recipient_id" in value and "sender_id" in value)
        or ("id_str" in value and isinstance(user, dict))
    )


def _convert(options: ReadOptions, value: Value, records: Records) -> None:
    if value.recipient_id is not None:
        return
    if value.user is not None:
        add_tweet(value, value.user, records)
    elif value.statuses is not None:
        for tweet in value.statuses:
            _convert(options, tweet, records)
    elif value.users is not None or value.screen_name:
        for user in [value] if value.users is None else value.users:
            _add_user(user, records)
            x.add_listed(records, user.key(), options)
    elif value.ids is not None:
        if not (options.follows_of or options.followers_of):
            raise NoRecordsError(
                "a list of ids that does not say whose it is. "
                "Pass --follows-of ID or --followers-of ID."
            )
        for listed in value.ids:
            x.add_listed(records, str(listed), options)
    elif value.delete and value.delete.status:
        records.removal("deleted", post_id=value.delete.status.key())
    elif value.text is not None or value.full_text is not None or value.id_str:
        raise ValueError("no 'user' field, so the tweet has no author")
    # Anything else is one of the stream's notices.


def add_tweet(tweet: Value, author: User, records: Records) -> None:
    original = tweet.retweeted_status
    _add_user(author, records)
    if author.protected or (original and original.user and original.user.protected):
        return
    text, entities = _whole(original or tweet)
    mentioned = [user for user in (entities and entities.user_mentions) or () if user.id != "-1"]
    repost_of = reply_to = quote_of = target = None
    named = original or tweet.quoted_status
    if named and named.user:
        _add_user(named.user, records)
        target = _account_id(named.user)
    if original:
        repost_of = _either(original.id_str, original.id) or x.UNKNOWN_POST
        if not target and (repost := x.split_repost(tweet.full_text or tweet.text or "")):
            target = handle_id(repost[0])
    elif text.startswith("RT @") and (repost := x.split_repost(text)):
        repost_of, text = x.UNKNOWN_POST, repost[1]
        first = mentioned[0] if mentioned else None
        is_author = first and (first.screen_name or "").lower() == repost[0].lower()
        target = mentioned.pop(0).key() if is_author else handle_id(repost[0])
    else:
        reply_to = _either(tweet.in_reply_to_status_id_str, tweet.in_reply_to_status_id)
        quote_of = tweet.quoted_status_id_str
        if reply_to:
            target = _either(tweet.in_reply_to_user_id_str, tweet.in_reply_to_user_id)
    records.post(
        tweet.id_str or (None if tweet.id is None else tweet.key()),
        _account_id(author),
        x.unescape(text),
        parse_time(tweet.created_at) if tweet.created_at else None,
        tweet.lang,
        repost_of,
        reply_to,
        quote_of,
        target,
        tuple([user.id_str or _account_id(user) for user in mentioned]),
    )


def _whole(tweet: Value) -> tuple[str, Entities | None]:
    longest = tweet.note_tweet or tweet.extended_tweet or tweet
    text = longest.full_text or longest.text
    if text is None and longest.full_text is None:
        raise ValueError("no 'text' field")
    return text or "", longest.entities or tweet.entities


def _either(text: str | None, number: int | str | float | None) -> str | None:
    return text or (None if number is None or isinstance(number, float) else str(number))


def _account_id(user: User) -> str:
    if user.id_str is None and user.id is None and user.screen_name:
        return handle_id(user.screen_name)
    return user.key()


def _add_user(user: User, records: Records) -> None:
    x.add_profile(
        records,
        user.id_str or _account_id(user),
        user.screen_name,
        user.name,
        user.description,
        user.followers_count,
        user.protected,
    )


def parse_time(text: str) -> datetime:
    """`Wed Feb 10 18:00:00 +0000 2021`, by way of ISO 8601, as strptime is 20 times slower."""
    if month := _MONTHS.get(text[4:7]):
        text = f"{text[26:]}-{month}-{text[8:10]}T{text[11:19]}{text[20:25]}"
    return datetime.fromisoformat(text)


FORMAT = JsonFormat(
    "Twitter API v1.1",
    x.NETWORK,
    _recognises,
    lambda file: partial(_convert, file.options),
    Value,
    stateless=True,
)
