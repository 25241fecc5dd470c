"""Lists the accounts, turns ids and terms into numbers, and writes the blocks."""

import numpy as np
import polars as pl
from polars import col

from followlens.blocks.corpus import (
    ACCOUNTS,
    accounts_path,
    rare_terms_path,
    vocabulary_path,
    write_block,
)
from followlens.corpus.context import Job
from followlens.corpus.history import current_profiles
from followlens.models.block import build_block


def describe_accounts(job: Job, part: int) -> None:
    """Keeps the part's counts by term number, and its rows of the accounts table."""
    counts = job.get(f"counts/{part}")
    words, rare = (
        counts.join(_numbers(job, path(job.corpus_id), "term").rename({"number": "item"}), "term")
        for path in (vocabulary_path, rare_terms_path)
    )
    job.put(f"words/{part}", words.drop("term"))
    job.put(f"rare/{part}", rare.drop("term"))
    followers = job.exchange("followers").read(part, account_id=pl.String, followers=pl.Int64)
    accounts = current_profiles(job, part)
    for facts in (
        job.get(f"activity/{part}"),
        words.group_by("account_id").agg(token_count=col("count").sum()),
        job.get(f"follows/{part}").group_by("account_id").agg(following=pl.len()),
        followers.group_by("account_id").sum(),
    ):
        accounts = accounts.join(facts, "account_id", "full", coalesce=True)
    accounts = accounts.with_columns(
        col("followers", "following", "post_count", "token_count").fill_null(0),
        col("handle").fill_null(col("account_id").str.extract("^@(.+)")),
    )
    job.put(f"accounts/{part}", accounts.select(ACCOUNTS.names))


def send_to_blocks(job: Job, boundaries: list[int], part: int) -> None:
    accounts = _numbers(job, accounts_path(job.corpus_id), "account_id")
    followees = accounts.select(followee_id="account_id", item="number")
    links = job.get(f"follows/{part}").join(followees, "followee_id").drop("followee_id")
    for side in "words", "rare", "links":
        rows = links if side == "links" else job.get(f"{side}/{part}")
        numbered = rows.join(accounts, "account_id").drop("account_id").cast(pl.Int32)
        blocks = np.searchsorted(boundaries, numbered["number"].to_numpy(), side="right") - 1
        exchange = job.exchange(f"block-{side}", len(boundaries) - 1)
        exchange.write_to(part, numbered, pl.Series(blocks))


def assemble_block(job: Job, number: int) -> None:
    links = job.exchange("block-links").read(number, number=pl.Int32, item=pl.Int32)
    for side, follows in ("words", links), ("rare", links.clear()):
        words = job.exchange(f"block-{side}").read(
            number, number=pl.Int32, item=pl.Int32, count=pl.Int32
        )
        block = build_block(*(column.to_numpy(writable=True) for column in (*words, *follows)))
        write_block(job.storage, job.corpus_id, number, block, rare=side == "rare")


def _numbers(job: Job, path: str, column: str) -> pl.DataFrame:
    return pl.DataFrame(job.storage.read_table(path, [column])).with_row_index("number")
