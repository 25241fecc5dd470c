"""The kinds of record that every source yields and the lake stores."""

import pyarrow as pa

TIME = pa.timestamp("us", tz="UTC")

SCHEMAS: dict[str, pa.Schema] = {
    "post": pa.schema(
        [
            ("post_id", pa.string()),
            ("account_id", pa.string()),
            ("text", pa.string()),  # plain and whole; a repost carries the original's text
            ("created_at", TIME),
            ("lang", pa.string()),
            ("repost_of", pa.string()),  # these three are post ids
            ("reply_to", pa.string()),
            ("quote_of", pa.string()),
            ("target_account_id", pa.string()),  # who wrote the post that they name
            ("mentions", pa.list_(pa.string())),  # account ids
        ]
    ),
    "follow": pa.schema([("follower_id", pa.string()), ("followee_id", pa.string())]),
    "account": pa.schema(
        [
            ("account_id", pa.string()),
            ("handle", pa.string()),
            ("name", pa.string()),
            ("bio", pa.string()),
            ("follower_count", pa.int64()),
            ("profile_url", pa.string()),
            ("is_bot", pa.bool_()),
        ]
    ),
    "term": pa.schema([("account_id", pa.string()), ("term", pa.string()), ("count", pa.int64())]),
    # How much of an account's follow list a batch holds: complete, partial or hidden.
    # A complete list replaces the account's follows in earlier batches.
    "follow_list": pa.schema([("account_id", pa.string()), ("state", pa.string())]),
    # What a source says is gone or must not be used. A post id alone removes that post; an
    # account id alone removes the account; an account id with a followee id is an unfollow.
    "removal": pa.schema(
        [
            ("account_id", pa.string()),
            ("post_id", pa.string()),
            ("followee_id", pa.string()),
            ("reason", pa.string()),  # deleted, suspended, opted_out, private, unfollowed
        ]
    ),
}
