"""The corpus job's steps in order. The driver holds only the accounts and the vocabulary."""

import json
import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from math import ceil
from typing import Any

import polars as pl
import xxhash

from followlens.blocks import corpus as stored
from followlens.blocks.corpus import Corpus
from followlens.blocks.scratch import scratch_folder
from followlens.corpus import counts, history, numbering
from followlens.corpus.cache import prune_cache
from followlens.corpus.context import Job
from followlens.corpus.identities import find_identities
from followlens.errors import FollowlensError
from followlens.lake.batches import LakeFile, read_contents
from followlens.settings.corpus import CorpusSettings
from followlens.storage import Storage
from followlens.text.terms import TERMS_VERSION, spell_terms
from followlens.workers import Workers

log = logging.getLogger(__name__)

POSTS_PER_PART = 300_000
_OTHER_ROWS_PER_POST = 8  # that take about as much memory


@dataclass(frozen=True)
class _Inputs:
    corpus_id: str
    files: list[LakeFile]
    since: datetime | None

    def paths(self, kind: str) -> list[str]:
        return [file.path for file in self.files if file.kind == kind]


def corpus_id_for(
    storage: Storage, settings: CorpusSettings, erased: frozenset[str] = frozenset()
) -> str:
    """The id that `build_corpus` would give its result now."""
    return _find_inputs(storage, settings, erased).corpus_id


def build_corpus(
    storage: Storage,
    settings: CorpusSettings,
    workers: Workers,
    erased: frozenset[str] = frozenset(),
) -> Corpus:
    """Builds the lake's corpus, unless it exists, and makes it the newest."""
    inputs = _find_inputs(storage, settings, erased)
    keep_words = spelled(settings.keep_words)
    prune_cache(storage, inputs.paths("post"), keep_words)
    size = sum(f.rows / (1 if f.kind == "post" else _OTHER_ROWS_PER_POST) for f in inputs.files)
    with scratch_folder(storage) as scratch:
        corpus = stored.find_corpus(storage, inputs.corpus_id)
        if corpus is None:
            job = Job(
                storage,
                inputs.corpus_id,
                scratch,
                parts=ceil(size / POSTS_PER_PART),
                since=inputs.since,
                keep_words=keep_words,
                stop_words=spelled(settings.stop_words),
                mention_terms=settings.mention_terms,
            )
            who = find_identities(storage, inputs.paths("account"), inputs.paths("removal"), erased)
            who.save(storage, f"{scratch}/identities")
            corpus = _run(job, inputs.files, settings, workers)
    stored.commit_corpus(storage, corpus)
    return corpus


def _find_inputs(storage: Storage, settings: CorpusSettings, erased: frozenset[str]) -> _Inputs:
    files = sorted(read_contents(storage).files, key=lambda file: file.path)
    if not files:
        raise FollowlensError(
            "The lake is empty. Add data with `followlens import PATH` or `followlens crawl`."
        )
    since = None
    if settings.window_days:
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        since = today - timedelta(days=settings.window_days)
    paths = [file.path for file in files]
    key = json.dumps(
        [stored.FORMAT, TERMS_VERSION, paths, _chosen(settings), sorted(erased), str(since)]
    )
    return _Inputs(xxhash.xxh3_64_hexdigest(key.encode())[:12], files, since)


def _chosen(settings: CorpusSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=set(CorpusSettings.model_fields))


def spelled(words: list[str]) -> list[str]:
    return sorted(set(spell_terms(pl.Series(words, dtype=pl.String))))


def _run(job: Job, files: list[LakeFile], settings: CorpusSettings, workers: Workers) -> Corpus:
    parts = range(job.parts)
    log.info("Corpus: reading %s records", f"{sum(file.rows for file in files):,}")
    workers.map(partial(history.spread_file, job), list(enumerate(files)))
    workers.map(partial(history.settle_posts, job), parts)
    job.exchange("post").delete()

    log.info("Corpus: counting terms")
    posts, writers = zip(*workers.map(partial(counts.count_part, job), parts), strict=True)
    job.exchange("settled").delete()
    cut = counts.cut_offs(settings, sum(posts), sum(writers))
    found = workers.map(partial(counts.frequent_terms, job, cut), parts)
    frequent, histogram = map(pl.concat, zip(*found, strict=True))
    vocabulary = counts.most_used(frequent, cut)
    searched = pl.concat(workers.map(partial(counts.searched_terms, job, histogram), parts))
    for path, terms in (
        (stored.vocabulary_path(job.corpus_id), vocabulary),
        (stored.rare_terms_path(job.corpus_id), searched.join(vocabulary, "term", "anti")),
    ):
        terms = terms.sort("term").select(stored.VOCABULARY.names)
        job.storage.write_table(path, terms.to_arrow().cast(stored.VOCABULARY))

    workers.map(partial(numbering.describe_accounts, job), parts)
    accounts = pl.concat(job.get(f"accounts/{part}") for part in parts).sort("account_id")
    samples = (accounts["token_count"] + accounts["following"]).to_numpy()
    if not samples.any():
        job.storage.delete(path.rpartition("/")[0])
        raise FollowlensError(
            "The lake has no usable words and no follows. Import posts or follows, or relax "
            "window_days, stop_words, min_term_posts or min_term_accounts."
        )
    if vocabulary.is_empty():
        log.warning("Corpus: no usable words, so topics will rest on follows alone")
    table = accounts.to_arrow().cast(stored.ACCOUNTS)
    job.storage.write_table(stored.accounts_path(job.corpus_id), table)

    log.info("Corpus: writing blocks")
    boundaries = stored.plan_blocks(samples, settings.blocks)
    workers.map(partial(numbering.send_to_blocks, job, boundaries), parts)
    workers.map(partial(numbering.assemble_block, job), range(len(boundaries) - 1))
    newest = accounts.select(pl.max("last_post_at")).item()
    return Corpus(
        job.corpus_id,
        account_count=len(accounts),
        term_count=len(vocabulary),
        post_count=int(accounts["post_count"].sum()),
        token_count=int(accounts["token_count"].sum()),
        link_count=int(accounts["following"].sum()),
        boundaries=boundaries,
        data_through=newest.isoformat() if newest else None,
        settings=_chosen(settings),
    )
