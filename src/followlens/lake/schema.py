"""The kinds of record that every source yields and the lake stores."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TIME = pa.timestamp("us", tz="UTC")
NO_HANDLE = "@handle.invalid"  # Bluesky's stand-in, which many accounts share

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
    # The same id as both account and post comes from a source that does not say which it is.
    "removal": pa.schema(
        [
            ("account_id", pa.string()),
            ("post_id", pa.string()),
            ("followee_id", pa.string()),
            ("reason", pa.string()),  # deleted, suspended, opted_out, private, unfollowed
        ]
    ),
}


def handle_id(handle: str) -> str:
    """The id of an account that a source knows only by its handle."""
    return "@" + handle.removeprefix("@").lower()


def conform(kind: str, table: pa.Table) -> pa.Table:
    """The table in the kind's schema. Missing columns are null, and NUL becomes a space."""
    schema = SCHEMAS[kind]
    if unknown := set(table.column_names) - set(schema.names):
        raise ValueError(f"{kind} records have no {sorted(unknown)}")
    columns = [
        _without_nul(table[field.name].cast(field.type).combine_chunks())
        if field.name in table.column_names
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema)


def _without_nul(column: pa.Array) -> pa.Array:
    """Postgres cannot store NUL. A space keeps the words on either side apart."""
    if pa.types.is_list(column.type):
        if not _has_nul(column.values):
            return column
        lists = column.to_pylist()
        cleaned = [ids and [id_ and id_.replace("\0", " ") for id_ in ids] for ids in lists]
        return pa.array(cleaned, column.type)
    if pa.types.is_string(column.type) and _has_nul(column):
        return pc.replace_substring(column, "\0", " ")
    return column


def _has_nul(strings: pa.Array) -> bool:
    data = strings.buffers()[2]
    return bool(data and data.size and np.frombuffer(data, np.uint8).min() == 0)
