"""Runs an Airflow for one home, and holds what the DAGs share. Nothing else imports Airflow."""

INGEST, MODEL, UPKEEP = DAG_IDS = ("followlens_ingest", "followlens_model", "followlens_upkeep")


def hostname() -> str:
    """Airflow's own way to name this machine asks DNS, which can take long."""
    return "localhost"
