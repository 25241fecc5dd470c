"""Publishing loads a run into tables of its own, then moves the row that says which is current."""

import logging

from followlens.catalog.database import Cursor, Database, DatabaseError
from followlens.catalog.runs import Figures, Run, current_run, get_run, list_runs, update_run
from followlens.errors import FollowlensError
from followlens.settings import Settings
from followlens.storage import Storage
from followlens.text.stopwords import query_stop_words
from followlens.training.model import Model
from followlens.warehouse import history, partitions
from followlens.warehouse.audiences import audiences
from followlens.warehouse.example_posts import example_posts
from followlens.warehouse.search_tables import SearchTables
from followlens.warehouse.tables import RunTables
from followlens.warehouse.topic_names import name_topics

log = logging.getLogger(__name__)

_LOCK = "publishing"


def publish(database: Database, storage: Storage, settings: Settings, model: Model) -> Run:
    """Makes the model's run the one that analysts see. A failure leaves them where they were."""
    with database.lock(_LOCK, wait=True):
        _load(database, storage, settings, model)
        with database.transaction() as cursor:
            _point_at(cursor, model.run_id)
            cursor.execute(
                "UPDATE catalog.runs SET status = 'published', reason = NULL,"
                " published_at = coalesce(published_at, now()) WHERE run_id = %s",
                [model.run_id],
            )
        try:
            _drop_old(database, settings.loaded_runs)
        except DatabaseError as error:
            log.warning("Old runs stay until the next publish: %s", error)
    return get_run(database, model.run_id)


def load_run(database: Database, storage: Storage, settings: Settings, model: Model) -> Run:
    """Loads a run for sessions that ask for it by its id. Analysts see no change."""
    with database.lock(_LOCK, wait=True):
        _load(database, storage, settings, model)
    return get_run(database, model.run_id)


def rollback(database: Database, run_id: int | None = None) -> Run:
    """Goes back to a published run that is still loaded: by default, the one before the current."""
    with database.lock(_LOCK, wait=True):
        run = _previous(database) if run_id is None else get_run(database, run_id)
        if not (run.is_loaded and run.published_at):
            state = "is no longer loaded" if run.published_at else "was never published"
            raise FollowlensError(
                f"Run {run.run_id} {state}. `followlens status` lists the runs to go back to."
            )
        with database.transaction() as cursor:
            _point_at(cursor, run.run_id)
    return get_run(database, run.run_id)


def drop_old_runs(database: Database, keep: int) -> list[int]:
    """Unloads all but the newest `keep` published runs, as many unpublished ones, and the current.

    Returns those unloaded. A run that is being read is left for next time.
    """
    with database.lock(_LOCK, wait=True):
        return _drop_old(database, keep)


def model_figures(model: Model) -> Figures:
    return Figures(
        topics=model.topics,
        sweeps=model.sweeps,
        seed=model.seed,
        account_count=model.corpus.account_count,
        term_count=model.corpus.term_count,
        token_count=model.corpus.token_count,
        link_count=model.corpus.link_count,
        log_likelihood=model.log_likelihood,
        content_share=model.content_share,
        engine=model.engine,
        warm_start=model.warm_start,
        data_through=model.corpus.data_through,
    )


def _load(database: Database, storage: Storage, settings: Settings, model: Model) -> None:
    run = get_run(database, model.run_id)
    if run.is_loaded:
        return
    with database.session() as session:
        if run.run_id in partitions.drop_unloaded(session):
            raise FollowlensError(
                f"An open transaction holds run {run.run_id}'s old tables. Try again when it ends."
            )
    log.info("Loading run %d into Postgres", run.run_id)
    update_run(database, run.run_id, run.status, run.reason, **model_figures(model))
    tables = RunTables(storage, model)
    search = SearchTables(storage, model, query_stop_words(settings.stop_words))
    with database.transaction() as cursor:
        cursor.execute(
            "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
        )
        topic_ids = name_topics(cursor, storage, model)
        for table, batches in (tables.batches(topic_ids) | search.batches()).items():
            partitions.fill(cursor, table, run.run_id, batches)
        posts = example_posts(storage, model, topic_ids)
        partitions.fill(cursor, "topic_posts", run.run_id, posts)
        partitions.fill(cursor, "audiences", run.run_id, audiences(storage, model))
        history.remove_erased(cursor)
        # The first call takes the erasures' lock, so that the second misses no tombstone.
        # `@` is what a scrubbed model has in place of an id or a term.
        cursor.execute(
            "SELECT published.remove_accounts('{}', %(run)s);"
            "SELECT published.remove_accounts("
            " array(SELECT id FROM catalog.erasures WHERE kind = 'account') || '{@}'::text[],"
            " %(run)s);"
            "UPDATE catalog.runs SET is_loaded = true WHERE run_id = %(run)s",
            {"run": run.run_id},
        )


def _point_at(cursor: Cursor, run_id: int) -> None:
    history.record(cursor, run_id)
    cursor.execute(
        "INSERT INTO catalog.current_run (run_id) VALUES (%s)"
        " ON CONFLICT (is_only_row) DO UPDATE SET run_id = excluded.run_id",
        [run_id],
    )


def _published(database: Database) -> list[Run]:
    """The loaded ones, most recently published first."""
    runs = [(run.published_at, run) for run in list_runs(database) if run.is_loaded]
    dated = [(time, run) for time, run in runs if time]
    return [run for _, run in sorted(dated, key=lambda pair: pair[0], reverse=True)]


def _previous(database: Database) -> Run:
    runs, current = _published(database), current_run(database)
    if current is None or current == runs[-1]:
        raise FollowlensError("No earlier run is loaded, so there is nothing to go back to.")
    return runs[runs.index(current) + 1]


def _drop_old(database: Database, keep: int) -> list[int]:
    unpublished = [run for run in list_runs(database) if run.is_loaded and not run.published_at]
    old = [run for run in _published(database)[keep:] + unpublished[keep:] if not run.is_current]
    with database.session() as session:
        # Readers share the lock on their run: see published.run_id().
        session.execute(
            "UPDATE catalog.runs SET is_loaded = false WHERE run_id IN ("
            " SELECT run FROM unnest(%s::integer[]) AS run"
            " WHERE pg_try_advisory_xact_lock(hashtext('followlens run'), run)"
            ") RETURNING run_id",
            [[run.run_id for run in old]],
        )
        unloaded = sorted(row[0] for row in session)
        partitions.drop_unloaded(session)
    return unloaded
