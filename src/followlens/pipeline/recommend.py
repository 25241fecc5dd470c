"""The recommendation stage, and its evaluation. Both work on the current run."""

import json
from dataclasses import dataclass

import polars as pl
import xxhash

from followlens.blocks.corpus import find_corpus
from followlens.catalog.database import Database, Rows
from followlens.catalog.runs import Run, current_run
from followlens.errors import FollowlensError
from followlens.local.postgres import open_database
from followlens.pipeline.workers import open_workers, sweeps_on_spark
from followlens.recommend.job import Job, open_job
from followlens.settings import Settings
from followlens.settings.training import ModelSettings
from followlens.storage import Storage
from followlens.training.model import Model, find_model
from followlens.warehouse import recommendations as stored

LOCK = "making recommendations"


@dataclass(frozen=True)
class Outcome:
    readers: int = 0
    posts: int = 0
    skipped: str | None = None

    def __str__(self) -> str:
        if self.skipped:
            return f"Recommendations are skipped: {self.skipped}."
        return f"Recommended {self.posts:,} posts to {self.readers:,} readers."


def make_recommendations(settings: Settings) -> Outcome:
    """Does nothing if they were already made from this run with these settings."""
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database, database.lock(LOCK):
        run, model = _current(database, storage)
        with open_job(storage, model.corpus, settings) as job:
            request = json.dumps([run.run_id, job.settings.model_dump()])
            fingerprint = xxhash.xxh3_64_hexdigest(request.encode())
            tables: dict[str, pl.DataFrame] = {}
            skipped = _obstacle(job)
            if not skipped:
                if stored.is_up_to_date(database, fingerprint):
                    return Outcome(*stored.count_recommendations(database))
                skipped, tables = _recommend(settings, job, model)
        stored.replace_recommendations(database, run.run_id, "" if skipped else fingerprint, tables)
        return Outcome(*stored.count_recommendations(database), skipped)


def reason_to_skip(settings: Settings) -> str | None:
    """Starts no workers. If there is a reason, any earlier recommendations are withdrawn."""
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        corpus = _current(database, storage)[1].corpus
    with open_job(storage, corpus, settings) as job:
        return _obstacle(job) and make_recommendations(settings).skipped


def evaluate_reposts(
    settings: Settings, test_share: float, leave_one_out: bool, max_history: int | None
) -> Rows:
    from followlens.evaluate.reposts import compare, split_examples, with_little_history
    from followlens.recommend.baselines import ABLATIONS, METHODS

    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        run, model = _current(database, storage)
    training = ModelSettings(**run.settings["model"] | {"topics": model.topics})
    with open_job(storage, model.corpus, settings) as job:
        if obstacle := _obstacle(job):
            raise FollowlensError(f"There is nothing to evaluate: {obstacle}. Import some.")
        with open_workers(settings, on_spark=sweeps_on_spark(settings)) as workers:
            train, test = split_examples(job, training, workers, test_share)
    if max_history is not None:
        test = with_little_history(test, max_history)
    return compare(train, test, ABLATIONS if leave_one_out else METHODS)


def _recommend(
    settings: Settings, job: Job, model: Model
) -> tuple[str | None, dict[str, pl.DataFrame]]:
    # A run with no reposts need not wait for scikit-learn to load.
    from followlens.recommend.content import TopicModel
    from followlens.recommend.serving import recommend

    with open_workers(settings) as workers:
        found = recommend(job, TopicModel(job.storage, model), workers)
    if found is None:
        return "no chosen reader follows or engages with anyone", {}
    return None, found._asdict()


def _current(database: Database, storage: Storage) -> tuple[Run, Model]:
    run = current_run(database)
    if run is None:
        raise FollowlensError("Nothing is published yet. Run `followlens run PATH`.")
    model = find_model(storage, run.run_id)
    if model is None or find_corpus(storage, run.corpus_id) is None:
        raise FollowlensError(f"Run {run.run_id}'s files are no longer kept. Run `followlens run`.")
    return run, model


def _obstacle(job: Job) -> str | None:
    obstacle = "the corpus has no reposts"
    for part in job.parts:
        reposts = job.read_posts(part, ["repost_of", "created_at"]).drop_nulls("repost_of")
        if len(reposts.filter(job.seconds() > 0)):
            return None
        if len(reposts):
            obstacle = "the corpus has no reposts with times"
    return obstacle
