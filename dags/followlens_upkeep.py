"""### Keep disk use level

Runs after each publish, and on Sundays at noon in case there was none.
"""

from airflow.sdk import DAG, AssetOrTimeSchedule, CronTriggerTimetable, task

from followlens.local.airflow import UPKEEP
from followlens.local.airflow.connections import task_settings
from followlens.local.airflow.failures import reported
from followlens.local.airflow.wiring import TABLES, dag_options, end_with_report
from followlens.pipeline.notifier import notify
from followlens.settings import load_settings

NIGHTLY = load_settings()


@task
@reported()
def old_runs() -> None:
    """Drops the tables, models, corpora and checkpoints that no kept run needs."""
    from followlens.pipeline.upkeep import tidy_runs

    tidy_runs(task_settings())


@task
@reported()
def lake() -> None:
    """Merges small files."""
    from followlens.pipeline.upkeep import tidy_lake

    tidy_lake(task_settings())


with DAG(
    UPKEEP,
    description="Drop old runs and checkpoints, and compact the lake",
    doc_md=__doc__,
    schedule=AssetOrTimeSchedule(
        assets=TABLES,
        timetable=CronTriggerTimetable("0 12 * * 0", timezone=NIGHTLY.nightly_timezone),
        batch_asset_events=True,
    ),
    **dag_options(NIGHTLY),
) as dag:
    old_runs()
    lake()
    end_with_report(dag, notify)
