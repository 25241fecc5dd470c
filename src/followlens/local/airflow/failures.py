"""Gathers the causes of a DAG run's failed tasks into one message."""

from collections.abc import Iterator
from contextlib import contextmanager

from airflow.sdk import get_current_context

from followlens.errors import FollowlensError

_KEY = "failure"


@contextmanager
def reported(subject: str | None = None) -> Iterator[None]:
    """Keeps the cause for the report. Only our own errors are known to hold no secret."""
    try:
        yield
    except FollowlensError as error:
        cause = f"{subject}: {error}" if subject else str(error)
        get_current_context()["ti"].xcom_push(_KEY, cause.encode(errors="replace").decode())
        raise


def describe_failures() -> str | None:
    """Airflow's states decide, so a task that was killed is reported too."""
    context = get_current_context()
    ti, lines = context["ti"], []
    states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id])[ti.run_id]
    for name in sorted(name for name, state in states.items() if state == "failed"):
        # A mapped task's name ends in its index.
        task, _, index = (
            (name, "", "-1") if name in context["dag"].task_ids else name.rpartition("_")
        )
        cause = ti.xcom_pull(task, key=_KEY, map_indexes=int(index))
        lines.append(f"{task}: {cause or 'see its log in Airflow.'}")
    return "\n".join([f"{ti.dag_id} failed, in run {ti.run_id}.", *lines]) if lines else None
