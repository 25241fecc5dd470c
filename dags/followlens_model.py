"""### Build the corpus, train, check and publish

Follows each run of `followlens_ingest`, and skips training if nothing is new. A retry resumes from
the last checkpoint. If the check refuses the run, analysts keep the last good one.
Recommendations come last, so their failure holds nothing back.

Trigger it with other model settings for a **trial**, which is published only if you ask, and which
no night starts from. `followlens topics --run RUN` shows a trial's result.
"""

from typing import Any

from airflow.sdk import DAG, AssetTriggeredTimetable, Context, Param, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from followlens.local.airflow import MODEL
from followlens.local.airflow.connections import task_settings
from followlens.local.airflow.failures import reported
from followlens.local.airflow.spark import SparkJob
from followlens.local.airflow.wiring import LAKE, TABLES, dag_options, end_with_report, override
from followlens.pipeline.notifier import notify
from followlens.settings import load_settings
from followlens.settings.search import TRAINED_METHODS

NIGHTLY = load_settings()
CHANGES = {name: override(NIGHTLY, name, name.title()) for name in ("topics", "sweeps", "seed")}
CHANGES["methods"] = Param(
    None,
    type=["null", "array"],
    items={"enum": list(TRAINED_METHODS)},
    examples=list(TRAINED_METHODS),
    title="Further search methods",
    description=f"Each needs training. If empty, as every night: {NIGHTLY.methods or 'none'}.",
)
FORM = CHANGES | {
    "engine": Param(
        NIGHTLY.engine,
        enum=["auto", "threads", "spark"],
        title="Engine",
        description="Where the work runs; the result is the same. auto builds the corpus on Spark, "
        "and sweeps in threads if Spark's master is local.",
    ),
    "fresh": Param(
        False,
        type="boolean",
        title="Fresh start",
        description="Train from nothing, rather than from the current run, even with no new data.",
    ),
    "publish": Param(
        False,
        type="boolean",
        title="Publish a trial",
        description="Show the result to analysts even if its settings are not the nightly ones.",
    ),
}
ENGINE = ["--engine", "{{ params.engine }}"]


@task
@reported()
def choose() -> int:
    """Returns the id of the run that this corpus and these settings call for."""
    from followlens.pipeline.scheduled import requested_run

    params = get_current_context()["params"]
    changes = {name: params[name] for name in CHANGES}
    run = requested_run(task_settings(), changes, fresh=params["fresh"], publish=params["publish"])
    if run is None:
        raise AirflowSkipException("Nothing is new.")
    return run.run_id


@task(retries=0)  # it would refuse again
@reported()
def check(model_run: int) -> None:
    """The gate. `followlens publish RUN --force` overrides it."""
    from followlens.pipeline.publishing import check_run

    check_run(task_settings(), model_run)


@task(outlets=[TABLES])
@reported()
def publish(model_run: int) -> None:
    """Loads the run into Postgres, and moves analysts to it unless it is a trial."""
    from followlens.pipeline.scheduled import deliver_run

    wanted = get_current_context()["params"]["publish"]
    if not deliver_run(task_settings(), model_run, publish_trial=wanted):
        raise AirflowSkipException("A trial is published only on request.")


@reported()
def skip_without_reposts(_: Context) -> None:
    from followlens.pipeline.recommend import reason_to_skip

    if reason := reason_to_skip(task_settings()):
        raise AirflowSkipException(f"Recommendations are skipped: {reason}.")


with DAG(
    MODEL,
    description="Build the corpus, train, check and publish",
    doc_md=__doc__,
    # Ingestions that end during a run lead to one more run, not to one each.
    schedule=AssetTriggeredTimetable(LAKE, batch_asset_events=True),
    params=FORM,
    **dag_options(NIGHTLY),
) as dag:
    corpus = SparkJob(task_id="corpus", job="corpus", application_args=ENGINE)
    chosen: Any = choose()  # stands for the id that it will return
    run = ["--run", "{{ ti.xcom_pull('choose') }}"]
    train = SparkJob(task_id="train", job="train", application_args=[*run, *ENGINE])
    recommend = SparkJob(
        task_id="recommend",
        job="recommend",
        application_args=ENGINE,
        pre_execute=skip_without_reposts,
    )
    corpus >> chosen >> train >> check(chosen) >> publish(chosen) >> recommend
    end_with_report(dag, notify)
