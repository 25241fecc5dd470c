import html
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.sources.mastodon.markup import plain_text
from tests.support.reading import read

NOON = "2026-01-01T12:00:00.000Z"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
ACTOR = "https://a.example/users/wren"
LINK = '<span class="h-card"><a href="https://b.example/@Kiln">@<span>Kiln</span></a></span>'


def account(user="wren", host="a.example", **more):
    acct = user if host == "a.example" else f"{user}@{host}"
    return {"id": user, "username": user, "acct": acct, "url": f"https://{host}/@{user}", **more}


def status(number, author, content="<p>hi</p>", **more):
    uri = f"{author['url'].replace('@', 'users/')}/statuses/{number}"
    base = {"id": str(number), "uri": uri, "created_at": NOON, "visibility": "public"}
    return base | {"account": author, "content": content, **more}


@pytest.fixture
def load(tmp_path):
    def load(value):
        path = tmp_path / "saved.json"
        path.write_text(json.dumps(value))
        return read(path)

    return load


def pick(rows, *columns):
    return [tuple(row[name] for name in columns) for row in rows]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>red</p><p>fox<br>den</p>", "red\nfox\nden"),
        ("jam &amp;amp; toast &lt;3", "jam &amp; toast <3"),
        ('<a href="/tags/tea">#<span>tea</span></a>', "#tea"),
        (
            '<a><span class="invisible">https://</span><span class="ellipsis">a.org/lo</span>'
            '<span class="invisible">ng</span></a>',
            "https://a.org/long",
        ),
        ('<p class="quote-inline">RE: <a>https://a.org/1</a></p><p>so true</p>', "so true"),
    ],
)
def test_markup_becomes_plain_text(markup, text):
    assert plain_text(markup) == text


@pytest.mark.parametrize("junk", ["<![x]", "<a ", "<", "<a href='", "<a", ":a"])
def test_a_long_run_of_broken_markup_is_quick(junk):
    assert plain_text(f"tea {junk * 200_000}", emoji=["pot"]).startswith("tea ")


@given(st.text("ab<>&;#\"'é/ ", max_size=30))
def test_escaped_text_comes_back_as_written(text):
    assert plain_text(f"<p>{html.escape(text)}</p>") == text.strip()


def test_boosts_replies_quotes_and_mentions(load):
    wren, kiln = account(), account("Kiln", "b.example")
    original = status(1, kiln, "<p>glaze :pot:</p>", emojis=[{"shortcode": "pot"}], language="en")
    reply = {"in_reply_to_id": "1", "in_reply_to_account_id": "Kiln", "mentions": [kiln]}
    posts = load(
        [
            status(2, wren, "", reblog=original),
            status(3, wren, f"<p>{LINK} yes</p>", spoiler_text="clay", **reply),
            status(4, wren, in_reply_to_id="3", in_reply_to_account_id="wren"),
            status(5, wren, quote={"state": "accepted", "quoted_status": original}),
        ]
    )["post"]
    assert pick(posts[:2], "account_id", "text", "lang", "mentions") == [
        ("wren@a.example", "glaze", "en", []),
        ("wren@a.example", "clay\n@kiln@b.example yes", None, ["kiln@b.example"]),
    ]
    assert pick(posts, "repost_of", "reply_to", "quote_of", "target_account_id") == [
        (original["uri"], None, None, "kiln@b.example"),
        (None, None, None, "kiln@b.example"),
        (None, f"{ACTOR}/statuses/3", None, "wren@a.example"),
        (None, None, original["uri"], "kiln@b.example"),
    ]


def test_every_server_gives_an_account_the_same_id(load):
    at_home = account(id="1", url="https://social.a.example/@wren")
    elsewhere = at_home | {"id": "99", "acct": "wren@a.example"}
    posts = load({"ancestors": [status(1, at_home)], "descendants": [status(2, elsewhere)]})["post"]
    assert pick(posts, "account_id") == [("wren@social.a.example",)] * 2


