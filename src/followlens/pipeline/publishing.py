"""The publishing stage: through the gate into Postgres, and back again."""

import logging

from followlens import warehouse
from followlens.catalog.database import Database
from followlens.catalog.runs import Run, current_run, get_run, list_runs, set_withdrawn, update_run
from followlens.errors import FollowlensError
from followlens.local.postgres import open_database
from followlens.pipeline.gate import objections
from followlens.pipeline.training import UNFINISHED
from followlens.pipeline.upkeep import drop_old_files
from followlens.settings import Settings
from followlens.storage import Storage
from followlens.training.model import Model, find_model

log = logging.getLogger(__name__)


def check_run(settings: Settings, run_id: int) -> None:
    """Raises, and records why, if the gate refuses the run."""
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        run = get_run(database, run_id)
        _check(database, storage, run, _model(storage, run))


def publish_run(settings: Settings, run_id: int | None = None, *, force: bool = False) -> Run:
    """Makes a run current: by default the last that was asked for, is trained and is no trial."""
    storage = Storage(settings.storage_uri)
    with open_database(settings) as database:
        run = get_run(database, run_id) if run_id else _newest_trained(database)
        if run.is_current:
            log.info("Run %d is already the current one", run.run_id)
            return run
        model = _model(storage, run)
        if not force:
            _check(database, storage, run, model)
        warehouse.publish(database, storage, settings, model)
        drop_old_files(database, storage, settings)
        return set_withdrawn(database, run.run_id, False)


def is_held_back(run: Run) -> bool:
    """A night with nothing new must not undo a rollback."""
    if run.is_withdrawn:
        log.info(
            f"Run {run.run_id} has this corpus and these settings, but was rolled back. "
            f"`followlens publish {run.run_id}` brings it back."
        )
    return run.is_withdrawn


def roll_back(settings: Settings, run_id: int | None = None) -> Run:
    with open_database(settings) as database:
        left, run = current_run(database), warehouse.rollback(database, run_id)
        if left:
            set_withdrawn(database, left.run_id, True)
        return set_withdrawn(database, run.run_id, False)


def _check(database: Database, storage: Storage, run: Run, model: Model) -> None:
    if run.published_at:  # it has been through, or was let through
        return
    if reason := "; ".join(objections(storage, run, model, current_run(database))):
        update_run(database, run.run_id, "refused", reason)
        raise FollowlensError(
            f"Run {run.run_id} is refused: {reason}.\nAnalysts see no change. If this is as it "
            f"should be, use `followlens publish {run.run_id} --force`."
        )


def _newest_trained(database: Database) -> Run:
    for run in sorted(list_runs(database), key=lambda run: run.chosen_at, reverse=True):
        if run.status not in UNFINISHED and not run.is_trial:
            return run
    raise FollowlensError("No run is trained yet. Run `followlens train` or `followlens run`.")


def _model(storage: Storage, run: Run) -> Model:
    if run.status in UNFINISHED:
        raise FollowlensError(f"Run {run.run_id} has not finished. Run `followlens train`.")
    if model := find_model(storage, run.run_id):
        return model
    raise FollowlensError(f"Run {run.run_id}'s model is no longer kept. Run `followlens train`.")
