"""What X's formats share: how text is escaped, reposts are marked and profiles are named."""

import re

from followlens.sources.options import ReadOptions
from followlens.sources.records import Records

NETWORK = "x"
ENTITIES = [("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")]  # in this order, text is decoded once
REPOST_PREFIX = r"^RT @(?P<handle>\w+): ?"
CUT_WORD = r"(^|\s)\S*…$"
UNKNOWN_POST = "unknown"  # what a repost names when its file does not give the original's id

_REPOST_PREFIX, _CUT_WORD = re.compile(REPOST_PREFIX), re.compile(CUT_WORD)


def unescape(text: str) -> str:
    if "&" in text:
        for entity, character in ENTITIES:
            text = text.replace(entity, character)
    return text


def split_repost(text: str) -> tuple[str, str] | None:
    """The original's author and text, without the word that X cut short."""
    prefix = _REPOST_PREFIX.match(text)
    return (prefix["handle"], _CUT_WORD.sub("", text[prefix.end() :])) if prefix else None


def add_profile(
    records: Records,
    account_id: str,
    handle: str | None,
    name: str | None = None,
    bio: str | None = None,
    followers: int | None = None,
    protected: bool | None = False,
) -> None:
    if protected:
        records.removal("private", account_id)
    elif handle:
        url = f"https://x.com/{handle}"
        records.account(account_id, handle, name, unescape(bio) if bio else None, followers, url)


def add_listed(records: Records, account_id: str, options: ReadOptions) -> None:
    """The follow that a user's place in someone's list stands for."""
    if options.follows_of:
        records.follow(options.follows_of, account_id)
    if options.followers_of:
        records.follow(account_id, options.followers_of)
