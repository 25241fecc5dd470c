"""Works out from a table's header which kind of record it holds, and in which columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from followlens.sources.options import NoRecordsError, RefusedError

# Names are compared without case, spaces or punctuation. The earlier name wins.
_HANDLE = (
    "handle username screenname userscreenname authorusername authorhandle authorscreenname "
    "userusername userhandle accounthandle accountacct twitterhandle acct fromuser"
)
_AUTHOR_ID = "accountid authorid useridstr userid authordid fromuserid ownerid posterid uid did"
_AUTHOR = f"{_AUTHOR_ID} account author user"
_FOLLOWER = "follower source src from"
_FOLLOWEE = "followee followed following friend target dst dest destination to"


def _with(stems: str, suffixes: str) -> str:
    return " ".join(stem + end.strip("-") for stem in stems.split() for end in suffixes.split())


_NAMES: dict[str, dict[str, str]] = {
    "post": {
        "account_id": _AUTHOR,
        "handle": _HANDLE,
        "text": "fulltext text tweettext posttext rawcontent content tweet tweetcontent "
        "postcontent body message post statustext renderedcontent",
        "post_id": "postid tweetid statusid idstr id uri",
        "created_at": "createdat tweetcreatedat postedat publishedat datetime timestamp "
        "tweettime created date time",
        "lang": "lang language tweetlanguage",
        "repost_of": "repostof retweetof retweetedstatusid retweetstatusid retweetid "
        "retweettweetid retweetedtweetid referencedtweetsretweetedid reblogofid",
        "reply_to": "replyto inreplytostatusidstr inreplytostatusid inreplytotweetid "
        "inreplytoid replytostatusid replytoid referencedtweetsrepliedtoid",
        "quote_of": "quoteof quotedstatusidstr quotedstatusid quotedtweetid quotedtweettweetid "
        "referencedtweetsquotedid",
        "target_account_id": "targetaccountid",
        "reposted_account_id": "retweeteduserid retweetuserid",
        "replied_account_id": "inreplytouseridstr inreplytouserid inreplytoaccountid replytouserid",
        "mentions": "mentions mentionids mentionsuserid usermentions",
        "visibility": "visibility protected userprotected authorprotected",
    },
    "follow": {
        "follower_id": _with(_FOLLOWER, "id userid accountid nodeid did user -"),
        "followee_id": _with(_FOLLOWEE, "id userid accountid nodeid did user -"),
        "follower_handle": _with(_FOLLOWER, "handle username screenname"),
        "followee_handle": _with(_FOLLOWEE, "handle username screenname"),
    },
    "term": {
        "account_id": _AUTHOR,
        "handle": _HANDLE,
        "term": "term word token keyword hashtag",
        "count": "count n frequency freq occurrences tf",
    },
    "account": {
        "account_id": f"{_AUTHOR_ID} idstr id",
        "handle": _HANDLE,
        "name": "displayname name fullname",
        "bio": "bio description userdescription about",
        "follower_count": "followercount followerscount publicmetricsfollowerscount followers",
        "profile_url": "profileurl",
        "is_bot": "isbot bot",
    },
}
KINDS = list(_NAMES)
FIELDS = list(dict.fromkeys(field for fields in _NAMES.values() for field in fields))

_WHO = ("account_id", "handle")
_REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "post": [_WHO, ("text",)],
    "follow": [("follower_id", "follower_handle"), ("followee_id", "followee_handle")],
    "term": [_WHO, ("term",), ("count",)],
    "account": [_WHO, ("handle", "name", "bio", "follower_count")],
}
# What shows the kind that a table was meant to be: these columns, or else its file's name.
_TELLTALES = {
    "post": {"text", "fulltext", "postid", "tweetid", "statusid"},
    "follow": {"followerid", "followeeid", "follower", "followee"},
    "term": {"term"},
}
_FILE_NAMES = {"post": "posts|tweets", "follow": "follows|edges", "term": "terms"}


@dataclass(frozen=True)
class Layout:
    kind: str
    header: Sequence[str]
    positions: Mapping[str, int]  # of each field's column


def find_layout(header: Sequence[str], chosen: Mapping[str, str], kind: str = "") -> Layout | None:
    keys = [_key(name) for name in header]
    meant = kind or _meant_kind(keys)
    for candidate in [kind] if kind else KINDS:
        positions = _positions(candidate, keys, chosen)
        if _missing(candidate, positions):
            continue
        # Posts that lack their text would pass for accounts, and so would `id,name` of anything.
        vague = len(positions) < 3 and "handle" not in positions
        if candidate == "account" and not kind and (meant or (vague and "id" in keys)):
            continue
        return Layout(candidate, header, positions)
    return None


def explain(
    rows: Sequence[Sequence[str]], chosen: Mapping[str, str], file_name: str
) -> RefusedError:
    """Why none of these rows is a header."""
    named = next((k for k, n in _FILE_NAMES.items() if re.match(rf"({n})\.", file_name, re.I)), "")
    rows = [row for row in rows if any(row)] or [[]]
    header = max(rows, key=lambda row: sum(_key(name) in _KNOWN for name in row))
    keys = [_key(name) for name in header]
    columns = ", ".join(repr(name[:30]) for name in header[:12])
    if kind := _meant_kind(keys) or named:
        missing = _missing(kind, _positions(kind, keys, chosen))
        if missing and (len(header) > 1 or named):
            return RefusedError(
                f"{kind}s need a column {missing}, but its columns are {columns}. "
                f"Rename one, or pass --column {missing}=NAME."
            )
    return NoRecordsError(
        f"not posts, follows, accounts or terms (it starts with {columns}). "
        "If it is, name its columns with --column FIELD=NAME."
    )


def _key(name: str) -> str:
    plain = re.sub(r"\((utc|gmt)\)", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"[\W_]+", "", plain)


def _meant_kind(keys: Sequence[str]) -> str:
    return next((kind for kind, names in _TELLTALES.items() if names.intersection(keys)), "")


def _positions(kind: str, keys: list[str], chosen: Mapping[str, str]) -> dict[str, int]:
    positions = {}
    for field, name in chosen.items():
        if field in _NAMES[kind] and name:
            if _key(name) in keys:
                positions[field] = keys.index(_key(name))
            elif name.isdecimal() and 0 < int(name) <= len(keys):
                positions[field] = int(name) - 1

    def find(field: str, names: str) -> None:
        free = (keys.index(name) for name in names.split() if name in keys)
        position = next((p for p in free if p not in positions.values()), None)
        if position is not None and field not in positions and chosen.get(field) != "":
            positions[field] = position

    for field, names in _NAMES[kind].items():
        find(field, names)
    # `user_id,friend_id` and `user_id,follower_id`: the account is the other end.
    one_end = keys[next(iter(positions.values()))] if len(positions) == 1 else ""
    if kind == "follow" and re.match("followe|friend.|following.", one_end):
        other = "followee" if one_end.startswith("follower") else "follower"
        find(f"{other}_id", _AUTHOR)
        find(f"{other}_handle", _HANDLE)
    return positions


def _missing(kind: str, positions: Mapping[str, int]) -> str | None:
    if kind == "account" and len(positions) < 2:
        return "handle" if "account_id" in positions else "account_id"
    return next((need[0] for need in _REQUIRED[kind] if positions.keys().isdisjoint(need)), None)


_KNOWN = {name for fields in _NAMES.values() for names in fields.values() for name in names.split()}
