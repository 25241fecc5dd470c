"""What the DAG files share: assets, options, form fields and the closing report."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, Asset, Param, TriggerRule, task
from airflow.sdk.exceptions import AirflowFailException

from followlens.local.airflow.failures import describe_failures
from followlens.settings import Settings, load_settings

LAKE = Asset("followlens_lake")
TABLES = Asset("followlens_tables")


def dag_options(settings: Settings) -> dict[str, Any]:
    return {
        "catchup": False,
        "max_active_runs": 1,
        "tags": {"followlens"},
        "default_args": {
            "owner": "followlens",
            "retries": settings.task_retries,
            "retry_delay": timedelta(seconds=settings.task_retry_seconds),
            "execution_timeout": timedelta(hours=settings.task_timeout_hours),
        },
    }


def override(settings: Settings, name: str, title: str) -> Param:
    """A form field with a numeric setting's description and bounds. Left empty, it is None."""
    field, nightly = Settings.model_fields[name], getattr(settings, name)
    keywords = {
        "ge": "minimum",
        "gt": "exclusiveMinimum",
        "le": "maximum",
        "lt": "exclusiveMaximum",
    }
    bounds = {
        keyword: getattr(bound, key)
        for bound in field.metadata
        for key, keyword in keywords.items()
        if hasattr(bound, key)
    }
    meaning, _, unset = (field.description or "").partition("Unset: ")
    usual = unset if nightly is None else f"{nightly:,}."
    return Param(
        None,
        type=["null", "number" if field.annotation is float else "integer"],
        title=title,
        description=f"{meaning.strip()} If empty, as every night: {usual}".strip(),
        **bounds,
    )


def end_with_report(dag: DAG, notify: Callable[[Settings, str], None]) -> None:
    """Adds a last task, which notifies and fails the run if any other task failed."""

    @task(trigger_rule=TriggerRule.ALL_DONE)
    def report() -> None:
        if message := describe_failures():
            notify(load_settings(), message)
            raise AirflowFailException(message)

    others = list(dag.tasks)
    others >> report()
