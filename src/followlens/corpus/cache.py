"""Each lake file's terms, kept so that a night's job tokenizes only the new files."""

import json
from collections.abc import Sequence

import polars as pl
import xxhash

from followlens.storage import Storage
from followlens.text.terms import TERMS_VERSION, post_terms

CACHE = "cache/terms"


def cached_terms(
    storage: Storage, lake_path: str, posts: pl.DataFrame, keep: Sequence[str]
) -> pl.Series:
    """For each of the file's `posts`, its terms with a space between them."""
    path = f"{CACHE}/{_name(lake_path, keep)}"
    if not storage.exists(path):
        terms = post_terms(posts["text"], posts["lang"], keep).list.join(" ")
        storage.write_table(path, terms.to_frame().to_arrow())
        return terms
    return pl.DataFrame(storage.read_table(path))["terms"]


def prune_cache(storage: Storage, lake_paths: Sequence[str], keep: Sequence[str]) -> None:
    for name in set(storage.names(CACHE)) - {_name(path, keep) for path in lake_paths}:
        storage.delete(f"{CACHE}/{name}")


def _name(lake_path: str, keep: Sequence[str]) -> str:
    key = json.dumps([TERMS_VERSION, lake_path, keep])
    return f"{xxhash.xxh3_128_hexdigest(key.encode())}.parquet"