@pytest.mark.parametrize("visibility", ["private", "direct", "local", "limited"])
def test_posts_that_are_not_public_are_never_stored(load, visibility):
    secret = status(1, account(), "secret", visibility=visibility)
    found = load([secret, status(2, account(), "", reblog=secret), status(3, account())])
    assert pick(found["post"], "text") == [("hi",)]


def test_a_damaged_private_post_is_not_kept_as_a_reject(load):
    secret = status(1, account(url="nowhere"), "secret", visibility="direct", created_at=5)
    found = load([status(2, account()), secret, status(3, account())])
    assert "secret" not in repr(found)


@pytest.mark.parametrize(
    "flags",
    [
        {"discoverable": False},
        {"noindex": True},
        {"note": '<p><a href="/tags/nobot">#<span>NoBot</span></a></p>'},
        {"suspended": True},
    ],
)
def test_opted_out_authors_leave_only_a_removal(load, flags):
    theirs = status(1, account("kiln", **flags))
    found = load([theirs, status(2, account(discoverable=None), "", reblog=theirs)])
    assert not found["post"]
    assert set(pick(found["removal"], "account_id")) == {("kiln@a.example",)}
    assert pick(found["account"], "account_id") == [("wren@a.example",)]


def activity(number, content, to=(PUBLIC,), cc=(), **note):
    uri = f"{ACTOR}/statuses/{number}"
    body = {"id": uri, "type": "Note", "summary": None, "content": content, **note}
    about = {"actor": ACTOR, "published": NOON, "to": to, "cc": cc}
    return {"id": f"{uri}/activity", "type": "Create", "object": body, **about}


def write_archive(folder, items, **flags):
    actor = {"id": ACTOR, "type": "Person", "preferredUsername": "wren", "summary": "<p>Pots</p>"}
    folder.mkdir()
    for name, value in {
        "actor": actor | flags,
        "outbox": {"type": "OrderedCollection", "orderedItems": items},
        "likes": {"type": "OrderedCollection", "orderedItems": ["https://b.example/1"]},
    }.items():
        context = {"@context": "https://www.w3.org/ns/activitystreams"}
        (folder / f"{name}.json").write_text(json.dumps(context | value))
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_an_account_archive(tmp_path, packing):
    theirs = "https://b.example/users/Kiln/statuses/9"
    mention = {"type": "Mention", "href": "https://b.example/users/Kiln", "name": "@Kiln@b.example"}
    followers = [f"{ACTOR}/followers"]
    items = [
        activity(1, f"<p>{LINK} yes</p>", inReplyTo=theirs, tag=[mention], contentMap={"en": ""}),
        activity(2, "unlisted", to=followers, cc=[PUBLIC]),
        activity(3, "followers only", to=followers),
        activity(4, "direct", to=[mention["href"]]),
        activity(5, "") | {"type": "Announce", "object": theirs},
    ]
    folder = write_archive(tmp_path / "archive", items)
    found = read(Path(shutil.make_archive(str(folder), packing, folder)) if packing else folder)
    assert pick(found["account"], "account_id", "bio") == [("wren@a.example", "Pots")]
    assert pick(found["post"], "text", "lang", "reply_to", "repost_of", "target_account_id") == [
        ("@kiln@b.example yes", "en", theirs, None, "kiln@b.example"),
        ("unlisted", None, None, None, None),
        ("", None, None, theirs, "kiln@b.example"),
    ]
    assert not found["bad"]


def test_a_damaged_activity_costs_only_itself_and_leaks_nothing(tmp_path):
    items = [activity(1, "kept"), activity(2, 7), activity(3, "secret", to=[]), activity(4, "too")]
    found = read(write_archive(tmp_path / "archive", items))
    assert pick(found["post"], "text") == [("kept",), ("too",)]
    assert len(found["bad"]) == 1
    assert "secret" not in repr(found)


def test_an_archive_whose_owner_opted_out_gives_no_posts(tmp_path):
    found = read(write_archive(tmp_path / "archive", [activity(1, "hi")], discoverable=False))
    assert not found["post"] + found["account"]
    assert pick(found["removal"], "account_id", "reason") == [("wren@a.example", "opted_out")]
