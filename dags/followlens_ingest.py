"""### Fetch new posts and follows

Crawls each network that has seeds, and imports what is new in the drop folder. When they have
ended, well or not, `followlens_model` starts on whatever the lake holds.

Trigger it to add seeds, which are kept for later nights, or to crawl with other budgets.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, Param, TriggerRule, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from followlens.local.airflow import INGEST
from followlens.local.airflow.connections import task_settings
from followlens.local.airflow.failures import reported
from followlens.local.airflow.wiring import LAKE, dag_options, end_with_report, override
from followlens.pipeline.notifier import notify
from followlens.settings import load_settings

NIGHTLY = load_settings()
SEEDS = {
    "bluesky": "Handles or DIDs, one a line, such as wren.bsky.social.",
    "mastodon": "Names, one a line, such as wren@mastodon.social.",
}
BUDGETS = {
    "crawl_depth": "Depth",
    "crawl_accounts": "Accounts",
    "crawl_posts": "Posts per account",
    "crawl_followers": "Followers per seed",
    "crawl_minutes": "Minutes",
}
FORM = {
    f"{network}_seeds": Param(
        None,
        type=["null", "array"],
        items={"type": "string", "pattern": r"^\s*(\S+[.:]\S+)?\s*$", "maxLength": 500},
        maxItems=10_000,
        title=f"New {network.title()} seeds",
        description=description,
    )
    for network, description in SEEDS.items()
} | {name: override(NIGHTLY, name, title) for name, title in BUDGETS.items()}


def new_seeds(params: dict[str, Any], source: str) -> list[str]:
    return [seed.strip() for seed in params.get(f"{source}_seeds") or () if seed.strip()]


@task
@reported()
def sources(params: dict[str, Any] | None = None) -> list[str]:
    """Lists the networks with seeds, and `files` for the drop folder."""
    from followlens.pipeline.sources import list_sources

    seeded = [network for network in SEEDS if new_seeds(params or {}, network)]
    return sorted({*list_sources(task_settings()), *seeded})


@task(map_index_template="{{ task.op_kwargs.source }}", execution_timeout=None)
def fetch(source: str) -> None:
    """Fetches one source. A retry resumes it, with what is left of the time budget."""
    from followlens.pipeline.sources import fetch_source

    context = get_current_context()
    with reported(source):
        settings = task_settings(**{name: context["params"][name] for name in BUDGETS})
        if context["ti"].try_number > 1 and (started := context["dag_run"].start_date):
            left = settings.crawl_minutes - (datetime.now(UTC) - started) / timedelta(minutes=1)
            settings = settings.model_copy(update={"crawl_minutes": max(left, 1)})
        fetch_source(settings, source, new_seeds(context["params"], source))


@task(trigger_rule=TriggerRule.ALL_DONE)
@reported()
def purge() -> None:
    """Purges what was erased. It goes here because no crawl or model run is then in its way."""
    from followlens.pipeline.purging import purge_erased

    purge_erased(task_settings())


@task(trigger_rule=TriggerRule.ALL_DONE, outlets=[LAKE])
@reported()
def announce() -> None:
    """Starts the model's DAG, unless the lake is empty."""
    from followlens.lake.batches import read_contents
    from followlens.storage import Storage

    if not read_contents(Storage(task_settings().storage_uri)).files:
        raise AirflowSkipException("The lake is empty. Add seeds, or files to the drop folder.")


with DAG(
    INGEST,
    description="Crawl the seeded networks and import the drop folder",
    doc_md=__doc__,
    schedule=CronTriggerTimetable(NIGHTLY.nightly_cron, timezone=NIGHTLY.nightly_timezone),
    params=FORM,
    **dag_options(NIGHTLY),
) as dag:
    fetch.expand(source=sources()) >> purge() >> announce()
    end_with_report(dag, notify)
