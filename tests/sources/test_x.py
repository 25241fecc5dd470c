import json
import tarfile
import zipfile
from datetime import UTC, datetime

import pytest

from followlens.errors import FollowlensError
from followlens.sources import json_values
from followlens.sources.formats import JsonFormat
from followlens.sources.inputs import find_files
from followlens.sources.options import ReadOptions
from tests.support.reading import read

ANN = {"id_str": "1", "screen_name": "ann", "followers_count": 5}
KILN = {"id_str": "2", "screen_name": "kiln"}
CUT, WHOLE = "RT @kiln: glaze needs cob…", "glaze needs cobalt oxide"
TIME = "Wed Feb 10 18:00:00 +0000 2021"


def tweet(**fields):
    return {"id_str": "10", "created_at": TIME, "text": "tea", "user": ANN} | fields


@pytest.fixture
def saved(tmp_path):
    def save(*values, **options):
        lines = (value if isinstance(value, str) else json.dumps(value) for value in values)
        (tmp_path / "data").write_text("\n".join(lines))
        return read(tmp_path / "data", **options)

    return save


V2_REPOST = {
    "id": "10",
    "author_id": "1",
    "text": CUT,
    "referenced_tweets": [{"type": "retweeted", "id": "9"}],
}
V2_ORIGINAL = {"id": "9", "author_id": "2", "text": "glaze…", "note_tweet": {"text": WHOLE}}
SCRAPED = {
    "_type": "snscrape.modules.twitter.Tweet",
    "id": 10,
    "date": "2021-02-10T18:00:00+00:00",
    "rawContent": CUT,
    "user": {"id": 1, "username": "ann"},
}
REPOSTS = {
    "full_text": tweet(text=CUT, retweeted_status={"id": 9, "user": KILN, "full_text": WHOLE}),
    "extended_tweet": tweet(
        text=CUT,
        retweeted_status=tweet(id_str="9", user=KILN, extended_tweet={"full_text": WHOLE}),
    ),
    "note_tweet": {"data": [V2_REPOST], "includes": {"tweets": [V2_ORIGINAL]}},
    "posts": {"data": V2_REPOST, "includes": {"posts": [V2_ORIGINAL]}},
    "flattened": V2_REPOST | {"referenced_tweets": [V2_ORIGINAL | {"type": "retweeted"}]},
    "snscrape": SCRAPED
    | {"retweetedTweet": {"id": 9, "rawContent": WHOLE, "user": {"id": 2, "username": "kiln"}}},
}


@pytest.mark.parametrize("form", REPOSTS)
def test_a_repost_has_the_whole_original(saved, form):
    [post] = saved(REPOSTS[form])["post"]
    names = ["post_id", "account_id", "text", "repost_of", "target_account_id"]
    assert [post[name] for name in names] == ["10", "1", WHOLE, "9", "2"]


def test_a_reply_with_its_author(saved):
    found = saved(
        tweet(
            text="jam &amp; toast &lt;3 &amp;amp;",
            in_reply_to_status_id=1500000000000000001,
            in_reply_to_user_id_str="2",
            entities={"user_mentions": [KILN]},
            user=ANN | {"description": "tea\0pots"},
        )
    )
    [post], [account] = found["post"], found["account"]
    assert post["text"] == "jam & toast <3 &amp;"
    assert post["created_at"] == datetime(2021, 2, 10, 18, tzinfo=UTC)
    assert (post["reply_to"], post["target_account_id"]) == ("1500000000000000001", "2")
    assert post["mentions"] == ["2"]
    assert (account["handle"], account["bio"], account["follower_count"]) == ("ann", "tea pots", 5)


def test_a_stream_with_notices_and_broken_lines(saved):
    found = saved(
        {"limit": {"track": 3}},
        tweet(text="half an emoji \ud83d"),
        '{"id_str": "11", "text": "secr',
        "",
        {"delete": {"status": {"id_str": "4"}}},
        tweet(user=ANN | {"followers_count": 10**30}),
        tweet(id_str="12"),
    )
    assert [post["text"] for post in found["post"]] == ["half an emoji ", "tea"]
    assert [removal["post_id"] for removal in found["removal"]] == ["4"]
    assert sorted(bad.line for bad in found["bad"]) == [3, 6]
    assert "secr" not in str(found)


def test_protected_accounts_and_messages_are_not_stored(saved):
    hidden = tweet(text="secret", user=KILN | {"protected": True})
    message = {"id_str": "3", "text": "secret", "sender_id": 1, "recipient_id": 2}
    found = saved(tweet(), hidden, tweet(retweeted_status=hidden), message)
    assert len(found["post"]) == 1 and "secret" not in str(found)
    assert {(r["account_id"], r["reason"]) for r in found["removal"]} == {("2", "private")}
    users = [{"id": "2", "username": "kiln", "protected": True}]
    assert saved({"data": [V2_ORIGINAL], "includes": {"users": users}})["post"] == []


def test_a_list_of_users_needs_an_owner(saved):
    ids = {"ids": [1500000000000000001], "next_cursor": 0}
    with pytest.raises(FollowlensError, match="--follows-of"):
        saved(ids)
    assert saved(ids, follows_of="7")["follow"] == [
        {"follower_id": "7", "followee_id": "1500000000000000001"}
    ]
    page = {
        "data": [{"id": "2", "username": "kiln"}],
        "__twarc": {"url": "https://api.twitter.com/2/users/7/followers?max_results=1000"},
    }
    assert saved(page)["follow"] == [{"follower_id": "2", "followee_id": "7"}]


