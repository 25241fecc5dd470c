"""What a scheduled or triggered model run should train, and what becomes of the result."""

import logging
from collections.abc import Mapping
from typing import Any

import xxhash
from pyarrow import fs

from followlens import warehouse
from followlens.blocks.corpus import CORPORA, newest_corpus
from followlens.catalog import run_inputs
from followlens.catalog.runs import Run, get_run
from followlens.local.postgres import open_database
from followlens.pipeline.publishing import is_held_back, publish_run
from followlens.pipeline.training import choose_run
from followlens.settings import Settings
from followlens.settings.corpus import CorpusSettings
from followlens.settings.search import SearchSettings
from followlens.settings.training import ModelSettings
from followlens.storage import Storage
from followlens.training.model import find_model

log = logging.getLogger(__name__)


def requested_run(
    nightly: Settings, changes: Mapping[str, Any], *, fresh: bool = False, publish: bool = False
) -> Run | None:
    """The run to train and publish, or None if there is nothing new.

    It is a trial if `changes`, where they are not empty, differ from the nightly settings.
    """
    given = {name: value for name, value in changes.items() if value not in (None, [])}
    settings = Settings(**dict(nightly) | given)
    trial = settings.model_dump() != nightly.model_dump()
    with open_database(settings) as database:
        digest = _digest(settings)
        if not (fresh or trial or publish) and (same := run_inputs.confirm(database, digest)):
            log.info("The corpus and the settings are the same as run %d's", same)
            return None
        run = choose_run(settings, fresh=fresh, trial=trial)
        run_inputs.record(database, run.run_id, digest)
    if not publish and is_held_back(run):
        return None
    if run.is_current:
        log.info("Run %d already has this corpus and these settings", run.run_id)
        return None
    log.info("Run %d is %s", run.run_id, "a trial" if run.is_trial else "on the nightly settings")
    return run


def deliver_run(settings: Settings, run_id: int, *, publish_trial: bool = False) -> bool:
    """Returns whether analysts now see the run. A trial is otherwise only loaded, to be queried."""
    with open_database(settings) as database:
        storage = Storage(settings.storage_uri)
        model = find_model(storage, run_id)
        if model and get_run(database, run_id).is_trial and not publish_trial:
            warehouse.load_run(database, storage, settings, model)
            log.info(
                f"Run {run_id} is a trial, so analysts see no change. Look at it with `followlens "
                f"topics --run {run_id}`, and publish it with `followlens publish {run_id}`."
            )
            return False
    publish_run(settings, run_id)
    log.info("Run %d is now the current one", run_id)
    return True


def _digest(settings: Settings) -> str:
    """Of the newest corpus's content: a crawl that finds nothing new still gives it a new id."""
    groups = CorpusSettings, ModelSettings, SearchSettings
    names = {name for group in groups for name in group.model_fields}
    digest = xxhash.xxh3_128(settings.model_dump_json(include=names).encode())
    storage = Storage(settings.storage_uri)
    folder = f"{CORPORA}/{newest_corpus(storage).corpus_id}"
    root = storage.locate(folder)
    files = storage.filesystem.get_file_info(fs.FileSelector(root, recursive=True))
    for name in sorted(file.path.removeprefix(root) for file in files if file.is_file):
        if name != "/manifest.json":
            with storage.open(folder + name) as source:
                digest.update(source.read_buffer())
    return digest.hexdigest()
