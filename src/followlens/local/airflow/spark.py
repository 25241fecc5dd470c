"""Submits a script of `jobs/`, with Spark set up as the command line would set it up."""

import json
import os
import re
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowException

from followlens.errors import FollowlensError
from followlens.local.airflow.connections import SPARK, task_settings
from followlens.local.airflow.failures import reported
from followlens.local.airflow.lifeline import end_with_this_process
from followlens.local.java import ensure_java
from followlens.resources import bundled
from followlens.settings import Settings
from followlens.workers import spark_environment, spark_properties


class SparkJob(SparkSubmitOperator):
    """Settings are read when the task runs, so they are in no rendered field."""

    def __init__(self, *, job: str, **options: Any) -> None:
        super().__init__(
            application=os.fspath(bundled("jobs") / f"{job}.py"),
            name=f"followlens-{job}",
            conn_id=SPARK,
            deploy_mode="client",  # the driver needs the database and the settings
            **options,
        )

    def execute(self, context: Context) -> None:
        with reported(), tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            settings = task_settings()
            ensure_java(settings)
            properties = spark_properties(settings)
            os.environ.update(_environment(settings, properties["spark.master"]))
            # A property may hold a key, and a command line is logged and open to other users.
            file.write(_properties_file(properties))
            file.flush()
            self.properties_file = file.name
            # Airflow gives a task its own group. A driver that outlived it would block the retry.
            if os.getpgrp() == os.getpid():
                end_with_this_process(os.getpid(), "KILL")
            try:
                super().execute(context)
            except AirflowException as error:
                if said := re.search(r"^Error: (.*)", str(error), re.MULTILINE | re.DOTALL):
                    raise FollowlensError(said[1]) from None
                raise


def _environment(settings: Settings, master: str) -> dict[str, str]:
    pyspark = find_spec("pyspark")
    assert pyspark and pyspark.origin
    home = Path(os.environ.get("SPARK_HOME") or Path(pyspark.origin).parent)
    return spark_environment(settings) | {
        "SPARK_HOME": os.fspath(home),
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "PYTHONWARNINGS": "ignore:PySpark does not yet fully support pandas",
        # The operator takes its master from a connection only.
        f"AIRFLOW_CONN_{SPARK.upper()}": json.dumps({"conn_type": "spark", "host": master}),
    }


def _properties_file(properties: dict[str, str]) -> str:
    """Starts with Spark's own defaults, which a file of properties would otherwise replace."""
    folder = os.environ.get("SPARK_CONF_DIR") or Path(os.environ["SPARK_HOME"], "conf")
    defaults = Path(folder, "spark-defaults.conf")
    lines = [defaults.read_text(encoding="utf-8")] if defaults.exists() else []
    for name, value in properties.items():
        lines.append(f"{name}=" + value.replace("\\", "\\\\").replace("\n", "\\n"))
    return "\n".join(lines) + "\n"
