"""Turns Mastodon's accounts and statuses into profiles and posts.

An account's id is `user@host`, with the host of its profile page. Every server spells that the
same way, unlike its own row ids, and unlike `acct`, which drops the domain of local accounts.
A post's id is its `uri`.
"""

import re
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlsplit

from msgspec import Meta, Struct, convert

from followlens.sources.crawl.found import Found, Post, Profile, parse_time
from followlens.sources.mastodon.markup import plain_text

ACCOUNT_ID = re.compile(r"[\w.~-]{1,256}@(?=.{4,253}\Z)(?:[a-z0-9-]{1,63}\.)+[a-z][a-z0-9-]{1,62}")
_OPT_OUT_TAG = re.compile(r"#no_?(?:bots?|index|search|archive)\b", re.IGNORECASE)
_PUBLIC = ("public", "unlisted")

# Ids are opaque strings, and numbers before Mastodon 2.0. They end up in request paths.
LocalId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")] | int


class Emoji(Struct):
    shortcode: str


class Mention(Struct):
    id: LocalId
    username: str
    url: str


class Account(Mention):
    acct: str
    display_name: str | None = None
    note: str | None = None
    followers_count: Annotated[int, Meta(lt=2**62)] | None = None
    following_count: int | None = None
    emojis: list[Emoji] = []
    bot: bool | None = None
    suspended: bool | None = None
    discoverable: bool | None = None
    indexable: bool | None = None
    noindex: bool | None = None
    hide_collections: bool | None = None


class Status(Struct):
    id: LocalId
    uri: Annotated[str, Meta(pattern=r"^[^\x00-\x20]{1,2000}\Z")]
    account: Account
    visibility: str
    created_at: str
    content: str | None = None
    spoiler_text: str | None = None
    language: str | None = None
    in_reply_to_id: LocalId | None = None
    in_reply_to_account_id: LocalId | None = None
    mentions: list[Mention] = []
    emojis: list[Emoji] = []
    reblog: "Status | None" = None
    quote: dict[str, Any] | None = None


def account_id(username: str, url: str) -> str:
    host = (urlsplit(url).hostname or "").encode("idna").decode()
    name = f"{username}@{host}".lower()
    if not ACCOUNT_ID.fullmatch(name):
        raise ValueError("the account has no usable user name and profile address")
    return name


def host_of(account_id: str) -> str:
    return account_id.rpartition("@")[2]


def has_opted_out(bio: str, discoverable: bool | None, noindex: bool | None = None) -> bool:
    return discoverable is False or bool(noindex) or bool(_OPT_OUT_TAG.search(bio))


def profile(account: Account, server: str | None = None) -> Profile:
    """`server` is the one that was asked; a file does not say."""
    key = account_id(account.username, account.url)
    emoji = [one.shortcode for one in account.emojis]
    bio = plain_text(account.note or "", emoji=emoji)
    at_home = host_of(key) == server if server else "@" not in account.acct
    count = account.followers_count
    opted_out = has_opted_out(bio, account.discoverable, account.noindex)
    return Profile(
        key,
        key,
        account.display_name or None,
        bio or None,
        count if count is not None and count >= 0 else None,  # -1 hides it
        account.url if account.url.startswith(("https://", "http://")) else None,
        account.bot,
        removed="suspended" if account.suspended else "opted_out" if opted_out else None,
        is_whole=at_home,
        via=None if at_home or not server else f"{server}/{account.id}",
    )


def withheld(status: Status) -> str | None:
    """Why the status may not be stored, if so."""
    if status.visibility not in _PUBLIC:
        return "private"
    return "opted_out" if status.account.indexable is False else None


def add_status(found: Found, status: Status, server: str | None = None) -> None:
    if status.visibility not in _PUBLIC:
        return
    author = found.see(profile(status.account, server))
    shown = status.reblog or status
    if withheld(status) or withheld(shown):
        return
    mentioned = _mentioned(shown)
    post = Post(status.uri, author, _text(shown, mentioned), parse_time(status.created_at))
    post.lang = shown.language
    if status.reblog:
        post.repost_of = shown.uri
        post.target_account_id = found.see(profile(shown.account, server))
    else:
        post.mentions = [key for key, _ in mentioned]
        _link_quote(found, post, status, server)
        _link_reply(post, status, mentioned)
    found.add(post)


def _mentioned(status: Status) -> list[tuple[str, Mention]]:
    mentioned = []
    for mention in status.mentions:
        with suppress(ValueError):
            mentioned.append((account_id(mention.username, mention.url), mention))
    return mentioned


def _text(status: Status, mentioned: list[tuple[str, Mention]]) -> str:
    links = {mention.url: key for key, mention in mentioned}
    body = plain_text(status.content or "", links, [one.shortcode for one in status.emojis])
    return "\n".join(filter(None, (status.spoiler_text, body)))


def _link_quote(found: Found, post: Post, status: Status, server: str | None) -> None:
    if value := (status.quote or {}).get("quoted_status"):
        quoted = convert(value, Status)
        if quoted.visibility in _PUBLIC:
            post.quote_of = quoted.uri
            post.target_account_id = found.see(profile(quoted.account, server))


def _link_reply(post: Post, status: Status, mentioned: list[tuple[str, Mention]]) -> None:
    """A reply names its parent by row id, which gives the `uri` only in one's own thread."""
    if status.in_reply_to_id is None:
        return
    accounts = {one.id: key for key, one in mentioned} | {status.account.id: post.account_id}
    post.target_account_id = accounts.get(status.in_reply_to_account_id or "")
    stem, _, own_id = status.uri.rpartition("/")
    if post.target_account_id == post.account_id and own_id == str(status.id):
        post.reply_to = f"{stem}/{status.in_reply_to_id}"
