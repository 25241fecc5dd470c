import pytest

from followlens.lake import rewrite
from followlens.lake.batches import list_files
from followlens.lake.erasing import Eraser
from followlens.lake.rejects import BadRow
from tests.support.stored import add_batch, stored, stored_bytes

WREN = "7700770077007700771"


def purge(storage, *ids):
    return rewrite.purge(storage, rewrite.eraser_for(storage, *ids))


def post(post_id, text="tea", account_id="1", **links):
    return {"post_id": post_id, "account_id": account_id, "text": text, **links}


def test_a_purged_account_is_in_no_file(storage, monkeypatch):
    monkeypatch.setattr(rewrite, "SMALL_FILES", 2)
    add_batch(
        storage,
        source="exports/wren_tweets.json",
        account=[
            {"account_id": WREN, "handle": "Wren"},
            {"account_id": "1", "handle": "ann", "bio": "friend of @wren."},
        ],
        post=[
            post("own", "secret", WREN),
            post("repost", "secret", repost_of="older", target_account_id=WREN),
            post("bare repost", "secret", repost_of="own"),
            post(
                "reply", "@WREN yes", reply_to="own", target_account_id=WREN, mentions=[WREN, "2"]
            ),
            post("link", "see https://x.com/wren/status/5"),
        ],
        follow=[{"follower_id": "1", "followee_id": other} for other in (WREN, "@wren", "2")],
        term=[{"account_id": "1", "term": term, "count": 1} for term in ("@wren", "tea")],
        follow_list=[{"account_id": WREN, "state": "complete"}],
        removal=[{"account_id": "1", "followee_id": WREN, "reason": "unfollowed"}],
        bad=[BadRow(2, "3 fields", f"{WREN},secret,x"), BadRow(3, "3 fields", "9,kept,x")],
    )
    add_batch(storage, post=[post("by handle", "secret", "@wren")])
    rewrite.compact(storage)
    purge(storage, [WREN])

    everything = stored_bytes(storage)
    assert [word for word in (b"wren", WREN.encode(), b"secret") if word in everything] == []
    assert b"9,kept,x" in everything
    assert [(p["text"], p["reply_to"], p["mentions"]) for p in stored(storage, "post")] == [
        (" yes", None, ["2"]),
        ("see ", None, None),
    ]
    assert [row["followee_id"] for row in stored(storage, "follow")] == ["2"]
    assert [row["term"] for row in stored(storage, "term")] == ["tea"]


def test_a_purged_post_goes_with_its_reposts_and_other_files_keep_their_names(storage):
    add_batch(storage, post=[post("a"), post("b", repost_of="a"), post("c", reply_to="a")])
    add_batch(storage, post=[post("d")])
    untouched = list_files(storage, "post")[1]
    assert purge(storage, [], ["a"]) == 1
    assert {p["post_id"]: p["reply_to"] for p in stored(storage, "post")} == {"c": None, "d": None}
    assert untouched in list_files(storage, "post")


def test_a_bluesky_account_is_not_left_in_post_ids(storage):
    add_batch(storage, post=[post("p", quote_of="at://did:plc:wren/app.bsky.feed.post/1")])
    purge(storage, ["did:plc:wren"])
    assert b"wren" not in stored_bytes(storage)
    assert len(stored(storage, "post")) == 1


def test_whoever_took_over_the_handle_keeps_their_posts(storage):
    accounts = [{"account_id": account, "handle": "wren"} for account in (WREN, "2")]
    add_batch(storage, account=accounts, post=[post("a", account_id="2")])
    purge(storage, [WREN, "@wren"])
    assert len(stored(storage, "post")) == 1


@pytest.mark.parametrize(
    "text", ["@wrens", "a wren", "me@wren", "@wren.example.org", "@wren@b.org"]
)
def test_other_names_stay(text):
    assert Eraser(["@wren"]).scrub(text) == text


def test_a_handle_of_digits_is_not_taken_for_an_id(storage):
    add_batch(storage, post=[post("a", account_id="1984"), post("b", account_id="@1984")])
    purge(storage, ["@1984"])
    assert [row["post_id"] for row in stored(storage, "post")] == ["a"]
