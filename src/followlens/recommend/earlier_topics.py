"""A topic model of the posts before some time, for an evaluation that must not see later ones."""

from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import polars as pl
from polars import col

from followlens.blocks.corpus import accounts_path, read_block, vocabulary_path, write_block
from followlens.models.block import build_block
from followlens.recommend.content import TopicModel
from followlens.recommend.history import follows_in, read_accounts
from followlens.recommend.job import Job
from followlens.settings.training import ModelSettings
from followlens.storage import Storage
from followlens.training.loop import train
from followlens.training.plan import make_plan
from followlens.workers import Workers


def train_until(job: Job, until: int, settings: ModelSettings, workers: Workers) -> TopicModel:
    """It lives in the job's scratch. Follows have no time, so it sees them all."""
    corpus, storage = job.corpus, _inside(job.storage, job.scratch)
    for path in accounts_path(corpus.corpus_id), vocabulary_path(corpus.corpus_id):
        job.storage.copy(path, f"{job.scratch}/{path}")
    tokens = sum(workers.map(partial(_count_words, job, until), job.parts))
    workers.map(partial(_write_block, job, storage), range(corpus.block_count))
    plan = make_plan(0, replace(corpus, token_count=max(tokens, 1)), settings)
    return TopicModel(storage, train(storage, plan, workers, checkpoint_every=plan.sweeps))


def _inside(storage: Storage, folder: str) -> Storage:
    if "://" not in storage.uri:
        return Storage(storage.locate(folder))
    address = urlsplit(storage.uri)
    return Storage(address._replace(path=f"{address.path.rstrip('/')}/{folder}").geturl())


def _count_words(job: Job, until: int, part: int) -> int:
    path = vocabulary_path(job.corpus.corpus_id)
    vocabulary = pl.DataFrame(job.storage.read_table(path, ["term"])).with_row_index("word")
    posts = job.read_posts(part, ["account_id", "created_at", "terms"])
    counts = (
        posts.filter(job.seconds().is_between(1, until, "left"))
        .join(read_accounts(job).with_row_index("writer"), "account_id")
        .select("writer", term=col("terms").str.split(" "))
        .explode("term")
        .join(vocabulary, "term")
        .group_by("writer", "word")
        .len()
    )
    blocks = np.searchsorted(job.corpus.boundaries, counts["writer"].to_numpy(), "right") - 1
    job.exchange("words", job.corpus.block_count).write_to(part, counts, pl.Series(blocks))
    return int(counts["len"].sum())


def _write_block(job: Job, storage: Storage, number: int) -> None:
    words = job.exchange("words").read(number, writer=pl.Int32, word=pl.Int32, len=pl.Int32)
    block = read_block(job.storage, job.corpus.corpus_id, number)
    writers, terms, counts = (column.to_numpy(writable=True) for column in words)
    earlier = build_block(writers, terms, counts, *follows_in(block))
    write_block(storage, job.corpus.corpus_id, number, earlier)
