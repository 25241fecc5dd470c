"""The corpus stage: from the lake to blocks of arrays."""

import logging

from followlens.blocks.corpus import Corpus, find_corpus
from followlens.catalog.erasures import erased_accounts
from followlens.corpus import build_corpus, corpus_id_for
from followlens.local.postgres import open_database
from followlens.pipeline import locks
from followlens.pipeline.workers import open_workers
from followlens.settings import Settings
from followlens.storage import Storage

log = logging.getLogger(__name__)


def make_corpus(settings: Settings) -> Corpus:
    """Builds the newest corpus, unless nothing has changed since an earlier one."""
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database, database.lock(locks.CORPUS):
        erased = frozenset(erased_accounts(database))
        is_new = find_corpus(storage, corpus_id_for(storage, settings, erased)) is None
        log.info("Building the corpus" if is_new else "The corpus is up to date")
        with open_workers(settings, on_spark=is_new) as workers:
            return build_corpus(storage, settings, workers, erased)