def test_an_edit_removes_earlier_versions(saved):
    found = saved({"data": V2_ORIGINAL | {"edit_history_tweet_ids": ["8", "9", "12"]}})
    assert [removal["post_id"] for removal in found["removal"]] == ["8"]


def test_processes_read_what_one_does(saved, monkeypatch):
    values = [tweet(id_str=str(n)) if n % 7 else "{broken" for n in range(1, 30)]
    alone = saved(*values)
    monkeypatch.setattr(json_values, "SHARED_FROM_BYTES", 1)
    monkeypatch.setattr(json_values, "LINES_PER_TURN", 4)
    monkeypatch.setattr(json_values, "process_count", lambda: 3)
    shared = saved(*values)
    assert (shared["post"], shared["bad"]) == (alone["post"], alone["bad"])
    with pytest.raises(FollowlensError, match="--follows-of"):
        saved(*values, {"ids": [1]})


def test_an_array_is_read_across_buffers(saved, monkeypatch):
    monkeypatch.setattr(json_values, "_BLOCK", 7)
    values = [tweet(id_str=str(n), text="é ], \\", favorited=False) for n in range(5)]
    found = saved(json.dumps(values, indent=1))
    assert [post["post_id"] for post in found["post"]] == list("01234")


def test_a_value_that_fails_leaves_none_of_its_records(tmp_path):
    def convert(value, records):
        records.follow(value["a"], "0")
        records.follow(value["b"], "0")

    (tmp_path / "f").write_text('{"a":"1","b":"2"}\n{"a":"3"}\n{"a":"4","b":5}\n{"a":"6","b":"7"}')
    [file] = find_files(tmp_path / "f", ReadOptions())
    parts = list(json_values.read_json(file, JsonFormat("test", None, bool, lambda _: convert)))
    tables = [part[1] for part in parts if isinstance(part, tuple)]
    assert [id_ for table in tables for id_ in table["follower_id"].to_pylist()] == list("1267")
    assert [part.line for part in parts if not isinstance(part, tuple)] == [2, 3]


def archived(**fields):
    return {"tweet": {"id_str": "10", "created_at": TIME} | fields}


LONG = "a long post about glazes and kilns and clay"
ARCHIVE = {
    "account": [{"account": {"accountId": "1", "username": "ann", "email": "secret@example.org"}}],
    "profile": [{"profile": {"description": {"bio": "potter"}}}],
    "tweets": [
        archived(full_text=CUT, entities={"user_mentions": [KILN]}),
        archived(id_str="11", full_text=LONG[:30] + "…"),
    ],
    "note_tweet": [
        {"noteTweet": {"createdAt": "2021-02-10T18:00:00.000Z", "core": {"text": LONG}}}
    ],
    "following": [{"following": {"accountId": "2"}}],
    "follower": [{"follower": {"accountId": "3"}}],
    "deleted_tweets": [archived(id_str="4", full_text="secret")],
    "twitter_circle_tweet": [archived(full_text="secret")],
    "direct_messages": [{"dmConversation": {"messages": [{"text": "secret"}]}}],
}


def write_archive(folder, parts):
    (folder / "data").mkdir(parents=True)
    for part, entries in parts.items():
        path = folder / "data" / f"{part.replace('_', '-')}.js"
        path.write_text(f"window.YTD.{part}.part0 = {json.dumps(entries, indent=2)}")
    return folder


@pytest.mark.parametrize("packing", ["folder", "zip", "tar"])
def test_an_account_archive(tmp_path, packing):
    path = folder = write_archive(tmp_path / "archive", ARCHIVE)
    if packing == "zip":
        zipfile.main(["-c", str(path := tmp_path / "a.zip"), str(folder)])
    if packing == "tar":
        with tarfile.open(path := tmp_path / "a.tar.gz", "w:gz") as archive:
            archive.add(folder, ".")
    found = read(path)
    assert [(p["account_id"], p["text"], p["target_account_id"]) for p in found["post"]] == [
        ("1", "glaze needs", "2"),
        ("1", LONG, None),
    ]
    assert sorted(tuple(row.values()) for row in found["follow"]) == [("1", "2"), ("3", "1")]
    assert [account["bio"] for account in found["account"]] == ["potter"]
    assert [removal["post_id"] for removal in found["removal"]] == ["4"]
    assert "secret" not in str(found)


def test_a_protected_archive_gives_no_posts(tmp_path):
    history = [{"protectedHistory": {"protectedAt": "2020-01-01T00:00:00Z", "action": "Protect"}}]
    assert read(write_archive(tmp_path, ARCHIVE | {"protected_history": history}))["post"] == []


def test_archive_posts_need_their_owner(tmp_path):
    with pytest.raises(FollowlensError, match=r"account\.js"):
        read(write_archive(tmp_path, {"tweets": ARCHIVE["tweets"]}))


def test_one_bad_entry_of_a_page_spares_the_others(saved):
    nameless = {"id": "3", "text": "whose?"}
    found = saved({"data": [V2_ORIGINAL, nameless]})
    assert [post["post_id"] for post in found["post"]] == ["9"]
    assert [(bad.line, "author_id" in bad.cause) for bad in found["bad"]] == [(1, True)]
